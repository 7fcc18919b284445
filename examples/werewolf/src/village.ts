// What happens in the village. Every seat sends and is shown as much as every other, so the log tells no role.
import type { Context, Secret } from 'understudy/rules';

export const [VILLAGER, WOLF, SEER, NOTHING] = [0, 1, 2, 99];

export interface Villager {
  seat: number;
  name: string;
  alive: boolean;
  role?: Secret;
  /** The other wolves' seats, or as many NOTHINGs. */
  pack: Secret[];
  /** Tonight's choice, and the seer's answer to each of the earlier ones. */
  choice?: Secret;
  visions: { of: Secret; answer: Secret }[];
  /** Today's vote: a seat, or NOTHING. */
  vote?: number;
  /** The role, once it is out. */
  known?: number;
}

type Awaited = { what: 'seats' | 'roles'; rows: Secret[][] } | { what: 'victim' | 'all' } | { what: 'dead'; seat: number; how: string; then?: 'day' | 'night' };

export interface State {
  phase: 'waiting' | 'night' | 'day' | 'over';
  night: number;
  wolves: number;
  village: Villager[];
  news: string[];
  deadline?: { at: number; seconds: number };
  /** What each reveal that has yet to come is for. */
  awaited: Awaited[];
}

export const living = (state: State) => state.village.filter(({ alive }) => alive);
export const villagerAt = (state: State, seat: unknown) => state.village.find((villager) => villager.seat === seat);
export const nameOfRole = (role: unknown) => ['a villager', 'a werewolf', 'the seer'][Number(role)];

function ask(state: State, ctx: Context, secrets: Secret[], awaited: Awaited) {
  ctx.secrets.reveal(secrets);
  state.awaited.push(awaited);
}

/** Shuffles the seats into the roles. Those rows are shuffled again, so that to reveal the seats tells nothing. */
export function deal(ctx: Context): State {
  const { wrap, shuffle, shuffleRows } = ctx.secrets, count = ctx.players.length;
  const wolves = Math.max(Math.min(ctx.options.wolves || (count < 6 ? 1 : count < 10 ? 2 : 3), (count - 1) >> 1), 1);
  const village = ctx.players.map(({ seat, name }) => ({ seat, name, alive: true, pack: [], visions: [] }));
  const state: State = { phase: 'waiting', night: 0, wolves, village, news: [], awaited: [] };
  const seats = shuffle(wrap(village.map(({ seat }) => seat))), pack = seats.slice(0, wolves);
  const rows = shuffleRows(seats.map((seat, i) => (i < wolves
    ? [seat, ...wrap([WOLF]), ...pack.filter((mate) => mate !== seat)]
    : [seat, ...wrap([i === wolves ? SEER : VILLAGER, ...Array(wolves - 1).fill(NOTHING)])])));
  ask(state, ctx, rows.map(([seat]) => seat), { what: 'seats', rows });
  return state;
}

function begin(state: State, ctx: Context, phase: 'night' | 'day') {
  for (const villager of state.village) {
    delete villager.choice;
    delete villager.vote;
  }
  Object.assign(state, { phase, night: state.night + Number(phase === 'night'), deadline: { at: ctx.time + ctx.options[phase], seconds: ctx.options[phase] } });
  ctx.after(ctx.options[phase], 'timeUp');
  ctx.effect(phase === 'night' ? 'start' : 'reveal');
}

/** Ends the night or the day, if everyone who is here has had a say. */
export function endIfDone(state: State, ctx: Context) {
  const here = living(state).filter(({ seat }) => ctx.players.some((player) => player.seat === seat && !player.away));
  if (here.length && here.every(({ choice, vote }) => (state.phase === 'night' ? choice : vote) !== undefined)) endPhase(state, ctx);
}

export function endPhase(state: State, ctx: Context) {
  const { phase } = state;
  if (phase !== 'night' && phase !== 'day') return;
  ctx.cancel('timeUp');
  delete state.deadline;
  Object.assign(state, { phase: 'waiting', news: [] });
  (phase === 'night' ? endNight : endDay)(state, ctx);
}

/** Chance chooses for one who has not, since a blank would mark that row. */
function endNight(state: State, ctx: Context) {
  const { wrap, shuffle, shuffleRows, show } = ctx.secrets;
  for (const villager of living(state).filter(({ choice }) => !choice)) {
    [villager.choice] = shuffle(wrap(living(state).filter((other) => other !== villager).map(({ seat }) => seat)));
    show(villager.choice, villager.seat);
  }
  const rows = shuffleRows(living(state).map(({ role, choice }) => [role!, choice!]));
  ask(state, ctx, rows.map(([role]) => role), { what: 'roles', rows });
}

