// Turns what a game's view returns into a games.View.
/** @import {Cell, Colour} from './types/rules.js' */
/** @import {Match} from './match.js' */
import { draw, seeded } from './chance.js';

const PALETTE = ['plain', 'dim', 'red', 'blue', 'green', 'yellow', 'magenta', 'cyan', 'orange', 'white', 'brown'];
const SUBCELLS = 240;

/** @param {Colour | number} colour */
const colourOf = (colour = 'plain') => (typeof colour === 'number' ? 2 + (colour & 7) : Math.max(PALETTE.indexOf(colour), 0));

/** @param {Cell} cell */
const cellOf = (cell) => (typeof cell === 'string' ? { glyph: cell } : { glyph: cell.glyph, colour: colourOf(cell.colour) });

/** @param {Match} match @param {number} seat */
export function viewOf({ game, world, context, step, rate }, seat) {
  const { players, options, time, dt, match } = context;
  const { status, panel = [], rows = [], sprites = [], keys = [], pick } = game.view?.(world.state, { players, options, time, dt, match, seat }) ?? {};
  return {
    status, pick, width: rows[0]?.length, height: rows.length, cells: rows.flat().map(cellOf),
    panel: panel.map((line) => (typeof line === 'string' ? { text: line } : { text: line.text, colour: colourOf(line.colour) })),
    sprites: sprites.map((sprite) => ({ ...sprite, colour: colourOf(sprite.colour), x: Math.round(sprite.x * SUBCELLS), y: Math.round(sprite.y * SUBCELLS) })),
    keys: keys.map(({ key, ...rest }) => ({ name: key, ...rest })),
    cues: world.effects.filter(({ at }) => step - at < rate).map(({ name, count }) => ({ sound: name, id: draw(seeded(name)) * 2 ** 52 + (count % 2 ** 20) })),
  };
}
