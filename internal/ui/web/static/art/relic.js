/** @import {Theme} from './shapes.js' */
import { INK, box, glow, line, lit, outline, oval, rounded, shadow, shape, swell } from './shapes.js';

/** @type {Theme} */
export const relic = {
  mark: 'grass',
  ground(c, { variant }) {
    box(c, variant & 1 ? '#5aae58' : '#5db25b', 0, 0, 1, 1);
    const x = 0.1 + variant / 11, y = 0.25 + (variant % 3) / 4;
    if (variant > 3) line(c, variant > 5 ? '#7ccb70' : '#47984a', 0.035, x, y - 0.08, x + 0.05, y, x + 0.08, y - 0.12, x + 0.11, y, x + 0.17, y - 0.07);
  },
  still: {
    grass() {},
    wall(c, { variant }) {
      shadow(c, 0.42);
      shape(c, '#727a94', 0.06, 0.8, 0.12, 0.38, 0.34, 0.12 + variant / 60, 0.7, 0.14, 0.92, 0.46, 0.94, 0.8, 0.54, 0.92);
      shape(c, '#a2aac2', 0.12, 0.38, 0.34, 0.12 + variant / 60, 0.7, 0.14, 0.76, 0.46, 0.4, 0.58);
      shape(c, '#575e78', 0.76, 0.46, 0.7, 0.14, 0.92, 0.46, 0.94, 0.8, 0.54, 0.92);
    },
    tree(c, { variant }) {
      shadow(c, 0.38);
      box(c, '#6b4423', 0.42, 0.6, 0.16, 0.3, 0.04);
      const leaves = variant > 5 ? '#2f8a4a' : '#23763f';
      for (const [x, y] of [[0.28, 0.5], [0.72, 0.5], [0.5, 0.5]]) oval(c, '#195c33', x, y, 0.25);
      for (const [x, y] of [[0.3, 0.42], [0.7, 0.42], [0.5, 0.27]]) oval(c, leaves, x, y, 0.25);
      oval(c, '#4bab5e', 0.42, 0.2, 0.12, 0.08);
    },
    flower(c, { variant }) {
      line(c, '#35803c', 0.04, 0.5, 0.5, 0.5, 0.72);
      for (let i = 0; i < 5; i++) oval(c, ['#fff', '#ffc2dd', '#cdbcff'][variant % 3], 0.5 + Math.sin(i * 1.257) * 0.08, 0.46 + Math.cos(i * 1.257) * 0.08, 0.055);
      oval(c, '#ffc933', 0.5, 0.46, 0.045);
    },
  },
  live: {
    water(c, { near, time, variant }) {
      const dry = (/** @type {number} */ dx, /** @type {number} */ dy) => (near(dx, dy) ?? 'water') !== 'water';
      c.fillStyle = '#3b8fe0';
      c.beginPath();
      rounded(c, 0, 0, 1, 1, [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([dx, dy]) => (dry(dx, 0) && dry(0, dy) ? 0.35 : 0)));
      c.fill();
      const x = 0.3 + Math.sin(time * 1.5 + variant) * 0.1, y = 0.3 + variant / 18;
      line(c, '#a8d8ffa0', 0.04, x, y, x + 0.1, y - 0.04, x + 0.2, y, x + 0.3, y - 0.04);
    },
    treasure(c, { time, variant }) {
      shadow(c, 0.18);
      swell(c, 0.25 + Math.abs(Math.cos(time * 2.5 + variant)) * 0.75, 1);
      oval(c, '#ffd23f', 0.5, 0.48, 0.24);
      outline(c, '#a86d00', 0.05);
      line(c, '#c98a00', 0.07, 0.5, 0.38, 0.5, 0.58);
    },
    'treasure-gem'(c, { time, variant }) {
      glow(c, '#7ff3ff', 0.55);
      c.translate(0, Math.sin(time * 4 + variant) * 0.04);
      shape(c, '#19b6dd', 0.32, 0.22, 0.68, 0.22, 0.83, 0.42, 0.5, 0.82, 0.17, 0.42);
      shape(c, '#b9f7ff', 0.32, 0.22, 0.68, 0.22, 0.83, 0.42, 0.17, 0.42);
      shape(c, '#5fe0f5', 0.36, 0.42, 0.5, 0.24, 0.64, 0.42, 0.5, 0.82);
    },
    'treasure-relic'(c, { time }) {
      glow(c, '#ffe066', 1 + Math.sin(time * 4) * 0.15);
      c.translate(0, Math.sin(time * 3) * 0.05);
      shape(c, '#ffc21f', 0.16, 0.78, 0.08, 0.26, 0.32, 0.48, 0.5, 0.12, 0.68, 0.48, 0.92, 0.26, 0.84, 0.78, 0.16, 0.78);
      outline(c, '#8a5200', 0.045);
      oval(c, '#e0245e', 0.5, 0.6, 0.085);
    },
    shrine(c, { time }) {
      oval(c, '#4a4f78', 0.5, 0.55, 0.45, 0.4);
      oval(c, '#7f6bf0', 0.5, 0.5, 0.42, 0.36);
      glow(c, '#d9d0ff', 0.5 + Math.sin(time * 5) * 0.08);
      for (const x of [0.32, 0.52]) line(c, '#fff', 0.08, x, 0.34, x + 0.16, 0.5, x, 0.66);
    },
    npc(c, { time, facing }) {
      shadow(c, 0.34);
      swell(c, 1 + Math.sin(time * 7) * 0.07, 1 - Math.sin(time * 7) * 0.07);
      c.fillStyle = lit(c, '#e6a3ff', '#8b2fc9', 0.5, 0.55, 0.45);
      c.beginPath();
      rounded(c, 0.14, 0.26, 0.72, 0.6, [0.36, 0.36, 0.16, 0.16]);
      c.fill();
      outline(c, INK, 0.035);
      for (const x of [0.38, 0.62]) {
        oval(c, '#fff', x, 0.54, 0.09);
        oval(c, INK, x + facing.x * 0.035, 0.54 + facing.y * 0.035, 0.045);
      }
    },
  },
  bursts: { '-treasure': ['#ffd23f', '#fff'], '-treasure-gem': ['#7ff3ff', '#fff'], '-treasure-relic': ['#ffc21f', '#e0245e', '#fff'] },
};
