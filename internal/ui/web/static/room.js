/** @import {Link} from './link.js' */
/** @import {Peer, Player, RoomState, Status} from './types.js' */
import { PALETTE } from './art/shapes.js';
import { currentCard } from './cards.js';
import { button, byId, dialogById, el, setText, show, toast } from './dom.js';
import { scoreButtons, showEvening } from './evening.js';
import { openGameForm, progressOf } from './lobby.js';
import { mode } from './modes.js';

/** @param {Status} status */
export const meIn = (status) => status.players.find((player) => player.id === status.you);

/** Whether someone has a seat, or waits for one. @param {Player} [player] */
export const plays = (player) => !!player && (player.seat >= 0 || player.queue > 0);

/** Teammates have the colour of their team's first seat. @param {Player} player @param {Status} status */
export function colourOf(player, status) {
  const first = Math.min(player.seat, ...status.players.filter(({ team }) => team && team === player.team).map((mate) => mate.seat));
  return PALETTE[player.seat >= 0 ? 2 + (first & 7) : 1];
}

/** @param {Peer} peer */
export const roundTrip = (peer) => `${(peer.round_trip_ns / 1e6).toFixed(peer.round_trip_ns < 1e7 ? 1 : 0)} ms`;

/** How long after a match a tap or key that was meant for the game cannot start the next. */
const RESULT_MS = 1500;
/** How long the last picture stays before the scoreboard. */
const LINGER_MS = 5000;

/** Everything around the game: players, chat, peers and notices. */
export class RoomPanel {
  /** @type {string | undefined} */
  #takeover;
  /** @type {Status | undefined} */
  #status;
  #playedAt = -LINGER_MS;
  /** The latest result has been put away. */
  #dismissed = false;
  #roomID = '';
  /** The tick of the last line of chat that has been shown or announced, or -1 before any status. */
  #heardTick = -1;
  #unread = 0;
  #guestLink = '';
  /** What the game's package says of it. @type {{summary: string, help: string, poster: string} | undefined} */
  about;

  /** @param {Link<RoomState>} link */
  constructor(link) {
    this.link = link;
  }

  get resultWasSeen() {
    return performance.now() - this.#playedAt > RESULT_MS;
  }

  /** Opens or closes the panel on a small screen. */
  toggleMenu() {
    document.body.classList.toggle('menu');
    this.#unread = 0;
    this.#labelMenu();
    byId('chat').scrollTop = byId('chat').scrollHeight;
  }

  #labelMenu() {
    setText('menu', document.body.classList.contains('menu') ? 'Close' : this.#unread ? `Room · ${this.#unread}` : 'Room');
    byId('menu').classList.toggle('primary', this.#unread > 0);
  }

  /** @param {Status} status @param {Player} [me] */
  #showChat(status, me) {
    const chat = byId('chat'), lines = status.chat;
    byId('talk').hidden = !me;
    if (!show(chat, lines, () => lines.map(({ name, text }) => el('li', name ? '' : 'dim', name && el('b', '', el('bdi', '', name), ' '), text)))) return;
    chat.scrollTop = chat.scrollHeight;
    const unseen = this.#heardTick < 0 || chat.offsetParent ? [] : lines.filter(({ tick, name }) => tick > this.#heardTick && name && name !== me?.name);
    for (const { name, text } of unseen) toast(`${name}: ${[...text].slice(0, 80).join('')}`);
    this.#heardTick = me ? lines.at(-1)?.tick ?? 0 : -1;
    this.#unread += unseen.length;
    this.#labelMenu();
  }

