// The live objects of a room with no module, as a client sees them. It is exported by understudy.js.
// Each poll sends the calls made since the last, and the answer is the next poll's news. The other side is page/world.go.

/**
 * @typedef {ArrayBufferView | ArrayBuffer} Bytes
 * @typedef {{op: string, id?: string, code: string, message: string}} Refusal
 * @typedef {object} News what has happened since the last poll
 * @property {number} seat this client's, or -1 if it only looks on
 * @property {boolean} complete every object has arrived; wait for it before deciding that the world is empty
 * @property {LiveObject[]} changed those that are new, or have another state, owner or priority
 * @property {string[]} removed
 * @property {string[]} gained now this seat's to simulate, from their states in changed
 * @property {string[]} lost no longer this seat's
 * @property {string[]} denied taken by another first
 * @property {{from: number, data: Uint8Array}[]} messages
 * @property {number} skipped how many messages were dropped unread
 * @property {Refusal[]} refused the calls that failed
 * @typedef {{op: string, id?: string, data?: Uint8Array, seat?: number, priority?: number, scores?: number[], spawns?: boolean}} Call
 */

/** One exchange holds this much. The rest waits for the next. */
const BATCH_CALLS = 1024, BATCH_CHARS = 120_000;
const MAX_WAITING = 65_536, MAX_BYTES = 65_536, MAX_ID = 64;

/** @type {MessagePort} */
const port = /** @type {any} */ (globalThis).understudyPort;

/** One thing in the world. Its bytes are shared, so do not change them. Each array has a buffer of its own. */
export class LiveObject {
  owner = -1;
  /** This seat should simulate it. */
  mine = false;
  priority = 1;
  /** When the owner set the two states, by performance.now(). */
  at = performance.now();
  previousAt = this.at;

  /** @param {string} id @param {Uint8Array} data */
  constructor(id, data) {
    this.id = id;
    this.data = data;
    /** The state before data, or data if there was none. */
    this.previous = data;
  }

  /** How many milliseconds ago its owner set data. */
  get age() { return performance.now() - this.at; }
  get previousAge() { return performance.now() - this.previousAt; }
}

/** @type {Map<string, LiveObject>} */
const objects = new Map();
/** Those that a new connection has yet to tell of. @type {Set<string>} */
const doubted = new Set();
/** @type {Call[]} */
let waiting = [];
/** The last of them for each id. @type {Map<string | undefined, Call>} */
let lastCall = new Map();
/** The calls of the exchange that is under way. @type {Call[] | undefined} */
let sent;
/** Its answer, until that is polled. @type {any} */
let answer;
/** @type {Refusal[]} */
let refused = [];
let seat = -1, complete = false, idle = false;

export const world = {
  /** Call it on every frame. After 2 s without it, this seat's objects pass to another. @returns {News} */
  poll() {
    /** @type {News} */
    const news = { seat, complete, changed: [], removed: [], gained: [], lost: [], denied: [], messages: [], skipped: 0, refused };
    if (answer?.failed) retry(answer.failed);
    else if (answer) takeNews(answer, news);
    if (answer) answer = sent = undefined;
    refused = [];
    queueMicrotask(flush); // By then the frame has made its calls.
    return news;
  },

  /** @param {string} id */
  get: (id) => objects.get(id),

  /** Returns every object, in the order of their ids. */
  all: () => [...objects.values()].sort((a, b) => (a.id < b.id ? -1 : 1)),

  /** Changes an object of this seat's, or spawns it if there is none. @param {string} id @param {Bytes} bytes */
  set(id, bytes) {
    const data = copyOf(bytes), spawns = !objects.has(id);
    if (!call({ op: 'SET', id, data, spawns }) || seat < 0) return;
    const object = objects.get(id) ?? Object.assign(new LiveObject(id, data), { owner: seat, mine: true });
    if (object.mine) objects.set(id, Object.assign(object, { previous: object.data, previousAt: object.at, data, at: performance.now() }));
  },

  /** Ends an object of this seat's. @param {string} id */
  remove(id) {
    if (call({ op: 'REMOVE', id }) && objects.get(id)?.mine) objects.delete(id);
  },

  /** Passes an object of this seat's, as it is now, to another seat. @param {string} id @param {number} to */
  give(id, to) {
    const object = objects.get(id);
    if (call({ op: 'GIVE', id, seat: to }) && object?.mine) Object.assign(object, { owner: to, mine: to === seat });
  },

  /** Asks for an object, whoever has it. It is then gained or denied. @param {string} id */
  take: (id) => void call({ op: 'TAKE', id }),

  /** From 1 to 100: how often it is sent when not every change fits. @param {string} id @param {number} priority */
  setPriority: (id, priority) => void call({ op: 'PRIORITY', id, priority }),

  /** Sends a message to a seat or to 'everyone', which includes this one. @param {number | 'everyone'} to @param {Bytes} bytes */
  tell: (to, bytes) => void call({ op: 'TELL', seat: to === 'everyone' ? undefined : to, data: copyOf(bytes) }),

  /** Ends the match, with a whole number for each seat. The highest wins. @param {number[]} [scores] */
  finish: (scores = []) => void call({ op: 'FINISH', scores: Array.from(scores, (score) => score ?? 0) }),

  /** While idle, this seat's objects pass to another and it inherits none. @param {boolean} wanted */
  setIdle: (wanted) => void (idle = Boolean(wanted)),
};

