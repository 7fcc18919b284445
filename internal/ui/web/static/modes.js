// A page shows its own player's game, or it is the screen that everyone shares, or it is only a controller for that screen.
import { byId, setText } from './dom.js';
import { tab } from './memory.js';

const asked = ['screen', 'controller'].find((name) => new URLSearchParams(location.search).has(name));
if (asked && !tab.get('mode')) tab.set('mode', asked);

/** @returns {string} "own", "screen" or "controller" */
export const mode = () => tab.get('mode') || 'own';

/** Has the header's button switch to the mode that suits this device, and back. @param {() => void} changed */
export function offerModes(changed) {
  const other = () => (matchMedia('(pointer: coarse)').matches ? 'controller' : 'screen');
  const label = () => {
    document.body.dataset.mode = mode();
    setText('mode', mode() !== 'own' ? 'Own screen' : other() === 'screen' ? 'Shared screen' : 'Controller');
  };
  byId('mode').onclick = () => {
    tab.set('mode', mode() === 'own' ? other() : 'own');
    byId('mode').blur();
    label();
    changed();
  };
  label();
}
