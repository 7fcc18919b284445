/** @import {Grid, Look} from '../types.js' */
/** @import {Painter, Theme} from './shapes.js' */
import { bomber } from './bomber.js';
import { common, generic, glyphTile } from './common.js';
import { gomoku } from './gomoku.js';
import { relic } from './relic.js';

const THEMES = [bomber, gomoku, relic];

/** The theme is told from the art names, so any game can borrow one. @param {Grid} grid */
export function themeOf(grid) {
  const marked = (/** @type {Theme} */ theme) => grid.looks.some((look) => look.art === theme.mark);
  const known = (/** @type {Theme} */ theme) => grid.looks.length > 0 && grid.looks.every((look) => painterOf(theme, look) !== glyphTile);
  return THEMES.find(marked) ?? THEMES.find(known) ?? generic;
}

/** @param {Theme} theme @param {Look} look @returns {Painter} */
export function painterOf(theme, { art }) {
  return [theme.still, theme.live, common].find((set) => Object.hasOwn(set, art))?.[art] ?? glyphTile;
}

/** @param {Theme} theme @param {Look} look */
export const isLive = (theme, { art }) => Object.hasOwn(theme.live, art) || Object.hasOwn(common, art);
