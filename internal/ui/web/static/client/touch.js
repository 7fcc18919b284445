// The stick and buttons that the page lends to a game's own client.
import { byId, el } from '../dom.js';

const MAX_BUTTONS = 4, MAX_LABEL = 12;
/** A thumb this far towards the rim pushes all the way. */
const FULL_PUSH = 0.7;

/** Calls back as a finger presses and moves, and with nothing when it lifts. @param {HTMLElement} element @param {(event?: PointerEvent) => void} touched */
function follow(element, touched) {
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    touched(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && touched(event);
  element.onlostpointercapture = element.onpointerup = element.onpointercancel = () => touched();
  element.oncontextmenu = (event) => event.preventDefault();
}

export class TouchControls {
  #stick = { x: 0, y: 0 };
  /** The buttons that are down, by number. @type {Set<number>} */
  #down = new Set();

  /** @param {(touch: {x: number, y: number, down: number[]}) => void} changed */
  constructor(changed) {
    this.changed = changed;
    follow(byId('stick'), (event) => this.#push(event));
  }

  /** Shows what a client has asked for, which may be anything at all. @param {{stick?: unknown, buttons?: unknown, ownTouch?: unknown}} wanted */
  offer({ stick, buttons, ownTouch }) {
    const labels = Array.isArray(buttons) ? buttons.slice(0, MAX_BUTTONS).filter((label) => typeof label === 'string') : [];
    this.#down.clear();
    byId('room').classList.toggle('own-touch', ownTouch === true);
    byId('stick').classList.toggle('used', stick === true);
    byId('buttons').replaceChildren(...labels.map((label, number) => this.#button(label.slice(0, MAX_LABEL), number)));
  }

  /** @param {string} label @param {number} number */
  #button(label, number) {
    const element = el('div', '', label);
    follow(element, (event) => {
      if (this.#down.has(number) === !!event) return;
      element.classList.toggle('held', !!event);
      if (!this.#down.delete(number)) this.#down.add(number);
      this.#tell();
    });
    return element;
  }

  /** @param {PointerEvent} [event] */
  #push(event) {
    const stick = byId('stick'), box = stick.getBoundingClientRect();
    const x = event ? (event.clientX - box.x) / box.width * 2 - 1 : 0, y = event ? (event.clientY - box.y) / box.height * 2 - 1 : 0;
    const reach = Math.max(Math.hypot(x, y), FULL_PUSH);
    this.#stick = { x: x / reach, y: y / reach };
    stick.style.setProperty('--x', String(this.#stick.x));
    stick.style.setProperty('--y', String(this.#stick.y));
    this.#tell();
  }

  #tell() {
    this.changed({ ...this.#stick, down: [...this.#down] });
  }
}
