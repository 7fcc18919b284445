/* libunderstudy: rooms that outlive their host, for any engine. docs/engines.md is the manual.
 *
 * Time     No call waits for the network, the disk or a compiler, but understudy_close if you ask
 *          it to. The library works on threads of its own and never calls you: poll it each frame.
 * Errors   A call returns NULL, or an understudy_error. A call that fails sets its results to NULL
 *          or 0. A null pointer, or a peer that is 0 or closed, is an error and never a crash.
 * Memory   You free nothing. What you pass is copied before the call returns. What you get is the
 *          library's, and lasts until you call the same function on that peer again, or close it.
 * Threads  Any thread may call. Two that share a peer must not outlive each other's results.
 * Text     is UTF-8, and ends with a zero byte.
 * Versions Within one UNDERSTUDY_ABI, functions, codes, events and JSON fields may be added, and
 *          nothing else changes.
 */
#ifndef UNDERSTUDY_H
#define UNDERSTUDY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UNDERSTUDY_ABI 1

/* It lasts until the next call that fails on the same thread. */
typedef struct understudy_error {
  /* One of package node's codes, such as "password", "not_owner" or "closed"; or "handle",
   * "argument", "input" (bad JSON, or an unknown op), "busy" (in a room already), "abi" or "failed". */
  const char *code;
  const char *message; /* Words to show a player. */
} understudy_error;

/* ---- A peer, and its room ---- */

/* A peer has one socket, and is in at most one room at a time. No number is used twice. */
typedef uint32_t understudy_peer;

/* The UNDERSTUDY_ABI of the library that was loaded. */
uint32_t understudy_abi(void);

/* Starts a peer. Pass UNDERSTUDY_ABI. config is NULL, or JSON with any of node.Config's
 *   {"listen": "IP:PORT", "data_dir": "...", "relays": ["HOST:PORT"], "internet": false}
 * data_dir keeps the identity with which a restarted program gets its seat back. It defaults to
 * programs/NAME in the per-user data folder, by the executable's name, and "" keeps nothing.
 * If the socket or the folder cannot be had, hosting, joining and the query "rooms" say so. */
const understudy_error *understudy_open(uint32_t abi, const char *config, understudy_peer *peer);

/* Ends a peer, and frees what it lent you. It hands over its roles in the background: before the
 * process exits, let that finish with a wait_ms of some seconds. It waits no longer than it must. */
const understudy_error *understudy_close(understudy_peer peer, uint32_t wait_ms);

/* Begins to open a room. options is NULL, or JSON with any of
 *   {"game": "state", "set": {"size": 9}, "room": "...", "players": 4, "bots": 0, "private": false}
 * and of the player's
 *   {"name": "Ann", "password": "...", "watch": false, "bot": false, "priority": 0}
 * game is "state" for live objects, which is the default, a built-in game, or a module's path. */
const understudy_error *understudy_host(understudy_peer peer, const char *options);

/* Begins to join. target is an invite, any member's HOST:PORT, the name of a room on the LAN, or
 * "" for the only one there. options is NULL, or JSON with the player's fields. */
const understudy_error *understudy_join(understudy_peer peer, const char *target, const char *options);

/* Begins to leave, or gives up entering. The peer can host or join again once it is outside. */
const understudy_error *understudy_leave(understudy_peer peer);

enum { UNDERSTUDY_OUTSIDE, UNDERSTUDY_ENTERING, UNDERSTUDY_INSIDE, UNDERSTUDY_LEAVING };

const understudy_error *understudy_state(understudy_peer peer, int32_t *state);

/* ---- The lobby, and games with rules, in JSON ---- */

/* Takes the next event, or NULL if none waits. They are those of --json (docs/reference.md): "ready"
 * once inside, "roles", "game" (a confirmed message), "confirmed", "reset" and "error". And:
 *   {"event": "chat", "tick": 9, "name": "Ann", "text": "hi"}
 *   {"event": "match_started", "match": 1, "game": "gomoku"}
 *   {"event": "match_ended", "match": 1, "outcome": "Ann won", "places": [1, 2], "scores": [], "unrated": ""}
 *   {"event": "cut_off", "fork_in_ms": 4000}, and then {"event": "reconnected"}
 *   {"event": "left", "code": "password", "message": "..."}
 * Each host or join ends in one "left", whose code is "" if you asked to leave. You need not read
 * events: the oldest are dropped after some minutes, and all by the next host or join. */
const understudy_error *understudy_event(understudy_peer peer, const char **json);

/* Sends an input of the room's or the game's, as --json does: {"op": "READY"},
 * {"op": "CHAT", "text": "hi"}, {"op": "CMSG_TURN", "x": 7, "y": 7}. It shows in the prediction
 * from the next step. If the room refuses it, or a CHOOSE fails, an "error" event says why. */
const understudy_error *understudy_input(understudy_peer peer, const char *json);

/* Sends one of the game's packets as bytes. */
const understudy_error *understudy_send(understudy_peer peer, uint16_t op, const void *data, size_t size);

