// All that a game's own client needs: import { onFrame, send } from 'understudy'.
// docs/clients.md describes it.

/**
 * @typedef {{op: string, [field: string]: any}} Packet one of the game's Inputs or Outputs, by its names
 * @typedef {Record<string, Packet>} State what the game's Observe gives this seat, by opcode name
 * @typedef {{seat: number, name: string, team: string, bot: boolean, away: boolean}} Player
 * @typedef {{seat: number, players: Player[], playing: boolean, paused: boolean}} Room a watcher's seat is -1
 * @typedef {{state: State, previous: State, fraction: number, seat: number, step: number}} Frame
 * @typedef {{outcome: string, places: number[] | null, scores: number[] | null}} Result
 * @typedef {{run: number, seat: number, step: number, rate: number, fraction: number, state: State, at: number}} Scene
 */

/** A rollback may bring back an effect this many later. */
const KEPT_EFFECTS = 1024;

/** @type {MessagePort} */
const port = /** @type {any} */ (globalThis).understudyPort;
const events = new EventTarget();
/** @type {Set<string>} */
const fired = new Set();
/** @type {Scene | undefined} */
let newest;
/** @type {Scene | undefined} */
let before;

/** The room as it stands. It is updated in place. @type {Room} */
export const room = { seat: -1, players: [], playing: false, paused: false };

/** Makes a move for this seat. An analogue one may be sent as often as it changes. @param {Packet} packet */
export function send(packet) {
  port.postMessage(JSON.stringify(packet));
}

/**
 * Calls draw on each display frame, from the first match on. To move smoothly, draw that fraction of the way from previous to state.
 * @param {(frame: Frame) => void} draw
 */
export function onFrame(draw) {
  requestAnimationFrame(() => {
    onFrame(draw);
    if (!newest || !before) return;
    const inStep = Math.min(newest.fraction + (performance.now() - newest.at) * newest.rate / 1000, 1);
    const steps = Math.max(newest.step - before.step, 1);
    draw({ state: newest.state, previous: before.state, fraction: (steps - 1 + inStep) / steps, seat: newest.seat, step: newest.step });
  });
}

/** Tells of each of the view's Cues once, however often a rollback repeats it. @param {(name: string) => void} listener */
export const onEffect = (listener) => listen('effect', listener);

/** Tells of each packet that the game sent this seat, once no failure can undo it. @param {(packet: Packet) => void} listener */
export const onMessage = (listener) => listen('message', listener);

/** Tells how a match ended. Places and scores are by seat, or null if it was stopped. @param {(result: Result) => void} listener */
export const onResult = (listener) => listen('result', listener);

/** @param {string} kind @param {(detail: any) => void} listener */
function listen(kind, listener) {
  events.addEventListener(kind, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

/** @param {string} kind @param {unknown} detail */
const tell = (kind, detail) => events.dispatchEvent(new CustomEvent(kind, { detail }));

/** @param {Omit<Scene, 'state' | 'at'> & {state: Packet[], cues: {id: string, sound: string}[]}} given */
function takeScene(given) {
  const scene = { ...given, state: Object.fromEntries(given.state.map((packet) => [packet.op, packet])), at: performance.now() };
  if (newest?.run !== scene.run) {
    fired.clear();
    before = scene;
  } else if (scene.step > newest.step) {
    before = newest;
  }
  newest = scene;
  for (const { id, sound } of given.cues) {
    if (!fired.has(id)) tell('effect', sound);
    fired.delete(id);
    fired.add(id);
    if (fired.size > KEPT_EFFECTS) fired.delete(fired.values().next().value ?? '');
  }
}

port.onmessage = ({ data }) => {
  port.postMessage(''); // The page stops sending to a client that has stopped reading.
  if (data.room) Object.assign(room, data.room);
  if (data.scene) takeScene(data.scene);
  for (const { message, result } of data.mail ?? []) tell(message ? 'message' : 'result', message ?? result);
};