/** The rows now say what each role chose, and not who has it. The first wolf's choice stands. */
function actByRole(state: State, ctx: Context, roles: unknown[], rows: Secret[][]) {
  const { wrap, pick, show } = ctx.secrets, [nothing] = wrap([NOTHING]), seer = rows[roles.indexOf(SEER)];
  if (seer) {
    const rolesBySeat = Array.from({ length: state.village.at(-1)!.seat + 1 }, (_, seat) => villagerAt(state, seat)?.role ?? nothing);
    const seen = pick(seer[1], rolesBySeat);
    for (const villager of living(state)) {
      villager.visions.push({ of: villager.choice!, answer: pick(villager.role!, [nothing, nothing, seen]) });
      show(villager.visions.at(-1)!.answer, villager.seat);
    }
  }
  ask(state, ctx, [rows[roles.indexOf(WOLF)]?.[1] ?? nothing], { what: 'victim' });
}

function endDay(state: State, ctx: Context) {
  const votesFor = (seat: number) => living(state).filter(({ vote }) => vote === seat).length;
  const [first, second] = [NOTHING, ...living(state).map(({ seat }) => seat)].sort((a, b) => votesFor(b) - votesFor(a));
  if (first !== NOTHING && votesFor(first) > votesFor(second)) return kill(state, ctx, first, 'was driven out', 'night');
  state.news.push('The village drove nobody out.');
  begin(state, ctx, 'night');
}

export function kill(state: State, ctx: Context, seat: number, how: string, then?: 'day' | 'night') {
  const villager = villagerAt(state, seat)!;
  villager.alive = false;
  if (villager.role) ask(state, ctx, [villager.role], { what: 'dead', seat, how, then });
}

function mourn(state: State, ctx: Context, dead: Villager, role: number, how: string) {
  dead.known = role;
  state.news.push(`${dead.name} ${how}, and was ${nameOfRole(role)}.`);
  const wolves = state.wolves - state.village.filter(({ known }) => known === WOLF).length;
  if (state.phase === 'over' || (wolves > 0 && 2 * wolves < state.village.filter(({ known }) => known === undefined).length)) return;
  ctx.cancel('timeUp');
  delete state.deadline;
  state.phase = 'over';
  ask(state, ctx, state.village.map(({ role }) => role!), { what: 'all' });
}

function finish(state: State, ctx: Context, roles: number[]) {
  const wolvesWin = state.village.some(({ alive }, i) => alive && roles[i] === WOLF);
  state.village.forEach((villager, i) => (villager.known = roles[i]));
  ctx.effect('win');
  ctx.end({
    winner: state.village.filter(({ known }) => (known === WOLF) === wolvesWin).map(({ seat }) => seat),
    reason: wolvesWin ? 'the wolves have the village' : 'the last wolf is gone',
  });
}

export function revealed(state: State, values: (number | string)[], ctx: Context) {
  const awaited = state.awaited.shift()!, numbers = values.map(Number);
  if (awaited.what === 'all') return finish(state, ctx, numbers);
  if (awaited.what === 'dead') mourn(state, ctx, villagerAt(state, awaited.seat)!, numbers[0], awaited.how);
  if (state.phase === 'over') return;
  if (awaited.what === 'dead' && awaited.then) begin(state, ctx, awaited.then);
  if (awaited.what === 'roles') actByRole(state, ctx, numbers, awaited.rows);
  if (awaited.what === 'victim' && villagerAt(state, numbers[0])?.alive) {
    kill(state, ctx, numbers[0], 'was eaten in the night', 'day');
  } else if (awaited.what === 'victim') {
    state.news.push('Everyone lived through the night.');
    begin(state, ctx, 'day');
  }
  if (awaited.what === 'seats') {
    awaited.rows.forEach(([, role, ...pack], i) => Object.assign(villagerAt(state, numbers[i])!, { role, pack }));
    for (const { seat, role, pack } of living(state)) for (const secret of [role!, ...pack]) ctx.secrets.show(secret, seat);
    for (const { seat } of state.village.filter(({ alive }) => !alive)) kill(state, ctx, seat, 'left');
    begin(state, ctx, 'night');
  }
}
