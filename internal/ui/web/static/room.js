/** @import {Link} from './link.js' */
/** @import {Peer, Player, RoomState, Status} from './types.js' */
import { PALETTE } from './art/shapes.js';
import { button, byId, dialogById, el, setText, show, toast } from './dom.js';
import { openGameForm, progressOf } from './lobby.js';
import { poster } from './poster.js';

/** @param {Status} status */
export const meIn = (status) => status.players.find((player) => player.id === status.you);

/** @param {Peer} peer */
export const roundTrip = (peer) => `${(peer.round_trip_ns / 1e6).toFixed(peer.round_trip_ns < 1e7 ? 1 : 0)} ms`;

/** Everything around the game: players, chat, peers and notices. */
export class RoomPanel {
  /** @type {string | undefined} */
  #takeover;

  /** @param {Link<RoomState>} link */
  constructor(link) {
    this.link = link;
  }

  /** @param {RoomState} state @param {Status} status */
  show(state, status) {
    const me = meIn(status), { players } = status;
    setText('title', `${status.room} · ${status.game}${status.fork ? ' · fork, unrated' : ''}`);
    show(byId('players'), [players, status.playing, status.you], () => players.map((player) => this.#player(player, status, me)));
    show(byId('actions'), [me, status.playing, status.paused], () => this.#actions(state, status, me));
    const chat = byId('chat');
    const said = show(chat, status.chat, () => status.chat.map(({ name, text }) => el('li', name ? '' : 'dim', name && el('b', '', el('bdi', '', name), ' '), text)));
    if (said) chat.scrollTop = chat.scrollHeight;
    byId('say').hidden = !me;
    const peers = status.peers.slice(0, 8).map((peer) => ({ name: peer.name, role: peer.role, link: linkOf(peer) }));
    show(byId('peers'), peers, () => peers.map(({ name, role, link }) => el('span', `peer ${role}`, el('b', '', name), ` ${role === 'participant' ? '' : role} ${link}`)));
    const { playing, paused, cut_off: cutOff, outcome, fetching } = status;
    show(byId('curtain'), [playing, paused, cutOff && Math.ceil(status.fork_in_ns / 1e9), outcome, fetching, players, status.game, status.you, state.guest_link], () => this.#curtain(state, status, me));
    show(byId('warning'), [state.serving, state.guest_link, state.role, players.some((p) => p.guest)], () => this.#warning(state, status));
    show(byId('qr'), [state.guest_link, state.role], () => this.#qr(state));
    if (this.#takeover !== undefined && status.takeover.at !== this.#takeover && status.takeover.text) toast(status.takeover.text, 'gold');
    this.#takeover = status.takeover.at;
  }

  /** @param {RoomState} state */
  async invite(state) {
    dialogById('invite').showModal();
    if (state.role !== 'owner') return;
    const { addr, invite } = await this.link.ask('invite');
    show(byId('codes'), invite, () => [
      el('p', 'dim', 'From a terminal on this network'), el('code', '', `understudy join ${addr}`),
      el('p', 'dim', 'From anywhere, with this invite'), el('code', '', invite),
    ]);
  }

  /** @param {string} label @param {string} command */
  #command(label, command, className = 'small', question = '') {
    return button(label, () => (!question || confirm(question)) && this.link.send(command), className);
  }

  /** @param {Player} player @param {Status} status @param {Player} [me] */
  #player(player, status, me) {
    const seat = el('span', 'seat', player.seat >= 0 ? String(player.seat + 1) : '·');
    seat.style.background = PALETTE[player.seat >= 0 ? 2 + (player.seat & 7) : 1];
    const marks = [
      player === me && 'you', player.bot && 'bot', player.guest && 'guest', player.away && 'away',
      player.queue > 0 && `next ${player.queue}`, player.seat < 0 && !player.queue && 'watching',
      player.ready && player.seat >= 0 && !status.playing && '✓ ready',
    ];
    const remove = button('×', () => confirm(`Remove ${player.name} from the room?`) && this.link.send('remove', { player: player.id }), 'bare');
    remove.ariaLabel = `Remove ${player.name}`;
    return el('li', '', seat, el('bdi', 'name', player.name), el('span', 'dim', marks.filter(Boolean).join(', ')),
      el('span', 'score', `${player.wins} won`), me?.owner && player !== me && remove);
  }

  /** @param {RoomState} state @param {Status} status @param {Player} [me] */
  #actions(state, status, me) {
    if (!me) return [];
    const inMatch = status.playing && me.seat >= 0;
    return [
      inMatch && (status.paused ? this.#command('Resume', 'resume') : this.#command('Pause', 'pause')),
      me.seat >= 0 || me.queue > 0 ? this.#command('Stand', 'stand', 'small', inMatch ? 'Give up your seat in this match?' : '') : this.#command('Sit', 'sit'),
      me.owner && (status.playing
        ? this.#command('End match', 'end', 'small', 'End the match for everyone?')
        : button('Change game', () => openGameForm(this.link, 'choose', status.game), 'small')),
      button('Leave', () => confirm('Leave the room?') && dispatchEvent(new CustomEvent('leave', { detail: state.role })), 'small'),
    ];
  }

  /** @param {RoomState} state @param {Status} status @param {Player} [me] */
  #curtain(state, status, me) {
    if (status.cut_off) return [el('h2', '', 'Cut off from the others'), el('p', '', `Going on apart in ${Math.ceil(status.fork_in_ns / 1e9)} s`)];
    if (status.fetching.total) return progressOf(status.fetching);
    if (status.paused) return [el('h2', '', 'Paused'), me && me.seat >= 0 && this.#command('Resume', 'resume', 'primary')];
    if (status.playing) return [];
    const seated = status.players.filter((player) => player.seat >= 0 && !player.away), missing = status.min_seats - seated.length;
    const unready = seated.filter((player) => !player.ready && player !== me).map((player) => player.name);
    let waiting = unready.length ? `Waiting for ${unready.join(', ')}` : `${seated.length} of ${status.seats} seats taken`;
    if (missing > 0) waiting = `Waiting for ${missing} more to join`;
    return [
      !status.outcome && poster(status.game), el('h2', '', status.outcome || status.game), el('p', '', waiting),
      me && me.seat >= 0 && !me.ready && this.#command(status.outcome ? 'Play again' : 'Ready', 'ready', 'primary'),
      ...(!status.outcome && state.guest_link && matchMedia('(pointer: fine)').matches ? this.#qr(state) : []),
    ];
  }

  /** @param {RoomState} state @param {Status} status */
  #warning({ role, serving, guest_link: link }, status) {
    if (role === 'owner' && serving.length && !link) return ['Another player serves phone guests. ', this.#command('Be their understudy', 'guests')];
    const matters = status.players.some((player) => player.guest) || (role === 'owner' && !/^http:\/\/(127\.|\[::1)/.test(link));
    return serving.length === 1 && matters ? ['Only one player serves guests, who drop out if it does. Ask another to press v.'] : [];
  }

  /** @param {RoomState} state */
  #qr({ role, guest_link: link }) {
    if (!link) return [role === 'owner' ? this.#command('Open to phones on this network', 'guests', 'primary') : 'This peer is not open to guests.'];
    if (this.link.origin !== location.origin) return [el('code', '', link)]; // The server of this page's pictures has gone.
    const code = Object.assign(el('img', ''), { src: `/qr.png?link=${encodeURIComponent(link)}`, alt: 'QR code of the address below' });
    return [code, el('code', '', link)];
  }
}

/** @param {Peer} peer */
function linkOf(peer) {
  if (peer.role === 'coordinator' || peer.role === 'away') return '';
  return `${roundTrip(peer)}, ${Math.round(peer.loss * 100)}% loss ${peer.path}`;
}
