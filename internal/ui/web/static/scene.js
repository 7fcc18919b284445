/** @import {Look, Sprite, View} from './types.js' */
import { themeOf } from './art/index.js';

/** A little over a tick, so that a sprite is still gliding when a late view comes. */
const GLIDE_SECONDS = 0.05;
/** In cells. Anything farther is a jump, not a move. */
const LONGEST_GLIDE = 2.5;
const MAX_SPARKS = 400;
const LONG_AGO = -1000;

/**
 * @typedef {{sprite: Sprite, fromX: number, fromY: number, movedAt: number, since: number, facing: {x: number, y: number}}} Actor
 * @typedef {{x: number, y: number, dx: number, dy: number, colour: string, at: number}} Spark
 */

/** @param {Actor} actor @param {number} time */
export function positionOf({ sprite, fromX, fromY, movedAt }, time) {
  const part = Math.min(Math.max((time - movedAt) / GLIDE_SECONDS, 0), 1);
  return { x: fromX + (sprite.x - fromX) * part, y: fromY + (sprite.y - fromY) * part };
}

/** @param {View} view @param {number} x @param {number} y in the world */
export function indexAt({ grid, left, top }, x, y) {
  return x < left || y < top || x >= left + grid.width || y >= top + grid.height ? -1 : (y - top) * grid.width + x - left;
}

/** @param {View} view @param {number} index @returns {Look | undefined} */
export const lookAt = ({ grid }, index) => grid.looks[grid.cells[index]];

/** A view with what animation needs of the one before it. */
export class Scene {
  /** @param {View} view @param {number} time in seconds @param {Scene} [before] */
  constructor(view, time, before) {
    if (before?.view.run !== view.run) before = undefined;
    /** @type {View} */
    this.view = view;
    this.theme = themeOf(view.grid);
    /** @type {Spark[]} */
    this.sparks = before?.sparks.filter((spark) => time - spark.at < 1) ?? [];
    /** When each cell took its look. @type {number[]} */
    this.since = view.grid.cells.map((_, i) => (before ? this.#compare(before, i, time) : LONG_AGO));
    /** @type {Map<string, Actor>} */
    this.actors = new Map(view.sprites.map((sprite) => [sprite.id, follow(sprite, time, before?.actors.get(sprite.id))]));
  }

  /** @param {Scene} before @param {number} i @param {number} time */
  #compare(before, i, time) {
    const { grid, left, top } = this.view, x = left + (i % grid.width), y = top + Math.floor(i / grid.width);
    const j = indexAt(before.view, x, y), was = lookAt(before.view, j)?.art, art = lookAt(this.view, i)?.art;
    if (was === undefined) return LONG_AGO;
    if (was === art) return before.since[j];
    for (const colour of this.theme.bursts?.[`+${art}`] ?? this.theme.bursts?.[`-${was}`] ?? []) {
      for (let n = 0; n < 3 && this.sparks.length < MAX_SPARKS; n++) {
        this.sparks.push({ x: x + 0.5, y: y + 0.5, dx: Math.random() * 5 - 2.5, dy: -Math.random() * 4, colour, at: time });
      }
    }
    return time;
  }
}

/** @param {Sprite} sprite @param {number} time @param {Actor} [was] @returns {Actor} */
function follow(sprite, time, was) {
  const dx = sprite.x - (was?.sprite.x ?? Infinity), dy = sprite.y - (was?.sprite.y ?? Infinity);
  if (!was || Math.hypot(dx, dy) > LONGEST_GLIDE) {
    return { sprite, fromX: sprite.x, fromY: sprite.y, movedAt: LONG_AGO, since: time, facing: { x: 0, y: 1 } };
  }
  const since = was.sprite.art === sprite.art ? was.since : time;
  if (!dx && !dy) return { ...was, sprite, since };
  const from = positionOf(was, time);
  const facing = Math.abs(dx) > Math.abs(dy) ? { x: Math.sign(dx), y: 0 } : { x: 0, y: Math.sign(dy) };
  return { sprite, fromX: from.x, fromY: from.y, movedAt: time, since, facing };
}
