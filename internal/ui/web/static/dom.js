// Pages are built from elements and text nodes only, so a name can never be markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
const present = (children) => children.filter((child) => child !== false && child !== undefined);

/** @param {string} label @param {() => void} action */
export function button(label, action, className = '') {
  const element = el('button', className, label);
  element.type = 'button';
  element.onclick = () => action();
  return element;
}

/** The control that has focus, if Tab led to it. @type {EventTarget | null} */
let tabbedTo = null;
let tabbing = false;
addEventListener('keydown', (event) => (tabbing = event.key === 'Tab'), true);
addEventListener('pointerdown', () => ([tabbing, tabbedTo] = [false, null]), true);
addEventListener('focusin', (event) => (tabbedTo = tabbing ? event.target : null));

/** Gives the keys back to the game. */
export function releaseFocus() {
  if (document.activeElement instanceof HTMLElement && !document.activeElement.closest('dialog[open]')) document.activeElement.blur();
}

/**
 * Whether a key is for the control that has focus, and so not for the game. A button gets Space and Enter only
 * if Tab led to it: focus that a click or a closed dialog left behind takes nothing.
 * @param {KeyboardEvent} event
 */
export function belongsToFocus({ target, key }) {
  if (!(target instanceof Element) || (key.startsWith('Arrow') && target !== document.activeElement)) return false;
  if (target.closest('dialog[open], select, input:not([type=range])')) return true;
  return target === tabbedTo && target.matches('button, a') && (key === ' ' || key === 'Enter');
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));
/** @param {string} id */
export const dialogById = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds an element's children only when the facts behind them change, which keeps focus and clicks.
 * @param {Element} element @param {unknown} facts @param {() => Child[]} build
 */
export function show(element, facts, build) {
  const key = JSON.stringify(facts) ?? '';
  if (shown.get(element) === key) return false;
  shown.set(element, key);
  const controls = () => [...element.querySelectorAll('button')], focused = controls().findIndex((control) => control === tabbedTo && control === document.activeElement);
  element.replaceChildren(...present(build()));
  if (focused >= 0) { // Whatever takes a button's place, as Resume does Pause's, takes its focus.
    tabbing = true;
    controls()[focused]?.focus();
  }
  return true;
}

/** @param {string} id @param {string} text */
export const setText = (id, text) => show(byId(id), text, () => [text]);

/** @param {string} id @param {() => void} action */
export function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

/** @param {string} text */
export function toast(text, className = '') {
  const toasts = byId('toasts');
  if (toasts.lastChild?.textContent === text) return;
  const note = el('div', `toast ${className}`, text);
  toasts.append(note);
  if (toasts.childElementCount > 3) toasts.firstChild?.remove();
  setTimeout(() => note.remove(), 4000);
}

/** Sizes a canvas to its box, and returns a context that measures in device pixels. @param {HTMLCanvasElement} canvas */
export function sharpen(canvas) {
  const density = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * density), height = Math.round(canvas.clientHeight * density);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return { c: /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')), width, height, density };
}

/** Cuts what is typed to a number of bytes, where maxlength would count characters. @param {HTMLInputElement} input @param {number} bytes */
export function limitBytes(input, bytes) {
  const { read } = new TextEncoder().encodeInto(input.value, new Uint8Array(bytes));
  if (read < input.value.length) input.value = input.value.slice(0, read);
}
