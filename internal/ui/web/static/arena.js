import { button, byId, canvasById, el, setText, show, toast } from './dom.js';
import { Sheet } from './form/sheet.js';
import { Link } from './link.js';
import { Stage } from './stage.js';

/**
 * @typedef {object} Standing
 * @property {number} rank
 * @property {string} name
 * @property {number | null} elo
 * @property {number | null} elo_margin
 * @property {number} points
 * @property {number} wins
 * @property {number} draws
 * @property {number} losses
 * @property {Record<string, number>} forfeits
 */

/**
 * @typedef {{game: number, names: string[], scores?: number[], faults?: string[], verdict: string}} Played
 * @typedef {object} Arena
 * @property {string} game
 * @property {number} played
 * @property {number} total
 * @property {Standing[]} players
 * @property {{llr: number, lower: number, upper: number}} [sprt]
 * @property {{number: number, names: string[], shown: boolean}[]} live
 * @property {Played[]} recent
 * @property {boolean} ended
 * @property {boolean} finished
 */

const stage = new Stage(canvasById('board'));
stage.overview = true;
const sheet = new Sheet(byId('sheet'));

/** @param {Standing} player */
const rating = ({ elo, elo_margin: margin }) => (elo === null ? '–' : `${Math.round(elo)} ± ${margin === null ? '∞' : Math.round(margin)}`);

/** @param {Played} played */
function result({ game, names, scores, faults, verdict }) {
  const seats = names.map((name, seat) => `${name}${scores ? ` [${scores[seat]}]` : ''}${faults?.[seat] ? ' (forfeit)' : ''}`);
  return el('li', '', el('bdi', '', `${game + 1}: ${seats.join(' v ')}`), el('bdi', 'dim', verdict));
}

let toldEnd = false;

/** @type {Link<Arena>} */
const link = new Link('arena', {
  view(view) {
    stage.show(view);
    sheet.show(view);
    setText('status', view.status);
    show(byId('scores'), view.panel, () => view.panel.map((line) => el('bdi', '', line.text)));
  },
  state({ game, played, total, players, sprt, live, recent, ended, finished }) {
    toldEnd = ended;
    setText('title', `${game}: ${played} of ${total} games${!ended ? '' : finished ? ', ended' : ', interrupted; the same command resumes it'}`);
    setText('sprt', sprt ? `SPRT: LLR ${sprt.llr.toFixed(2)} in (${sprt.lower.toFixed(2)}, ${sprt.upper.toFixed(2)})` : '');
    show(byId('rows'), players, () => players.map((player) => el('tr', '', ...[
      String(player.rank), player.name, rating(player), String(player.points), `${player.wins}-${player.draws}-${player.losses}`,
    ].map((text) => el('td', '', text)))));
    const forfeits = players.flatMap((player) => Object.entries(player.forfeits).map(([reason, count]) => `${player.name} forfeited ${count}: ${reason}`));
    show(byId('forfeits'), forfeits, () => forfeits.map((text) => el('li', '', text)));
    byId('playing').hidden = ended;
    show(byId('live'), live, () => live.map(({ number, names, shown }) => (
      button(`${number + 1}: ${names.join(' v ')}`, () => link.send('watch', { number }), shown ? 'small primary' : 'small'))));
    show(byId('recent'), recent, () => recent.map(result));
  },
  connected(up) {
    if (!up && !toldEnd) setText('status', 'The arena has stopped; its terminal has the last word');
  },
  problem: (problem) => toast(problem.message, 'bad'),
  ended: (problem) => toast(problem.message, 'bad'),
});

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  stage.draw();
});
