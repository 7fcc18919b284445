/** @import {Link} from './link.js' */
/** @import {Game, Lobby, Problem, Progress, RoomState, Rules, Status} from './types.js' */
import { cardsOf, faceOf, markCard } from './cards.js';
import { button, byId, dialogById, el, inputById, onSubmit, setText, show, toast } from './dom.js';

/** @param {Progress} progress */
export const progressOf = ({ game, have, total }) => [`Fetching ${game} `, Object.assign(el('progress', ''), { max: total, value: have })];

/** Those that the form offers. @type {Game[]} */
let offered = [];

/** @param {Game[]} games */
export const offerGames = (games) => (offered = games);

function askName() {
  toast('First type the name that other players should see');
  inputById('own-name').focus();
}

/** @param {Link<RoomState>} link @param {Lobby} lobby @param {Game[]} games */
export function showLobby(link, lobby, games) {
  inputById('own-name').placeholder = lobby.name || 'Your name';
  const hasName = () => !!(lobby.name || inputById('own-name').value.trim());
  setText('lobby-problem', lobby.problem?.message ?? '');
  onSubmit('by-address', () => enter(link, 'join', { target: inputById('address').value }));
  show(byId('games'), [games, lobby.name], () => games.map((game) => el('article', 'game', ...faceOf(game),
    el('div', 'row', button('Play bots', () => enter(link, 'bots', { game: game.name }), 'primary'), button('Host', () => (hasName() ? openGameForm(link, 'host', game.name) : askName()))))));
  show(byId('rooms'), lobby.rooms, () => lobby.rooms.map((room) => el('li', '',
    el('bdi', 'name', room.name),
    el('span', 'dim', `${room.game}, ${room.seated} of ${room.seats}${room.playing ? ', playing' : ''}${room.password ? ', password' : ''}`),
    button('Join', () => enter(link, 'join', { target: room.id }), 'primary'))));
  show(byId('fetching'), lobby.fetching, () => (lobby.fetching ? progressOf(lobby.fetching) : []));
}

/** @param {Link<RoomState>} link @param {string} command @param {{password?: string, target?: string, game?: string}} args */
async function enter(link, command, args) {
  const lobby = byId('lobby');
  lobby.inert = true;
  try {
    await link.ask(command, { ...args, name: inputById('own-name').value });
  } catch (failure) {
    const { code, message } = /** @type {Problem} */ (failure);
    if (code === 'name') queueMicrotask(() => inputById('own-name').focus()); // Once the lobby is no longer inert.
    if (code !== 'password') return toast(message, 'bad');
    setText('password-label', args.password ? 'That password is wrong. Try again' : 'This room needs its password');
    inputById('password').value = '';
    dialogById('ask-password').showModal();
    onSubmit('password-form', () => {
      dialogById('ask-password').close();
      enter(link, command, { ...args, password: inputById('password').value });
      inputById('password').value = '';
    });
  } finally {
    lobby.inert = false;
  }
}

/** @param {string} name @param {string} help @param {HTMLInputElement | HTMLSelectElement} input */
const field = (name, help, input) => el('label', '', el('span', '', name), input, el('small', 'dim', help));

/** @param {number} value @param {number} min @param {number} max */
const number = (value, min, max) => Object.assign(el('input', ''), { type: 'number', required: true, value, min, max });

/**
 * @param {Link<RoomState>} link @param {'host' | 'choose'} command @param {string} game
 * @param {Status} [room] whose settings the form starts from, for as long as its game is chosen
 */
export async function openGameForm(link, command, game, room) {
  const dialog = dialogById('game-dialog'), choice = inputById('form-game');
  /** @param {Problem} problem */
  const refuse = (problem) => setText('form-error', problem.message);
  choice.value = (offered.find(({ name }) => name === game) ?? offered[0])?.name ?? '';
  if (!dialog.open) byId('form-cards').replaceChildren(...cardsOf(link, offered, (name) => openGameForm(link, command, name, room)));
  markCard(byId('form-cards'), choice.value);
  setText('form-title', command === 'host' ? 'Host a room' : 'Change the game');
  setText('form-error', '');
  byId('form-room').hidden = command !== 'host';
  byId('form-fields').replaceChildren();
  onSubmit('game-form', () => {}); // Until the fields are those of this game.
  if (!dialog.open) dialog.showModal();
  const asked = choice.value, now = room?.game === asked ? room : undefined;
  /** @type {Rules | boolean} */
  const rules = await link.ask('describe', { game: asked }).catch(refuse);
  if (typeof rules === 'boolean' || choice.value !== asked) return;
  const seats = number(now?.seats ?? rules.max_seats, rules.min_seats, rules.max_seats), bots = number(now?.bots ?? 0, 0, rules.max_seats);
  const inputs = rules.options.map((option) => (option.choices
    ? Object.assign(el('select', '', ...option.choices.map((name) => el('option', '', name))), { value: now?.options[option.name] ?? option.default })
    : number(Number(now?.options[option.name] ?? option.default), option.min, option.max)));
  byId('form-fields').replaceChildren(
    field('seats', '', seats), rules.bots ? field('bots', 'seats that the built-in AI takes', bots) : '',
    ...rules.options.map(({ name, help }, i) => field(name, help, inputs[i])));
  onSubmit('game-form', () => link.ask(command, {
    game: choice.value, bots: rules.bots ? Number(bots.value) : 0,
    players: Number(seats.value) === rules.max_seats ? 0 : Number(seats.value), // The first match need not wait for them all.
    set: Object.fromEntries(rules.options.map(({ name }, i) => [name, inputs[i].value])),
    ...(command === 'host' && {
      name: inputById('own-name').value, room: inputById('room-name').value, password: inputById('room-password').value,
      internet: inputById('room-internet').value === 'yes',
    }),
  }).then(() => {
    dialog.close();
    inputById('room-password').value = '';
  }, refuse));
}
