// How each kind of a form's items looks.
/** @import {Child} from '../dom.js' */
/** @import {Item} from '../types.js' */
import { el, limitBytes } from '../dom.js';

const CARD = /^(.{0,2})([CDHS])$/;
/** The selector keeps phones from drawing them as emoji. */
const SUITS = new Map([['C', ['♣\ufe0e', 'clubs']], ['D', ['♦\ufe0e', 'diamonds']], ['H', ['♥\ufe0e', 'hearts']], ['S', ['♠\ufe0e', 'spades']]]);

/** @param {Item} item */
export const isBox = ({ kind }) => kind === 'text' || kind === 'number';

/** @param {Item} item */
function cardFace({ label }) {
  const [, rank = label, letter = ''] = CARD.exec(label) ?? [], [sign, suit] = SUITS.get(letter) ?? ['', ''];
  const face = el('span', `face ${label ? suit : 'back'} ${rank ? '' : 'alone'}`, el('b', '', rank), el('small', '', rank && sign), el('i', '', sign));
  return Object.assign(face, { role: 'img', ariaLabel: label ? [rank, suit].filter(Boolean).join(' of ') : 'a card, face down' });
}

/** Returns what a button, a card or a player holds. @param {Item} item @param {boolean} counted others beside it have counts @returns {Child[]} */
export function contentOf(item, counted) {
  const { kind, label } = item, note = !!item.note && el('bdi', 'note', item.note);
  const count = (item.count !== 0 || (counted && kind === 'player')) && el('b', 'count', String(item.count));
  if (kind === 'card') return [cardFace(item), count, note];
  const initial = kind === 'player' && Object.assign(el('i', 'initial', [...label][0] ?? ''), { ariaHidden: 'true' });
  return [initial, el('span', 'words', el('bdi', 'label', label), note), count];
}

/** Returns a box, which is made once so that it keeps what is typed. @param {Item} item */
export function boxOf({ kind, label, min, max }) {
  const input = Object.assign(el('input', ''), { required: true, autocomplete: 'off', enterKeyHint: 'send' });
  if (kind === 'number') Object.assign(input, { type: 'number', min, max, placeholder: `${min} to ${max}`, inputMode: min < 0 ? '' : 'numeric' });
  else input.oninput = () => limitBytes(input, max);
  return el('form', '', el('label', '', el('bdi', 'label', label), input), el('button', 'primary', 'Send'), el('bdi', 'note'));
}
