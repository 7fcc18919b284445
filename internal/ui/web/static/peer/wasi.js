// As much of WASI as a Go or C program needs to start. There are no files, sockets, arguments or environment.

const BAD_FILE = 8;
const NOT_SUPPORTED = 52;
const STDERR = 2;

/**
 * @typedef {object} System
 * @property {() => WebAssembly.Memory} memory
 * @property {() => number} now in milliseconds
 * @property {(bytes: Uint8Array<ArrayBuffer>) => void} random fills them
 * @property {(bytes: Uint8Array) => void} print takes what is written to stderr
 */

/** Returns the imports of a module. One that is not listed here fails when it is called. @param {System} system */
export function wasi({ memory, now, random, print }) {
  const view = () => new DataView(memory().buffer);
  /** @param {number} countAt @param {number} sizeAt */
  const none = (countAt, sizeAt) => {
    for (const at of [countAt, sizeAt]) view().setUint32(at, 0, true);
    return 0;
  };
  /** @type {Record<string, (...args: any[]) => number>} */
  const calls = {
    args_sizes_get: none,
    environ_sizes_get: none,
    args_get: () => 0,
    environ_get: () => 0,
    sched_yield: () => 0,
    fd_prestat_get: () => BAD_FILE,
    fd_fdstat_get: () => BAD_FILE,
    clock_time_get(_clock, _precision, at) {
      view().setBigUint64(at, BigInt(Math.round(now() * 1e6)), true);
      return 0;
    },
    random_get(at, size) {
      random(new Uint8Array(memory().buffer, at, size));
      return 0;
    },
    poll_oneoff(_subscriptions, _events, _count, readyAt) {
      view().setUint32(readyAt, 0, true);
      return 0;
    },
    fd_write(file, vectors, count, writtenAt) {
      let written = 0;
      for (let i = 0; i < count; i++) {
        const at = view().getUint32(vectors + 8 * i, true), size = view().getUint32(vectors + 8 * i + 4, true);
        if (file === STDERR) print(new Uint8Array(memory().buffer, at, size));
        written += size;
      }
      view().setUint32(writtenAt, written, true);
      return 0;
    },
    proc_exit(status) {
      throw new Error(`it exited with status ${status}`);
    },
  };
  return new Proxy(calls, { get: (_, name) => calls[String(name)] ?? (() => NOT_SUPPORTED) });
}
