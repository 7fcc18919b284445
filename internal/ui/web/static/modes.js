// A page shows its own player's game, or it is the screen that everyone shares, or it is only a controller for that screen.
import { byId, setText } from './dom.js';
import { tab } from './memory.js';

const asked = ['screen', 'controller'].find((name) => new URLSearchParams(location.search).has(name));
if (asked) tab.set('mode', asked);

/** @returns {string} "own", "screen" or "controller" */
export const mode = () => tab.get('mode') || 'own';

/** Has the header's button switch to the mode that suits this device, and back. @param {(next: string) => boolean} change false refuses it */
export function offerModes(change) {
  const other = () => (matchMedia('(pointer: coarse)').matches ? 'controller' : 'screen');
  const label = () => {
    document.body.dataset.mode = mode();
    setText('mode', mode() !== 'own' ? 'Own screen' : other() === 'screen' ? 'Shared screen' : 'Controller');
  };
  byId('mode').onclick = () => {
    const next = mode() === 'own' ? other() : 'own';
    byId('mode').blur();
    if (!change(next)) return;
    tab.set('mode', next);
    history.replaceState(null, '', location.pathname); // Or a reload would undo it.
    label();
  };
  byId('full-screen').onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()).catch(() => {});
  label();
}
