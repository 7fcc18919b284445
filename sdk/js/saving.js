// Saves keep what JSON would drop, so that a player who joins late has just the same state.

/** It starts a string that stands for something else. */
const MARK = '\0';
/** @type {Record<string, unknown>} */
const SPECIAL = { undefined, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };

/** @param {unknown} value */
export const save = (value) => JSON.stringify(value, (_, part) => {
  if (typeof part === 'string') return part.startsWith(MARK) ? MARK + part : part;
  if (Object.is(part, -0)) return `${MARK}-0`;
  return part === undefined || (typeof part === 'number' && !Number.isFinite(part)) ? MARK + part : part;
});

/** @param {any} value @returns {any} */
function revive(value) {
  if (typeof value === 'string' && value.startsWith(MARK)) return value[1] === MARK ? value.slice(1) : SPECIAL[value.slice(1)];
  if (value && typeof value === 'object') for (const key of Object.keys(value)) value[key] = revive(value[key]);
  return value;
}

/** @param {string} text */
export const load = (text) => revive(JSON.parse(text));

/** @param {string} path @param {object} parent @param {string} key */
const pathTo = (path, parent, key) => (Array.isArray(parent) ? `${path}[${key}]` : `${path}.${key}`);

/** Says what part of a value a save would change, or returns ''. @param {any} value @param {string} path @param {Map<object, string>} seen @returns {string} */
export function unsavable(value, path, seen = new Map()) {
  if (['function', 'symbol', 'bigint'].includes(typeof value)) return `${path} is a ${typeof value}, which cannot be saved`;
  if (!value || typeof value !== 'object') return '';
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) {
    return `${path} is a ${value.constructor?.name ?? 'bare object'}, which cannot be saved; use a plain object or a list`;
  }
  if (seen.has(value)) return `${path} is the same object as ${seen.get(value)}, and a save would make two of it; keep an index or a copy`;
  seen.set(value, path);
  return Object.keys(value).reduce((found, key) => found || unsavable(value[key], pathTo(path, value, key), seen), '');
}

/** Returns the path of the first difference, or ''. @param {any} a @param {any} b @param {string} path @returns {string} */
export function difference(a, b, path) {
  if (!a || !b || typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b) ? '' : path;
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].reduce((found, key) => found || difference(a[key], b[key], pathTo(path, a, key)), '');
}
