// A client's side of a game. The room's page provides the calls themselves, so a built game follows later releases.

/** @type {typeof import('./types/page/understudy.js')} */
const page = /** @type {any} */ (globalThis).understudy;
if (!page) throw new Error('This is a game for Understudy. Open it with: understudy host . --dev --web 127.0.0.1:8747');

export const { LiveObject, world, room, send, onFrame, onScene, onRoom, onJoin, onLeave, onEffect, onMessage, onResult, onControls, onDropped } = page;

/** @typedef {{op: string, resolve: (nothing: void) => void, reject: (error: Error) => void}} Awaited */

/** Returns actions that can be awaited. The rules answer a seat's in order. */
function awaitableActions() {
  /** @type {Awaited[]} */
  const awaited = [];
  /** @param {string} reason */
  const abandon = (reason) => awaited.splice(0).forEach(({ reject }) => reject(new Error(reason)));
  onMessage(({ op, action, reason }) => {
    const index = op === 'DONE' || op === 'REFUSED' ? awaited.findIndex((other) => other.op === action) : -1;
    for (const { resolve, reject } of index < 0 ? [] : awaited.splice(index, 1)) (op === 'DONE' ? resolve() : reject(new Error(reason)));
  });
  onResult(() => abandon('the match has ended'));
  onDropped(abandon);
  return new Proxy({}, {
    get: (_, /** @type {string} */ op) => (fields = {}) => {
      const answer = new Promise((resolve, reject) => {
        if (!room.playing || room.seat < 0) return reject(new Error(room.playing ? 'you have no seat' : 'no match is under way'));
        send({ ...fields, op });
        return room.analogue.includes(op) ? resolve(undefined) : awaited.push({ op, resolve, reject });
      });
      answer.catch(() => {}); // The page shows a refusal, so a client need not await it.
      return answer;
    },
  });
}

export function connect() {
  /** @type {((state: unknown) => void)[]} */
  const listeners = [];
  let told = '';
  /** @type {Record<number, number | string>} */
  let known = {};
  const client = {
    /** @type {unknown} */
    state: undefined,
    time: 0,
    actions: awaitableActions(),
    read: (/** @type {number} */ secret) => known[secret],
    /** @param {(state: unknown) => void} listener */
    onChange(listener) {
      listeners.push(listener);
      told = '';
      queueMicrotask(tell);
    },
    /** @param {(state: unknown, previous: unknown, fraction: number) => void} draw */
    onFrame: (draw) => onFrame(({ state, previous, fraction }) => state.STATE && draw(state.STATE.state, (previous.STATE ?? state.STATE).state, fraction)),
    /** @param {string} wanted @param {(data: unknown) => void} listener */
    onEvent: (wanted, listener) => onMessage(({ op, name, data }) => op === 'EVENT' && name === wanted && listener(data)),
  };
  function tell() {
    const now = listeners.length && client.state !== undefined ? JSON.stringify([client.state, room, known]) : told;
    if (now === told) return;
    told = now;
    for (const listener of listeners) listener(client.state);
  }
  onScene(({ state, step, rate }) => {
    Object.assign(client, { state: state.STATE?.state, time: step / rate });
    known = state.SECRETS?.known ?? {};
    tell();
  });
  onRoom(tell);
  return client;
}
