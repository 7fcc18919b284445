/** @import {Painter} from './shapes.js' */
import { INK, box, glow, line, outline, oval, shadow, write } from './shapes.js';

/** A helmeted runner. Its chest has its seat's mark, so colour is not the only sign. @param {'awake' | 'asleep' | 'dead'} state @returns {Painter} */
const runner = (state) => (c, { colour, glyph, time, age, facing, moving }) => {
  const stride = moving ? Math.sin(time * 22) : 0;
  if (state === 'dead') {
    c.globalAlpha = Math.max(1 - age, 0);
    c.translate(0, -age * 0.8);
  } else {
    c.globalAlpha = state === 'asleep' ? 0.6 : 1;
    shadow(c, 0.33);
  }
  for (const side of [-1, 1]) oval(c, INK, 0.5 + side * 0.14, 0.85 + side * stride * 0.05, 0.11, 0.075);
  c.translate(0, moving ? -Math.abs(stride) * 0.05 : Math.sin(time * 3) * 0.012);
  for (const side of [-1, 1]) {
    oval(c, '#fff', 0.5 + side * 0.29, 0.62 - side * stride * 0.06, 0.075);
    outline(c, INK, 0.035);
  }
  box(c, colour, 0.28, 0.44, 0.44, 0.38, 0.13);
  outline(c, INK, 0.04);
  write(c, glyph === '@@' ? '★' : glyph.slice(1), INK, 0.5, 0.69, 0.22);
  box(c, colour, 0.17, -0.06, 0.66, 0.6, 0.27);
  outline(c, INK, 0.045);
  box(c, '#ffffff70', 0.3, 0, 0.24, 0.06, 0.03);
  if (facing.y < 0 && state === 'awake') return line(c, '#00000038', 0.08, 0.33, 0.4, 0.67, 0.4);
  const look = facing.x * 0.07;
  box(c, '#fff3e0', 0.27 + look, 0.14, 0.46, 0.3, 0.13);
  outline(c, INK, 0.025);
  for (const x of [0.41 + look * 1.5, 0.59 + look * 1.5]) {
    if (state === 'dead') write(c, '×', INK, x, 0.3, 0.24);
    else oval(c, INK, x, 0.29, 0.035, state === 'asleep' || time % 3.2 < 0.12 ? 0.014 : 0.075);
  }
  if (state === 'asleep') write(c, 'z', '#fff', 0.92, 0.05 - (time % 1) * 0.2, 0.35);
};

/** Art that any game may use. @type {Record<string, Painter>} */
export const common = {
  player: runner('awake'),
  'player-away': runner('asleep'),
  'player-dead': runner('dead'),
  claimed(c, { time }) {
    glow(c, '#ffe680', 0.55 + Math.sin(time * 20) * 0.08);
    write(c, '?', '#fff', 0.5, 0.52, 0.6);
  },
};

/** What a cell with no art looks like. @type {Painter} */
export function glyphTile(c, { glyph, colour }) {
  if (!glyph.trim()) return;
  for (const fill of ['#1d2240', `${colour}26`]) box(c, fill, 0.05, 0.05, 0.9, 0.9, 0.16);
  write(c, glyph.trim(), colour, 0.5, 0.53, 0.62, 'ui-monospace, monospace');
}

/** @type {import('./shapes.js').Theme} */
export const generic = {
  mark: '',
  ground: (c, { variant }) => box(c, variant & 1 ? '#1d2240' : '#202648', 0, 0, 1, 1),
  still: {},
  live: {},
};
