// A package's client is a web site on another port of this page's server. Its own side is in ../site.
import { credentials, browser } from '../memory.js';

/** How long the site's port may be silent before it is taken to be blocked. */
const BLOCKED_MS = 8000;
const ASK_MS = 5000;

/**
 * @typedef {object} Description
 * @property {number} port
 * @property {string} version the digest of the package whose files these are
 * @property {string[] | null} files null if the page has them
 * @property {string[]} analogue
 * @property {string} summary
 * @property {string} help
 * @property {string} picture
 * @property {boolean} dev
 * @property {string} problem
 */

/** @param {string} path @param {object} request */
export const askServer = (path, request, signal = AbortSignal.timeout(ASK_MS)) =>
  fetch(path, { method: 'POST', body: JSON.stringify({ ...credentials(), ...request }), signal });

/** What the browser's cache holds. @returns {{version?: string, files?: string[], whole?: boolean}} */
const cached = () => JSON.parse(browser.get('site') || '{}');

/** @param {Description} site */
export const isCached = (site) => cached().version === site.version && !!cached().whole;

/**
 * Returns a frame on the site. It tells of a line to each document that starts in it.
 * @param {Description} site @param {string} path @param {AbortSignal} until @param {(port: MessagePort) => void} opened
 */
export function frameOn(site, path, until, opened) {
  const origin = `http://${location.hostname}:${site.port}`;
  const frame = Object.assign(document.createElement('iframe'), { title: 'The game', allow: 'autoplay; gamepad; fullscreen', src: origin + path });
  frame.sandbox.add('allow-scripts', 'allow-same-origin', 'allow-forms', 'allow-pointer-lock');
  addEventListener('message', ({ source, data, ports }) => source === frame.contentWindow && data === 'understudy' && ports[0] && opened(ports[0]), { signal: until });
  until.addEventListener('abort', () => frame.remove());
  return frame;
}

/**
 * Has the browser keep all of a site's files, and returns its picture if it has one.
 * @param {Description} site @param {AbortSignal} until @param {(percent: number) => void} progress @returns {Promise<Blob | ''>}
 */
export function prefetch(site, until, progress) {
  if (location.hostname.includes(':')) return Promise.reject(new Error('browsers cannot confine it at an IPv6 address; open this page by an IPv4 one'));
  const before = cached(), files = site.files ?? [], own = new Set(files), stale = (before.files ?? []).filter((path) => !own.has(path));
  const order = { files, stale, picture: site.picture, cache: isCached(site) ? 'default' : 'reload', wipes: before.version !== site.version && !(site.dev && browser.get('dev')) };
  const over = new AbortController();
  until.addEventListener('abort', () => over.abort());
  return new Promise((resolve, reject) => {
    const blocked = setTimeout(reject, BLOCKED_MS, new Error(`port ${site.port} of ${location.hostname} does not answer; a firewall may block it`));
    const frame = frameOn(site, '/.understudy/load.html', over.signal, (port) => {
      clearTimeout(blocked);
      if (!isCached(site)) browser.set('site', JSON.stringify({ version: before.version, files: [...files, ...stale] }));
      port.postMessage(order);
      port.onmessage = ({ data }) => {
        if (data.percent) progress(data.percent);
        if (data.failed) reject(new Error(data.failed));
        if (!data.done) return;
        browser.set('site', JSON.stringify({ version: site.version, files, whole: true }));
        browser.set('dev', site.dev ? 'yes' : '');
        resolve(data.picture);
      };
    });
    document.body.append(Object.assign(frame, { hidden: true }));
  }).finally(() => over.abort());
}
