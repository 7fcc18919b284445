/** What an action's field holds. A list of words means one of them. */
export type FieldKind = 'int' | 'number' | 'bool' | 'text' | 'int[]' | 'sealed int' | 'sealed text' | 'held' | readonly string[];
export type Fields = Record<string, FieldKind>;

type ValueOf<Kind> = Kind extends 'int' | 'number' | 'sealed int' | 'held' ? number
  : Kind extends 'bool' ? boolean
  : Kind extends 'text' | 'sealed text' ? string
  : Kind extends 'int[]' ? number[]
  : Kind extends readonly (infer Choice)[] ? Choice
  : never;

/** The values of some fields. */
export type Values<F> = { -readonly [Name in keyof F]: ValueOf<F[Name]> };

/** Stands for a number from 0 to 1023, or a sealed text of up to 90 bytes, that the rules do not know. */
export type Secret = number & { readonly brand: 'secret' };

/** The values as the rules get them. A sealed one stays secret. A held one must have been shown to its sender, as a card in hand has. */
export type Given<F> = {
  -readonly [Name in keyof F]: F[Name] extends 'sealed int' | 'sealed text' ? Secret : F[Name] extends 'held' ? { secret: Secret; value: number } : ValueOf<F[Name]>;
};

/** Each returns at once, and a dealer carries them out in order. */
export interface SecretCalls {
  /** Turns numbers that everyone knows into secrets, to shuffle or to pick from. */
  wrap(numbers: number[]): Secret[];
  /** Returns new secrets with the same values, in an order that nobody knows. */
  shuffle(deck: Secret[]): Secret[];
  /** Shuffles rows that stay whole, such as an answer and its author. */
  shuffleRows(rows: Secret[][]): Secret[][];
  /** From 1 to sides. */
  roll(sides: number): Secret;
  /** Returns a new secret with the value of from[index], and nobody learns which that was. Out of range, its value is -1. */
  pick(index: Secret, from: Secret[]): Secret;
  /** Lets the view, bot and client of some seats read a secret, a few steps from now. */
  show(secret: Secret, seats: number | number[]): void;
  /** Has the values come to the game's revealed, in the order of these calls. */
  reveal(secrets: Secret[]): void;
  /** Frees them. A match may keep 4,096. */
  forget(secrets: Secret[]): void;
}

export interface Sight {
  /** A watcher's is -1. */
  readonly seat: number;
  /** Gives a secret that has been shown to this seat, or revealed. */
  read(secret: Secret): number | string | undefined;
}

/** An action with its fields, as bots, keys and --json give it: { op: 'add', n: 2 }. */
export type Move<A> = { [Name in keyof A]: { op: Name } & Values<A[Name]> }[keyof A];

export interface Player {
  /** It outlasts a reload, a return and a change of game. Keep what belongs to a player under it: a seat may pass to another. */
  id: string;
  seat: number;
  name: string;
  /** As CSS, and the same as in the room's list. */
  colour: string;
  team: string;
  /** The player runs the room. */
  owner: boolean;
  away: boolean;
}

export interface Chance {
  /** From 0 up to 1. Math.random is the same source. */
  random(): number;
  /** A whole number from 0 to n - 1. */
  below(n: number): number;
  /** Shuffles a list in place, and returns it. */
  shuffle<T>(list: T[]): T[];
}

/** What a match knows besides its state. */
export interface Facts {
  /** Those who have seats, in the order of their seats. */
  readonly players: readonly Player[];
  /** A choice is text, and any other option a number. */
  readonly options: Record<string, any>;
  /** The seconds that the match has run. It stands still in a pause. Date.now() follows it. */
  readonly time: number;
  /** The seconds in one step. */
  readonly dt: number;
  /** How many matches of this game the room has played before. */
  readonly match: number;
}

/** How a match ends. With no winner and no scores it is a draw. */
export interface Ending {
  /** A seat or several. Their teammates win too. */
  winner?: number | number[];
  /** Whole numbers, by seat or by player's id. With no winner, the highest wins. */
  scores?: number[] | Record<string, number>;
  reason?: string;
}

export interface Context extends Facts, Chance {
  end(ending?: Ending): void;
  /** Unlike the rest of the state and its chance, no player can work these out. */
  readonly secrets: SecretCalls;
  /** Runs one of the game's timers, some seconds from now. */
  after(seconds: number, timer: string, data?: unknown): void;
  /** Forgets every timer of a name. */
  cancel(timer: string): void;
  /** Has clients play a sound or an effect: at once, and once, whatever is rolled back. */
  effect(name: string): void;
  /** Sends an event to a seat's client, or to all, once no failure can undo it. Any peer could read it. */
  send(name: string, data?: unknown, seat?: number): void;
}

