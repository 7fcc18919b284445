import { connect, room } from 'understudy';
import type rules from './rules';

const game = connect<typeof rules>();
const show = (id: string, text: string) => (document.getElementById(id)!.textContent = text);
const buttons = [...document.querySelectorAll('button')];

game.onChange(({ total, turn }) => {
  const mover = room.players.find(({ seat }) => seat === turn);
  show('total', String(total));
  show('turn', !room.playing ? '' : turn === room.seat ? 'Your turn' : `${mover?.name}'s turn`);
  document.body.style.setProperty('--mover', mover?.colour ?? 'white');
  for (const button of buttons) button.disabled = !room.playing || turn !== room.seat;
});

game.onFrame(({ deadline }) => show('clock', room.playing ? `${Math.ceil(deadline - game.time)} s` : ''));

for (const button of buttons) {
  button.onclick = async () => {
    try {
      await game.actions.add({ n: Number(button.value) });
    } catch (refusal) {
      show('turn', (refusal as Error).message);
    }
  };
}
