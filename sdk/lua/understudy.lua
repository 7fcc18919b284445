-- Understudy for LÖVE, and for anything else on LuaJIT. docs/engines.md is the manual, and
-- sdk/c/understudy.h says what each call does. A call that fails returns nil, a message and a code.
local ffi = require("ffi")

local ABI = 1
ffi.cdef([[
typedef struct { const char *code, *message; } understudy_error;
typedef struct understudy_value {
  const char *key, *text; const struct understudy_value *items; size_t count; double number; int32_t kind;
} understudy_value;
typedef struct {
  const char *id; const uint8_t *data; size_t size; const uint8_t *previous; size_t previous_size;
  double age, previous_age; int32_t owner, mine, priority;
} understudy_object;
typedef struct { const understudy_object *items; size_t count; } understudy_objects;
typedef struct { const char *const *items; size_t count; } understudy_ids;
typedef struct { const uint8_t *data; size_t size; int32_t from; } understudy_message;
typedef struct { const understudy_message *items; size_t count; } understudy_messages;
typedef struct {
  understudy_objects changed; understudy_ids removed, gained, lost, denied; understudy_messages messages;
  int32_t skipped, seat, complete;
} understudy_news;
const understudy_error *understudy_open(uint32_t, const char *, uint32_t *);
const understudy_error *understudy_close(uint32_t, uint32_t);
const understudy_error *understudy_host(uint32_t, const char *);
const understudy_error *understudy_join(uint32_t, const char *, const char *);
const understudy_error *understudy_leave(uint32_t);
const understudy_error *understudy_state(uint32_t, int32_t *);
const understudy_error *understudy_event(uint32_t, const char **);
const understudy_error *understudy_input(uint32_t, const char *);
const understudy_error *understudy_send(uint32_t, uint16_t, const void *, size_t);
const understudy_error *understudy_query(uint32_t, const char *, const char **);
const understudy_error *understudy_parse(uint32_t, const char *, const understudy_value **);
const understudy_error *understudy_poll(uint32_t, const understudy_news **);
const understudy_error *understudy_get(uint32_t, const char *, const understudy_object **);
const understudy_error *understudy_all(uint32_t, const understudy_objects **);
const understudy_error *understudy_set(uint32_t, const char *, const void *, size_t);
const understudy_error *understudy_remove(uint32_t, const char *);
const understudy_error *understudy_give(uint32_t, const char *, int32_t);
const understudy_error *understudy_take(uint32_t, const char *);
const understudy_error *understudy_set_priority(uint32_t, const char *, int32_t);
const understudy_error *understudy_tell(uint32_t, int32_t, const void *, size_t);
const understudy_error *understudy_set_idle(uint32_t, int32_t);
]])

-- Set library to a path before the first open, if the system would not find it by this name.
local understudy = { WATCHER = -1, EVERYONE = -2, library = "understudy" }
local C

local STATES = { [0] = "outside", "entering", "inside", "leaving" }
local BOOL, NUMBER, TEXT, LIST, MAP = 1, 2, 3, 4, 5
local CLOSE_WAIT_SECONDS = 5

-- Where the library puts its results.
local out = {
  handle = ffi.new("uint32_t[1]"),
  state = ffi.new("int32_t[1]"),
  json = ffi.new("const char *[1]"),
  value = ffi.new("const understudy_value *[1]"),
  news = ffi.new("const understudy_news *[1]"),
  object = ffi.new("const understudy_object *[1]"),
  objects = ffi.new("const understudy_objects *[1]"),
}

-- Returns true, or what convert makes of the result in slot, or the failure.
local function outcome(failure, slot, convert, ...)
  if failure ~= nil then return nil, ffi.string(failure.message), ffi.string(failure.code) end
  if not slot then return true end
  if slot[0] == nil then return nil end
  return convert(slot[0], ...)
end

local function list(c, convert)
  local items = {}
  for i = 1, tonumber(c.count) do items[i] = convert(c.items[i - 1]) end
  return items
end

local function to_value(c)
  if c.kind == BOOL then return c.number ~= 0 end
  if c.kind == NUMBER then return c.number end
  if c.kind == TEXT then return ffi.string(c.text) end
  if c.kind == LIST then return list(c, to_value) end
  if c.kind ~= MAP then return nil end
  local map = {}
  for i = 0, tonumber(c.count) - 1 do map[ffi.string(c.items[i].key)] = to_value(c.items[i]) end
  return map
end

local function from_json(json, handle)
  return outcome(C.understudy_parse(handle, json, out.value), out.value, to_value)
