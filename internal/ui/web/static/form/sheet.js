/** @import {Form, Item, View} from '../types.js' */
import { PALETTE } from '../art/shapes.js';
import { el, show } from '../dom.js';
import { boxOf, contentOf, isBox } from './items.js';

const HURRY_MS = 5000;
/** The longest gap between two letters of one answer. */
const TYPING_MS = 1500;
/** In CSS pixels. A form that is too tall in the smallest type scrolls. */
const SMALLEST_TYPE = 14;
const LARGEST_OWN_TYPE = 26;
const LONG_LABEL = 14;

/** Gives a parent these children, and moves none that is in place, which would lose its focus. @param {Element} parent @param {Element[]} children */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, i) => parent.children[i] === child || parent.insertBefore(child, parent.children[i] ?? null));
}

/** Draws any game's form, in the largest type that fits. */
export class Sheet {
  #heading = el('h2', '');
  #lines = el('div', 'lines');
  #seconds = el('b', '');
  #clock = el('div', 'clock', el('span', '', el('i', '')), this.#seconds);
  #groups = el('div', 'groups');
  #body = el('div', 'sheet', this.#heading, this.#lines, this.#clock, this.#groups);
  /** The items' elements, by what stays the same from view to view. @type {Map<string, HTMLElement>} */
  #elements = new Map();
  #drawn = '';
  #fitted = '';
  #typedAt = -TYPING_MS;
  #clicked = '';
  /** It is read from across a room. */
  large = false;

