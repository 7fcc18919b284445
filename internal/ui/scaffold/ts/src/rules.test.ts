import { play } from 'understudy/test';
import { expect, test } from 'vitest';
import rules from './rules';

test('whoever reaches 21 wins', () => {
  const table = play(rules, { players: 2 });
  const mover = table.state.turn;
  table.state.total = 19;
  expect(table.act(mover, 'add', { n: 4 })).toBe('add 1, 2 or 3');
  table.act(mover, 'add', { n: 2 });
  expect(table.result?.places[mover]).toBe(1);
});

test('a slow player loses the turn', () => {
  const table = play(rules, { players: 2 });
  const mover = table.state.turn;
  table.wait(15);
  expect(table.act(mover, 'add', { n: 1 })).toBe('it is not your turn');
});
