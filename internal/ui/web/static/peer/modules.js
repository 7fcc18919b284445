// Runs game modules for the core, on the browser's own WebAssembly. The core has metered them, and
// its side of these calls is internal/module/wasm/machine_browser.go.
import { wasi } from './wasi.js';

const RETURNED = 0, TRAPPED = 1, STOPPED = 2, OVERFLOWED = 3;
const KEPT_OUTPUT = 2048;

/** @typedef {{exports: Record<string, any>, printed: number[], polls: number, mostMemory: number}} Instance */

/** @param {Instance} instance @returns {number} */
const sizeOf = ({ exports }) => exports.understudy_memory.buffer.byteLength;

/** Returns the core's imports named "modules". @param {() => WebAssembly.Memory} coreMemory */
export function moduleHost(coreMemory) {
  /** @type {Map<number, WebAssembly.Module>} */
  const modules = new Map();
  /** @type {Map<number, Instance>} */
  const instances = new Map();
  let lastHandle = 0;

  /** @param {number} at @param {number} size */
  const ours = (at, size) => new Uint8Array(coreMemory().buffer, at >>> 0, size >>> 0);
  /** @param {number} at @param {number} size */
  const text = (at, size) => String.fromCharCode(...ours(at, size));
  /** @param {number} handle */
  const find = (handle) => /** @type {Instance} */ (instances.get(handle));

  /** @template T @param {Map<number, T>} table @param {() => T} make */
  function keep(table, make) {
    try {
      table.set(++lastHandle, make());
      return lastHandle;
    } catch {
      return 0;
    }
  }

  /** @param {WebAssembly.Module} module @returns {Instance} */
  function instantiate(module) {
    /** @type {Instance} */
    const instance = { exports: {}, printed: [], polls: 0, mostMemory: 0 };
    let fakeClock = 0;
    instance.exports = new WebAssembly.Instance(module, {
      // These are for QuickJS, which asks now and then whether to stop. The rest do nothing.
      env: new Proxy({}, { get: (_, name) => () => Number(name === 'host_interrupt' && (--instance.polls < 0 || sizeOf(instance) > instance.mostMemory)) }),
      wasi_snapshot_preview1: wasi({
        memory: () => instance.exports.understudy_memory,
        now: () => ++fakeClock,
        random: (bytes) => bytes.forEach((_, i) => (bytes[i] = Math.random() * 256)),
        print: (bytes) => instance.printed.push(...bytes.subarray(0, KEPT_OUTPUT - instance.printed.length)),
      }),
    }).exports;
    return instance;
  }

  /** @type {Record<string, (...args: number[]) => number | boolean | void>} */
  const calls = {
    compile: (at, size) => keep(modules, () => new WebAssembly.Module(ours(at, size))),
    start: (module) => keep(instances, () => instantiate(/** @type {WebAssembly.Module} */ (modules.get(module)))),
    close: (handle) => void (modules.delete(handle) || instances.delete(handle)),
    has: (handle, name, nameSize) => text(name, nameSize) in find(handle).exports,
    size: (handle) => sizeOf(find(handle)),
    allow: (handle, polls, mostMemory) => void Object.assign(find(handle), { polls, mostMemory }),
    grow(handle, pages) {
      try {
        return pages === 0 || find(handle).exports.understudy_memory.grow(pages) >= 0;
      } catch {
        return false;
      }
    },
    run(handle, name, nameSize, a, b, c, d, slices, resultAt) {
      const { exports, printed } = find(handle);
      exports.understudy_stop.value = slices;
      printed.length = 0;
      try {
        const result = BigInt(exports[text(name, nameSize)](a, b, c, d) ?? 0);
        new DataView(coreMemory().buffer).setBigInt64(resultAt >>> 0, result, true);
        return RETURNED;
      } catch {
        if (exports.understudy_stop.value === -1) return OVERFLOWED;
        return exports.understudy_stop.value === 1 ? STOPPED : TRAPPED;
      }
    },
    copy(handle, at, oursAt, size, intoInstance) {
      const { buffer } = find(handle).exports.understudy_memory;
      if ((at >>> 0) + (size >>> 0) > buffer.byteLength) return false;
      const theirs = new Uint8Array(buffer, at >>> 0, size >>> 0);
      if (intoInstance) theirs.set(ours(oursAt, size));
      else ours(oursAt, size).set(theirs);
      return true;
    },
    printed(handle, into, space) {
      const printed = find(handle).printed.slice(0, space);
      ours(into, space).set(printed);
      return printed.length;
    },
  };
  return calls;
}
