// How a visitor becomes a guest. A guest is known by a key that its browser makes once, and keeps.
/** @import {RoomState, Status} from './types.js' */
import { button, byId, el, inputById, onSubmit, show } from './dom.js';
import { device, newKey, tab } from './memory.js';

export class Door {
  /** The name under which the address asks for a seat, until one is taken. */
  #invited = tab.get('guest') ? '' : new URLSearchParams(location.search).get('join')?.trim() ?? '';
  /** The browser's key is playing in another tab. */
  #keyInUse = false;

  /** @param {() => void} reconnect */
  constructor(reconnect) {
    this.reconnect = reconnect;
    inputById('name').value = device.get('name');
    onSubmit('join', () => this.#sit(this.#freeKey()));
  }

  /** @param {RoomState} state @param {Status} status */
  show({ role, known, knocking, room_id: room, guest_link: link }, status) {
    const own = status.players.find(({ id }) => id === known?.player);
    const absent = status.players.filter((player) => player.guest && player.away && !own && known && !known.removed);
    this.#keyInUse = !!own && !own.away;
    show(byId('kept'), [knocking, own?.name, absent.map(({ id }) => id)], () => (knocking
      ? [el('p', '', "Waiting for the room's owner to let you in"), button('Cancel', () => this.leave())]
      : [
        own && button(`Back to my seat as ${own.name}`, () => this.#sit(device.get('guest')), 'primary'),
        ...absent.map(({ id, name }) => button(`I am ${name}: ask for my seat`, () => this.#sit(this.#freeKey(), id, name))),
      ]));
    byId('join').hidden = !!known?.removed || !!knocking;
    if (role === 'guest' && status.you) {
      if (!device.get('guest')) device.set('guest', tab.get('guest')); // It has come from another member's page.
      tab.set('room', room ?? '');
      tab.set('claims', '');
      if (link.includes('#key=')) tab.set('key', link.split('#key=')[1]); // A removal changes it.
    }
    if (role === 'visitor' && this.#invited && !known?.removed) {
      inputById('name').value = this.#invited;
      this.#invited = '';
      this.#sit(this.#freeKey());
    }
  }

  /** Makes this tab a visitor again. */
  leave() {
    tab.set('guest', '');
    this.reconnect();
  }

  /** A second player at one browser gets a key that lasts as long as its tab. */
  #freeKey() {
    if (!device.get('guest')) device.set('guest', newKey());
    return this.#keyInUse ? newKey() : device.get('guest');
  }

  /** @param {string} key @param {number} claims the id of an absent guest whose seat is asked for */
  #sit(key, claims = 0, otherwise = '') {
    if (tab.get('guest')) return; // A second tap, while the first is on its way.
    const name = inputById('name').value.trim() || otherwise;
    tab.set('room', '');
    tab.set('guest', key);
    tab.set('claims', String(claims));
    tab.set('name', name);
    device.set('name', name);
    inputById('name').blur();
    byId('join').querySelector('button')?.blur();
    this.reconnect();
  }
}
