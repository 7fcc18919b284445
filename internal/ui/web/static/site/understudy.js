// All that a game's own client needs: import { onFrame, send } from 'understudy'.
// docs/writing.md describes it.
export { LiveObject, world } from './world.js';

/**
 * @typedef {{op: string, [field: string]: any}} Packet one of the game's Inputs or Outputs, by its names
 * @typedef {Record<string, Packet>} State what the game's Observe gives this seat, by opcode name
 * @typedef {{id: string, seat: number, name: string, colour: string, team: string, owner: boolean, bot: boolean, away: boolean}} Player its id outlasts a reload, a return and a change of game
 * @typedef {{seat: number, players: Player[], playing: boolean, paused: boolean, muted: boolean, mode: 'own' | 'screen' | 'controller', analogue: string[], options: Record<string, string>}} Room a watcher's seat is -1
 * @typedef {{x: number, y: number, pressed: string[]}} Controls a stick, within 1 of its middle, and the labels of the buttons that are down
 * @typedef {{state: State, previous: State, fraction: number, seat: number, step: number}} Frame
 * @typedef {{outcome: string, places: number[] | null, scores: number[] | null}} Result
 * @typedef {{run: number, seat: number, step: number, rate: number, fraction: number, state: State, at: number}} Scene
 */

/** A rollback may bring back an effect this many later. */
const KEPT_EFFECTS = 1024;
const STICK_KEYS = new Map(Object.entries({
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], KeyA: [-1, 0], KeyD: [1, 0], KeyW: [0, -1], KeyS: [0, 1],
}));
const BUTTON_KEYS = ['Space', 'KeyX', 'KeyC', 'KeyV'];
const DEAD_ZONE = 0.15, GAMEPAD_MS = 8;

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
export const room = { seat: -1, players: [], playing: false, paused: false, muted: false, mode: 'own', analogue: [], options: {} };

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

/** Tells of each new predicted state, starting with the latest. @param {(scene: Scene) => void} listener */
export function onScene(listener) {
  listen('scene', listener);
  if (newest) listener(newest);
}

/** Tells of each change in the room. @param {(room: Room) => void} listener */
export const onRoom = (listener) => listen('room', listener);

/** Tells of each player who takes a seat, starting with those who have one. @param {(player: Player) => void} listener */
export function onJoin(listener) {
  listen('join', listener);
  room.players.forEach((player) => listener(player));
}

/** Tells of each player who gives up a seat. @param {(player: Player) => void} listener */
export const onLeave = (listener) => listen('leave', listener);

/** Tells why moves that were sent may not have been played. @param {(reason: string) => void} listener */
export const onDropped = (listener) => listen('dropped', listener);

/** Tells of each of the view's Cues once, however often a rollback repeats it. @param {(name: string) => void} listener */
export const onEffect = (listener) => listen('effect', listener);

/** Tells of each packet that the game sent this seat, once no failure can undo it. @param {(packet: Packet) => void} listener */
export const onMessage = (listener) => listen('message', listener);

/** Tells how a match ended. Places and scores are by seat, or null if it was stopped. @param {(result: Result) => void} listener */
export const onResult = (listener) => listen('result', listener);

/**
 * Has a touch screen show a stick, up to four buttons, or both. Tells of each change in them, or in the keys or a gamepad. Call it once.
 * With ownTouch the client reads fingers itself, and these are shown only on a phone that is a controller.
 * @param {{stick?: boolean, buttons?: string[], ownTouch?: boolean}} wanted @param {(controls: Controls) => void} listener
 */
export function onControls({ stick = false, buttons = [], ownTouch = false }, listener) {
  /** @type {Set<string>} */
  const keys = new Set();
  let touch = { x: 0, y: 0, down: /** @type {number[]} */ ([]) }, told = JSON.stringify({ x: 0, y: 0, pressed: [] });
  const look = () => {
    const pads = [...(navigator.getGamepads?.() ?? [])];
    const pushes = [[touch.x, touch.y], ...pads.map((pad) => pad?.axes ?? []), ...[...keys].map((key) => STICK_KEYS.get(key) ?? [])];
    const [x, y] = pushes.filter(([x, y]) => stick && Math.hypot(x, y) > DEAD_ZONE).reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0]);
    const pressed = buttons.filter((_, i) => touch.down.includes(i) || keys.has(BUTTON_KEYS[i]) || pads.some((pad) => pad?.buttons[i]?.pressed));
    const reach = Math.max(Math.hypot(x, y), 1), controls = { x: x / reach, y: y / reach, pressed };
    if (told === JSON.stringify(controls)) return;
    told = JSON.stringify(controls);
    listener(controls);
  };
  listen('touch', (given) => (touch = given));
  addEventListener('keydown', ({ code }) => keys.add(code));
  addEventListener('keyup', ({ code }) => keys.delete(code));
  addEventListener('blur', () => keys.clear());
  listen('touch', look);
  for (const kind of ['keydown', 'keyup', 'blur']) addEventListener(kind, look);
  setInterval(look, GAMEPAD_MS); // Gamepads send no events.
  port.postMessage({ stick, buttons, ownTouch });
}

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
  tell('scene', scene);
  for (const { id, sound } of given.cues) {
    if (!fired.has(id)) tell('effect', sound);
    fired.delete(id);
    fired.add(id);
    if (fired.size > KEPT_EFFECTS) fired.delete(fired.values().next().value ?? '');
  }
}

/** @param {Room} next */
function takeRoom(next) {
  const was = { ...room };
  Object.assign(room, next);
  /** @param {Room} a @param {Room} b */
  const onlyIn = (a, b) => a.players.filter(({ id, seat }) => !b.players.some((other) => other.id === id && other.seat === seat));
  for (const player of onlyIn(was, room)) tell('leave', player);
  for (const player of onlyIn(room, was)) tell('join', player);
  if (JSON.stringify(was) !== JSON.stringify(room)) tell('room', room);
}

port.onmessage = ({ data }) => {
  port.postMessage(''); // The page stops sending to a client that has stopped reading.
  if (data.room) takeRoom(data.room);
  if (data.dropped) tell('dropped', data.dropped);
  if (data.touch) tell('touch', data.touch);
  if (data.scene) takeScene(data.scene);
  if (data.message) tell('message', data.message);
  if (data.result) tell('result', data.result);
};
