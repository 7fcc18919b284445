-- Makes every call of the binding, whose declarations must match understudy.h. Run it as: love sdk/lua/test
package.path = love.filesystem.getSource() .. "/../?.lua"
local understudy = require("understudy")

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end

local function await(condition)
  local deadline = love.timer.getTime() + 120
  while not condition() do
    assert(love.timer.getTime() < deadline, "never true")
    love.timer.sleep(0.005)
  end
end

local function await_event(peer, field, value)
  local found
  await(function()
    for event in peer:events() do
      found = event[field] == value and event
      if found then return true end
    end
  end)
  return found
end

local function code(_, _, failure) return failure end

local peer = assert(understudy.open({ listen = "127.0.0.1:0", relays = {} }))
local world = peer.world
assert(peer:state() == "outside" and code(world:poll()) == "closed" and peer:fetching().total == 0)
assert(code(peer:host({ players = "four" })) == "input")

assert(peer:host({ name = "Zoë" }))
await(function()
  local news = assert(world:poll())
  if news.complete then world:set("ball", "a\0b") end
  return news.changed[1] and news.changed[1].mine
end)
await(function() return world:set_priority("ball", 7) and world:get("ball").priority == 7 end)
local ball = world:all()[1]
assert(ball.id == "ball" and ball.data == "a\0b" and ball.previous == "a\0b" and ball.owner == 0 and ball.age < 1000)
assert(world:get("bat") == nil and code(world:take("bat")) == "no_object" and code(world:give("ball", 5)) == "refused")
assert(world:tell(understudy.EVERYONE, "\255\0"))
await(function()
  local message = world:poll().messages[1]
  return message and assert(message.from == 0 and message.data == "\255\0")
end)
await(function() return world:poll() and world:remove("ball") end)
await(function() return world:poll().removed[1] == "ball" end)
assert(world:set_idle(true))

local line = 'a "quote", a \\ and 100%'
assert(peer:chat(line))
local chat = await_event(peer, "event", "chat")
assert(chat.text == line and chat.name == "Zoë" and peer:status().players[1].owner == true)
assert(peer:leave())
assert(await_event(peer, "event", "left").code == "")

assert(peer:host({ game = "gomoku", bots = 1, set = { size = 9 } }))
await_event(peer, "event", "ready")
assert(peer:ready())
await_event(peer, "op", "MSG_TURN")
assert(peer:observation().observation[1].size == 9 and peer:view().view.pick == "CMSG_TURN")
assert(peer:input({ op = "CMSG_TURN", x = 0, y = 8 }))
await(function()
  local move = peer:observation().observation[1].moves
  return move[1] and move[1].y == 8 or move[2] and move[2].y == 8
end)
assert(code(peer:send(0x200, ("x"):rep(2000))) == "too_large")

assert(peer:close())
assert(code(peer:state()) == "handle")
print("lua: passed")
love.event.quit()
