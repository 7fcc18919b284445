import { painterOf, themeOf } from './art/index.js';
import { PALETTE } from './art/shapes.js';
import { el } from './dom.js';

/** Small scenes, drawn with each game's own art. */
const POSTERS = new Map(Object.entries(/** @type {Record<string, {rows: string[], arts: Record<string, string>}>} */ ({
  gomoku: {
    rows: ['...o.....', '..xxo.o..', '..oxxo...', '...oxX...', '....o....'],
    arts: { '.': 'point', x: 'stone-black', o: 'stone-white', X: 'stone-black-last' },
  },
  bomber: {
    rows: ['DD.*..rDD', 'D#.*#2#.D', '.*****.b.', '1#.*#.#.#', '.s.*DD.3D'],
    arts: { '.': 'floor', D: 'block', '#': 'wall', '*': 'flame', b: 'bomb', r: 'power-range', s: 'power-speed' },
  },
  relic: {
    rows: ['TT.$..~~~', 'T.1.f..~~', '.$..R..2.', '#f.n..g.T', '##..$..TT'],
    arts: { '.': 'grass', T: 'tree', '~': 'water', '#': 'wall', $: 'treasure', g: 'treasure-gem', R: 'treasure-relic', f: 'flower', n: 'npc' },
  },
})));
const CELL = 72;

/** @param {string} game */
export function poster(game) {
  const { rows, arts } = POSTERS.get(game) ?? { rows: ['', '', game.slice(0, 9).padStart(4.5 + game.length / 2), '', ''], arts: {} };
  const canvas = Object.assign(el('canvas', ''), { width: 9 * CELL, height: 5 * CELL });
  const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const theme = themeOf({ width: 0, height: 0, cells: [], looks: Object.values(arts).map((art) => ({ art, glyph: '', colour: 0 })) });
  c.setTransform(CELL, 0, 0, CELL, -CELL, -CELL);
  theme.backdrop?.(c, 11, 7);
  for (const ground of [true, false]) {
    for (let i = 0; i < 45; i++) {
      const x = i % 9, y = Math.floor(i / 9), sign = rows[y][x] ?? ' ', seat = Number(sign);
      const look = { art: seat ? 'player' : arts[sign] ?? '', glyph: seat ? `P${seat}` : sign, colour: seat ? 1 + seat : 5 };
      c.setTransform(CELL, 0, 0, CELL, x * CELL, y * CELL);
      (ground ? theme.ground : painterOf(theme, look))(c, {
        variant: i % 8, time: 1.26, age: 0.2, colour: PALETTE[look.colour], glyph: look.glyph, facing: { x: 0, y: 1 }, moving: false,
        near: (dx, dy) => arts[rows[y + dy]?.[x + dx]],
      });
    }
  }
  return canvas;
}
