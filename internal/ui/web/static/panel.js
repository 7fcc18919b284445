/** @import {View} from './types.js' */
import { themeOf } from './art/index.js';
import { PALETTE } from './art/shapes.js';
import { el } from './dom.js';

/** A line that starts with a player's or a stone's glyph, perhaps after a pointer or a rank. */
const GLYPH_LINE = /^(\d+\. |[> ] )?(@@|P\w|xx|zz|[XO](?= ))( .*)$/s;
const SIGNS = new Map([['@@', '★'], ['xx', '×'], ['zz', 'z'], ['X', ''], ['O', '']]);
const STONES = new Map([['X', '#0a0b10'], ['O', '#fff']]);

/** Games lay their panels out in columns of text, so it keeps their spacing. @param {View} view */
export function panelOf({ panel, grid }) {
  const hasArt = themeOf(grid).mark !== '';
  return panel.map(({ text, colour }) => {
    const row = el('div', text ? '' : 'gap', text), parts = hasArt && GLYPH_LINE.exec(text);
    row.style.color = PALETTE[colour] ?? PALETTE[0];
    if (parts) {
      const [, lead = '', glyph, rest] = parts, badge = el('span', 'badge', SIGNS.get(glyph) ?? glyph.slice(1));
      badge.style.background = STONES.get(glyph) ?? row.style.color;
      row.style.color = PALETTE[glyph === 'xx' ? 1 : 0];
      row.replaceChildren(lead, badge, rest);
    }
    return row;
  });
}
