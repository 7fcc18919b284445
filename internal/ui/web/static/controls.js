// Keyboard, gamepad and touch, reduced to a game's key names.

import { belongsToFocus, releaseFocus } from './dom.js';

const KEYS = new Map(Object.entries({
  ArrowUp: 'up', ArrowDown: 'down', ArrowLeft: 'left', ArrowRight: 'right', Space: 'action', Enter: 'action', NumpadEnter: 'action',
  KeyW: 'up', KeyS: 'down', KeyA: 'left', KeyD: 'right',
}));
const PAD_BUTTONS = { action: [0, 1, 2, 3], up: [12], down: [13], left: [14], right: [15] };
const STICK_DEAD_ZONE = 0.45;
const THUMB_DEAD_ZONE = 0.16;

/** @param {number} x @param {number} y @param {number} deadZone */
function direction(x, y, deadZone) {
  if (Math.hypot(x, y) < deadZone) return '';
  if (Math.abs(x) > Math.abs(y)) return x < 0 ? 'left' : 'right';
  return y < 0 ? 'up' : 'down';
}

/**
 * @typedef {object} Target
 * @property {(letter: string) => boolean} binds whether the game uses a letter
 * @property {(name: string, down: boolean) => void} key
 * @property {(name: string) => void} repeat
 */

export class Controls {
  /** Each finger, key and button that is down, and the name that it holds. @type {Map<string, string>} */
  #holders = new Map();
  usedAt = 0;

  /** @param {Target} target @param {HTMLElement} pad @param {HTMLElement} action */
  constructor(target, pad, action) {
    this.target = target;
    addEventListener('keydown', (event) => this.#keyDown(event));
    addEventListener('keyup', (event) => this.#hold(event.code, ''));
    addEventListener('blur', () => this.releaseAll());
    document.addEventListener('visibilitychange', () => this.releaseAll());
    this.#touch(action, () => 'action');
    this.#touch(pad, (event) => {
      const box = pad.getBoundingClientRect();
      return direction((event.clientX - box.x) / box.width * 2 - 1, (event.clientY - box.y) / box.height * 2 - 1, THUMB_DEAD_ZONE);
    });
  }

  get held() {
    return [...new Set(this.#holders.values())];
  }

  releaseAll() {
    for (const holder of [...this.#holders.keys()]) this.#hold(holder, '');
  }

  /** Gamepads send no events: call this for every frame. */
  poll() {
    const pads = document.hasFocus() ? [...(navigator.getGamepads?.() ?? [])] : [];
    for (const [name, buttons] of Object.entries(PAD_BUTTONS)) {
      this.#hold(`pad ${name}`, pads.some((pad) => buttons.some((i) => pad?.buttons[i]?.pressed)) ? name : '');
    }
    this.#hold('stick', pads.map((pad) => direction(pad?.axes[0] ?? 0, pad?.axes[1] ?? 0, STICK_DEAD_ZONE)).find(Boolean) ?? '');
  }

  /** @param {string} holder @param {string} name "" lets go */
  #hold(holder, name) {
    const before = this.#holders.get(holder) ?? '', held = this.held;
    if (name === before) return;
    this.usedAt = performance.now();
    this.#holders.delete(holder);
    if (name) this.#holders.set(holder, name);
    if (name && !held.includes(name)) this.target.key(name, true);
    if (before && !this.held.includes(before)) this.target.key(before, false);
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const letter = event.key?.toLowerCase() ?? '';
    const name = letter.length === 1 && this.target.binds(letter) ? letter : KEYS.get(event.code);
    if (!name || event.ctrlKey || event.metaKey || event.altKey || belongsToFocus(event)) return;
    event.preventDefault();
    releaseFocus();
    if (event.repeat) this.target.repeat(name);
    else this.#hold(event.code, name);
  }

  /** @param {HTMLElement} element @param {(event: PointerEvent) => string} nameAt */
  #touch(element, nameAt) {
    /** @param {PointerEvent} event @param {string} name */
    const hold = (event, name) => {
      element.dataset.held = name;
      this.#hold(`finger ${event.pointerId}`, name);
    };
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      hold(event, nameAt(event));
    };
    element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && hold(event, nameAt(event));
    element.onpointerup = element.onpointercancel = (event) => hold(event, '');
    element.oncontextmenu = (event) => event.preventDefault();
  }
}
