/** Makes a move for this seat. An analogue one may be sent as often as it changes. @param {Packet} packet */
export function send(packet: Packet): void;
/**
 * Calls draw on each display frame, from the first match on. To move smoothly, draw that fraction of the way from previous to state.
 * @param {(frame: Frame) => void} draw
 */
export function onFrame(draw: (frame: Frame) => void): void;
/** Tells of each new predicted state, starting with the latest. @param {(scene: Scene) => void} listener */
export function onScene(listener: (scene: Scene) => void): void;
/** Tells of each player who takes a seat, starting with those who have one. @param {(player: Player) => void} listener */
export function onJoin(listener: (player: Player) => void): void;
/**
 * Has a touch screen show a stick, up to four buttons, or both. Tells of each change in them, or in the keys or a gamepad. Call it once.
 * With ownTouch the client reads fingers itself, and these are shown only on a phone that is a controller.
 * @param {{stick?: boolean, buttons?: string[], ownTouch?: boolean}} wanted @param {(controls: Controls) => void} listener
 */
export function onControls({ stick, buttons, ownTouch }: {
    stick?: boolean;
    buttons?: string[];
    ownTouch?: boolean;
}, listener: (controls: Controls) => void): void;
/** The room as it stands. It is updated in place. @type {Room} */
export const room: Room;
export function onRoom(listener: (room: Room) => void): void;
export function onLeave(listener: (player: Player) => void): void;
export function onDropped(listener: (reason: string) => void): void;
export function onEffect(listener: (name: string) => void): void;
export function onMessage(listener: (packet: Packet) => void): void;
export function onResult(listener: (result: Result) => void): void;
/**
 * one of the game's Inputs or Outputs, by its names
 */
export type Packet = {
    op: string;
    [field: string]: any;
};
/**
 * what the game's Observe gives this seat, by opcode name
 */
export type State = Record<string, Packet>;
/**
 * its id outlasts a reload, a return and a change of game
 */
export type Player = {
    id: string;
    seat: number;
    name: string;
    colour: string;
    team: string;
    owner: boolean;
    bot: boolean;
    away: boolean;
};
/**
 * a watcher's seat is -1
 */
export type Room = {
    seat: number;
    players: Player[];
    playing: boolean;
    paused: boolean;
    muted: boolean;
    mode: "own" | "screen" | "controller";
    analogue: string[];
    options: Record<string, string>;
};
/**
 * a stick, within 1 of its middle, and the labels of the buttons that are down
 */
export type Controls = {
    x: number;
    y: number;
    pressed: string[];
};
export type Frame = {
    state: State;
    previous: State;
    fraction: number;
    seat: number;
    step: number;
};
export type Result = {
    outcome: string;
    places: number[] | null;
    scores: number[] | null;
};
export type Scene = {
    run: number;
    seat: number;
    step: number;
    rate: number;
    fraction: number;
    state: State;
    at: number;
};
export { LiveObject, world } from "./world.js";