  /** @param {HTMLElement} root @param {(id: string, text: string) => Promise<unknown>} [choose] without it, the form is only shown */
  constructor(root, choose) {
    this.root = root;
    this.choose = choose;
    root.append(this.#body);
    this.#heading.ariaLive = 'polite';
    new ResizeObserver(() => this.#fit()).observe(root);
    addEventListener('keydown', (event) => this.#guardTyping(event), true);
  }

  /** @param {Pick<View, 'form' | 'grid'>} [view] @param {boolean} [open] its items may be chosen here */
  show(view, open = !!this.choose) {
    const form = view?.form;
    this.root.hidden = !form;
    this.root.classList.toggle('under-grid', !!view?.grid.width);
    if (form) this.#showClock(form);
    const drawn = JSON.stringify([form?.heading, form?.lines, form?.groups, !form?.allowed_ms, open, this.large]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.root.classList.toggle('large', this.large);
    const { heading = '', lines = [], groups = [] } = form ?? {};
    show(this.#heading, heading, () => (heading ? [el('bdi', '', heading)] : []));
    show(this.#lines, lines, () => lines.map(({ text, colour }) => {
      const line = el('p', '', el('bdi', '', text));
      line.style.color = PALETTE[colour] ?? '';
      return line;
    }));
    this.#showGroups(groups, open);
    // Counts and marks may change on every tick, and seldom need other type.
    const shape = JSON.stringify([heading, lines, groups.map(({ label, items }) => [label, items.map((item) => [item.label, item.note])]), this.large]);
    if (shape !== this.#fitted) this.#fit();
    this.#fitted = shape;
  }

  /** Moves the aim of keys and gamepads, and returns whether there is anything to aim at. @param {number} by */
  step(by) {
    const offered = [...this.root.querySelectorAll('button.item:enabled')], at = offered.findIndex((item) => item.matches('.aimed'));
    offered[at]?.classList.remove('aimed');
    const next = offered.at(at < 0 ? Math.min(by, 0) : (at + by) % offered.length);
    next?.classList.add('aimed');
    next?.scrollIntoView({ block: 'nearest' });
    return !!next;
  }

  /** Chooses the item aimed at or, if there is none, aims. */
  press() {
    const aimed = this.root.querySelector('.aimed:enabled');
    if (aimed instanceof HTMLElement) aimed.click();
    return !!aimed || this.step(1);
  }

  /** @param {Form} form */
  #showClock({ left_ms: left, allowed_ms: allowed }) {
    this.#clock.hidden = allowed <= 0;
    this.#clock.classList.toggle('hurry', left <= HURRY_MS);
    this.#clock.style.setProperty('--left', String(left / (allowed || 1)));
    const seconds = Math.ceil(left / 1000);
    show(this.#seconds, seconds, () => [seconds > 60 ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}` : String(seconds)]);
  }

  /** @param {Form['groups']} groups @param {boolean} open */
  #showGroups(groups, open) {
    const before = this.#elements, focused = document.activeElement;
    this.#elements = new Map();
    arrange(this.#groups, groups.map(({ label, items }, i) => {
      const section = this.#groups.children[i] ?? el('section', '', el('h3', ''), el('div', 'items'));
      const counted = items.some(({ count }) => count !== 0), kinds = new Set(items.map(({ kind }) => `of-${kind}`));
      const traits = [items.length <= 3 && 'few', items.length > 8 && 'many', open && items.some(({ id }) => id) && 'offers', items.some((item) => item.label.length > LONG_LABEL) && 'wordy'];
      section.className = [...kinds, ...traits].filter(Boolean).join(' ');
      /** @type {HTMLElement} */ (section).style.setProperty('--items', String(items.length));
      show(section.children[0], label, () => (label ? [label] : []));
      arrange(section.children[1], items.map((item) => {
        let key = isBox(item) ? `${open} ${item.id} ${item.label}` : `${i} ${item.kind} ${item.label}`;
        while (this.#elements.has(key)) key += '+';
        const element = before.get(key) ?? this.#make(item);
        this.#elements.set(key, element);
        this.#update(element, open ? item : { ...item, id: '' }, counted);
        return element;
      }));
      return section;
    }));
    const fresh = [...this.#elements].find(([key, element]) => !before.has(key) && element.querySelector('input:enabled'))?.[1];
    const typing = focused instanceof HTMLInputElement && focused.isConnected;
    if (typing) focused.focus();
    else if (!document.querySelector('dialog[open]')) fresh?.querySelector('input')?.focus();
  }

  /** @param {Item} item */
  #make(item) {
    const element = isBox(item) ? boxOf(item) : el('button', ''), input = element.querySelector('input');
    element.classList.add('item', `${item.kind}-item`);
    element.addEventListener(input ? 'submit' : 'click', (event) => {
      event.preventDefault();
      const { id = '' } = element.dataset, text = input?.value ?? '';
      // The second half of a double click must not choose what has moved under it.
      if (event instanceof MouseEvent && event.detail > 1 && id !== this.#clicked) return;
      this.#clicked = id;
      this.#typedAt = -TYPING_MS;
      if (input) input.value = '';
      this.choose?.(id, text).then(() => {
        for (const other of this.#elements.values()) other.classList.toggle('chosen', other === element);
      }, () => input && (input.value = text + input.value));
    });
    return element;
  }

  /** @param {HTMLElement} element @param {Item} item @param {boolean} counted */
  #update(element, item, counted) {
    if (element.dataset.id !== item.id) element.classList.remove('aimed', 'chosen');
    element.dataset.id = item.id;
    element.classList.toggle('marked', item.marked);
    element.classList.toggle('pile', item.count > 1);
    element.style.setProperty('--own', item.colour ? PALETTE[item.colour] ?? '' : '');
    if (isBox(item)) show(/** @type {Element} */ (element.lastElementChild), item.note, () => (item.note ? [item.note] : []));
    else show(element, [item.note, item.count, counted], () => contentOf(item, counted));
    for (const control of isBox(item) ? element.querySelectorAll('input, button') : [element]) control.toggleAttribute('disabled', !item.id);
  }

  /** The rest of an answer whose time has run out must not be played as keys. @param {KeyboardEvent} event */
  #guardTyping(event) {
    const { target, key = '' } = event, inBox = target instanceof HTMLInputElement && this.root.contains(target);
    const spilt = target === document.body && event.timeStamp - this.#typedAt < TYPING_MS && (key.length === 1 || key === 'Enter');
    if (inBox || spilt) this.#typedAt = event.timeStamp;
    if (spilt) event.stopImmediatePropagation();
  }

  #fit() {
    const { clientWidth: width, clientHeight: height, style } = this.root;
    let size = Math.max(this.large ? Math.min(width / 24, height / 15) : Math.min(width / 17, LARGEST_OWN_TYPE), SMALLEST_TYPE);
    for (style.fontSize = `${size}px`; this.#body.offsetHeight > height && size > SMALLEST_TYPE; style.fontSize = `${size}px`) {
      size = Math.max(size * Math.min(Math.cbrt(height / this.#body.offsetHeight), 0.95), SMALLEST_TYPE);
    }
  }
}