/** @param {Bytes} bytes */
function copyOf(bytes) {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes).slice();
  throw new TypeError('data must be a Uint8Array, another typed array or an ArrayBuffer');
}

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  const STEP = 8192; // A call takes only so many arguments.
  let text = '';
  for (let at = 0; at < bytes.length; at += STEP) text += String.fromCharCode(...bytes.subarray(at, at + STEP));
  return btoa(text);
}

/** @param {string | null} base64 */
function fromBase64(base64) {
  const text = atob(base64 ?? ''), bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {Call} call @param {string} code @param {string} message */
function refuse({ op, id }, code, message) {
  if (refused.length < MAX_WAITING) refused.push({ op, id, code, message });
  return false;
}

/** Queues a call, unless it is past a limit. @param {Call} next */
function call(next) {
  const { op, id, data } = next, last = lastCall.get(id);
  if (op !== 'TELL' && op !== 'FINISH' && typeof id !== 'string') throw new TypeError("an object's id must be a string");
  if (id && id.length > MAX_ID) return refuse(next, 'too_large', `an object's id may have ${MAX_ID} bytes`);
  if (data && data.length > MAX_BYTES) return refuse(next, 'too_large', `${data.length} bytes are over the limit`);
  if (op === 'SET' && last?.op === 'SET') last.data = data; // The latest wins.
  else if (waiting.length >= MAX_WAITING) return refuse(next, 'rate', `${MAX_WAITING} calls are already waiting to be sent`);
  else lastCall.set(id, waiting[waiting.push(next) - 1]);
  return true;
}

/** @param {Call[]} calls */
function setWaiting(calls) {
  waiting = calls;
  lastCall = new Map(calls.map((each) => [each.id, each]));
}

function flush() {
  if (sent) return;
  const inputs = [];
  let space = BATCH_CHARS;
  for (const { op, id, data, seat, priority, scores } of waiting.slice(0, BATCH_CALLS)) {
    const input = JSON.stringify({ op, id, seat, priority, scores, data: data && toBase64(data) });
    space -= input.length + 1;
    if (space < 0 && inputs.length) break;
    inputs.push(input);
  }
  sent = waiting.slice(0, inputs.length);
  setWaiting(waiting.slice(inputs.length));
  port.postMessage({ calls: `[${inputs}]`, idle });
}

/** A broken connection may or may not have carried the calls. Only a message or a finish would do harm twice. @param {{code: string, message: string}} problem */
function retry({ code, message }) {
  const again = (sent ?? []).filter((each) => (code === 'closed' && each.op !== 'TELL' && each.op !== 'FINISH') || refuse(each, code, message));
  setWaiting([...again, ...waiting]);
}

/** @param {any} given @param {News} news */
function takeNews(given, news) {
  ({ seat, complete } = given);
  const wasMine = new Set([...objects.values()].filter(({ mine }) => mine).map(({ id }) => id));
  const spawning = new Set(waiting.filter(({ spawns }) => spawns).map(({ id }) => id));
  if (given.whole) for (const id of objects.keys()) if (!spawning.has(id)) doubted.add(id);
  const changed = new Set(/** @type {any[]} */ (given.changed ?? []).flatMap((told) => takeObject(told, given.at)));
  for (const id of doubted) Object.assign(objects.get(id) ?? {}, { mine: false });
  // A spawn that the room never confirmed is lost, with no state.
  const unconfirmed = /** @type {string[]} */ (given.lost ?? []).filter((id) => objects.get(id)?.mine && !changed.has(/** @type {LiveObject} */ (objects.get(id))));
  const gone = [...(given.removed ?? []), ...unconfirmed, ...(complete ? doubted : [])];
  if (complete) doubted.clear();
  const removed = gone.filter((id) => !spawning.has(id) && objects.delete(id));
  // One that was away and back between two polls has another state, so it is gained anew.
  const regained = new Set(given.whole ? [] : given.gained);
  const gained = [...changed].filter(({ id, mine }) => mine && (!wasMine.has(id) || regained.has(id))).map(({ id }) => id);
  const lost = new Set([...wasMine].filter((id) => !objects.get(id)?.mine));
  if (lost.size) setWaiting(waiting.filter(({ op, id = '' }) => op !== 'SET' || !lost.has(id)));
  for (const { call, code, message } of given.refused ?? []) if (sent) refuse(sent[call], code, message);
  const messages = /** @type {any[]} */ (given.messages ?? []).map(({ from, data }) => ({ from, data: fromBase64(data) }));
  Object.assign(news, { seat, complete, changed: [...changed], removed, gained, lost: [...lost], denied: given.denied ?? [], messages, skipped: given.skipped });
}

/** Returns the object, unless this client has parted with it since. @param {any} told @param {number} heardAt @returns {LiveObject[]} */
function takeObject({ id, owner, mine, priority, data, previous, age_ns: age, previous_age_ns: previousAge }, heardAt) {
  doubted.delete(id);
  const known = objects.get(id);
  if (mine && !known?.mine && ['REMOVE', 'GIVE'].includes(lastCall.get(id)?.op ?? '')) return [];
  const object = known ?? new LiveObject(id, new Uint8Array()), hasNewer = mine && object.mine && lastCall.get(id)?.op === 'SET';
  if (!hasNewer) Object.assign(object, { data: fromBase64(data), previous: fromBase64(previous), at: heardAt - age / 1e6, previousAt: heardAt - previousAge / 1e6 });
  objects.set(id, Object.assign(object, { owner, mine, priority }));
  return [object];
}

port.addEventListener('message', ({ data }) => {
  if (data.objects) answer = { ...data.objects, at: performance.now() };
});
