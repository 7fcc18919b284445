// What the server sends. The Go side is package session, lobby.go and seat.Status.

/**
 * @typedef {{glyph: string, colour: number, art: string}} Look
 * @typedef {{width: number, height: number, looks: Look[], cells: number[]}} Grid
 * @typedef {Look & {id: string, x: number, y: number, label: string, focus: boolean}} Sprite
 * @typedef {{run: number, grid: Grid, left: number, top: number, sprites: Sprite[], status: string,
 *   panel: {text: string, colour: number}[], minimap: Grid, keys: {name: string, help: string, resigns?: boolean}[],
 *   pick: boolean, cues: {id: string, sound: string}[], form?: Form, scene?: {digest: string}}} View
 * @typedef {{id: string, kind: 'button' | 'card' | 'player' | 'text' | 'number', label: string, note: string, colour: number,
 *   count: number, marked: boolean, min: number, max: number}} Item
 * @typedef {{heading: string, lines: {text: string, colour: number}[], left_ms: number, allowed_ms: number,
 *   groups: {label: string, items: Item[]}[]}} Form
 *
 * @typedef {{id: number, identity: string, name: string, peer: string, seat: number, team?: string, queue: number, ready: boolean, away: boolean, bot: boolean,
 *   guest: boolean, owner: boolean, screen: boolean, points: number, wins: number, played: number, kept_ns: number, removable: boolean, may_lead: boolean}} Player
 * @typedef {{place: number, identity: string, name: string, points: number, gained: number}} Tally
 * @typedef {{id: string, name: string, self: boolean, role: string, voter: boolean, browser: boolean, group: number, reason: string,
 *   path: string, round_trip_ns: number, loss: number, clock_offset_ns: number, sent_kbps: number,
 *   rollbacks: number, guest_url: string}} Peer
 * @typedef {{game: string, have: number, total: number}} Progress
 * @typedef {{room: string, game: string, options: Record<string, string>, seats: number, min_seats: number,
 *   bots: number, failover: string, fork: boolean, epoch: number, tick: number, match: number, playing: boolean,
 *   paused: boolean, outcome: string, cut_off: boolean, fork_in_ns: number, region?: {column: number, row: number}, takeover: {at: string, text: string},
 *   unrated: string, pending: number, waiting: string, absence: string, fragile: string, notice: string,
 *   removed: {id: number, name: string}[], knocks: {id: number, name: string, why: string}[],
 *   may: {start: boolean, end: boolean, choose: boolean, readmit: boolean, let_in: boolean, pause: boolean, scores: boolean},
 *   sofa: boolean, scoreboard: Tally[], podium: boolean,
 *   fetching: Progress, you: number, players: Player[], peers: Peer[],
 *   chat: {tick: number, name: string, text: string}[], page: RoomState}} Status
 *
 * @typedef {{id: string, name: string, game: string, addr: string, seated: number, seats: number,
 *   password: boolean, playing: boolean}} Found
 * @typedef {{name: string, summary: string, help: string, min_seats: number, max_seats: number}} Game
 * @typedef {Game & {options: {name: string, help: string, default: string,
 *   choices: string[] | null, min: number, max: number}[], bots: boolean}} Rules
 * @typedef {{name: string, rooms: Found[], fetching?: Progress, problem?: Problem}} Lobby
 * @typedef {{role: 'owner' | 'guest' | 'visitor', status?: Status, lobby?: Lobby, games: Game[], card?: Game & {settings: string[]},
 *   serving: string[], guest_link: string, room_id?: string, peer?: boolean, hash?: string, client?: string,
 *   known?: {removed: boolean, player: number}, knocking?: boolean}} RoomState
 *
 * @typedef {{at: number, tick: number, from: string}} Arrival
 * @typedef {{status: Status, now: number, arrivals: Arrival[], control: boolean, faults: Record<string, string> | null,
 *   atlas?: import('./atlas.js').Atlas,
 *   stances?: Record<string, Stance>, notes?: {at: number, text: string}[]}} Topology
 * @typedef {{branch: string, fork: boolean, cut_off: boolean, void: string}} Stance
 * @typedef {{code: string, message: string}} Problem
 */
export {};