/* Answers in JSON. what is one of:
 *   "rooms"        The LAN's, so far: ask a few times a second while you show them. To join one,
 *                  give its addr. [{"id", "name", "game", "addr", "members", "seated", "seats",
 *                  "locked", "playing"}]
 *   "fetching"     {"game", "have", "total"}: the bytes of a module that a join waits for.
 *   "status"       The roster, the chat and the invite, as in the status event of --json.
 *   "view"         The predicted game's own description of this player's screen: {"tick", "step",
 *                  "fraction", "seat", "view"}, as node.Moment and games.View, in lower case.
 *                  Each key's "press" and "release" is an input. It is null before the first match.
 *   "observation"  The same, with "observation" for "view": the packets that a bot would be given,
 *                  or none if programs cannot play the game. */
const understudy_error *understudy_query(understudy_peer peer, const char *what, const char **json);

enum { UNDERSTUDY_NULL, UNDERSTUDY_BOOL, UNDERSTUDY_NUMBER, UNDERSTUDY_TEXT, UNDERSTUDY_LIST, UNDERSTUDY_MAP };

typedef struct understudy_value {
  const char *key;                      /* Its name in a map, or "". */
  const char *text;                     /* Text, a number's exact digits, or "". */
  const struct understudy_value *items; /* Of a list or a map. */
  size_t count;
  double number; /* A bool is 0 or 1. */
  int32_t kind;
} understudy_value;

/* Reads JSON into a tree, for an engine that has no parser. */
const understudy_error *understudy_parse(understudy_peer peer, const char *json, const understudy_value **value);

/* Returns a map's member. If there is none, or map is NULL, it returns a value of the kind
 * UNDERSTUDY_NULL, so calls can be nested. */
const understudy_value *understudy_member(const understudy_value *map, const char *key);

/* ---- Live objects, in a room of the game "state". docs/engines.md has their rules and limits ---- */

enum { UNDERSTUDY_WATCHER = -1, UNDERSTUDY_EVERYONE = -2 }; /* In place of a seat. */

typedef struct understudy_object {
  const char *id;
  const uint8_t *data; /* The newest state. A zero byte follows it, so text can be read in place. */
  size_t size;
  const uint8_t *previous; /* The one before, for interpolation; the same if there was none. */
  size_t previous_size;
  double age, previous_age; /* Seconds since the owner set each. */
  int32_t owner;            /* A seat. */
  int32_t mine;             /* 1 if this seat should simulate it. */
  int32_t priority;
} understudy_object;

typedef struct understudy_objects {
  const understudy_object *items;
  size_t count;
} understudy_objects;

typedef struct understudy_ids {
  const char *const *items;
  size_t count;
} understudy_ids;

typedef struct understudy_message {
  const uint8_t *data;
  size_t size;
  int32_t from; /* A seat. */
} understudy_message;

typedef struct understudy_messages {
  const understudy_message *items;
  size_t count;
} understudy_messages;

typedef struct understudy_news {
  understudy_objects changed; /* New, or with another state, owner or priority. */
  understudy_ids removed;
  understudy_ids gained; /* Now this seat's, other than by its spawning them. They are in changed too. */
  understudy_ids lost;   /* No longer this seat's. */
  understudy_ids denied; /* Asked for with understudy_take, and not got. */
  understudy_messages messages;
  int32_t skipped;  /* Messages dropped because thousands were unread. */
  int32_t seat;     /* This player's, or UNDERSTUDY_WATCHER. */
  int32_t complete; /* 1 once every object has arrived. */
} understudy_news;

/* Gives what has happened since the last poll. Call it on every frame: a seat that makes no call
 * about objects for two seconds counts as gone. While the peer is entering, the news is empty.
 * Once it is outside, the error says why. */
const understudy_error *understudy_poll(understudy_peer peer, const understudy_news **news);

/* Gives an object, or NULL if there is none. */
const understudy_error *understudy_get(understudy_peer peer, const char *id, const understudy_object **object);

/* Gives every object, in the order of their ids. */
const understudy_error *understudy_all(understudy_peer peer, const understudy_objects **objects);

/* Changes an object of this seat's, or spawns it if there is none. */
const understudy_error *understudy_set(understudy_peer peer, const char *id, const void *data, size_t size);

/* Ends an object of this seat's. */
const understudy_error *understudy_remove(understudy_peer peer, const char *id);

/* Passes an object of this seat's to another. */
const understudy_error *understudy_give(understudy_peer peer, const char *id, int32_t seat);

/* Asks for an object, whoever has it. Unless it is yours already, a later poll has it in gained or in denied. */
const understudy_error *understudy_take(understudy_peer peer, const char *id);

/* When not every change fits, an object of priority 10 is sent ten times as often as one of 1. */
const understudy_error *understudy_set_priority(understudy_peer peer, const char *id, int32_t priority);

/* Sends a message to a seat or to UNDERSTUDY_EVERYONE, once and in order. */
const understudy_error *understudy_tell(understudy_peer peer, int32_t seat, const void *data, size_t size);

/* Given 1, has this seat's objects pass to another, and it inherit none: for a menu, or a long load. */
const understudy_error *understudy_set_idle(understudy_peer peer, int32_t idle);

#ifdef __cplusplus
}
#endif
#endif
