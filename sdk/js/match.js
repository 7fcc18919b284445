// One match of a game. The engine of every peer runs this, and so do a game's own tests.
/** @import {ActionContext, Ending, Game, Player} from './types/rules.js' */
/** @import {Ledger, Order} from './secrets.js' */
import { chanceFrom, draw, seeded } from './chance.js';
import { secretCalls } from './secrets.js';

/**
 * @typedef {{places: number[], scores?: number[], reason: string}} Result
 * @typedef {{op: string} & Record<string, any>} Taken an action with its fields
 * @typedef {[seat: number, what: Taken | string, detail?: any, owner?: boolean]} Input an action and its secret, or the room's news
 * @typedef {{wake?: number, refused?: {index: number, reason: string}, events?: {seat: number, name: string, data: unknown}[], result?: Result, orders?: Order[]}} Outcome
 *
 * @typedef {object} World all that is saved
 * @property {any} state
 * @property {Player[]} seats an empty one has no name
 * @property {Record<string, any>} options
 * @property {string} seed
 * @property {number} match
 * @property {number[]} random
 * @property {Ledger} [secrets]
 * @property {{at: number, name: string, data: unknown}[]} timers
 * @property {{at: number, name: string, count: number}[]} effects the latest of each name, and the others of the last second
 */

const EVERYONE = -2;
const MAX_TIMERS = 4096;
/** The room's, by seat. */
const COLOURS = ['#ff6161', '#559dff', '#55d97f', '#ffd84d', '#f07dff', '#4fe3e8', '#ffa04d', '#ffffff'];

export class Match {
  /** The step that is being taken, or was last. */
  step = 0;
  /** @type {Outcome} */
  #outcome = {};
  /** @type {string | undefined} */
  #refusal;

  /** @param {Game} game @param {World} world */
  constructor(game, world) {
    this.game = game;
    this.world = world;
    this.rate = game.rate ?? 25;
    this.context = this.#makeContext();
  }

