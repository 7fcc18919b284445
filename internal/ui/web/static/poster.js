import { painterOf, themeOf } from './art/index.js';
import { INK, PALETTE, box, line, oval, write } from './art/shapes.js';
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

/** Those of games with no grid, on 9 by 5 cells. @type {Map<string, (c: CanvasRenderingContext2D) => void>} */
const PAINTINGS = new Map(Object.entries({
  /** @param {CanvasRenderingContext2D} c */
  eights(c) {
    box(c, '#17643f', 0, 0, 9, 5);
    oval(c, '#1f7c4f', 4.5, 3, 3.9);
    [...'♣♦♠♥'].forEach((suit, i) => {
      const ink = i % 2 ? '#cf1f2e' : INK;
      c.save();
      c.translate(4.5, 8.4);
      c.rotate((i - 1.5) * 0.24);
      box(c, '#0005', -1.25, -7.55, 2.5, 3.5, 0.25);
      box(c, '#faf8f0', -1.15, -7.6, 2.4, 3.4, 0.22);
      write(c, '8', ink, -0.68, -7, 0.95);
      write(c, `${suit}\ufe0e`, ink, -0.25, -5.5, 1.7);
      c.restore();
    });
  },
  /** @param {CanvasRenderingContext2D} c */
  punchline(c) {
    box(c, '#5a2fb0', 0, 0, 9, 5);
    for (const [colour, words, x, y, tail] of /** @type {const} */ ([['#faf8f0', 'Why did the…?', 0.5, 0.45, 1], ['#ffd84d', 'HA HA HA!', 2.7, 2.6, 4.8]])) {
      line(c, colour, 0.35, x + tail, y + 1.3, x + tail + (tail > 2 ? 0.4 : -0.4), y + 2);
      box(c, colour, x, y, 5.8, 1.6, 0.6);
      write(c, words, INK, x + 2.9, y + 0.83, 0.62);
    }
  },
}));

/** @param {string} game */
export function poster(game) {
  const { rows, arts } = POSTERS.get(game) ?? { rows: ['', '', game.slice(0, 9).padStart(4.5 + game.length / 2), '', ''], arts: {} };
  const canvas = Object.assign(el('canvas', ''), { width: 9 * CELL, height: 5 * CELL });
  const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  const paint = PAINTINGS.get(game);
  if (paint) {
    c.scale(CELL, CELL);
    paint(c);
    return canvas;
  }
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
