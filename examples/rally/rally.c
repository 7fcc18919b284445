// One side of a rally, in C: it hosts, and serves. Rally.cs is the other side. The ball is a live
// object, "HITS SEAT", which each player hits and gives to the other. See docs/engines.md.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

#include "understudy.h"

static understudy_peer peer;

static void check(const understudy_error *error) {
  if (!error) return;
  fprintf(stderr, "rally: %s\n", error->message);
  exit(1);
}

static const char *text(const understudy_value *map, const char *key) { return understudy_member(map, key)->text; }

static void print_events(void) {
  const char *json;
  for (check(understudy_event(peer, &json)); json; check(understudy_event(peer, &json))) {
    const understudy_value *e;
    check(understudy_parse(peer, json, &e));
    if (strcmp(text(e, "event"), "ready") == 0) printf("join at %s\n", text(e, "addr"));
    if (strcmp(text(e, "event"), "chat") == 0) printf("%s says: %s\n", text(e, "name"), text(e, "text"));
  }
}

// The ball also comes back when the other player stalls, so see who hit it last.
static void play(const understudy_object *ball, int seat) {
  int hits = 0, hitter = -1;
  if (ball && (!ball->mine || sscanf((const char *)ball->data, "%9d %9d", &hits, &hitter) != 2)) return;
  if (hitter != seat) {
    char state[32];
    int size = snprintf(state, sizeof state, "%d %d", hits + 1, seat);
    if (understudy_set(peer, "ball", state, (size_t)size)) return;
    printf("hit %d\n", hits + 1);
  }
  understudy_give(peer, "ball", 1 - seat); // It is refused until someone is there.
}

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
  check(understudy_open(UNDERSTUDY_ABI, "{\"listen\": \"127.0.0.1:0\"}", &peer));
  check(understudy_host(peer, "{\"name\": \"C\", \"players\": 2}"));
  for (;; thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL)) {
    print_events();
    const understudy_news *news;
    check(understudy_poll(peer, &news));
    if (!news->complete || news->seat == UNDERSTUDY_WATCHER) continue;
    const understudy_object *ball;
    check(understudy_get(peer, "ball", &ball));
    play(ball, news->seat);
  }
}
