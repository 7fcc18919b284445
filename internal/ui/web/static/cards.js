// How a game presents itself: a picture, how many play, and how.
/** @import {Link} from './link.js' */
/** @import {Game, RoomState} from './types.js' */
import { el } from './dom.js';
import { poster } from './poster.js';

/** @param {Game} game */
const playersOf = ({ min_seats: least, max_seats: most }) => (!most ? '' : `${least === most ? '' : `${least} to `}${most} player${most > 1 ? 's' : ''}`);

/** @param {Game} game @param {string} [picture] its address, for a game that has its own */
export const faceOf = (game, picture) => [
  picture ? Object.assign(el('img', 'poster'), { src: picture, alt: '' }) : poster(game.name),
  el('span', 'title', el('bdi', '', game.name), el('small', '', playersOf(game))), el('span', 'how', game.help || game.summary),
];

/** Returns a card to tap for each game. @param {Link<RoomState>} link @param {Game[]} games @param {(name: string) => void} pick */
export function cardsOf(link, games, pick) {
  return games.map((game) => {
    const card = Object.assign(el('button', 'game', ...faceOf(game)), { type: 'button', value: game.name, onclick: () => pick(game.name) });
    // A module says more once it is compiled. If that fails, picking it says why.
    if (!game.max_seats) link.ask('describe', { game: game.name }).then((rules) => card.replaceChildren(...faceOf({ ...rules, name: game.name })), () => {});
    return card;
  });
}

/** @param {HTMLElement} cards @param {string} name */
export function markCard(cards, name) {
  for (const card of cards.querySelectorAll('button')) card.ariaPressed = String(card.value === name);
}

/** The room's game, with what its package says of it. @param {RoomState} state @param {{summary: string, help: string, poster: string}} [about] */
export function currentCard({ card, status }, about) {
  const game = { name: status?.game ?? '', summary: '', help: '', min_seats: 0, max_seats: 0, settings: [], ...card };
  if (about) game.help = [about.summary, about.help].filter(Boolean).join(' — ');
  return el('div', 'game', ...faceOf(game, about?.poster), game.settings.length > 0 && el('small', 'dim', game.settings.join(' · ')));
}
