/** @import {Game} from './types/rules.js' */

const KINDS = ['int', 'number', 'bool', 'text', 'int[]', 'sealed int', 'sealed text', 'held'];
/** A packet's own names, in JSON. */
const RESERVED_FIELDS = ['op', 'event', 'peer', 'from_seat', 'raw'];

/** Checks what types cannot. @template {Game} G @param {G} game @returns {G} */
export function defineGame(game) {
  if (!Array.isArray(game.seats) || !(game.seats[0] >= 1 && game.seats[1] >= game.seats[0])) throw new Error('seats must be the least and the most players, as in [2, 4]');
  if (typeof game.setup !== 'function') throw new Error('a game needs a setup, which returns its state');
  if (game.rate && !game.update) throw new Error('a rate needs an update');
  for (const [name, { fields = {}, apply }] of Object.entries(game.actions ?? {})) {
    if (typeof apply !== 'function') throw new Error(`the action ${name} needs an apply`);
    for (const [field, kind] of Object.entries(fields)) {
      if (RESERVED_FIELDS.includes(field.toLowerCase())) throw new Error(`the action ${name} cannot have a field named ${field}`);
      if (!Array.isArray(kind) && !KINDS.includes(kind)) throw new Error(`the field ${field} of ${name} must be a list of choices, or one of ${KINDS.join(', ')}`);
    }
  }
  return game;
}
