import type { ActionsOf, ArgumentsOf, Game, Secret, StateOf } from './rules.js';

export * from './page/understudy.js';

/** A game, as its client sees it. The state is predicted: this player's own actions show at once. */
export interface Client<G> {
  /** It is undefined until the first match. Do not change it. */
  readonly state: StateOf<G> | undefined;
  /** The seconds that the match has run, as ctx.time has them. */
  readonly time: number;
  /** Each resolves once no failure can undo it, and rejects with the rules' reason if it is refused. An analogue one resolves at once. */
  readonly actions: { [Name in keyof ActionsOf<G>]: (...fields: ArgumentsOf<ActionsOf<G>[Name]>) => Promise<void> };
  /** Gives a secret that has been shown to this seat, or revealed. */
  read(secret: Secret): number | string | undefined;
  /** Tells of each change in the state, in what can be read, or in the room's players. */
  onChange(listener: (state: StateOf<G>) => void): void;
  /** Calls draw on each display frame. To move smoothly, draw that fraction of the way from previous to state. */
  onFrame(draw: (state: StateOf<G>, previous: StateOf<G>, fraction: number) => void): void;
  /** Tells of each ctx.send to this seat. */
  onEvent(name: string, listener: (data: any) => void): void;
}

/** Call it as connect<typeof rules>(), with a type import, so that the rules are not bundled with the client. */
export function connect<G extends Game>(): Client<G>;
