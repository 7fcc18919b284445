/** @import {Arrival, Topology} from './types.js' */
/** @import {Member} from './charts.js' */
import { showAtlas } from './atlas.js';
import { SPAN_MS, drawGraph, drawTimeline } from './charts.js';
import { byId, canvasById, el, setText, show, toast } from './dom.js';
import { Link } from './link.js';
import { tab } from './memory.js';
import { roundTrip } from './room.js';
import { Stage } from './stage.js';

/** Each fault has a button of its own, which undoes it while it lasts. */
const SWITCHES = [['pause', 'paused', 'resume'], ['partition', 'partitioned', 'heal'], ['kill', 'killed', 'restart']];
const KEPT_NOTES = 64;

const stage = new Stage(canvasById('board'));
stage.overview = true;
/** @type {Arrival[]} */
let arrivals = [];
/** @type {{at: number, text: string}[]} */
const notes = [];
/** Every peer seen, in the order of their names. @type {Member[]} */
let members = [];
/** @type {Topology | undefined} */
let before;
/** A peer sends it apart from the rest. @type {Topology['status'] | undefined} */
let status;
/** The server's clock less this page's. */
let offset = 0;

/** @type {Link<Topology>} */
const link = new Link('topology', {
  status: (told) => (status = told),
  state(state) {
    status = state.status ?? status;
    if (status) showState({ ...state, status });
  },
  view: (view) => stage.show(view),
  problem: ({ message }) => toast(message, 'bad'),
  connected: (up) => document.body.classList.toggle('offline', !up),
  pages: (pages) => (byId('back').hidden = !pages.length),
  ended({ code, message }) {
    if (code === 'token') tab.set('token', '');
    setText('title', message);
  },
});

/** @param {number} at @param {string} text */
function note(at, text) {
  if (notes.push({ at, text }) > KEPT_NOTES) notes.splice(0, 2);
}

/** @param {Topology} state */
function showState(state) {
  const { status, now } = state;
  const drift = now - performance.now() - offset;
  offset += Math.abs(drift) > 500 ? drift : drift / 10;
  arrivals = [...arrivals, ...state.arrivals].filter(({ at }) => at > now - SPAN_MS && at <= now);
  const ranked = status.peers.map((peer) => ({ ...peer, fault: state.faults?.[peer.id] ?? '', stance: state.stances?.[peer.id] }));
  for (const { id, name, fault } of ranked) if (before && fault && fault !== before.faults?.[id]) note(now, `${name} ${fault}`);
  const leaders = ranked.filter((peer) => peer.role === 'coordinator'), sameRegion = JSON.stringify(status.region) === JSON.stringify(before?.status.region);
  const own = !state.stances && before && sameRegion && status.epoch > before.status.epoch ? leaders : [];
  for (const { at, text } of state.notes ?? own.map(({ name }) => ({ at: now, text: `${name} takes over` }))) {
    note(at, text);
    toast(text, 'gold');
  }
  before = state;
  members = [...ranked].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }) || a.id.localeCompare(b.id));

  const wait = Math.max(0, now - (arrivals.at(-1)?.at ?? now), ...arrivals.slice(1).map(({ at }, i) => at - arrivals[i].at));
  const facts = [
    ['Coordinator', leaders.map(({ name, stance }) => `${name}${(stance ?? status).cut_off ? ', cut off' : stance?.fork ? ', fork' : ''}`).join('\n') || 'none'],
    ['Longest wait for a frame', arrivals.length ? `${wait} ms` : 'no frames'],
    ['Epoch, strategy', `${status.epoch}, ${status.failover}`],
    ['Confirmed tick', String(status.tick)],
  ];
  show(byId('facts'), facts, () => facts.map(([name, value]) => el('div', '', el('h3', '', name), el('b', '', value))));
  setText('title', `${status.room} · ${status.game}${status.fork ? ' · fork' : ''}`);
  setText('timeline-title', `Frames by sender: the last ${SPAN_MS / 1000} s, as they reached ${ranked.find((peer) => peer.self)?.name ?? 'this peer'}`);
  byId('add-browser').hidden = !state.control;
  showRows(ranked, state.control);
  showAtlas(state.atlas, status.region);
}

/** Rows keep their place as ranks change, so that no button moves under the pointer. @param {Member[]} ranked @param {boolean} control */
function showRows(ranked, control) {
  const rows = byId('rows');
  show(rows, members.map(({ id }) => id), () => members.map(() => el('tr', '', ...Array.from({ length: 10 }, () => el('td', '')))));
  members.forEach((peer, i) => {
    const row = rows.children[i], gone = peer.fault === 'killed' || peer.role === 'away';
    const role = [peer.stance ? peer.role : peer.fault || peer.role, peer.stance && peer.fault, peer.stance?.fork && 'fork', peer.stance?.cut_off && 'cut off', peer.stance?.void, peer.browser && 'browser', !gone && !peer.voter && 'no vote', peer.group > 0 && `group ${peer.group}`];
    const figures = [
      peer.role === 'coordinator' ? '–' : `${roundTrip(peer)} ${peer.path === 'direct' ? '' : peer.path}`, `${(peer.loss * 100).toFixed(1)}%`,
      `${peer.sent_kbps} kbit/s`, `${(peer.clock_offset_ns / 1e6).toFixed(1)} ms`, String(peer.rollbacks),
    ];
    row.className = (peer.fault && !peer.stance) || gone ? 'broken' : peer.role;
    [gone ? '–' : String(ranked.indexOf(peer) + 1), peer.name, role.filter(Boolean).join(', '), peer.reason.replace(/0{6} kbit/, ' Gbit').replace(/000 kbit/, ' Mbit'), ...figures.map((text) => (gone ? '–' : text))]
      .forEach((text, column) => show(row.children[column], text, () => [text]));
    show(row.children[9], [peer.fault, control], () => (control && !peer.browser ? SWITCHES : []).map(([cause, fault, remedy]) => {
      const command = peer.fault === fault ? remedy : cause, disabled = !!peer.fault && peer.fault !== fault && (cause !== 'kill' || peer.fault === 'killed');
      // The second half of a double click would undo the first.
      return Object.assign(el('button', `small ${command}`, command), { disabled, onclick: (/** @type {MouseEvent} */ event) => event.detail < 2 && link.send(command, { peer: peer.id }) });
    }));
  });
}

// A window of its own stays in sight. A hidden tab would give up its vote.
byId('add-browser').onclick = () => link.ask('browser', {}).then((url) => open(url, '', 'noopener,width=420,height=760'), link.listener.problem);

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  const now = performance.now() + offset;
  stage.draw();
  drawGraph(canvasById('graph'), members, now);
  drawTimeline(canvasById('timeline'), arrivals, members, notes, now - 100);
});
