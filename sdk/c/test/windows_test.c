/* Loads the DLL, plays a move against the bot, and waits for the answer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "understudy.h"

static void must(const understudy_error *error) {
  if (!error) return;
  fprintf(stderr, "%s: %s\n", error->code, error->message);
  exit(1);
}

static void await(understudy_peer peer, const char *text) {
  const char *event;
  do {
    must(understudy_event(peer, &event));
    if (event && strstr(event, "\"event\":\"left\"")) must(&(understudy_error){"left", event});
    if (!event) Sleep(10);
  } while (!event || !strstr(event, text));
}

int main(void) {
  understudy_peer peer;
  must(understudy_open(UNDERSTUDY_ABI, "{\"listen\": \"127.0.0.1:0\", \"data_dir\": \"\"}", &peer));
  must(understudy_host(peer, "{\"game\": \"gomoku\", \"bots\": 1}"));
  await(peer, "MSG_TURN");
  must(understudy_input(peer, "{\"op\": \"CMSG_TURN\", \"x\": 7, \"y\": 7}"));
  await(peer, "MSG_PLAYED");
  must(understudy_close(peer, 5000));
  return 0;
}
