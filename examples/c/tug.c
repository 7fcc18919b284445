// Tug of war, as an Understudy module with no library: two players hammer a
// key, and the first to drag the knot ten cells wins. docs/reference.md has the ABI.
//
//   clang --target=wasm32 -O2 -nostdlib -Wl,--no-entry -o tug.wasm tug.c
//   understudy host ./tug.wasm
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(name)))
#define TEXT(literal) put_text(literal, sizeof(literal) - 1)

enum { DESCRIBE, NEW, STEP, VIEW, SAVE, LOAD };
enum { OP_LEFT = 0x04, OP_PULL = 0x200, REACH = 10, PAGE = 65536 };
enum { PLAIN, DIM, RED, BLUE };

static int knot; // The whole state: -REACH is seat 0's goal, REACH seat 1's.

static uint8_t answer[512], *out;
static const uint8_t *request, *in, *end;

static void put_count(uint32_t n) {
  for (; n >= 0x80; n >>= 7) *out++ = n | 0x80;
  *out++ = n;
}

static void put_int(int n) { put_count((uint32_t)n << 1 ^ (uint32_t)(n >> 31)); }

static void put_text(const volatile char *text, uint32_t size) {
  for (put_count(size); size > 0; size--) *out++ = *text++;
}

static uint32_t get_count(void) {
  uint32_t n = 0;
  for (int shift = 0; in < end && shift < 32; shift += 7) {
    n |= (uint32_t)(*in & 0x7f) << shift;
    if (*in++ < 0x80) break;
  }
  return n;
}

static int get_int(void) {
  uint32_t n = get_count();
  return (int)(n >> 1) ^ -(int)(n & 1);
}

static void describe(void) {
  TEXT("tug"), TEXT("tug of war");
  put_int(1), put_int(2), put_int(2); // rules, least and most seats
  put_count(0), put_count(0);         // flags, options
  put_count(1), put_int(OP_PULL), TEXT("CMSG_PULL"), put_count(0), put_count(0);
  put_count(0); // outputs
}

static void step(void) {
  for (uint32_t inputs = get_count(); inputs > 0; inputs--) {
    int seat = get_int();
    get_int(); // lag
    int op = get_int(), towards = seat == 0 ? -1 : 1;
    uint32_t size = get_count();
    in += size;
    if (op == OP_PULL) knot += towards;
    if (op == OP_LEFT) knot = -towards * REACH;
  }
  knot = knot < -REACH ? -REACH : knot > REACH ? REACH : knot;
  int over = knot == -REACH || knot == REACH;
  put_count(0), put_count(over); // messages, and whether there is a result
  if (!over) return;
  put_count(2), put_int(knot < 0 ? 1 : 2), put_int(knot < 0 ? 2 : 1); // places
  put_count(0), TEXT("the knot crossed the line");
}

static void view(int seat) {
  put_int(2 * REACH + 1), put_int(1), put_count(2 * REACH + 1);
  for (int x = -REACH; x <= REACH; x++) {
    put_text(x == knot ? "()" : "--", 2);
    put_count(x == knot ? PLAIN : x < knot ? RED : BLUE), TEXT("");
  }
  seat < 0 ? TEXT("Watching") : seat == 0 ? TEXT("Pull it left!") : TEXT("Pull it right!");
  put_count(0); // panel
  put_count(1), TEXT("action"), TEXT("pull"), put_int(OP_PULL), TEXT(""), put_int(0), TEXT("");
  for (int i = 0; i < 8; i++) put_count(0); // no pick, origin, sprites, minimap or cues
}

static void load(void) {
  int empty = in == end;
  knot = get_int();
  empty || in != end || knot < -REACH || knot > REACH ? TEXT("malformed") : TEXT("");
}

EXPORT("understudy_abi") uint32_t abi(void) { return 1; }

EXPORT("understudy_buffer") const uint8_t *buffer(uint32_t size) {
  return request = (uint8_t *)(__builtin_wasm_memory_grow(0, size / PAGE + 1) * PAGE);
}

EXPORT("understudy_call") uint64_t call(uint32_t what, uint32_t size) {
  in = request, end = request + size, out = answer;
  switch (what) {
    case DESCRIBE: describe(); break;
    case NEW: TEXT(""), put_count(0); break;
    case STEP: step(); break;
    case VIEW: view(get_int()); break;
    case SAVE: put_int(knot); break;
    case LOAD: load(); break;
  }
  return (uint64_t)(uintptr_t)answer << 32 | (uint32_t)(out - answer);
}
