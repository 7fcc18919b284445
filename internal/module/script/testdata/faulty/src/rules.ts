import { defineGame } from 'understudy/rules';

let outsider = 0;
const recurse = (n: number): number => recurse(n + 1) + 1; // deep

const faults: Record<string, (state: any) => void> = {
  none() {},
  throw(state) {
    state.missing.field = 1; // throw
  },
  // A jump has no line of its own, so an endless one is named by its function's.
  loop(state) { try { while (state.total > 0) state.total = Math.max(state.total, 1); } catch {} }, // loop
  memory() {
    for (const kept = []; ;) kept.push(new ArrayBuffer(1 << 20)); // memory
  },
  caught() {
    try { faults.memory(0); } catch {}
  },
  deep: () => void recurse(0),
  outside: (state) => void (state.notes.count = ++outsider),
  map: (state) => void (state.notes.seen = new Map()),
  bot() {},
  shared: (state) => void (state.twin = state.notes),
};

export default defineGame({
  seats: [1, 2],
  options: { fault: { choices: Object.keys(faults) } },
  setup: (ctx) => ({ total: 0, notes: {} as any, fault: ctx.options.fault, ids: ctx.players.map(({ id }) => id), odd: [undefined, NaN, -0, Infinity, '\0NaN'], rang: [] as number[] }),
  actions: {
    add: {
      fields: { n: 'int' },
      apply(state, { n }, ctx) {
        state.total += n + Math.floor(Math.random());
        ctx.after(1, 'ring', n);
        if (n < 0) return ctx.refuse('too low');
        faults[ctx.options.fault](state);
      },
    },
    hoard: { apply: () => void new Array(40_000).fill(0).map((_, i) => ({ i })) },
  },
  timers: { ring: (state) => void (state.rang = [...state.rang.slice(-3), Date.now()]) },
  joined() {},
  bot: (state) => (state.fault === 'bot' ? state.notes.missing.move : undefined),
  view: (state) => ({
    status: [...state.odd, Object.is(state.odd[2], -0)].map(String).join(' '),
    form: {
      heading: 'Add', deadline: { at: 3, seconds: 10 },
      groups: [{ items: [{ card: '10H' }, { button: 'One', send: { op: 'add', n: 1 } }] }, { items: [{ number: 'Any', max: 9, send: { op: 'add' } }] }],
    },
  }),
});
