// What the server and the players share of a world that objects.go describes.

/** @typedef {{Count: number, Bytes: number, Changed: number, Important: number, AtPlayer: boolean}} World */

/** The time that all processes share, in tens of microseconds, wrapping at 32 bits. */
export const now = () => Number(process.hrtime.bigint() / 10_000n) >>> 0;

/**
 * Calls set with each word that changes, on every tick. Word 0 of an object has the time.
 * @param {World} world
 * @param {(object: number, word: number, value: number) => void} set
 * @param {() => void} done
 */
export function play(world, set, done) {
  const words = world.Bytes / 4, changed = world.Changed / 4, began = performance.now();
  let ticks = 0;
  const step = () => {
    const at = now();
    for (let object = 0; object < world.Count; object++) {
      for (let i = 0; i < changed; i++) set(object, (ticks * changed + i) % words, (Math.random() * 2 ** 32) >>> 0);
      set(object, 0, at);
    }
    done();
    if (changed > 0) setTimeout(step, began + ++ticks * 40 - performance.now());
  };
  step();
}