  /** Only the first, since they cover part of the page. @param {Status['knocks']} knocks */
  #showKnocks(knocks) {
    show(byId('knocks'), knocks[0], () => knocks.slice(0, 1).map(({ id, name, why }) => el('div', 'card row',
      el('p', '', el('b', '', el('bdi', '', name)), ', on a new device, ', el('bdi', '', why)),
      button('Let in', () => this.link.send('let_in', { knock: id }), 'primary'), button('Turn away', () => this.link.send('turn_away', { knock: id })))));
  }

  /** A result goes below the board, where it hides nothing. @param {RoomState} state @param {Status} status @param {Player} [me] */
  #showCurtain(state, status, me) {
    const curtain = byId('curtain'), { playing, paused, cut_off: cutOff, outcome, fetching } = status;
    const isResult = !playing && !!outcome && !cutOff, home = byId(isResult ? 'below' : 'stage');
    if (curtain.parentElement !== home) home.append(curtain);
    const lingers = isResult && !this.#dismissed && performance.now() - this.#playedAt < LINGER_MS;
    const evening = !playing && !cutOff && !fetching.total && (status.podium || ((status.sofa || mode() === 'screen') && !lingers));
    document.body.classList.toggle('evening', evening);
    byId('evening').hidden = !evening;
    if (evening) showEvening(this.link, state, status, this.about);
    curtain.hidden = evening || (isResult && this.#dismissed);
    const facts = [playing, paused, cutOff && Math.ceil(status.fork_in_ns / 1e9), outcome, fetching, status.game, state.card, status.sofa, me?.queue, status.waiting, status.may, status.pending];
    show(curtain, [facts, this.about?.help, this.about?.summary, this.about?.poster, me?.seat, me?.ready, state.guest_link, mode(), !playing && this.resultWasSeen], () => this.#curtain(state, status, me));
  }

  /** @param {RoomState} state @param {Status} status @param {string} obstacle why a guest's page is not a peer */
  show(state, status, obstacle) {
    const me = meIn(status), { players } = status;
    this.#status = status;
    byId('room').style.setProperty('--seat', me ? colourOf(me, status) : '');
    if (state.room_id !== this.#roomID) [this.#dismissed, this.#heardTick, this.#takeover, this.#playedAt] = [false, -1, undefined, -LINGER_MS];
    this.#roomID = state.room_id ?? '';
    if (status.playing && !document.body.classList.contains('playing') && me && me.seat >= 0 && document.body.classList.contains('menu')) this.toggleMenu();
    document.body.classList.toggle('playing', status.playing);
    if (status.playing) [this.#playedAt, this.#dismissed] = [performance.now(), false];
    setText('title', [status.room, status.game, status.fork && 'fork', status.unrated && 'unrated'].filter(Boolean).join(' · '));
    const carrier = status.peers.find((peer) => peer.self)?.name;
    const dependence = state.role === 'guest' && !state.peer && obstacle ? `This page depends on ${carrier}'s peer: ${obstacle}` : '';
    setText('news', newsOf(state, status, me, status.playing ? '' : dependence));
    // The time for which a seat is kept changes on every tick, and would take the buttons from under a finger.
    const roster = players.map((player) => ({ ...player, kept_ns: 0 })), removed = status.may.readmit ? status.removed : [];
    show(byId('players'), [roster, status.playing, status.you], () => players.map((player) => this.#player(player, status, me)));
    show(byId('removed'), removed, () => removed.map(({ id, name }) => el('li', '', el('bdi', 'name', name), el('span', 'dim', 'removed'),
      button('Let back in', () => this.link.send('readmit', { player: id }), 'small'))));
    show(byId('actions'), [me && { ...me, kept_ns: 0 }, status.playing, status.paused, status.may, status.podium], () => this.#actions(state, status, me));
    this.#showChat(status, me);
    this.#showKnocks(status.may.let_in ? status.knocks : []);
    const peers = status.peers.slice(0, 8).map((peer) => ({ name: peer.name, role: peer.role, link: linkOf(peer) }));
    show(byId('peers'), peers, () => peers.map(({ name, role, link }) => el('span', `peer ${role}`, el('b', '', name), ` ${role === 'participant' ? '' : role} ${link}`)));
    this.#showCurtain(state, status, me);
    const dependants = players.some((player) => player.guest && !player.away && !status.peers.some(({ id, browser }) => browser && id === player.peer));
    show(byId('warning'), [state.serving, state.guest_link, state.role, dependants, dependence], () => (dependence ? [dependence] : this.#warning(state, dependants)));
    const invitation = [state.guest_link, state.role, mode()];
    if (state.guest_link !== this.#guestLink && dialogById('invite').open) this.invite(state).catch(this.link.listener.problem); // A removal changes both.
    this.#guestLink = state.guest_link;
    show(byId('qr'), invitation, () => this.#qr(state));
    show(byId('screen-invite'), invitation, () => (mode() === 'screen' ? [el('h2', '', 'Scan to play'), ...this.#qr(state)] : []));
    if (this.#takeover !== undefined && status.takeover.at !== this.#takeover && status.takeover.text) toast(status.takeover.text, 'gold');
    this.#takeover = status.takeover.at;
  }

  /** @param {RoomState} state */
  async invite(state) {
    dialogById('invite').showModal();
    if (state.role !== 'owner') return;
    const { addr, invite, reach } = await this.link.ask('invite');
    show(byId('codes'), invite + reach, () => [
      el('p', 'dim', 'From a terminal on this network'), el('code', '', `understudy join ${addr}`),
      el('p', 'dim', reach), el('code', '', invite),
    ]);
  }

  /** @param {string} label @param {string} command */
  #command(label, command, className = 'small', question = '') {
    return button(label, () => (!question || confirm(question)) && this.link.send(command), className);
  }

  /** @param {Player} player @param {Status} status @param {Player} [me] */
  #player(player, status, me) {
    const seat = el('span', 'seat', player.seat >= 0 ? String(player.seat + 1) : '·');
    seat.style.background = colourOf(player, status);
    const marks = [
      player.team, player === me && 'you', player.owner && (status.sofa ? 'leads' : 'owner'), player.screen && 'screen', player.bot && 'bot', player.guest && 'guest', player.away && 'away',
      player.queue > 0 && `next ${player.queue}`, player.seat < 0 && !player.queue && !player.screen && 'watching',
      player.ready && plays(player) && !status.playing && '✓ ready',
    ];
    const remove = button('×', () => confirm(`Remove ${player.name} from the room?`) && this.link.send('remove', { player: player.id }), 'bare');
    remove.ariaLabel = `Remove ${player.name}`;
    const lead = button('♛', () => confirm(`Let ${player.name} run the room?`) && this.link.send('pass_lead', { player: player.id }), 'bare');
    lead.ariaLabel = lead.title = `Pass the lead to ${player.name}`;
    return el('li', '', seat, el('bdi', 'name', player.name), el('span', 'dim', marks.filter(Boolean).join(', ')),
      player.played > 0 && el('span', 'score', `${player.points} pts, ${player.wins} won`), player.may_lead && lead, player.removable && remove);
  }

  /** @param {RoomState} state @param {Status} status @param {Player} [me] */
  #actions(state, status, me) {
    if (!me) return [];
    const inMatch = status.playing && me.seat >= 0;
    return [
      status.may.pause && (status.paused ? this.#command('Resume', 'resume') : this.#command('Pause', 'pause')),
      plays(me) ? this.#command('Stand', 'stand', 'small', inMatch ? 'Give up your seat in this match?' : '') : this.#command('Sit', 'sit'),
      !status.playing && plays(me) && !me.ready && this.#command('Ready', 'ready'),
      status.may.start && this.#command('Start now', 'start'),
      status.may.end && this.#command('End match', 'end', 'small', 'End the match for everyone?'),
      status.may.choose && button('Change game', () => openGameForm(this.link, 'choose', this.#status?.game ?? '', this.#status), 'small'),
      ...scoreButtons(this.link, status),
      button('Leave', () => confirm('Leave the room?') && dispatchEvent(new CustomEvent('leave', { detail: state.role })), 'small'),
    ];
  }

  /** @param {RoomState} state @param {Status} status @param {Player} [me] */
  #curtain(state, status, me) {
    if (status.cut_off) return [el('h2', '', 'Cut off from the others'), el('p', '', `Going on apart in ${Math.ceil(status.fork_in_ns / 1e9)} s`)];
    if (status.fetching.total) return progressOf(status.fetching);
    if (status.paused) return [el('h2', '', 'Paused'), status.pending > 0 && el('p', '', 'Your move waits, and is played on resuming'), status.may.pause && this.#command('Resume', 'resume', 'primary')];
    if (status.playing) return [];
    const ready = !status.sofa && plays(me) && !me?.ready && this.#command(status.outcome && !me?.queue ? 'Play again' : 'Ready', 'ready', 'primary');
    const start = !status.sofa && status.may.start && this.#command('Start without them', 'start', '');
    for (const control of [ready, start]) if (control) control.disabled = !this.resultWasSeen;
    if (status.outcome) {
      const dismiss = Object.assign(button('×', () => (this.#dismissed = true), 'bare dismiss'), { ariaLabel: 'Put the result away' });
      return [el('h2', '', status.outcome), !status.sofa && el('p', 'dim', status.waiting), el('div', 'row', ready, start), dismiss];
    }
    return [
      currentCard(state, this.about), el('p', '', status.waiting), el('div', 'row', ready, start),
      ...(state.guest_link && mode() !== 'screen' && matchMedia('(pointer: fine)').matches ? this.#qr(state) : []),
    ];
  }

  /** @param {RoomState} state @param {boolean} dependants some guests are not peers */
  #warning({ role, serving, guest_link: link }, dependants) {
    if (role === 'owner' && serving.length && !link) return ['Another player serves phone guests. ', this.#command('Be their understudy', 'guests')];
    return serving.length === 1 && dependants && role === 'owner' ? ['Only you serve some guests, who drop out if you do. Ask another player to open their game to phones too.'] : [];
  }

  /** @param {RoomState} state */
  #qr({ role, guest_link: link }) {
    if (!link) return [role === 'owner' ? this.#command('Open to phones on this network', 'guests', 'primary') : 'This peer is not open to guests.'];
    const [origin, key] = link.split('/#'), address = mode() === 'screen' ? `${origin}/?controller${key ? `#${key}` : ''}` : link;
    if (this.link.origin !== location.origin) return [el('code', '', address)]; // The server of this page's pictures has gone.
    return [Object.assign(el('img', ''), { src: `/qr.png?link=${encodeURIComponent(address)}`, alt: 'QR code of the address below' }), el('code', '', address)];
  }
}

/** What the player should know, and cannot see on the board. @param {RoomState} state @param {Status} status @param {Player | undefined} me @param {string} dependence */
function newsOf(state, status, me, dependence) {
  if (state.known?.removed) return "The room's owner removed you";
  const queued = me && me.queue > 0 && (status.playing || !status.sofa) && `You are number ${me.queue} in the queue for a seat`;
  const stranded = state.peer && !state.serving.includes(location.origin)
    && `Keep this page open until ${state.serving.length ? 'it has moved to another laptop, between matches' : 'the laptop is back'}`;
  const own = mode() === 'controller' && me && me.seat >= 0 && status.playing && [me.name, `seat ${me.seat + 1}`, me.team].filter(Boolean).join(' · ');
  return [own, queued, dependence, stranded, status.fragile, status.notice, status.absence, status.unrated && `Unrated: ${status.unrated}`].filter(Boolean).join('. ');
}

/** @param {Peer} peer */
function linkOf(peer) {
  if (peer.role === 'coordinator' || peer.role === 'away') return '';
  return `${roundTrip(peer)}, ${Math.round(peer.loss * 100)}% loss ${peer.path}`;
}