  /** @param {Game} game @param {string[]} names by seat @param {Record<string, string>} given options @param {string} seed @param {number} earlier matches */
  static open(game, names, given, seed, earlier) {
    const teams = game.teams ?? [];
    const seats = names.map((name, seat) => {
      const side = teams.length ? seat % teams.length : seat;
      return { id: `seat ${seat + 1}`, seat, name, colour: COLOURS[side % COLOURS.length], team: teams[side] ?? '', owner: seat === 0, away: false };
    });
    const options = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, 'choices' in (game.options?.[name] ?? {}) ? value : Number(value)]));
    return new Match(game, { state: null, seats, options, seed, match: earlier, random: [], timers: [], effects: [] });
  }

  setUp() {
    Object.assign(this.world, { random: seeded(this.world.seed), timers: [], effects: [] }, this.game.secrets && { secrets: { made: 0, orders: [] } });
    this.world.state = this.game.setup(this.context);
  }

  /** The seats that may act, or none if any may. */
  turn() {
    return [this.game.turn?.(this.world.state) ?? []].flat();
  }

  /** Takes a step. After a refusal the world is spoilt: put it back, and take the step without that input. @param {number} step @param {Input[]} inputs */
  advance(step, inputs) {
    const { game, world } = this;
    /** @type {Outcome} */
    const outcome = this.#outcome = {};
    if (step === 1) this.#meetPlayers(inputs);
    this.step = step;
    for (let index = 0; index < inputs.length && !outcome.result; index++) {
      const [seat, what, detail = '', owner = false] = inputs[index];
      const reason = typeof what === 'string' ? this.#hear(world.seats[seat], what, detail, owner) : this.#act(seat, what, detail);
      if (reason !== undefined) return { refused: { index, reason } };
    }
    while (!outcome.result && world.timers[0]?.at <= step) {
      const [{ name, data }] = world.timers.splice(0, 1);
      game.timers?.[name](world.state, this.context, data);
    }
    if (!outcome.result) game.update?.(world.state, this.context);
    outcome.wake = game.update ? step + 1 : world.timers[0]?.at;
    outcome.orders = world.secrets?.orders.splice(0);
    return outcome;
  }

  /** A room says who its players are with the first step, so the match is set up again. @param {Input[]} inputs */
  #meetPlayers(inputs) {
    for (const [seat, what, id, owner] of inputs) if (what === 'identity') Object.assign(this.world.seats[seat], { id, owner });
    this.step = 0;
    this.setUp();
  }

  /** @param {number} seat @param {Taken} taken @param {number} secret @returns {string | undefined} why it is refused */
  #act(seat, { op, ...fields }, secret) {
    const { fields: kinds = {}, anytime, apply } = this.game.actions[op];
    for (const name in kinds) if (kinds[name] === 'number' && !Number.isFinite(fields[name])) return `${name} must be a number`;
    if (!this.world.seats[seat].name) return 'you have no seat';
    if (this.game.turn && !anytime && !this.turn().includes(seat)) return 'it is not your turn';
    for (const name in kinds) {
      if (kinds[name] === 'held') fields[name] = { secret, value: fields[name] };
      else if (kinds[name] === 'sealed int' || kinds[name] === 'sealed text') fields[name] = secret;
    }
    this.#refusal = undefined;
    apply(this.world.state, fields, this.#contextFor(this.world.seats[seat]));
    return this.#refusal;
  }

  /** @param {Player} player @param {string} news @param {any} detail @param {boolean} owner @returns {undefined} */
  #hear(player, news, detail, owner) {
    const { game, world } = this;
    if (news === 'revealed') {
      game.revealed?.(world.state, detail, this.context);
    } else if (news === 'new deal' && game.newDeal) {
      game.newDeal(world.state, this.context);
    } else if (news === 'new deal') {
      world.timers = [];
      world.state = game.setup(this.context);
    } else if (news === 'identity') {
      Object.assign(player, { id: detail, owner });
    } else if (news === 'seated') {
      Object.assign(player, { name: detail || 'player', away: false });
      game.joined?.(world.state, this.#contextFor(player));
    } else if (news !== 'left') {
      player.away = news === 'away';
    } else if (player.name) {
      const leaver = { ...player };
      player.name = '';
      if (game.left) game.left(world.state, this.#contextFor(leaver));
      else if (!game.joined) this.#end({ winner: this.context.players.map(({ seat }) => seat), reason: `${leaver.name} left` });
    }
  }

  /** @param {Player} player @returns {ActionContext} */
  #contextFor(player) {
    return Object.assign(Object.create(this.context), { seat: player.seat, player });
  }

  #makeContext() {
    const match = this;
    return {
      ...chanceFrom(() => draw(match.world.random)),
      get players() { return match.world.seats.filter(({ name }) => name); },
      get options() { return match.world.options; },
      get match() { return match.world.match; },
      get time() { return match.step / match.rate; },
      dt: 1 / match.rate,
      secrets: secretCalls(() => match.world.secrets),
      refuse: (/** @type {unknown} */ reason) => void (this.#refusal ??= String(reason)),
      end: (ending = {}) => this.#end(ending),
      after: this.#after.bind(this),
      cancel: (/** @type {string} */ timer) => void (this.world.timers = this.world.timers.filter(({ name }) => name !== timer)),
      effect: this.#effect.bind(this),
      send: (/** @type {string} */ name, /** @type {unknown} */ data = null, seat = EVERYONE) => void (this.#outcome.events ??= []).push({ seat, name, data: JSON.parse(JSON.stringify(data)) }),
    };
  }

  /** @param {number} seconds @param {string} name @param {unknown} [data] */
  #after(seconds, name, data = null) {
    const { timers } = this.world, at = this.step + Math.max(Math.round(seconds * this.rate), 1);
    if (!this.game.timers?.[name]) throw new Error(`the game has no timer named ${name}`);
    if (!Number.isSafeInteger(at)) throw new Error(`a timer cannot wait ${seconds} seconds`);
    if (timers.length === MAX_TIMERS) throw new Error(`more than ${MAX_TIMERS} timers are waiting`);
    timers.splice(timers.findLastIndex((timer) => timer.at <= at) + 1, 0, { at, name, data: JSON.parse(JSON.stringify(data)) });
  }

  /** An effect is known by its name and count, since a rollback may move it to another step. @param {string} name */
  #effect(name) {
    const { effects } = this.world, count = (effects.findLast((effect) => effect.name === name)?.count ?? 0) + 1;
    this.world.effects = [...effects.filter((effect) => effect.name !== name || this.step - effect.at < this.rate), { at: this.step, name, count }];
  }

  /** @param {Ending} ending */
  #end({ winner, scores: given, reason = '' }) {
    const { seats } = this.world, winners = [winner ?? []].flat().map((seat) => seats[seat]);
    if (winners.some((player) => !player)) throw new Error(`the winner must be a seat, and not ${JSON.stringify(winner)}`);
    const scores = given && seats.map(({ seat, id }) => Math.round((Array.isArray(given) ? given[seat] : given[id]) ?? 0));
    if (scores?.some((score) => score !== (score | 0))) throw new Error('a score must be a number within 32 bits');
    /** @param {Player} player */
    const merit = (player) => {
      const side = seats.filter((other) => other === player || (player.team && other.name && other.team === player.team));
      return winners.length ? Number(side.some((mate) => winners.includes(mate))) : side.reduce((sum, { seat }) => sum + (scores?.[seat] ?? 0), 0);
    };
    const places = seats.map((player) => (player.name ? 1 + seats.filter((other) => other.name && merit(other) > merit(player)).length : 0));
    this.#outcome.result ??= { places, scores, reason };
  }
}
