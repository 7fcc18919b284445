import { type Context, defineGame } from 'understudy/rules';

// Lengths are in hundredths of the ring's first radius, and speeds in those a second.
const RING = 100, SMALLEST_RING = 30, SHRINK = 3, BODY = 11;
const PUSH = 190, DRAG = 1.8, DASH = 130, DASH_SECONDS = 1.5, BOUNCE = 1.15;
const REST_SECONDS = 1.5;

interface Wrestler {
  seat: number;
  x: number; y: number; vx: number; vy: number;
  /** Where the stick points. */
  aimX: number; aimY: number;
  dashAt: number;
}

export interface State {
  ring: number;
  body: number;
  /** Those who are still in the ring. */
  wrestlers: Wrestler[];
  /** By player's id. */
  points: Record<string, number>;
  resting: boolean;
}

function lineUp(state: State, ctx: Context) {
  const turn = ctx.random() * 2 * Math.PI;
  state.ring = RING;
  state.resting = false;
  state.wrestlers = ctx.players.map(({ seat }, i) => {
    const angle = turn + 2 * Math.PI * i / ctx.players.length;
    const { aimX = 0, aimY = 0 } = state.wrestlers.find((w) => w.seat === seat) ?? {};
    return { seat, x: 60 * Math.cos(angle), y: 60 * Math.sin(angle), vx: 0, vy: 0, aimX, aimY, dashAt: 0 };
  });
}

function collide(a: Wrestler, b: Wrestler, ctx: Context) {
  const dx = b.x - a.x, dy = b.y - a.y;
  if (dx * dx + dy * dy >= 4 * BODY * BODY) return;
  const distance = Math.hypot(dx, dy) || 1, nx = dx / distance, ny = dy / distance, overlap = BODY - distance / 2;
  const closing = Math.max((a.vx - b.vx) * nx + (a.vy - b.vy) * ny, 0) * BOUNCE;
  a.x -= nx * overlap; a.y -= ny * overlap; a.vx -= nx * closing; a.vy -= ny * closing;
  b.x += nx * overlap; b.y += ny * overlap; b.vx += nx * closing; b.vy += ny * closing;
  if (closing > 60) ctx.effect('thud');
}

function endBout(state: State, ctx: Context) {
  const winner = ctx.players.find(({ seat }) => seat === state.wrestlers[0]?.seat);
  if (winner && (state.points[winner.id] = (state.points[winner.id] ?? 0) + 1) === ctx.options.points) {
    ctx.end({ scores: state.points, reason: 'the most bouts' });
  }
  state.resting = true;
  ctx.after(REST_SECONDS, 'bout');
}

export default defineGame({
  seats: [2, 8],
  rate: 50,
  options: { points: { help: 'bouts to win; 0 is endless', min: 0, max: 99, default: 5 } },

  setup(ctx) {
    const state: State = { ring: RING, body: BODY, wrestlers: [], points: {}, resting: false };
    lineUp(state, ctx);
    return state;
  },

  actions: {
    aim: {
      fields: { x: 'int', y: 'int' },
      analogue: true,
      apply(state, { x, y }, ctx) {
        const me = state.wrestlers.find(({ seat }) => seat === ctx.seat), length = Math.max(Math.hypot(x, y), 100);
        if (me) Object.assign(me, { aimX: x / length, aimY: y / length });
      },
    },
    dash: {
      apply(state, _, ctx) {
        const me = state.wrestlers.find(({ seat }) => seat === ctx.seat);
        if (!me || ctx.time < me.dashAt) return;
        Object.assign(me, { vx: me.vx + me.aimX * DASH, vy: me.vy + me.aimY * DASH, dashAt: ctx.time + DASH_SECONDS });
        ctx.effect('dash');
      },
    },
  },

  update(state, ctx) {
    if (state.resting) return;
    const { wrestlers } = state, { dt } = ctx;
    state.ring = Math.max(state.ring - SHRINK * dt, SMALLEST_RING);
    for (let i = 0; i < wrestlers.length; i++) {
      const w = wrestlers[i];
      w.x += (w.vx += (w.aimX * PUSH - w.vx * DRAG) * dt) * dt;
      w.y += (w.vy += (w.aimY * PUSH - w.vy * DRAG) * dt) * dt;
      for (let j = 0; j < i; j++) collide(wrestlers[j], w, ctx);
    }
    state.wrestlers = wrestlers.filter(({ x, y }) => x * x + y * y < state.ring * state.ring);
    if (state.wrestlers.length < wrestlers.length) ctx.effect('fall');
    if (state.wrestlers.length < 2) endBout(state, ctx);
  },

  timers: { bout: lineUp },

  joined() {}, // A newcomer waits for the next bout.

  left(state, ctx) {
    state.wrestlers = state.wrestlers.filter(({ seat }) => seat !== ctx.seat);
    if (ctx.players.length < 2) ctx.end({ scores: state.points, reason: 'the others left' });
  },

  view: (state, ctx) => ({
    panel: ctx.players.map(({ id, name, seat }) => ({ text: `${name}: ${state.points[id] ?? 0}`, colour: seat })),
  }),

  bot(state, ctx) {
    const me = state.wrestlers.find(({ seat }) => seat === ctx.seat);
    if (!me) return;
    const gap = (w: Wrestler) => Math.hypot(w.x - me.x, w.y - me.y);
    const rival = state.wrestlers.filter((w) => w !== me).sort((a, b) => gap(a) - gap(b))[0];
    const safe = rival && Math.hypot(me.x + me.vx / 2, me.y + me.vy / 2) < state.ring * 0.75;
    const [x, y] = safe ? [rival.x - me.x, rival.y - me.y] : [-me.x, -me.y];
    const aim = { op: 'aim', x: Math.round(x * 10), y: Math.round(y * 10) } as const;
    return safe && gap(rival) < 4 * BODY && ctx.below(8) === 0 ? [aim, { op: 'dash' }] : aim;
  },
});
