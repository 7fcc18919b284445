/** @import {Game} from './types/rules.js' */
/** @import {Input, Result} from './match.js' */
import { PlainDealer } from './dealer.js';
import { Match } from './match.js';
import { load, save } from './saving.js';

/** @param {Game} game @param {{players?: number, options?: Record<string, string | number>, seed?: number}} setup */
export function play(game, { players = game.seats[0], options = {}, seed = 1 } = {}) {
  /** @param {number} seat */
  const nameOf = (seat) => `player ${seat + 1}`;
  const chosen = Object.entries(game.options ?? {}).map(([name, option]) => [name, String(options[name] ?? option.default ?? ('choices' in option ? option.choices[0] : option.min))]);
  const match = Match.open(game, Array.from({ length: game.seats[1] }, (_, seat) => (seat < players ? nameOf(seat) : '')), Object.fromEntries(chosen), String(seed), 0);
  /** @type {Result | undefined} */
  let result;
  const dealer = new PlainDealer(String(seed));
  /** @param {Input[]} inputs */
  const step = (...inputs) => {
    if (result) return 'the match has ended';
    const before = inputs.length ? save(match.world) : '', number = match.step + 1, outcome = match.advance(number, [...dealer.answers, ...inputs]);
    if (outcome.refused) Object.assign(match, { world: load(before), step: number - 1 });
    else dealer.answers = [];
    for (const order of outcome.orders ?? []) dealer.obey(order);
    result = outcome.result;
    return outcome.refused?.reason;
  };
  match.setUp();
  match.step = 1; // The first would set up again, and undo what a test has put in the state.
  return {
    get state() { return match.world.state; },
    get result() { return result; },
    act(/** @type {number} */ seat, /** @type {string} */ op, fields = {}) {
      const secret = dealer.secretOf(seat, game.actions[op].fields ?? {}, fields);
      return secret === undefined ? 'you do not hold that' : step([seat, { op, ...fields }, secret]);
    },
    read: dealer.read.bind(dealer),
    wait(/** @type {number} */ seconds) {
      for (let left = Math.round(seconds * match.rate); left > 0; left--) step();
    },
    join: (/** @type {number} */ seat) => void step([seat, 'seated', nameOf(seat)]),
    leave: (/** @type {number} */ seat) => void step([seat, 'left']),
  };
}
