// What crosses between the page and the core. The Go side is internal/browser/protocol.go.

export const TIMER = 0, DATAGRAM = 1, PIECE = 2, CONTROL = 3, EVENTS = 4, RULES = 5;
/** This kind is for the worker itself: a link's channels, or nothing once the link has closed. */
export const CHANNELS = -1;

/**
 * A kind, the link that it concerns or 0, and a packet's bytes or else JSON.
 * @typedef {[kind: number, link: number, data: ArrayBuffer | string]} Envelope
 */
