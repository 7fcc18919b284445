// Werewolf with no moderator. Forms draw it, so it has no client.
import { defineGame } from 'understudy/rules';
import { targets, view } from './view';
import { NOTHING, deal, endIfDone, endPhase, kill, living, revealed, villagerAt } from './village';

export default defineGame({
  seats: [5, 12],
  secrets: true,
  options: {
    wolves: { help: '0 suits the number of players', min: 0, max: 4, default: 0 },
    night: { help: 'seconds', min: 5, max: 300, default: 45 },
    day: { help: 'seconds', min: 5, max: 1200, default: 240 },
  },
  setup: deal,
  revealed,
  actions: {
    point: {
      fields: { target: 'sealed int' },
      apply(state, { target }, ctx) {
        const me = villagerAt(state, ctx.seat);
        if (state.phase !== 'night' || !me?.alive || me.choice) return ctx.refuse('you have no choice to make now');
        me.choice = target;
        ctx.secrets.show(target, ctx.seat);
        endIfDone(state, ctx);
      },
    },
    vote: {
      fields: { target: 'int' },
      apply(state, { target }, ctx) {
        const me = villagerAt(state, ctx.seat);
        if (state.phase !== 'day' || !me?.alive) return ctx.refuse('you have no vote now');
        if (target !== NOTHING && !villagerAt(state, target)?.alive) return ctx.refuse('vote for someone who lives');
        me.vote = target;
        ctx.effect('vote');
        endIfDone(state, ctx);
      },
    },
  },
  timers: { timeUp: endPhase },
  left(state, ctx) {
    if (villagerAt(state, ctx.seat)?.alive && state.phase !== 'over') kill(state, ctx, ctx.seat, 'left');
  },
  view,
  bot(state, ctx) {
    const me = villagerAt(state, ctx.seat);
    if (!me?.alive || !me.role || ctx.read(me.role) === undefined || living(state).length < 2) return undefined;
    const others = targets(state, me, ctx), target = others[ctx.below(others.length)]?.seat ?? NOTHING;
    if (state.phase === 'night' && !me.choice) return { op: 'point', target };
    return state.phase === 'day' && me.vote === undefined ? { op: 'vote', target } : undefined;
  },
});
