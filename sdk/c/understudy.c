//go:build cgo

// The functions of understudy.h. Each calls its twin in exports.go, with signals held back.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "_cgo_export.h"

typedef struct {
  understudy_error error;
  char code[32], message[2048];
} kept_error;

#ifdef _WIN32
#define PUBLIC __declspec(dllexport)
#define IN_GO(call) return call

static kept_error *error_of_thread(void) {
  static _Thread_local kept_error kept;
  return &kept;
}
#else
#include <pthread.h>
#include <signal.h>
#define PUBLIC

// Not _Thread_local: a Go library's thread storage comes from a reserve so small that dlopen would fail.
static pthread_key_t error_key;
static int has_error_key;
static void create_error_key(void) { has_error_key = pthread_key_create(&error_key, free) == 0; }

static kept_error *error_of_thread(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_error_key);
  if (!has_error_key) return NULL;
  kept_error *kept = pthread_getspecific(error_key);
  if (kept) return kept;
  kept = malloc(sizeof *kept);
  if (pthread_setspecific(error_key, kept) == 0) return kept;
  free(kept);
  return NULL;
}

// A garbage collector may stop a thread with a signal, and then scan from its stack pointer.
// During a call that points into a goroutine's stack, so the signal must wait.
static void hold_signals(sigset_t *before) {
  static const int needed_by_go[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGURG, SIGPROF};
  sigset_t held;
  sigfillset(&held);
  for (size_t i = 0; i < sizeof needed_by_go / sizeof *needed_by_go; i++) sigdelset(&held, needed_by_go[i]);
  pthread_sigmask(SIG_BLOCK, &held, before);
}

#define IN_GO(call)                            \
  sigset_t before;                             \
  hold_signals(&before);                       \
  const understudy_error *error = call;        \
  pthread_sigmask(SIG_SETMASK, &before, NULL); \
  return error
#endif

understudy_error *understudy_keep_error(const char *code, const char *message) {
  static understudy_error no_memory = {"failed", "there is no memory left"};
  kept_error *kept = error_of_thread();
  if (!kept) return &no_memory;
  snprintf(kept->code, sizeof kept->code, "%s", code);
  snprintf(kept->message, sizeof kept->message, "%s", message);
  kept->error = (understudy_error){kept->code, kept->message};
  return &kept->error;
}

PUBLIC uint32_t understudy_abi(void) { return UNDERSTUDY_ABI; }

PUBLIC const understudy_value *understudy_member(const understudy_value *map, const char *key) {
  static const understudy_value none = {.key = "", .text = "", .kind = UNDERSTUDY_NULL};
  if (!map || !key || map->kind != UNDERSTUDY_MAP) return &none;
  for (size_t i = 0; i < map->count; i++) {
    if (strcmp(map->items[i].key, key) == 0) return &map->items[i];
  }
  return &none;
}

// Go's collector looks at a pointer that is overwritten, and aborts on a stale one, which the caller's variable may hold.
#define CLEAR(result) \
  if (result) *result = NULL

// The casts only drop const, which Go cannot declare.
#define CALL PUBLIC const understudy_error *

CALL understudy_open(uint32_t abi, const char *config, understudy_peer *peer) {
  IN_GO(understudyOpen(abi, (char *)config, peer));
}
CALL understudy_close(understudy_peer peer, uint32_t wait_ms) { IN_GO(understudyClose(peer, wait_ms)); }
CALL understudy_host(understudy_peer peer, const char *options) { IN_GO(understudyHost(peer, (char *)options)); }
CALL understudy_join(understudy_peer peer, const char *target, const char *options) {
  IN_GO(understudyJoin(peer, (char *)target, (char *)options));
}
CALL understudy_leave(understudy_peer peer) { IN_GO(understudyLeave(peer)); }
CALL understudy_state(understudy_peer peer, int32_t *state) { IN_GO(understudyState(peer, state)); }
CALL understudy_event(understudy_peer peer, const char **json) {
  CLEAR(json);
  IN_GO(understudyEvent(peer, (char **)json));
}
CALL understudy_input(understudy_peer peer, const char *json) { IN_GO(understudyInput(peer, (char *)json)); }
CALL understudy_send(understudy_peer peer, uint16_t op, const void *data, size_t size) {
  IN_GO(understudySend(peer, op, (void *)data, size));
}
CALL understudy_query(understudy_peer peer, const char *what, const char **json) {
  CLEAR(json);
  IN_GO(understudyQuery(peer, (char *)what, (char **)json));
}
CALL understudy_parse(understudy_peer peer, const char *json, const understudy_value **value) {
  CLEAR(value);
  IN_GO(understudyParse(peer, (char *)json, (understudy_value **)value));
}
CALL understudy_poll(understudy_peer peer, const understudy_news **news) {
  CLEAR(news);
  IN_GO(understudyPoll(peer, (understudy_news **)news));
}
CALL understudy_get(understudy_peer peer, const char *id, const understudy_object **object) {
  CLEAR(object);
  IN_GO(understudyGet(peer, (char *)id, (understudy_object **)object));
}
CALL understudy_all(understudy_peer peer, const understudy_objects **objects) {
  CLEAR(objects);
  IN_GO(understudyAll(peer, (understudy_objects **)objects));
}
CALL understudy_set(understudy_peer peer, const char *id, const void *data, size_t size) {
  IN_GO(understudySet(peer, (char *)id, (void *)data, size));
}
CALL understudy_remove(understudy_peer peer, const char *id) { IN_GO(understudyRemove(peer, (char *)id)); }
CALL understudy_give(understudy_peer peer, const char *id, int32_t seat) {
  IN_GO(understudyGive(peer, (char *)id, seat));
}
CALL understudy_take(understudy_peer peer, const char *id) { IN_GO(understudyTake(peer, (char *)id)); }
CALL understudy_set_priority(understudy_peer peer, const char *id, int32_t priority) {
  IN_GO(understudySetPriority(peer, (char *)id, priority));
}
CALL understudy_tell(understudy_peer peer, int32_t seat, const void *data, size_t size) {
  IN_GO(understudyTell(peer, seat, (void *)data, size));
}
CALL understudy_set_idle(understudy_peer peer, int32_t idle) { IN_GO(understudySetIdle(peer, idle)); }