end

-- An empty table is written as a list, which is what a game's input can have.
local function to_json(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
  end
  if type(value) == "number" then return ("%.17g"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for i, item in ipairs(value) do parts[i] = to_json(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do parts[#parts + 1] = to_json(tostring(key)) .. ":" .. to_json(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

local function options_json(options)
  local given = {}
  for key, value in pairs(options or {}) do
    if type(value) ~= "table" or next(value) ~= nil then given[key] = value end
  end
  return next(given) and to_json(given)
end

local function to_object(c)
  return {
    id = ffi.string(c.id), owner = c.owner, mine = c.mine ~= 0, priority = c.priority,
    data = ffi.string(c.data, c.size), age = c.age,
    previous = ffi.string(c.previous, c.previous_size), previous_age = c.previous_age,
  }
end

local function to_message(c) return { from = c.from, data = ffi.string(c.data, c.size) } end

local function to_news(c)
  return {
    seat = c.seat, complete = c.complete ~= 0, changed = list(c.changed, to_object),
    removed = list(c.removed, ffi.string), gained = list(c.gained, ffi.string),
    lost = list(c.lost, ffi.string), denied = list(c.denied, ffi.string),
    messages = list(c.messages, to_message), skipped = c.skipped,
  }
end

-- A World is the live objects of a peer's room. Data is a string of any bytes, and ages are in seconds.
local World = {}
World.__index = World

function World:poll() return outcome(C.understudy_poll(self.handle, out.news), out.news, to_news) end
function World:get(id) return outcome(C.understudy_get(self.handle, id, out.object), out.object, to_object) end
function World:all() return outcome(C.understudy_all(self.handle, out.objects), out.objects, list, to_object) end
function World:set(id, data) return outcome(C.understudy_set(self.handle, id, data, data:len())) end
function World:remove(id) return outcome(C.understudy_remove(self.handle, id)) end
function World:give(id, seat) return outcome(C.understudy_give(self.handle, id, seat)) end
function World:take(id) return outcome(C.understudy_take(self.handle, id)) end
function World:set_priority(id, priority) return outcome(C.understudy_set_priority(self.handle, id, priority)) end
function World:tell(seat, data) return outcome(C.understudy_tell(self.handle, seat, data, data:len())) end
function World:set_idle(idle) return outcome(C.understudy_set_idle(self.handle, idle and 1 or 0)) end

local Peer = {}
Peer.__index = Peer

function understudy.open(config)
  if not C then
    local found, library = pcall(ffi.load, understudy.library)
    if not found then return nil, "libunderstudy cannot be loaded: " .. library, "failed" end
    C = library
  end
  return outcome(C.understudy_open(ABI, options_json(config), out.handle), out.handle, function(handle)
    -- A peer that is forgotten, with its world, is closed when it is collected.
    local guard = ffi.gc(ffi.new("char[1]"), function() C.understudy_close(handle, 0) end)
    return setmetatable({ handle = handle, world = setmetatable({ handle = handle, guard = guard }, World) }, Peer)
  end)
end

-- The only call that waits: for up to so many seconds, while the peer hands over.
function Peer:close(seconds) return outcome(C.understudy_close(self.handle, 1000 * (seconds or CLOSE_WAIT_SECONDS))) end

function Peer:host(options) return outcome(C.understudy_host(self.handle, options_json(options))) end
function Peer:join(target, player) return outcome(C.understudy_join(self.handle, target or "", options_json(player))) end
function Peer:leave() return outcome(C.understudy_leave(self.handle)) end

function Peer:state()
  return outcome(C.understudy_state(self.handle, out.state), out.state, function(state) return STATES[state] end)
end

-- for event in peer:events() do ... end
function Peer:events()
  return function() return outcome(C.understudy_event(self.handle, out.json), out.json, from_json, self.handle) end
end

-- peer:input({ op = "CMSG_TURN", x = 7, y = 7 })
function Peer:input(input) return outcome(C.understudy_input(self.handle, to_json(input))) end
function Peer:send(op, data) return outcome(C.understudy_send(self.handle, op, data, data and data:len() or 0)) end
function Peer:chat(text) return self:input({ op = "CHAT", text = text }) end
function Peer:ready() return self:input({ op = "READY" }) end

-- peer:rooms(), peer:status() and so on.
for _, what in ipairs({ "rooms", "fetching", "status", "view", "observation" }) do
  Peer[what] = function(self)
    return outcome(C.understudy_query(self.handle, what, out.json), out.json, from_json, self.handle)
  end
end

return understudy
