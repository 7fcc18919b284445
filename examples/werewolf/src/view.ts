import type { Form, Item, Line, Sight } from 'understudy/rules';
import { NOTHING, SEER, WOLF, living, nameOfRole, villagerAt } from './village';
import type { State, Villager } from './village';

type Actions = { point: { target: 'sealed int' }; vote: { target: 'int' } };

const TASKS = ['Whom do you suspect? Everyone picks, so that nobody stands out.', 'Whom will you eat? One wolf\'s choice is taken.', 'Whose role will you see?'];

/** For the television, and other watchers. */
const ADVICE: Record<string, Line[]> = {
  night: [{ text: 'Hide your screen, and pick someone.', colour: 'dim' }],
  day: [{ text: 'Talk, and then vote someone out.', colour: 'dim' }],
};

/** Those whom a villager may choose at night. */
export function targets(state: State, me: Villager, { read }: Sight) {
  return living(state).filter((other) => other !== me && !me.pack.some((mate) => read(mate) === other.seat));
}

/** All that only this seat knows. */
function knowledge(state: State, me: Villager, { read }: Sight): Line[] {
  const role = me.role && read(me.role), nameAt = (seat: unknown) => villagerAt(state, seat)?.name;
  if (role === undefined) return [];
  const pack = me.pack.map((mate) => nameAt(read(mate))).filter(Boolean), picked = me.choice && nameAt(read(me.choice));
  return [
    { text: `You ${me.alive ? 'are' : 'were'} ${nameOfRole(role)}${pack.length ? `, with ${pack.join(' and ')}` : ''}.`, colour: 'yellow' },
    ...(picked ? [{ text: `You picked ${picked}.` }] : []),
    ...(role === SEER ? me.visions : []).map(({ of, answer }): Line => ({
      text: nameOfRole(read(answer)) ? `${nameAt(read(of))} is ${read(answer) === WOLF ? '' : 'not '}a werewolf.` : 'Your vision is not yet clear…', colour: 'cyan',
    })),
  ];
}

function portrait(state: State, { seat, name, alive, known, choice, vote }: Villager): Item<Actions> {
  const doing = { night: choice ? 'asleep' : 'awake', day: vote === undefined ? '' : `accuses ${villagerAt(state, vote)?.name ?? 'nobody'}`, waiting: '', over: '' }[state.phase];
  const count = state.phase === 'day' ? living(state).filter((voter) => voter.vote === seat).length : 0;
  return { player: name, colour: alive ? seat : 'dim', count, note: known === undefined ? doing : `${alive ? '' : '† '}${nameOfRole(known)}` };
}

function choices(state: State, me: Villager, sight: Sight): NonNullable<Form<Actions>['groups']> {
  const role = me.role && sight.read(me.role);
  if (state.phase === 'day') {
    const accused = [...living(state).filter((other) => other !== me), { name: 'Nobody', seat: NOTHING }];
    return [{ label: 'Talk, and then vote someone out', items: accused.map(({ name, seat }) => ({ button: name, marked: me.vote === seat, send: { op: 'vote', target: seat } })) }];
  }
  if (state.phase !== 'night' || role === undefined || me.choice) return [];
  return [{ label: TASKS[Number(role)], items: targets(state, me, sight).map(({ name, seat }) => ({ button: name, send: { op: 'point', target: seat } })) }];
}

export function view(state: State, sight: Sight) {
  const me = villagerAt(state, sight.seat);
  const heading = { night: `Night ${state.night}`, day: `Day ${state.night}`, waiting: state.night ? 'The village holds its breath…' : 'Dealing the roles…', over: 'The game is over' }[state.phase];
  const wolves = state.wolves - state.village.filter(({ known, alive }) => known === WOLF && !alive).length;
  const form: Form<Actions> = {
    heading, deadline: state.deadline, lines: [...state.news, ...(me ? knowledge(state, me, sight) : ADVICE[state.phase] ?? [])],
    groups: [...(me?.alive ? choices(state, me, sight) : []), { label: 'The village', items: state.village.map((villager) => portrait(state, villager)) }],
  };
  return { status: wolves === 1 ? 'One werewolf is at large' : `${wolves} werewolves are at large`, form };
}
