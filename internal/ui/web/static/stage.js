/** @import {Look, View} from './types.js' */
/** @import {Pen, Spot} from './art/shapes.js' */
import { isLive, painterOf } from './art/index.js';
import { FONT, INK, PALETTE, box, line, outline, oval, write } from './art/shapes.js';
import { sharpen } from './dom.js';
import { Scene, indexAt, lookAt, positionOf } from './scene.js';

/** In CSS pixels. A map whose cells would be smaller scrolls instead, if it has someone to follow. */
const SMALLEST_CELL = 21;
const SCROLLING_CELL = 32;
const LARGEST_CELL = 120;
const SPARK_SECONDS = 0.6;
const SHAKE_SECONDS = 0.25;
const calm = matchMedia('(prefers-reduced-motion: reduce)');
const clock = () => performance.now() / 1000;

/** @param {number} x @param {number} y */
const variantAt = (x, y) => ((x + y) & 1) | ((Math.imul(Math.imul(x, 7919) ^ Math.imul(y, 104729), 0x9e3779b1) >>> 29) & 6);

/** @param {Look} look @param {Partial<Spot>} known @returns {Spot} */
const spotOf = (look, known) => ({
  variant: 0, time: 0, age: 1000, near: () => undefined, facing: { x: 0, y: 1 }, moving: false,
  colour: PALETTE[look.colour] ?? PALETTE[0], glyph: look.glyph, ...known,
});

/** Draws any game's views on a canvas, at the display's rate. */
export class Stage {
  /** @type {Scene | undefined} */
  scene;
  /** The cell of the grid that a pick would take. */
  cursor = { x: 0, y: 0 };
  /** Shows the whole map however small, as a projector should. */
  overview = false;
  /** Where the focused sprite was last drawn, in cells. */
  focus = { x: 0, y: 0 };
  /** The world's origin on the canvas, and a cell's size, in device pixels. */
  #camera = { x: 0, y: 0, cell: 1 };
  #shakenAt = -1;
  /** The cells that do not move, painted again only when they change. */
  #layer = { canvas: document.createElement('canvas'), key: '', /** @type {string[]} */ looks: [] };
  /** @type {Scene | undefined} */
  #layered;
  /** @type {Map<string, HTMLCanvasElement>} */
  #tiles = new Map();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** @param {View} view */
  show(view) {
    if (view.run !== this.scene?.view.run) this.cursor = { x: view.grid.width >> 1, y: view.grid.height >> 1 };
    this.scene = new Scene(view, clock(), this.scene);
  }

  shake() {
    if (!calm.matches) this.#shakenAt = clock();
  }

  /** Returns the cell of the grid under a pointer. @param {MouseEvent} event */
  cellAt(event) {
    if (!this.scene) return undefined;
    const { view } = this.scene, camera = this.#camera, density = this.canvas.width / this.canvas.clientWidth;
    const x = Math.floor((event.offsetX * density - camera.x) / camera.cell), y = Math.floor((event.offsetY * density - camera.y) / camera.cell);
    return indexAt(view, x, y) < 0 ? undefined : { x: x - view.left, y: y - view.top };
  }

