// The game's own client. It draws what Observe gives, and sends the game's inputs.
import { onControls, onFrame, send } from 'understudy';

const WIDTH = 21, CELL = 60;
const COLOURS = ['#191d38', '#ff5470', '#38b6ff', '#4fd67f', '#ffd84d', '#e17bff', '#4fe3e0', '#ff9d42', '#eeeeff'];

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const c = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));

onFrame(({ state, seat: mine }) => {
  c.reset();
  for (const [i, painter] of state.SMSG_FLOOR.cells.entries()) {
    c.fillStyle = COLOURS[painter];
    c.beginPath();
    c.roundRect(i % WIDTH * CELL + 2, Math.floor(i / WIDTH) * CELL + 2, CELL - 4, CELL - 4, 12);
    c.fill();
  }
  for (const { seat, x, y } of state.SMSG_FLOOR.players) {
    Object.assign(c, { fillStyle: seat === mine ? 'white' : COLOURS[seat + 1], strokeStyle: COLOURS[0], lineWidth: 6 });
    c.beginPath();
    c.arc((x + 0.5) * CELL, (y + 0.5) * CELL, CELL / 3, 0, 2 * Math.PI);
    c.fill();
    c.stroke();
  }
});

// The arrows, a gamepad and the page's touch stick all arrive here.
let heading = '';
onControls({ stick: true }, ({ x, y }) => {
  const across = x < 0 ? 'left' : 'right', along = y < 0 ? 'up' : 'down';
  const dir = !x && !y ? '' : Math.abs(x) > Math.abs(y) ? across : along;
  if (dir && dir !== heading) send({ op: 'CMSG_MOVE', dir });
  heading = dir;
});
