/** @import {Chance} from './types/rules.js' */

/** Returns the four words of a generator. @param {string} seed */
export function seeded(seed) {
  const words = [0x9e3779b9 | 0, 0x243f6a88, 0xb7e15162 | 0, 1];
  for (const character of seed.padEnd(32)) {
    words[1] ^= character.charCodeAt(0);
    draw(words);
  }
  return words;
}

/** Doty-Humphrey's small fast counting generator, sfc32. @param {number[]} words */
export function draw(words) {
  const [a, b, c, count] = words, drawn = (a + b + count) | 0;
  words[0] = b ^ (b >>> 9);
  words[1] = (c + (c << 3)) | 0;
  words[2] = (((c << 21) | (c >>> 11)) + drawn) | 0;
  words[3] = (count + 1) | 0;
  return (drawn >>> 0) / 2 ** 32;
}

/** @param {() => number} random @returns {Chance} */
export function chanceFrom(random) {
  /** @param {number} n */
  const below = (n) => Math.floor(random() * n);
  return {
    random,
    below,
    shuffle(list) {
      for (let last = list.length - 1; last > 0; last--) {
        const other = below(last + 1);
        [list[last], list[other]] = [list[other], list[last]];
      }
      return list;
    },
  };
}
