// The map of a world of regions, on the topology page.
/** @import {Status} from './types.js' */
import { byId, el, setText, show } from './dom.js';

/**
 * @typedef {{state: string, players: number, stewards: string[] | null}} Square
 * @typedef {{columns: number, regions: Square[], directory: Square}} Atlas
 */

/** A wider map has room for a number in each square, and no more. */
const MOST_NAMED_COLUMNS = 8;

/** @param {Square} square */
const summary = ({ state, players }) => (state === 'awake' ? `${players} playing` : state);

/** @param {Square} square @param {boolean} named @param {boolean} here */
function drawSquare(square, named, here) {
  const stewards = square.stewards ?? [];
  const parts = named ? [el('b', '', summary(square)), ...stewards.map((name) => el('bdi', '', name))] : [square.players ? String(square.players) : ''];
  const node = el('div', `${square.state}${here ? ' here' : ''}`, ...parts);
  node.title = [summary(square), ...stewards].join(', ');
  return node;
}

/** @param {Atlas | undefined} atlas @param {Status['region']} region the one that the rest of the page is about */
export function showAtlas(atlas, region) {
  byId('world').hidden = !atlas;
  if (!atlas) return;
  const map = byId('atlas'), here = region ? region.row * atlas.columns + region.column : -1;
  setText('directory', `The directory's stewards: ${atlas.directory.stewards?.join(', ') ?? ''}`);
  map.style.gridTemplateColumns = `repeat(${atlas.columns}, minmax(0, 12rem))`;
  show(map, [atlas, here], () => atlas.regions.map((square, i) => drawSquare(square, atlas.columns <= MOST_NAMED_COLUMNS, i === here)));
}
