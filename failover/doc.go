// Package failover keeps a log with one frame for every 40 ms tick, which
// outlives its coordinator without missing a tick.
//
// Members send their inputs up in reports. The coordinator puts them in a
// frame and sends it down; once a majority of the voters hold a frame, it is
// confirmed. The log follows Raft. Beside it, a backup makes spare frames from
// the same reports, so screens go on moving while a successor is elected.
//
// The package is pure: it has no goroutine, socket or clock, and to it an input
// is bytes. A driver does this, on any transport that says who sent a message,
// and may lose, repeat or reorder it:
//
//  1. Give [Node.Receive] each message, and [Node.Submit] each input.
//  2. Call [Node.Advance] after those, and again when it asks.
//  3. Apply what [Node.NextConfirmed] returns.
//  4. Send the messages in [Node.Work], and call [Node.Done].
//
// Name the fields of the structs that you fill in: more may come.
package failover