  draw() {
    const { c, width, height, density } = sharpen(this.canvas), scene = this.scene, time = clock();
    c.resetTransform();
    c.clearRect(0, 0, width, height);
    if (!scene?.view.grid.width || !width || !height) return;
    const { x, y, cell } = this.#aim(scene, width, height, density, time), { view } = scene;
    const pad = Math.ceil((scene.theme.margin ?? 0) * cell);
    c.drawImage(this.#stillLayer(scene, cell, pad), x + view.left * cell - pad, y + view.top * cell - pad);
    c.setTransform(cell, 0, 0, cell, x, y);
    this.#drawLive(c, scene, time);
    if (view.pick) drawCursor(c, view.left + this.cursor.x, view.top + this.cursor.y, time);
    for (const spark of scene.sparks) {
      const age = time - spark.at;
      if (age < SPARK_SECONDS) oval(c, spark.colour, spark.x + spark.dx * age, spark.y + (spark.dy + 6 * age) * age, 0.1 * (1 - age / SPARK_SECONDS));
    }
    c.resetTransform();
    this.#drawLabels(c, scene, time, density);
    drawMinimap(c, view, width, Math.min(width, height) * 0.27, density);
  }

  /** @param {Scene} scene @param {number} width @param {number} height @param {number} density @param {number} time */
  #aim({ view, theme, actors }, width, height, density, time) {
    const { grid } = view, margin = 2 * (theme.margin ?? 0);
    const followed = [...actors.values()].find((actor) => actor.sprite.focus);
    if (followed) this.focus = positionOf(followed, time);
    let cell = Math.min(width / (grid.width + margin), height / (grid.height + margin), LARGEST_CELL * density);
    // A window on a larger world moves by whole cells, so its rim stays out of sight.
    const windowed = view.minimap.width > 0 && followed && Math.min(grid.width, grid.height) > 4;
    if (windowed) cell = Math.ceil(Math.max(width / (grid.width - 2), height / (grid.height - 2)));
    else if (followed && !this.overview && cell < SMALLEST_CELL * density) cell = SCROLLING_CELL * density;
    cell = Math.max(Math.floor(cell), 1);
    /** @param {number} space @param {number} start @param {number} cells @param {number} focus */
    const origin = (space, start, cells, focus) => {
      const spare = space - cells * cell, centred = space / 2 - (focus - start + 0.5) * cell;
      return (spare >= 0 ? spare / 2 : Math.min(Math.max(centred, spare), 0)) - start * cell;
    };
    const shake = Math.max(1 - (time - this.#shakenAt) / SHAKE_SECONDS, 0) * cell * 0.07;
    return (this.#camera = {
      x: Math.round(origin(width, view.left, grid.width, this.focus.x) + Math.sin(time * 90) * shake),
      y: Math.round(origin(height, view.top, grid.height, this.focus.y) + Math.cos(time * 70) * shake),
      cell,
    });
  }

  /** @param {Scene} scene @param {number} cell @param {number} pad */
  #stillLayer(scene, cell, pad) {
    const { view, theme } = scene, { grid } = view, layer = this.#layer, { canvas } = layer;
    const key = [theme.mark, cell, grid.width, grid.height].join();
    if (key === layer.key && scene === this.#layered) return canvas;
    const c = /** @type {Pen} */ (canvas.getContext('2d'));
    const names = grid.looks.map((look) => (isLive(theme, look) ? '' : [look.art, look.glyph, look.colour].join()));
    const variants = grid.cells.map((_, i) => variantAt(view.left + (i % grid.width), view.top + Math.floor(i / grid.width)));
    const looks = grid.cells.map((look, i) => variants[i] + names[look]);
    if (key !== layer.key || this.#tiles.size > 2048) this.#tiles.clear();
    if (key !== layer.key || (theme.backdrop && looks.some((look, i) => look !== layer.looks[i]))) {
      Object.assign(canvas, { width: grid.width * cell + 2 * pad, height: grid.height * cell + 2 * pad });
      c.setTransform(cell, 0, 0, cell, pad, pad);
      theme.backdrop?.(c, grid.width, grid.height);
      c.resetTransform();
      layer.looks = [];
    }
    looks.forEach((name, i) => {
      if (name === layer.looks[i]) return;
      const tile = this.#tiles.get(name) ?? paintTile(scene, grid.looks[grid.cells[i]], variants[i], cell);
      this.#tiles.set(name, tile);
      c.drawImage(tile, pad + (i % grid.width) * cell, pad + Math.floor(i / grid.width) * cell);
    });
    Object.assign(layer, { key, looks });
    this.#layered = scene;
    return canvas;
  }

  /** @param {Pen} c @param {Scene} scene @param {number} time */
  #drawLive(c, { view, theme, since, actors }, time) {
    /** @param {Look} look @param {number} x @param {number} y @param {Partial<Spot>} known */
    const paint = (look, x, y, known) => {
      c.save();
      c.translate(x, y);
      painterOf(theme, look)(c, spotOf(look, { time, ...known }));
      c.restore();
    };
    const { grid } = view, live = grid.looks.map((look) => isLive(theme, look));
    grid.cells.forEach((look, i) => {
      if (!live[look]) return;
      const x = view.left + (i % grid.width), y = view.top + Math.floor(i / grid.width);
      paint(grid.looks[look], x, y, { variant: variantAt(x, y), age: time - since[i], near: (dx, dy) => lookAt(view, indexAt(view, x + dx, y + dy))?.art });
    });
    for (const actor of actors.values()) {
      const { x, y } = positionOf(actor, time);
      paint(actor.sprite, x, y, { age: time - actor.since, facing: actor.facing, moving: time - actor.movedAt < 0.1 });
    }
  }

  /** @param {Pen} c @param {Scene} scene @param {number} time @param {number} density */
  #drawLabels(c, { actors }, time, density) {
    const camera = this.#camera, size = Math.round(Math.max(camera.cell * 0.24, 9 * density));
    Object.assign(c, { font: `700 ${size}px ${FONT}`, textAlign: 'center', textBaseline: 'middle' });
    for (const actor of actors.values()) {
      const { label, glyph } = actor.sprite, at = positionOf(actor, time), own = glyph === '@@';
      if (!label) continue;
      const text = own ? 'YOU' : [...label].slice(0, 12).join(''), width = c.measureText(text).width + size;
      const x = camera.x + (at.x + 0.5) * camera.cell, y = camera.y + (at.y - 0.12) * camera.cell - size * 0.75;
      box(c, own ? '#fff' : `${INK}c0`, x - width / 2, y - size * 0.7, width, size * 1.4, size);
      c.fillStyle = own ? INK : '#fff';
      c.fillText(text, x, y + size * 0.05);
    }
  }
}

