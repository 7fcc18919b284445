import { button, byId, canvasById, el, setText, show, toast } from './dom.js';
import { Link } from './link.js';
import { Stage } from './stage.js';

/**
 * @typedef {{name: string, elo: number | null, elo_margin: number | null, points: number, wins: number, draws: number, losses: number}} Standing
 * @typedef {object} Arena
 * @property {string} game
 * @property {number} played
 * @property {number} total
 * @property {Standing[]} players
 * @property {{llr: number, lower: number, upper: number}} [sprt]
 * @property {{number: number, first: string, second: string, shown: boolean}[]} live
 */

const stage = new Stage(canvasById('board'));
stage.overview = true;

/** @param {Standing} player */
const rating = ({ elo, elo_margin: margin }) => (elo === null ? '–' : `${Math.round(elo)} ± ${margin === null ? '∞' : Math.round(margin)}`);

/** @type {Link<Arena>} */
const link = new Link('arena', {
  view(view) {
    stage.show(view);
    setText('status', view.status);
  },
  state({ game, played, total, players, sprt, live }) {
    setText('title', `${game}: ${played} of ${total} games`);
    setText('sprt', sprt ? `SPRT: LLR ${sprt.llr.toFixed(2)} in (${sprt.lower.toFixed(2)}, ${sprt.upper.toFixed(2)})` : '');
    show(byId('rows'), players, () => players.map((player) => el('tr', '', ...[
      player.name, rating(player), String(player.points), `${player.wins}-${player.draws}-${player.losses}`,
    ].map((text) => el('td', '', text)))));
    show(byId('live'), live, () => live.map(({ number, first, second, shown }) => (
      button(`${number + 1}: ${first} v ${second}`, () => link.send('watch', number), shown ? 'small primary' : 'small'))));
  },
  connected(up) {
    if (!up) setText('status', 'The arena has stopped; its terminal has the last word');
  },
  problem: (problem) => toast(problem.message, 'bad'),
  ended: (problem) => toast(problem.message, 'bad'),
});

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  stage.draw();
});
