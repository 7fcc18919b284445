// Turns what a game's view returns into a games.View.
/** @import {Cell, Colour, Form, Game, Item, Line} from './types/rules.js' */
/** @import {Match} from './match.js' */
import { draw, seeded } from './chance.js';

const PALETTE = ['plain', 'dim', 'red', 'blue', 'green', 'yellow', 'magenta', 'cyan', 'orange', 'white', 'brown'];
const KINDS = /** @type {const} */ (['button', 'card', 'player', 'text', 'number']);
const SUBCELLS = 240;

/** @param {Colour | number} colour */
const colourOf = (colour = 'plain') => (typeof colour === 'number' ? 2 + (colour & 7) : Math.max(PALETTE.indexOf(colour), 0));

/** @param {Cell} cell */
const cellOf = (cell) => (typeof cell === 'string' ? { glyph: cell } : { glyph: cell.glyph, colour: colourOf(cell.colour) });

/** @param {Line} line */
const lineOf = (line) => (typeof line === 'string' ? { text: line } : { text: line.text, colour: colourOf(line.colour) });

/** @param {Item<any>} item */
function itemOf(item) {
  const kind = KINDS.findIndex((name) => name in item), { note, colour, count, marked, min, max } = item;
  if (kind < 0) throw new Error(`a form's item needs one of ${KINDS.join(', ')}`);
  return { kind, label: String(Reflect.get(item, KINDS[kind])), note, colour: colourOf(colour), count, marked: !!marked, min, max };
}

/** @param {Game} game @param {Item<any>} item */
function sendOf(game, item) {
  const wanted = 'text' in item ? 'text' : 'number' in item ? 'int' : '';
  if (!item.send || !wanted) return item.send || null;
  const [name, kind] = Object.entries(game.actions[item.send.op]?.fields ?? {}).at(-1) ?? [''];
  if (kind !== wanted && kind !== `sealed ${wanted}`) throw new Error(`a box sends ${item.send.op}, whose last field must be '${wanted}'`);
  return { ...item.send, [name]: wanted === 'int' ? 0 : '' };
}

/** @param {Game} game @param {Form<any>} form @param {number} time */
function formOf(game, { heading, lines = [], deadline, groups = [] }, time) {
  const millisAllowed = Math.round(1000 * (deadline?.seconds ?? 0));
  return {
    sends: groups.flatMap(({ items }) => items.map((item) => sendOf(game, item))),
    form: {
      heading, lines: lines.map(lineOf), groups: groups.map(({ label, items }) => ({ label, items: items.map(itemOf) })),
      millisAllowed, millisLeft: Math.min(Math.max(Math.round(1000 * ((deadline?.at ?? 0) - time)), 0), millisAllowed),
    },
  };
}

/** @param {Match} match @param {number} seat @param {Record<number, number | string>} known */
export function viewOf({ game, world, context, step, rate }, seat, known) {
  const { players, options, time, dt, match } = context;
  const { status, panel = [], rows = [], sprites = [], keys = [], pick, form } = game.view?.(world.state, { players, options, time, dt, match, seat, read: (secret) => known[secret] }) ?? {};
  return {
    status, pick, width: rows[0]?.length, height: rows.length, cells: rows.flat().map(cellOf),
    panel: panel.map(lineOf), ...(form && formOf(game, form, time)),
    sprites: sprites.map((sprite) => ({ ...sprite, colour: colourOf(sprite.colour), x: Math.round(sprite.x * SUBCELLS), y: Math.round(sprite.y * SUBCELLS) })),
    keys: keys.map(({ key, ...rest }) => ({ name: key, ...rest })),
    cues: world.effects.filter(({ at }) => step - at < rate).map(({ name, count }) => ({ sound: name, id: draw(seeded(name)) * 2 ** 52 + (count % 2 ** 20) })),
  };
}
