// Runs first in a client's frame. It is posted the client's files, and it becomes the client's index.html.
// A frame with no origin can fetch nothing and store nothing, so it maps every address onto a blob, and keeps storage in memory.

const TYPES = new Map(Object.entries({
  js: 'text/javascript', mjs: 'text/javascript', css: 'text/css', json: 'application/json', wasm: 'application/wasm', svg: 'image/svg+xml',
  png: 'image/png', jpg: 'image/jpeg', gif: 'image/gif', webp: 'image/webp', mp3: 'audio/mpeg', ogg: 'audio/ogg', wav: 'audio/wav', xml: 'text/xml',
}));
const ROOT = new URL('/', document.baseURI).href;
const IMPORT = /(\b(?:from|import)\s*\(?\s*)(['"`])(\.{0,2}\/[^'"`\n]+)\2/g;
const CSS_URL = /\burl\(\s*(['"]?)([^'")]+)\1\s*\)/g;

/** @type {Map<string, ArrayBuffer>} */
let files = new Map();
/** @type {Map<string, string>} */
const blobs = new Map();

/** @param {string} path */
const typeOf = (path) => TYPES.get(path.slice(path.lastIndexOf('.') + 1).toLowerCase()) ?? '';
/** @param {BlobPart} content @param {string} type */
const blobOf = (content, type) => URL.createObjectURL(new Blob([content], { type }));

/** Like a browser, it goes by a byte order mark. @param {string} path */
function textOf(path) {
  const bytes = new Uint8Array(files.get(path) ?? new ArrayBuffer(0));
  return new TextDecoder({ '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()]).decode(bytes);
}

/** What worked on its author's disk, which may ignore case and how accents are spelled, works here. @param {string} path */
const loosely = (path) => path.normalize().toLowerCase();

/** Returns the file that an address means in another file, or "". @param {string} address */
function find(address, from = '') {
  try {
    const url = new URL(address, ROOT + from), path = decodeURIComponent(url.pathname.slice(1));
    if (!url.href.startsWith(ROOT)) return '';
    return files.has(path) ? path : [...files.keys()].find((name) => loosely(name) === loosely(path)) ?? '';
  } catch {
    return '';
  }
}

/** Returns the blob for an address of the package's, and any other as it is. @param {unknown} address @returns {string} */
function locate(address, from = '') {
  const path = find(String(address), from), type = typeOf(path);
  if (!path) return String(address);
  if (!blobs.has(path)) {
    blobs.set(path, ''); // A style sheet may import itself.
    const content = type === 'text/javascript' ? mendScript(textOf(path), path) : type === 'text/css' ? mendStyle(textOf(path), path) : files.get(path);
    blobs.set(path, blobOf(content ?? '', type));
  }
  return blobs.get(path) ?? '';
}

/** A blob has no relative imports, so they become names in the import map. @param {string} text */
function mendScript(text, from = '') {
  return text.replace(IMPORT, (whole, lead, _, address) => (find(address, from) ? lead + JSON.stringify(`package/${find(address, from)}`) : whole));
}

/** @param {string} text */
function mendStyle(text, from = '') {
  return text.replace(CSS_URL, (whole, _, address) => (find(address, from) ? `url(${locate(address, from)})` : whole));
}

function redirectLoaders() {
  const { fetch } = globalThis, { open } = XMLHttpRequest.prototype;
  globalThis.fetch = (input, options) => fetch(locate(input instanceof Request ? input.url : input), options);
  /** @this {XMLHttpRequest} @param {string} method @param {unknown} address @param {any[]} rest */
  XMLHttpRequest.prototype.open = function (method, address, ...rest) {
    Reflect.apply(open, this, [method, locate(address), ...rest]);
  };
  for (const { prototype } of [HTMLImageElement, HTMLMediaElement, HTMLSourceElement, HTMLScriptElement]) {
    const src = Object.getOwnPropertyDescriptor(prototype, 'src');
    Object.defineProperty(prototype, 'src', { ...src, set(address) { src?.set?.call(this, locate(address)); } });
  }
  globalThis.Audio = new Proxy(Audio, { construct: (Native, addresses) => new Native(...addresses.map((address) => locate(address))) });
}

function storageInMemory() {
  const items = new Map();
  return {
    get length() { return items.size; },
    key: (/** @type {number} */ index) => [...items.keys()][index] ?? null,
    getItem: (/** @type {unknown} */ key) => items.get(String(key)) ?? null,
    setItem: (/** @type {unknown} */ key, /** @type {unknown} */ value) => void items.set(String(key), String(value)),
    removeItem: (/** @type {unknown} */ key) => void items.delete(String(key)),
    clear: () => items.clear(),
  };
}

function mendPage() {
  const page = new DOMParser().parseFromString(textOf('index.html'), 'text/html');
  for (const name of ['src', 'href', 'poster']) {
    for (const element of page.querySelectorAll(`[${name}]`)) element.setAttribute(name, locate(element.getAttribute(name)));
  }
  for (const script of page.querySelectorAll('script')) script.textContent = mendScript(script.textContent ?? '');
  for (const style of page.querySelectorAll('style')) style.textContent = mendStyle(style.textContent ?? '');
  for (const element of page.querySelectorAll('[style]')) element.setAttribute('style', mendStyle(element.getAttribute('style') ?? ''));
  const [api, world] = ['api', 'world'].map((id) => document.getElementById(id)?.textContent ?? '');
  /** @type {Record<string, string>} */
  const imports = { understudy: blobOf(api.replace('./world.js', blobOf(world, 'text/javascript')), 'text/javascript') };
  for (const path of files.keys()) if (typeOf(path) === 'text/javascript') imports[`package/${path}`] = locate(encodeURI(path));
  page.head.prepend(Object.assign(page.createElement('script'), { type: 'importmap', textContent: JSON.stringify({ imports }) }),
    Object.assign(page.createElement('script'), { type: 'module', textContent: "import * as api from 'understudy'; globalThis.understudy = api;" }));
  // eslint-disable-next-line no-restricted-properties -- This markup is meant to run, here in the sandbox.
  return `<!doctype html>${page.documentElement.outerHTML}`;
}

addEventListener('message', ({ source, data, ports }) => {
  if (source !== parent) return;
  files = data;
  Object.assign(globalThis, { understudyPort: ports[0] });
  for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(globalThis, name, { value: storageInMemory() });
  // WebRTC is shut anyway, but Chromium ends the process of a frame that tries it, which may be the page's too.
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(globalThis, name);
  redirectLoaders();
  const html = mendPage();
  document.open(); // This also removes our listener.
  document.write(html);
  document.close();
});
