// What a page remembers. Secrets arrive in the address's fragment, and are taken out of it at once.

/** @param {'sessionStorage' | 'localStorage'} kind */
function store(kind, prefix = '') {
  /** @type {Map<string, string>} */
  const fallback = new Map(); // for browsers that forbid storage
  return {
    /** @param {string} name */
    get(name) {
      try {
        return window[kind].getItem(prefix + name) ?? '';
      } catch {
        return fallback.get(name) ?? '';
      }
    },
    /** @param {string} name @param {string} value */
    set(name, value) {
      try {
        window[kind].setItem(prefix + name, value);
      } catch {
        fallback.set(name, value);
      }
    },
  };
}

/** On an author's page of seats, each frame stands for a phone. */
const phone = window === top ? '' : window.name;
/** This tab's: it outlasts a reload. */
export const tab = store('sessionStorage', phone);
/** The browser's: it outlasts the tab. */
export const browser = store('localStorage');
/** What is the player's own, and outlasts the tab. */
export const device = phone ? store('sessionStorage', `${phone}:device:`) : browser;

const NAMES = ['token', 'guest', 'name', 'key', 'room'];

function takeFragment() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of [...NAMES, 'mode', 'hand']) if (given.has(name)) tab.set(name, given.get(name) ?? '');
  history.replaceState(null, '', location.pathname + location.search);
}
takeFragment();
addEventListener('hashchange', () => {
  takeFragment();
  location.reload();
});

export const credentials = () => ({ ...Object.fromEntries(NAMES.map((name) => [name, tab.get(name)])), device: device.get('guest'), claims: Number(tab.get('claims')), screen: tab.get('mode') === 'screen' });

export const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(16).padStart(8, '0')).join('');

/** What this browser reads a hidden hand with. No server is told it. Its tabs share one, so that they count as one device. */
export function handKey() {
  if (!tab.get('hand')) tab.set('hand', device.get('hand') || newKey());
  if (!device.get('hand')) device.set('hand', tab.get('hand'));
  return tab.get('hand');
}
