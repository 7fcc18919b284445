// Uses libunderstudy as an engine would. Its argument is the path of examples/c/tug.c, built.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>

#include "understudy.h"

enum { PATIENCE_SECONDS = 120, OP_PULL = 0x200, MIDDLE = 10 };

static _Noreturn void fail(int line, const char *what, const char *why) {
  fprintf(stderr, "library_test.c:%d: %s: %s\n", line, what, why);
  exit(1);
}

static void expect(int line, const char *call, const understudy_error *error, const char *code) {
  if (strcmp(error ? error->code : "", code) != 0) fail(line, call, error ? error->message : "it did not fail");
  if (error && !*error->message) fail(line, call, "its error has no words");
}

static void nap(int line, const char *condition, time_t began) {
  if (time(NULL) > began + PATIENCE_SECONDS) fail(line, condition, "never true");
  thrd_sleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

#define FAILS(code, call) expect(__LINE__, #call, call, code)
#define OK(call) expect(__LINE__, #call, call, "")
#define TRUE(condition) ((condition) ? (void)0 : fail(__LINE__, #condition, "false"))
#define AWAIT(condition) \
  for (time_t began = time(NULL); !(condition);) nap(__LINE__, #condition, began)

static understudy_peer open_peer(void) {
  understudy_peer peer;
  OK(understudy_open(UNDERSTUDY_ABI, "{\"listen\": \"127.0.0.1:0\"}", &peer));
  return peer;
}

static const understudy_value *parse(understudy_peer peer, const char *json) {
  const understudy_value *value;
  OK(understudy_parse(peer, json, &value));
  return value;
}

// Takes events up to the first that has this text, and returns it.
static const char *saw(understudy_peer peer, const char *text) {
  const char *json;
  do OK(understudy_event(peer, &json));
  while (json && !strstr(json, text));
  return json;
}

static const understudy_value *await_event(understudy_peer peer, const char *text) {
  const char *json;
  AWAIT((json = saw(peer, text)));
  return parse(peer, json);
}

static const char *query(understudy_peer peer, const char *what) {
  const char *json;
  OK(understudy_query(peer, what, &json));
  return json;
}

static void test_misuse(void) {
  understudy_peer peer = 7;
  const understudy_news *news;
  const char *json = "";
  TRUE(understudy_abi() == UNDERSTUDY_ABI);
  FAILS("abi", understudy_open(UNDERSTUDY_ABI + 1, NULL, &peer));
  TRUE(peer == 0);
  FAILS("argument", understudy_open(UNDERSTUDY_ABI, NULL, NULL));
  FAILS("input", understudy_open(UNDERSTUDY_ABI, "{\"lisen\": 1}", &peer));
  FAILS("handle", understudy_poll(0, &news));

  peer = open_peer();
  FAILS("closed", understudy_poll(peer, &news));
  FAILS("closed", understudy_set(peer, "a", NULL, 0));
  FAILS("argument", understudy_poll(peer, NULL));
  FAILS("argument", understudy_join(peer, NULL, NULL));
  FAILS("argument", understudy_input(peer, NULL));
  FAILS("argument", understudy_query(peer, NULL, &json));
  TRUE(json == NULL);
  FAILS("argument", understudy_take(peer, NULL));
  FAILS("argument", understudy_tell(peer, 0, NULL, 1));
  FAILS("too_large", understudy_send(peer, OP_PULL, "", SIZE_MAX));
  TRUE(understudy_member(understudy_member(NULL, "a"), NULL)->kind == UNDERSTUDY_NULL);

  OK(understudy_close(peer, 0));
  understudy_peer next = open_peer();
  FAILS("handle", understudy_close(peer, 0));
  FAILS("handle", understudy_event(peer, &json));
  OK(understudy_close(next, 0));
}

enum { SIGNALS = 200, NEARBY_BYTES = 1 << 20 };
static uintptr_t own_stack;
static atomic_int signals, signals_elsewhere;

static void note_stack(int number) {
  uintptr_t here = (uintptr_t)&number;
  signals_elsewhere += here > own_stack || here < own_stack - NEARBY_BYTES;
  signals++;
}

static void *interrupt(void *thread) {
  for (; signals < SIGNALS; thrd_sleep(&(struct timespec){.tv_nsec = 100000}, NULL)) {
    pthread_kill(*(pthread_t *)thread, SIGUSR1);
  }
  return NULL;
}

// A garbage collector's signal must find the thread on its own stack, and never on a goroutine's.
static void test_signals(void) {
  pthread_t self = pthread_self(), other;
  TRUE(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_stack, .sa_flags = SA_RESTART}, NULL) == 0);
  understudy_peer peer = open_peer();
  TRUE(pthread_create(&other, NULL, interrupt, &self) == 0);
  while (signals < SIGNALS) parse(peer, "[1, 2, 3]");
  pthread_join(other, NULL);
  TRUE(signals_elsewhere == 0);
  OK(understudy_close(peer, 0));
}

