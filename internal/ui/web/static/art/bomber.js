/** @import {Painter, Pen, Theme} from './shapes.js' */
import { INK, box, glow, line, lit, outline, oval, shadow, shape, swell, write } from './shapes.js';

/** @param {Pen} c */
function crate(c) {
  box(c, '#00000038', 0.04, 0.1, 0.96, 0.9, 0.1);
  box(c, '#8a4f26', 0.04, 0.04, 0.92, 0.92, 0.09);
  box(c, '#e5a458', 0.04, 0.03, 0.92, 0.78, 0.09);
  box(c, '#b9743a', 0.15, 0.14, 0.7, 0.56, 0.03);
  for (const y of [0.33, 0.52]) line(c, '#96582a', 0.02, 0.16, y, 0.84, y);
  line(c, '#e5a458', 0.11, 0.17, 0.67, 0.83, 0.17);
  for (const x of [0.1, 0.9]) for (const y of [0.09, 0.75]) oval(c, '#7a4520', x, y, 0.02);
}

/** @param {Pen} c @param {boolean} hot @param {number} time */
function bomb(c, hot, time) {
  line(c, '#e8d5a8', 0.05, 0.6, 0.26, 0.66, 0.12, 0.76, 0.09);
  line(c, '#69709a', 0.15, 0.58, 0.3, 0.61, 0.23);
  oval(c, hot ? lit(c, '#ffb199', '#d61f1f', 0.5, 0.56, 0.33) : lit(c, '#6d76a8', '#10121f', 0.5, 0.56, 0.33), 0.5, 0.56, 0.33);
  outline(c, INK, 0.03);
  oval(c, '#ffffffb0', 0.38, 0.43, 0.06, 0.045);
  oval(c, '#ff9a2e', 0.78, 0.08, 0.09 + Math.sin(time * 45) * 0.03);
  oval(c, '#fffbd0', 0.78, 0.08, 0.045);
}

/** @param {boolean} hot @returns {Painter} */
const planted = (hot) => (c, { time }) => {
  if (hot) glow(c, '#ff4020', 0.7);
  shadow(c);
  swell(c, 1 + Math.sin(time * 9) * 0.06, 1 - Math.sin(time * 9) * 0.06);
  bomb(c, hot, time);
};

/** @param {string} colour @param {Painter} icon @returns {Painter} */
const powerUp = (colour, icon) => (c, spot) => {
  glow(c, colour, 0.68);
  c.translate(0, Math.sin(spot.time * 5 + spot.variant) * 0.035);
  box(c, colour, 0.14, 0.14, 0.72, 0.72, 0.18);
  outline(c, '#fff', 0.06);
  swell(c, 0.66);
  icon(c, spot);
};

/** @type {Painter} */
function flame(c, { near, time, age }) {
  const size = Math.min(0.6 + age * 8, 1) * Math.max(1 - age * age * 1.6, 0.55) + Math.sin(time * 50) * 0.04;
  const joins = (/** @type {number} */ dx, /** @type {number} */ dy) => ['flame', 'block-burning'].includes(near(dx, dy) ?? '');
  for (const [colour, width] of /** @type {const} */ ([['#ff5a1f', 0.94], ['#ffb62e', 0.68], ['#fffbe0', 0.34]])) {
    const r = (width * size) / 2, edge = 0.5 - r;
    oval(c, colour, 0.5, 0.5, r);
    if (joins(-1, 0)) box(c, colour, 0, edge, 0.5, 2 * r);
    if (joins(1, 0)) box(c, colour, 0.5, edge, 0.5, 2 * r);
    if (joins(0, -1)) box(c, colour, edge, 0, 2 * r, 0.5);
    if (joins(0, 1)) box(c, colour, edge, 0.5, 2 * r, 0.5);
  }
}

/** @type {Theme} */
export const bomber = {
  mark: 'floor',
  ground(c, { variant }) {
    box(c, variant & 1 ? '#3f9d5a' : '#46a862', 0, 0, 1, 1);
    if (variant > 4) line(c, '#62c17b', 0.035, variant / 12, 0.62, variant / 12 + 0.05, 0.7, variant / 12 + 0.1, 0.6);
  },
  still: {
    floor() {},
    block: crate,
    wall(c) {
      box(c, '#262b48', 0, 0, 1, 1);
      box(c, '#3d4570', 0.02, 0.02, 0.96, 0.96, 0.08);
      box(c, '#6874ab', 0.02, 0.02, 0.96, 0.76, 0.08);
      box(c, '#7783bb', 0.13, 0.12, 0.74, 0.55, 0.05);
      line(c, '#9aa5d8', 0.035, 0.1, 0.055, 0.9, 0.055);
    },
  },
  live: {
    bomb: planted(false),
    'bomb-hot': planted(true),
    flame,
    'block-burning'(c, { age }) {
      glow(c, '#ff7a1f', 0.8);
      swell(c, Math.max(1 - age * 1.6, 0.1));
      crate(c);
      box(c, '#ff5a1fa0', 0.04, 0.03, 0.92, 0.92, 0.09);
    },
    'power-bomb': powerUp('#35c4e8', (c, { time }) => bomb(c, false, time)),
    'power-range': powerUp('#b44be0', (c) => {
      shape(c, '#ff8a2a', 0.5, 0.04, 0.66, 0.36, 0.8, 0.24, 0.86, 0.66, 0.68, 0.92, 0.32, 0.92, 0.14, 0.66, 0.24, 0.3, 0.36, 0.42);
      shape(c, '#fff08a', 0.5, 0.42, 0.68, 0.72, 0.58, 0.9, 0.42, 0.9, 0.32, 0.72);
    }),
    'power-speed': powerUp('#1f6fe0', (c) => shape(c, '#ffe84d', 0.62, 0.04, 0.2, 0.56, 0.46, 0.56, 0.36, 0.96, 0.8, 0.4, 0.54, 0.4)),
    warning(c, { time }) {
      box(c, `rgb(255 40 40 / ${0.5 + Math.sin(time * 16) * 0.2})`, 0.04, 0.04, 0.92, 0.92, 0.12);
      write(c, '!', '#fff', 0.5, 0.54, 0.7);
    },
  },
  bursts: {
    '+flame': ['#ffd84d', '#ff7a1f'],
    '+block-burning': ['#e5a458', '#8a4f26', '#b9743a'],
    '-power-bomb': ['#35c4e8', '#fff'],
    '-power-range': ['#d98bff', '#fff'],
    '-power-speed': ['#ffe84d', '#fff'],
  },
};
