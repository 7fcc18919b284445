/** One thing in the world. Its bytes are shared, so do not change them. Each array has a buffer of its own. */
export class LiveObject {
    /** @param {string} id @param {Uint8Array} data */
    constructor(id: string, data: Uint8Array);
    owner: number;
    /** This seat should simulate it. */
    mine: boolean;
    priority: number;
    /** When the owner set the two states, by performance.now(). */
    at: number;
    previousAt: number;
    id: string;
    data: Uint8Array<ArrayBufferLike>;
    /** The state before data, or data if there was none. */
    previous: Uint8Array<ArrayBufferLike>;
    /** How many milliseconds ago its owner set data. */
    get age(): number;
    get previousAge(): number;
}
export namespace world {
    /** Call it on every frame. After 2 s without it, this seat's objects pass to another. @returns {News} */
    function poll(): News;
    function get(id: string): LiveObject | undefined;
    function all(): LiveObject[];
    /** Changes an object of this seat's, or spawns it if there is none. @param {string} id @param {Bytes} bytes */
    function set(id: string, bytes: Bytes): void;
    /** Ends an object of this seat's. @param {string} id */
    function remove(id: string): void;
    /** Passes an object of this seat's, as it is now, to another seat. @param {string} id @param {number} to */
    function give(id: string, to: number): void;
    function take(id: string): undefined;
    function setPriority(id: string, priority: number): undefined;
    function tell(to: number | "everyone", bytes: Bytes): undefined;
    function finish(scores?: number[]): undefined;
    function setIdle(wanted: boolean): undefined;
}
export type Bytes = ArrayBufferView | ArrayBuffer;
export type Refusal = {
    op: string;
    id?: string;
    code: string;
    message: string;
};
/**
 * what has happened since the last poll
 */
export type News = {
    /**
     * this client's, or -1 if it only looks on
     */
    seat: number;
    /**
     * every object has arrived; wait for it before deciding that the world is empty
     */
    complete: boolean;
    /**
     * those that are new, or have another state, owner or priority
     */
    changed: LiveObject[];
    removed: string[];
    /**
     * now this seat's to simulate, from their states in changed
     */
    gained: string[];
    /**
     * no longer this seat's
     */
    lost: string[];
    /**
     * taken by another first
     */
    denied: string[];
    messages: {
        from: number;
        data: Uint8Array;
    }[];
    /**
     * how many messages were dropped unread
     */
    skipped: number;
    /**
     * the calls that failed
     */
    refused: Refusal[];
};
export type Call = {
    op: string;
    id?: string;
    data?: Uint8Array;
    seat?: number;
    priority?: number;
    scores?: number[];
    spawns?: boolean;
};