export interface PlayerContext extends Context {
  readonly seat: number;
  readonly player: Player;
}

export interface ActionContext extends PlayerContext {
  /** Undoes all that the action has done, and tells its player why. */
  refuse(reason: string): void;
}

export interface Action<State, F> {
  fields?: F;
  /** Only the newest matters, as with a pointer or a stick. It is not confirmed to the client. */
  analogue?: boolean;
  /** It may be taken out of turn. */
  anytime?: boolean;
  apply(state: State, fields: Given<F>, ctx: ActionContext): void;
}

/** One of choices or, with none, a whole number from min to max. */
export type Option = { help?: string } & ({ choices: string[]; default?: string } | { min: number; max: number; default?: number });

export type Colour = 'plain' | 'dim' | 'red' | 'blue' | 'green' | 'yellow' | 'magenta' | 'cyan' | 'orange' | 'white' | 'brown';
/** A glyph fills two columns of a terminal. A number as colour is that seat's. */
export type Cell = string | { glyph: string; colour?: Colour | number };

export type Line = string | { text: string; colour?: Colour | number };

/** A card is a rank and suit such as '10H', a suit alone, or '' face down. Any other is given its label. */
export type Item<A> = { note?: string; colour?: Colour | number; count?: number; marked?: boolean; min?: number; max?: number } & (
  /** With no send it is only shown. */
  | (({ button: string } | { card: string } | { player: string }) & { send?: Move<A> | false })
  /** What is typed becomes the action's last field: text of up to max bytes, or an int from min to max. */
  | (({ text: string } | { number: string }) & { send?: (Partial<Move<A>> & { op: keyof A & string }) | false }));

/** Something to read and answer. Pages and terminals draw it, so the game needs no client. */
export interface Form<A> {
  heading?: string;
  lines?: Line[];
  /** It comes when ctx.time is at, and is so many seconds long. */
  deadline?: { at: number; seconds: number };
  groups?: { label?: string; items: Item<A>[] }[];
}

/** What terminals, replays and visitors draw. */
export interface View<A> {
  status?: string;
  panel?: Line[];
  form?: Form<A>;
  rows?: Cell[][];
  /** x and y are in cells, and need not be whole. */
  sprites?: { id: number; x: number; y: number; glyph: string; colour?: Colour | number; label?: string; focus?: boolean }[];
  /** A key is up, down, left, right, action, or one letter. */
  keys?: { key: string; help: string; press: Move<A>; release?: Move<A> }[];
  /** An action with the fields x and y, which a click on a cell takes. */
  pick?: keyof A;
}

export interface Game<State = any, A = any> {
  /** The least and the most players. */
  seats: readonly [number, number];
  teams?: string[];
  options?: Record<string, Option>;
  /** Returns the state: plain objects, lists, numbers, text, booleans and null. Keep nothing anywhere else. */
  setup(ctx: Context): State;
  actions: { [Name in keyof A]: Action<State, A[Name]> };
  /** Whose turn it is. Others' actions are then refused, and only these seats' bots are asked. */
  turn?(state: State): number | number[];
  /** Makes the game real-time. It runs rate times a second: from 25, the default, to 120. */
  update?(state: State, ctx: Context): void;
  rate?: number;
  timers?: Record<string, (state: State, ctx: Context, data: any) => void>;
  /** Lets players drop in during a match. It is not called for those who start it. */
  joined?(state: State, ctx: PlayerContext): void;
  /** With neither this nor joined, a match ends when a player leaves. */
  left?(state: State, ctx: PlayerContext): void;
  /** Gives the rules ctx.secrets. They all come out when the match ends, to prove its shuffles honest, unless they are 'kept'. */
  secrets?: true | 'kept';
  revealed?(state: State, values: (number | string)[], ctx: Context): void;
  /** Every secret is lost, and the players have chosen to deal again. Without this, the match is set up anew. */
  newDeal?(state: State, ctx: Context): void;
  view?(state: State, ctx: Facts & Sight): View<NoInfer<A>>;
  /** Returns a seat's next move, if it has one. */
  bot?(state: State, ctx: Chance & Sight): Move<NoInfer<A>> | Move<NoInfer<A>>[] | undefined;
}

/** Makes a game. Export it as the default of src/rules.ts. */
export function defineGame<State, const A extends Record<string, unknown>>(game: Game<State, A>): Game<State, A>;

export type StateOf<G> = G extends Game<infer State, any> ? State : never;
export type ActionsOf<G> = G extends Game<any, infer A> ? A : never;
/** An action's arguments: its fields, unless it has none. */
export type ArgumentsOf<F> = keyof F extends never ? [] : [fields: Values<F>];
