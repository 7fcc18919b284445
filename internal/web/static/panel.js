/** @import {View} from './types.js' */
import { PALETTE } from './art/shapes.js';
import { el } from './dom.js';

/** Games lay their panels out in columns of text, so it keeps their spacing. @param {View} view */
export function panelOf({ panel }) {
  return panel.map(({ text, colour }) => {
    const row = el('div', text ? '' : 'gap', text);
    row.style.color = PALETTE[colour] ?? PALETTE[0];
    return row;
  });
}
