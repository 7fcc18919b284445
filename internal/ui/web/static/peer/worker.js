// Runs the core, which is internal/browser. It is handed each event with the time, and asks for the next.
/** @import {Envelope} from './protocol.js' */
import { Channels } from './channels.js';
import { moduleHost } from './modules.js';
import { CHANNELS, CONTROL, EVENTS, TIMER } from './protocol.js';
import { wasi } from './wasi.js';

/** @type {Record<string, any> | undefined} */
let core;
/** Events that came while the core loaded. @type {Envelope[]} */
const early = [];
let timer = 0;
let wakeAt = Infinity;
let printed = '';
let busy = 0;
const encoder = new TextEncoder(), decoder = new TextDecoder();
const memory = () => /** @type {WebAssembly.Memory} */ (core?.memory);
const channels = new Channels({
  data: (kind, link, data) => handle([kind, link, data]),
  opened(link) {
    const news = JSON.stringify({ opened: true });
    postMessage([CONTROL, link, news]);
    handle([CONTROL, link, news]);
  },
  broken: (link) => postMessage([CONTROL, link, JSON.stringify({ broken: true })]),
});

/** @param {number} kind @param {number} link @param {number} at @param {number} size */
function emit(kind, link, at, size) {
  const bytes = new Uint8Array(memory().buffer, at >>> 0, size);
  if (kind === CONTROL || kind === EVENTS) {
    postMessage([kind, link, decoder.decode(bytes)]);
  } else if (channels.has(link)) {
    channels.send(kind, link, bytes.slice().buffer);
  } else {
    const { buffer } = bytes.slice();
    postMessage([kind, link, buffer], { transfer: [buffer] });
  }
}

/** @param {Envelope} envelope */
function handle([kind, link, data]) {
  if (!core) {
    early.push([kind, link, data]);
    return;
  }
  const bytes = typeof data === 'string' ? encoder.encode(data) : new Uint8Array(data);
  const at = core.buffer(bytes.length) >>> 0;
  new Uint8Array(memory().buffer, at, bytes.length).set(bytes);
  const now = performance.now();
  const next = now + core.handle(kind, link, now);
  busy += performance.now() - now;
  if (kind === TIMER || next < wakeAt) {
    clearTimeout(timer);
    wakeAt = next;
    timer = setTimeout(handle, Math.ceil(next - performance.now()), [TIMER, 0, '']);
  }
}

async function load() {
  const { instance } = await WebAssembly.instantiateStreaming(fetch('/core.wasm'), {
    wasi_snapshot_preview1: wasi({
      memory,
      now: () => performance.timeOrigin + performance.now(),
      random: (bytes) => void crypto.getRandomValues(bytes),
      print: (bytes) => void (printed = (printed + decoder.decode(bytes)).slice(0, 2000)),
    }),
    modules: moduleHost(memory),
    page: { emit },
  });
  core = instance.exports;
  core._initialize();
  early.splice(0).forEach(handle);
  setInterval(() => postMessage([CONTROL, 0, JSON.stringify({ load: { busy_ms: busy, memory_bytes: memory().buffer.byteLength } })]), 250);
}

/** @param {unknown} error */
function fail(error) {
  postMessage([EVENTS, 0, JSON.stringify({ event: 'left', code: 'failed', message: `${error} ${printed}` })]);
}

onmessage = ({ data: [kind, link, data] }) => {
  if (kind !== CHANNELS) handle([kind, link, data]);
  else if (data) channels.add(link, data);
  else channels.remove(link);
};
onerror = (error) => {
  fail(error);
  return true;
};
load().catch(fail);
