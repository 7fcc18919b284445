import { type Context, defineGame } from 'understudy/rules';

const GOAL = 21;
const TURN_SECONDS = 15;

export default defineGame({
  seats: [2, 4],

  setup(ctx) {
    ctx.after(TURN_SECONDS, 'slow');
    return { total: 0, turn: ctx.players[ctx.below(ctx.players.length)].seat, deadline: TURN_SECONDS };
  },

  turn: (state) => state.turn,

  actions: {
    add: {
      fields: { n: 'int' },
      apply(state, { n }, ctx) {
        if (n < 1 || n > 3) return ctx.refuse('add 1, 2 or 3');
        state.total += n;
        if (state.total >= GOAL) ctx.end({ winner: ctx.seat, reason: `reached ${GOAL}` });
        else passTurn(state, ctx);
      },
    },
  },

  timers: { slow: (state, ctx) => passTurn(state, ctx) },

  // Terminals and replays draw this. Pages run src/client.ts.
  view: (state, ctx) => ({
    status: `The count is ${state.total}. ${state.turn === ctx.seat ? 'Your turn' : 'Wait for your turn'}`,
    keys: [1, 2, 3].map((n) => ({ key: 'jkl'[n - 1], help: `add ${n}`, press: { op: 'add', n } })),
  }),

  bot: (state, ctx) => ({ op: 'add', n: (GOAL - state.total) % 4 || 1 + ctx.below(3) }),
});

function passTurn(state: { turn: number; deadline: number }, ctx: Context) {
  state.turn = (ctx.players.find(({ seat }) => seat > state.turn) ?? ctx.players[0]).seat;
  state.deadline = ctx.time + TURN_SECONDS;
  ctx.cancel('slow');
  ctx.after(TURN_SECONDS, 'slow');
}
