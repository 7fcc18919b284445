import { Application, Container, Graphics, Text } from 'pixi.js';
import { connect, onControls, onEffect, room } from 'understudy';
import type rules from './rules';

const game = connect<typeof rules>();
const PITCHES: Record<string, number> = { thud: 110, dash: 330, fall: 70 };
/** The picture is this many of the rules' lengths across, and drawn so many times larger for smooth curves. */
const ACROSS = 225, DETAIL = 4;

onControls({ stick: true, buttons: ['Dash'] }, ({ x, y, pressed }) => {
  game.actions.aim({ x: Math.round(x * 100), y: Math.round(y * 100) });
  if (pressed.includes('Dash')) game.actions.dash();
});

let speaker: AudioContext | undefined;
onEffect((name) => {
  if (room.muted) return;
  speaker ??= new AudioContext();
  const tone = new OscillatorNode(speaker, { type: 'triangle', frequency: PITCHES[name] }), volume = new GainNode(speaker, { gain: 0.3 });
  volume.gain.setTargetAtTime(0, speaker.currentTime, 0.05);
  tone.connect(volume).connect(speaker.destination);
  tone.start();
  tone.stop(speaker.currentTime + 0.3);
});

const app = new Application();
app.init({ resizeTo: window, background: '#171a2e', antialias: true, autoDensity: true, resolution: devicePixelRatio, autoStart: false }).then(() => {
  document.body.append(app.canvas);
  const scene = app.stage.addChild(new Container()), shapes = scene.addChild(new Graphics());
  const labels: Text[] = [];

  game.onFrame((state, previous, fraction) => {
    scene.position.set(app.screen.width / 2, app.screen.height / 2);
    scene.scale.set(Math.min(app.screen.width, app.screen.height) / ACROSS / DETAIL);
    shapes.clear().circle(0, 0, state.ring * DETAIL).fill('#d9b77c').stroke({ color: '#fff4d6', width: 3 * DETAIL });
    labels.forEach((label) => (label.visible = false)); // It passes over empty seats.
    for (const now of state.wrestlers) {
      const then = (!previous.resting && previous.wrestlers.find(({ seat }) => seat === now.seat)) || now;
      const x = (then.x + (now.x - then.x) * fraction) * DETAIL, y = (then.y + (now.y - then.y) * fraction) * DETAIL, body = state.body * DETAIL;
      const player = room.players.find(({ seat }) => seat === now.seat);
      shapes.circle(x, y, body).fill(player?.colour ?? 'grey').stroke({ color: now.seat === room.seat ? 'white' : '#171a2e', width: 1.5 * DETAIL });
      if (game.time >= now.dashAt) shapes.circle(x + now.aimX * body * 0.55, y + now.aimY * body * 0.55, body / 4).fill('#171a2e');
      const label = labels[now.seat] ??= scene.addChild(new Text({ anchor: 0.5, style: { fontFamily: 'system-ui', fontSize: 7 * DETAIL, fontWeight: '700', fill: '#171a2e' } }));
      Object.assign(label, { visible: true, text: player?.name.slice(0, 12) ?? '', x, y: y - body * 1.5 });
    }
    app.render();
  });
});
