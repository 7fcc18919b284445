/** @import {Painter, Theme} from './shapes.js' */
import { box, glow, line, lit, outline, oval, swell, write } from './shapes.js';

const MARGIN = 0.65;
const LINES = '#5a3a17';

/** @param {boolean} black @param {'' | 'last' | 'win'} mark @returns {Painter} */
const stone = (black, mark) => (c, { age, time }) => {
  if (mark === 'win') glow(c, '#fff27a', 0.8 + Math.sin(time * 5) * 0.1);
  if (mark === 'last') swell(c, 1 + Math.max(0.15 - age, 0) * 3);
  oval(c, '#00000048', 0.53, 0.55, 0.44);
  oval(c, black ? lit(c, '#6a6f7d', '#0a0b10', 0.5, 0.5, 0.45) : lit(c, '#ffffff', '#d3d1c9', 0.5, 0.5, 0.45), 0.5, 0.5, 0.45);
  if (mark === 'win') write(c, '★', black ? '#ffd84d' : '#c2410c', 0.5, 0.52, 0.55);
  if (mark === 'last') {
    oval(c, '#0000', 0.5, 0.5, 0.18);
    outline(c, black ? '#fff' : '#111', 0.07);
  }
};

/** @type {Theme} */
export const gomoku = {
  mark: 'point',
  margin: MARGIN,
  backdrop(c, width, height) {
    const wood = c.createLinearGradient(0, 0, width, height);
    wood.addColorStop(0, '#eec584');
    wood.addColorStop(1, '#d49e55');
    const w = width + 2 * MARGIN, h = height + 2 * MARGIN;
    box(c, wood, -MARGIN, -MARGIN, w, h, 0.35);
    for (let i = 1; i < 60; i++) {
      const x = ((i * 0.618) % 1) * (w - 0.8) - MARGIN + 0.4;
      line(c, '#8a5a1e12', 0.03 + (i % 4) * 0.04, x, 0.1 - MARGIN, x + Math.sin(i) * 0.2, height / 2, x, h - MARGIN - 0.1);
    }
    for (let x = 0; x < width; x++) {
      line(c, LINES, 0.035, x + 0.5, 0.5, x + 0.5, height - 0.5);
      write(c, String(x), '#7a5226', x + 0.5, -0.25, 0.32);
    }
    for (let y = 0; y < height; y++) {
      line(c, LINES, 0.035, 0.5, y + 0.5, width - 0.5, y + 0.5);
      write(c, String(y), '#7a5226', -0.25, y + 0.52, 0.32);
    }
    if (width < 11) return;
    for (const x of [3.5, width - 3.5]) for (const y of [3.5, height - 3.5]) oval(c, LINES, x, y, 0.1);
    if (width % 2) oval(c, LINES, width / 2, height / 2, 0.1);
  },
  ground() {},
  still: {
    point() {},
    'point-forbidden'(c) {
      line(c, '#c1121f', 0.08, 0.33, 0.33, 0.67, 0.67);
      line(c, '#c1121f', 0.08, 0.67, 0.33, 0.33, 0.67);
    },
    'stone-black': stone(true, ''),
    'stone-white': stone(false, ''),
  },
  live: {
    'stone-black-last': stone(true, 'last'),
    'stone-white-last': stone(false, 'last'),
    'stone-black-win': stone(true, 'win'),
    'stone-white-win': stone(false, 'win'),
  },
  bursts: { '+stone-black-win': ['#ffd84d', '#fff'], '+stone-white-win': ['#ffd84d', '#fff'] },
};
