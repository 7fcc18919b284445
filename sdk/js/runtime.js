// Answers a peer's calls, inside its engine. The peer's side is internal/module/script.
// A game's build puts this before its rules, so that they never see the real clock or chance.
/** @import {Game} from './types/rules.js' */
import { chanceFrom, draw, seeded } from './chance.js';
import { Match } from './match.js';
import { difference, load, save, unsavable } from './saving.js';
import { viewOf } from './view.js';

/** What Math.random and Date draw on just now. */
const now = { words: seeded(''), millis: 0 };

Math.random = () => draw(now.words);
Date.now = () => now.millis;
globalThis.Date = new Proxy(Date, {
  construct: (Native, given) => Reflect.construct(Native, given.length ? given : [now.millis]),
  apply: (Native) => new Native(now.millis).toString(),
});
for (const name of ['WeakRef', 'FinalizationRegistry', 'performance', 'queueMicrotask', 'Promise']) Reflect.deleteProperty(globalThis, name);
Object.assign(globalThis, {
  console: new Proxy({}, { get: () => () => {} }),
  structuredClone: (/** @type {unknown} */ value) => load(save(value)),
});

/** @param {Game} game */
function describe(game) {
  return {
    version: 1, seats: game.seats, teams: game.teams, rate: game.rate,
    realTime: !!game.update, dropIn: !!game.joined, bot: !!game.bot, turns: !!game.turn, secrets: !!game.secrets, keepsSecrets: game.secrets === 'kept',
    options: Object.entries(game.options ?? {}).map(([name, option]) => ({
      ...option, name, default: String(option.default ?? ('choices' in option ? option.choices[0] : option.min)),
    })),
    actions: Object.entries(game.actions).map(([name, { analogue, fields = {} }]) => ({
      name, analogue, fields: Object.entries(fields).map(([name, kind]) => (Array.isArray(kind) ? { name, kind: 'enum', choices: kind } : { name, kind })),
    })),
  };
}

/** Returns each variable as text. @param {Record<string, unknown>} variables */
const pictures = (variables) => Object.entries(variables).map(([name, value]) => {
  const seen = new Set();
  return [name, JSON.stringify(value, (_, part) => {
    if (typeof part === 'bigint') return String(part);
    if (!part || typeof part !== 'object') return part;
    if (seen.has(part)) return 'seen';
    seen.add(part);
    return part instanceof Map || part instanceof Set ? [...part] : part;
  })];
});

/** Returns the function that the peer calls. @param {Game} game @param {() => Record<string, unknown>} outside the variables at the top of the rules' files */
export function serve(game, outside) {
  if (!game?.actions) throw new Error('the rules must end with export default defineGame({ ... })');
  /** @type {Match} */
  let match;
  /** @type {number[] | undefined} */
  let botWords;
  const atFirst = Object.fromEntries(pictures(outside()));
  /** In a call that may change the match, chance is the match's own. @template T @param {() => T} call */
  const playing = (call) => {
    Math.random = match.context.random;
    const result = call();
    Math.random = () => draw(now.words);
    return result;
  };
  /** @type {Record<string, (...given: any[]) => unknown>} */
  const calls = {
    describe: () => describe(game),
    start(names, options, seed, earlier) {
      match = Match.open(game, names, options ?? {}, seed, earlier);
      playing(() => match.setUp());
    },
    load: (text) => void (match = new Match(game, load(text))),
    step(step, inputs) {
      now.millis = Math.round(1000 * step / match.rate);
      return playing(() => match.advance(step, inputs ?? []));
    },
    show: () => ({ state: match.world.state ?? null, turn: match.turn() }),
    view(step, seat, known) {
      Object.assign(now, { words: seeded(''), millis: Math.round(1000 * step / match.rate) });
      match.step = step;
      return viewOf(match, seat, known);
    },
    save: () => save(match.world),
    bot(seat, seed, state, known) {
      now.words = botWords ??= seeded(`${seed} ${seat}`);
      return [game.bot?.(state, { ...chanceFrom(Math.random), seat, read: (secret) => known[secret] }) ?? []].flat();
    },
    audit: () => unsavable(match.world.state, 'state'),
    compare(text) {
      const other = load(text);
      return {
        path: difference(match.world.state, other.state, 'state') || difference(match.world, other, 'the match'),
        outside: pictures(outside()).find(([name, picture]) => picture !== atFirst[String(name)])?.[0],
      };
    },
  };
  return (/** @type {string} */ request) => {
    const [name, ...given] = JSON.parse(request);
    return JSON.stringify(calls[name](...given) ?? null);
  };
}