/** @param {Scene} scene @param {Look} look @param {number} variant @param {number} cell */
function paintTile({ theme }, look, variant, cell) {
  const tile = Object.assign(document.createElement('canvas'), { width: cell, height: cell });
  const c = /** @type {Pen} */ (tile.getContext('2d')), spot = spotOf(look, { variant });
  c.scale(cell, cell);
  theme.ground(c, spot);
  if (!isLive(theme, look)) painterOf(theme, look)(c, spot);
  return tile;
}

/** @param {Pen} c @param {number} x @param {number} y @param {number} time */
function drawCursor(c, x, y, time) {
  const r = 0.47 + Math.sin(time * 6) * 0.03;
  for (const [colour, width] of /** @type {const} */ ([['#fff', 0.15], ['#1459d9', 0.08]])) {
    for (const dx of [-r, r]) {
      for (const dy of [-r, r]) line(c, colour, width, x + 0.5 + dx / 2, y + 0.5 + dy, x + 0.5 + dx, y + 0.5 + dy, x + 0.5 + dx, y + 0.5 + dy / 2);
    }
  }
}

/** @param {Pen} c @param {View} view @param {number} canvasWidth @param {number} side @param {number} density */
function drawMinimap(c, { minimap }, canvasWidth, side, density) {
  if (!minimap.width) return;
  const cell = side / Math.max(minimap.width, minimap.height), inset = 14 * density;
  c.setTransform(cell, 0, 0, cell, canvasWidth - minimap.width * cell - inset, inset);
  box(c, `${INK}d8`, -0.2, -0.2, minimap.width + 0.4, minimap.height + 0.4, 0.5);
  outline(c, '#ffffff50', 0.08);
  minimap.cells.forEach((index, i) => {
    const look = minimap.looks[index], x = (i % minimap.width) + 0.5, y = Math.floor(i / minimap.width) + 0.5;
    const colour = PALETTE[look.colour] ?? PALETTE[0];
    if (look.art === 'grass') oval(c, '#ffffff30', x, y, 0.07);
    else if (look.glyph === '@*') { // The viewer is in the relic's square.
      write(c, '♛', '#ffd84d', x, y - 0.55, 1);
      oval(c, '#fff', x, y + 0.1, 0.46);
      write(c, '★', INK, x, y + 0.13, 0.65);
    } else if (look.art === 'treasure-relic') write(c, '♛', '#ffd84d', x, y, 1.2);
    else if (look.art.startsWith('player')) {
      oval(c, colour, x, y, 0.46);
      write(c, look.glyph === '@@' ? '★' : look.glyph.slice(1), INK, x, y + 0.03, 0.65);
    } else write(c, look.glyph.trim(), colour, x, y, 0.7);
  });
}