// Where the predicted view has the knot, or -1 before the match.
static int knot(understudy_peer peer) {
  const understudy_value *cells = understudy_member(understudy_member(parse(peer, query(peer, "view")), "view"), "cells");
  for (size_t x = 0; x < cells->count; x++) {
    if (strcmp(understudy_member(&cells->items[x], "glyph")->text, "()") == 0) return (int)x;
  }
  return -1;
}

// Reports whether a pull showed before it was confirmed, which a stall of this thread can hide.
static int pull_and_pull_back(understudy_peer guest, understudy_peer host) {
  OK(understudy_send(guest, OP_PULL, NULL, 0));
  AWAIT(knot(guest) != MIDDLE);
  int predicted = !saw(guest, "CMSG_PULL");
  if (predicted) AWAIT(saw(guest, "CMSG_PULL"));
  OK(understudy_input(host, "{\"op\": \"CMSG_PULL\"}"));
  AWAIT(saw(guest, "CMSG_PULL"));
  AWAIT(knot(guest) == MIDDLE);
  return predicted;
}

static void test_module(const char *path) {
  understudy_peer host = open_peer(), guest = open_peer();
  char text[1024];
  snprintf(text, sizeof text, "{\"game\": \"%s\", \"name\": \"Ann\", \"password\": \"rope\"}", path);
  OK(understudy_host(host, text));
  FAILS("busy", understudy_host(host, text));
  snprintf(text, sizeof text, "%s", understudy_member(await_event(host, "\"ready\""), "addr")->text);

  OK(understudy_join(guest, text, "{\"password\": \"string\"}"));
  TRUE(strcmp(understudy_member(await_event(guest, "\"left\""), "code")->text, "password") == 0);
  const understudy_news *news;
  FAILS("password", understudy_poll(guest, &news));

  OK(understudy_join(guest, text, "{\"name\": \"Bo\", \"password\": \"rope\"}")); // It fetches the module.
  await_event(guest, "\"ready\"");
  AWAIT(strstr(query(host, "status"), "\"name\":\"Bo\""));
  OK(understudy_input(host, "{\"op\": \"READY\"}"));
  OK(understudy_input(guest, "{\"op\": \"READY\"}"));
  await_event(host, "match_started");
  await_event(guest, "match_started");
  AWAIT(knot(guest) == MIDDLE);
  TRUE(strstr(query(guest, "view"), "\"press\":{\"op\":\"CMSG_PULL\"}"));
  TRUE(strstr(query(guest, "observation"), "\"observation\":[]"));
  FAILS("input", understudy_input(guest, "{\"op\": \"CMSG_PUSH\"}"));

  AWAIT(pull_and_pull_back(guest, host));
  for (int i = 0; i < MIDDLE; i++) OK(understudy_send(guest, OP_PULL, NULL, 0));
  TRUE(strstr(understudy_member(await_event(host, "match_ended"), "outcome")->text, "Bo won"));

  OK(understudy_leave(guest));
  TRUE(*understudy_member(await_event(guest, "\"left\""), "code")->text == '\0');
  int32_t state;
  OK(understudy_state(guest, &state));
  TRUE(state == UNDERSTUDY_OUTSIDE);
  OK(understudy_close(guest, 5000));
  OK(understudy_close(host, 5000));
}

int main(int count, char **arguments) {
  TRUE(count == 2);
  own_stack = (uintptr_t)&count;
  test_misuse();
  test_signals();
  test_module(arguments[1]);
  puts("library_test: passed");
}
