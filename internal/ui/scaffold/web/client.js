// The game's own client. It draws what Observe gives, and sends the game's inputs.
import { onControls, onFrame, send } from 'understudy';

const WIDTH = 21, CELL = 60;
const COLOURS = ['#191d38', '#ff5470', '#38b6ff', '#4fd67f', '#ffd84d', '#e17bff', '#4fe3e0', '#ff9d42', '#eeeeff'];

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));

onFrame(({ state }) => {
  c.reset();
  for (const [i, painter] of state.SMSG_FLOOR.cells.entries()) {
    c.fillStyle = COLOURS[painter];
    c.beginPath();
    c.roundRect(i % WIDTH * CELL + 2, Math.floor(i / WIDTH) * CELL + 2, CELL - 4, CELL - 4, 12);
    c.fill();
  }
  const me = state.SMSG_UPDATE;
  if (!me) return; // A watcher has no player.
  c.fillStyle = 'white';
  c.beginPath();
  c.arc((me.x + 0.5) * CELL, (me.y + 0.5) * CELL, CELL / 3, 0, 2 * Math.PI);
  c.fill();
});

// The arrows, a gamepad and the page's touch stick all arrive here.
let heading = '';
onControls({ stick: true }, ({ x, y }) => {
  const across = x < 0 ? 'left' : 'right', along = y < 0 ? 'up' : 'down';
  const dir = !x && !y ? '' : Math.abs(x) > Math.abs(y) ? across : along;
  if (dir && dir !== heading) send({ op: 'CMSG_MOVE', dir });
  heading = dir;
});
