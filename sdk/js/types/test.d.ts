import type { ActionsOf, ArgumentsOf, Game, Secret, StateOf } from './rules.js';

export interface Table<G> {
  readonly state: StateOf<G>;
  /** By seat. It is undefined until the match has ended. */
  readonly result: { places: number[]; scores?: number[]; reason: string } | undefined;
  /** Takes an action in the next step, and returns why it was refused, if it was. */
  act<Name extends keyof ActionsOf<G>>(seat: number, action: Name, ...fields: ArgumentsOf<ActionsOf<G>[Name]>): string | undefined;
  /** Gives a secret if a seat could read it. */
  read(seat: number, secret: Secret): number | string | undefined;
  /** Lets game time pass. A reveal is answered in the next step. */
  wait(seconds: number): void;
  join(seat: number): void;
  leave(seat: number): void;
}

/** Starts a match with no room, for a test. Only ctx's own chance and time are the game's here, not Math.random and Date. */
export function play<G extends Game>(game: G, setup?: { players?: number; options?: Record<string, string | number>; seed?: number }): Table<G>;
