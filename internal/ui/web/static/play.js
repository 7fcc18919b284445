/** @import {Link} from './link.js' */
/** @import {RoomState, View} from './types.js' */
import { Controls } from './controls.js';
import { button, byId, canvasById, el, setText, show } from './dom.js';
import { Sheet } from './form/sheet.js';
import { panelOf } from './panel.js';
import { Cues, Speaker } from './sound.js';
import { Stage } from './stage.js';

const STEPS = new Map([['up', [0, -1]], ['down', [0, 1]], ['left', [-1, 0]], ['right', [1, 0]]]);

/** The game itself: its picture, its sounds, and the player's hands. */
export class Play {
  stage = new Stage(canvasById('board'));
  speaker = new Speaker();
  sheet = new Sheet(byId('sheet'), (id, text) => this.link.move('item', { id, text }).then((sent) => sent || Promise.reject(new Error('not sent'))));
  #mayChoose = false;
  #cues = new Cues();
  /** The cursor is where a finger put it, and not where it started or last placed. */
  #fingerAimed = false;
  /** What the game has used so far, so that the touch controls do not come and go with each turn. */
  #uses = { pad: false, action: '' };
  /** Called by the action key while no match is under way. @type {(() => void) | undefined} */
  onIdleAction;

  /** @param {Link<RoomState>} link */
  constructor(link) {
    this.link = link;
    this.controls = new Controls({
      binds: (name) => this.binds(name),
      key: (name, down) => this.#key(name, down),
      repeat: (name) => this.#step(name),
    }, byId('pad'), byId('action'));
    const { canvas } = this.stage;
    canvas.onpointermove = (event) => event.pointerType === 'mouse' && this.#point(event, false);
    canvas.onpointerdown = (event) => event.button === 0 && this.#point(event, true);
    const frame = () => {
      requestAnimationFrame(frame);
      this.controls.poll();
      this.stage.draw();
    };
    requestAnimationFrame(frame);
  }

  get view() {
    return this.stage.scene?.view;
  }

  /** @param {string} name */
  binds(name) {
    return this.view?.keys.some((key) => key.name === name) ?? false;
  }

  /** @param {View} view */
  show(view) {
    if (!view.pick) this.#fingerAimed = false;
    this.stage.show(view);
    this.sheet.show(view, this.#mayChoose);
    for (const sound of this.#cues.fresh(view)) {
      this.speaker.play(sound);
      if (sound === 'blast') this.stage.shake();
    }
    setText('status', view.status === view.form?.heading ? '' : view.status);
    this.#placePanel(!!view.form && !view.grid.width);
    show(byId('panel'), view.panel, () => panelOf(view));
    show(byId('keys'), [view.keys, view.pick], () => this.#legend(view));
    const action = view.keys.find((key) => key.name === 'action')?.help ?? (view.pick ? 'place' : this.#uses.action);
    if (view.pick) byId('pad').classList.add('aims');
    byId('pad').classList.toggle('roams', view.minimap.width > 0);
    this.#offer({ pad: this.#uses.pad || view.pick || view.keys.some((key) => STEPS.has(key.name)), action });
  }

  /** A form takes the whole width, and its panel becomes a footnote. @param {boolean} formOnly */
  #placePanel(formOnly) {
    const home = byId(formOnly ? 'below' : 'room');
    if (byId('panel').parentElement !== home) home.prepend(byId('panel'));
  }

  /** @param {boolean} shared the page is the screen that everyone looks at @param {boolean} joined */
  showFor(shared, joined) {
    this.sheet.large = shared;
    this.#mayChoose = joined && !shared;
    this.sheet.show(this.view, this.#mayChoose);
  }

  /** @param {{pad: boolean, action: string}} uses */
  #offer(uses) {
    this.#uses = uses;
    byId('pad').classList.toggle('used', uses.pad);
    setText('action', uses.action);
  }

  /** Forgets a game that the room no longer plays. */
  clear() {
    this.stage.scene = undefined;
    this.sheet.show();
    this.#offer({ pad: false, action: '' });
    byId('pad').classList.remove('aims');
    for (const id of ['status', 'panel', 'keys']) setText(id, '');
  }

  /** Tells a new connection what is still held. */
  resume() {
    for (const name of this.controls.held) if (STEPS.has(name)) this.link.send('key', { name, down: true });
  }

  /** @param {View} view */
  #legend({ keys, pick }) {
    /** @param {string} key @param {string} help */
    const hint = (key, help) => el('span', 'hint', el('kbd', '', key), help);
    // A game's own keys come first, which may leave only the pointer to pick with.
    const byKeys = !keys.some(({ name }) => STEPS.has(name) || name === 'action');
    return [
      pick && byKeys && hint('← ↑ ↓ →', 'aim'),
      pick && hint(byKeys ? 'space' : 'click', 'place'),
      ...keys.filter((key) => STEPS.has(key.name)).slice(0, 1).map((key) => hint('← ↑ ↓ →', key.help)),
      ...keys.filter((key) => !STEPS.has(key.name)).map(({ name, help }) => name === 'action'
        ? hint('space', help)
        : button(`${help} (${name})`, () => [true, false].forEach((down) => this.#key(name, down)), 'small')),
    ];
  }

  /** @param {string} name @param {boolean} down */
  #key(name, down) {
    const view = this.view, bound = view?.keys.find((key) => key.name === name);
    if (!down) this.link.send('key', { name, down });
    else if (name === 'action' && this.onIdleAction) this.onIdleAction();
    else if (name === 'action' && view?.pick && !this.binds(name)) this.#pick();
    else if (name === 'action' && !bound) this.sheet.press();
    else if (!this.#step(name) && bound && (!bound.resigns || confirm('Give up this match?'))) this.link.move('key', { name, down });
  }

  /** Moves the cursor, unless the game wants the key. @param {string} name */
  #step(name) {
    const view = this.view, step = STEPS.get(name), { cursor } = this.stage;
    if (!view || !step || this.binds(name)) return false;
    if (view.form && !view.pick) return this.sheet.step(step[0] + step[1]);
    this.#aim({ x: Math.min(Math.max(cursor.x + step[0], 0), view.grid.width - 1), y: Math.min(Math.max(cursor.y + step[1], 0), view.grid.height - 1) });
    return true;
  }

  /** @param {{x: number, y: number}} cell */
  #aim(cell) {
    const grid = this.view?.grid;
    this.stage.cursor = cell;
    setText('spoken', `${cell.x}, ${cell.y}: ${grid?.looks[grid.cells[cell.y * grid.width + cell.x]]?.art ?? ''}`);
  }

  /** A finger hides what it touches, so its first tap only aims. @param {PointerEvent} event @param {boolean} pressed */
  #point(event, pressed) {
    const cell = this.stage.cellAt(event), { cursor } = this.stage;
    if (!cell || !this.view?.pick) return;
    const aimed = event.pointerType === 'mouse' || (this.#fingerAimed && cell.x === cursor.x && cell.y === cursor.y);
    this.#aim(cell);
    this.#fingerAimed = event.pointerType !== 'mouse';
    if (pressed && aimed) this.#pick();
  }

  #pick() {
    const view = this.view, { cursor } = this.stage;
    this.#fingerAimed = false;
    if (view) this.link.move('pick', { x: view.left + cursor.x, y: view.top + cursor.y });
  }
}
