// What fills a shared screen, and the phones round it, between games: the scoreboard, and what is played next.
/** @import {Link} from './link.js' */
/** @import {RoomState, Status, Tally} from './types.js' */
import { PALETTE } from './art/shapes.js';
import { cardsOf, currentCard, markCard } from './cards.js';
import { button, byId, el, show } from './dom.js';
import { openGameForm } from './lobby.js';

const PODIUM_PLACES = 3;
/** A longer table has two columns on a television. */
const LONG_TABLE = 8;

/** @typedef {Tally & {colour: string, note: string, own: boolean}} Row */

/** Those with points, and then those who are here with none yet. @param {Status} status @returns {Row[]} */
function rowsOf({ scoreboard, players, you }) {
  const fresh = players.filter(({ identity, screen, played }) => !screen && !played && !scoreboard.some((tally) => tally.identity === identity));
  return [...scoreboard, ...fresh.map(({ identity, name }) => ({ identity, name, place: 0, points: 0, gained: 0 }))].map((tally) => {
    const player = players.find(({ identity }) => identity === tally.identity);
    const notes = player ? [player.owner && 'leads', player.away && 'away', player.queue > 0 && 'sits this one out', player.seat < 0 && !player.queue && 'watching'] : [tally.identity !== tally.name && 'left']; // A bot's name is its identity.
    return { ...tally, colour: PALETTE[player && player.seat >= 0 ? 2 + (player.seat & 7) : 1], note: notes.filter(Boolean).join(', '), own: player?.id === you };
  });
}

/** @param {Row} row */
function initialOf({ name, colour }) {
  const initial = Object.assign(el('i', 'initial', [...name][0]), { ariaHidden: 'true' });
  initial.style.background = colour;
  return initial;
}

/** @param {Row[]} rows @param {number} best the most points that anyone has */
const tableOf = (rows, best) => el('ol', rows.length > LONG_TABLE ? 'table long' : 'table', ...rows.map((row) => {
  const line = el('li', row.own ? 'own' : '', best > 0 && el('span', 'place', row.place ? String(row.place) : ''), initialOf(row), el('bdi', 'name', row.name), el('small', 'dim', row.note),
    row.gained > 0 && el('span', 'gained', `+${row.gained}`), best > 0 && el('b', 'points', String(row.points)));
  line.style.setProperty('--share', `${100 * row.points / (best || 1)}%`);
  return line;
}));

/** @param {Row[]} rows */
const podiumOf = (rows) => el('div', 'podium', ...[2, 1, 3].map((place) => {
  const placed = rows.filter((row) => row.place === place);
  return placed.length > 0 && el('div', `step place-${place}`, ...placed.map((row) => el('p', '', initialOf(row), el('bdi', 'name', row.name))),
    el('div', 'block', el('b', '', String(place)), el('span', 'points', `${placed[0].points} points`)));
}));

/** @param {Row[]} rows @param {Status} status */
function standingsOf(rows, { podium, outcome, scoreboard }) {
  const best = scoreboard[0]?.points ?? 0, winners = rows.filter(({ place }) => place === 1).map(({ name }) => name);
  if (!podium) return [el('h2', '', best ? 'The evening so far' : rows.length ? 'Who is here' : 'Scan the code to play'), tableOf(rows, best), !!outcome && el('p', 'dim', outcome)];
  return [
    el('h2', '', el('bdi', '', new Intl.ListFormat('en').format(winners)), winners.length > 1 ? ' share the evening!' : ' wins the evening!'),
    podiumOf(rows), tableOf(rows.filter(({ place }) => place > PODIUM_PLACES), best),
  ];
}

/** @param {Link<RoomState>} link @param {Status} status */
export const scoreButtons = (link, { may, podium }) => (may.scores ? [
  button(podium ? 'Play on' : 'Show the podium', () => link.send('scoreboard', { action: podium ? 'table' : 'podium' }), 'small'),
  button('Reset scores', () => confirm("Reset everyone's points?") && link.send('scoreboard', { action: 'reset' }), 'small'),
] : []);

/**
 * @param {Link<RoomState>} link @param {RoomState} state @param {Status} status
 * @param {{summary: string, help: string, poster: string} | undefined} about what the game's package says of it
 */
export function showEvening(link, state, status, about) {
  const rows = rowsOf(status), { may, podium, game, waiting } = status, leads = may.choose && !podium && document.body.dataset.mode !== 'screen';
  Object.assign(byId('evening').dataset, { podium: String(podium), leads: String(leads) });
  show(byId('standings'), [rows, podium, status.outcome], () => standingsOf(rows, status));
  show(byId('next'), [podium, leads, state.card, about?.help, about?.summary, about?.poster, waiting], () => (podium || leads ? []
    : [el('h2', '', 'Next'), currentCard(state, about), el('p', '', waiting)]));
  show(byId('picks'), leads && state.games, () => (leads
    ? [el('h2', '', 'You lead. Pick a game'), el('div', 'cards', ...cardsOf(link, state.games, (name) => link.ask('choose', { game: name }).catch(link.listener.problem)))] : []));
  markCard(byId('picks'), game);
  show(byId('lead'), [may, podium, game, leads && waiting, status.options, status.seats, status.bots], () => [
    may.choose && !podium && Object.assign(button(may.start ? `Start ${game}` : waiting, () => link.send('start'), 'primary'), { disabled: !may.start }),
    may.choose && !podium && button('Options', () => openGameForm(link, 'choose', game, status), 'small'),
    ...scoreButtons(link, status),
  ]);
}
