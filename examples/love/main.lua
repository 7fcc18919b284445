-- Sweepers: up to four bulldozers push 200 crates into a pit, against the clock. Each player simulates
-- the crates nearest to them, and anyone may quit or crash, the host too. See docs/engines.md.
--   love examples/love [host | INVITE | HOST:PORT | ROOM] [IP:PORT to listen on]
package.path = love.filesystem.getSource() .. "/../../sdk/lua/?.lua;" .. package.path
local understudy = require("understudy")
local g, physics = love.graphics, love.physics

local W, H, PIT, CRATES, SPEED, REACH = 960, 640, 62, 200, 230, 140
local DELAY, SEND_EVERY, BREAK = 0.06, 0.03, 5 -- Seconds. Others' bodies are shown DELAY in the past.
local COLOURS = { [0] = { 1, 0.4, 0.35 }, { 0.35, 0.7, 1 }, { 0.45, 0.9, 0.5 }, { 0.85, 0.55, 1 } }
local space = physics.newWorld(0, 0)
local things = {} -- By id, "crate 7" or "dozer 0": its body, whether it is mine, and the last object heard.
local peer, world, me, round, address
local now, sent_at, left = 0, 0, 0

local function pack(...) return love.data.pack("string", "<" .. ("f"):rep(select("#", ...)), ...) end
local function unpack_body(data) return love.data.unpack("<ffffff", data) end
local function turn(from, to) return (to - from + math.pi) % (2 * math.pi) - math.pi end
local function distance(body, x, y) return math.sqrt((body:getX() - x) ^ 2 + (body:getY() - y) ^ 2) end

local function place(body, x, y, angle, vx, vy, spin)
  body:setTransform(x, y, angle)
  body:setLinearVelocity(vx, vy)
  body:setAngularVelocity(spin)
end

local function create(id, x, y)
  local number, dozer = tonumber(id:match("%d+")), id:find("^dozer") ~= nil
  local side = number % 25 == 0 and 34 or 12 + number % 3 * 3
  local thing = { w = dozer and 20 or side, h = dozer and 76 or side, seat = dozer and number, asked_at = -1 }
  thing.body = physics.newBody(space, x, y, "dynamic")
  physics.newFixture(thing.body, physics.newRectangleShape(thing.w, thing.h), (dozer or side == 34) and 9 or 1)
  thing.body:setLinearDamping(3)
  thing.body:setAngularDamping(5)
  things[id] = thing
  return thing
end

local function destroy(id)
  if things[id] then things[id].body:destroy() end
  things[id] = nil
end

local function hear(o)
  if o.id == "round" then
    round = { mine = o.mine }
    round.time, round.best, round.rest = love.data.unpack("<fff", o.data)
  elseif o.id:find("^dozer") and o.id ~= me and o.mine then
    world:remove(o.id) -- Its player has gone. One who had only stalled spawns it again.
    destroy(o.id)
  elseif o.id ~= me then
    local thing = things[o.id] or create(o.id, 0, 0)
    if o.mine and not thing.mine then place(thing.body, unpack_body(o.data)) end
    thing.mine, thing.object, thing.heard_at = o.mine, o, now
  end
end

local function interpolate(thing)
  local o = thing.object
  local t = math.min(1, math.max(0, 1 + (o.age + now - thing.heard_at - DELAY) / (o.previous_age - o.age + 1e-6)))
  local x0, y0, angle0 = unpack_body(o.previous)
  local x, y, angle, vx, vy, spin = unpack_body(o.data)
  place(thing.body, x0 + (x - x0) * t, y0 + (y - y0) * t, angle0 + turn(angle0, angle) * t, vx, vy, spin)
end

local function is_nearest(dozer, x, y)
  for seat = 0, 3 do
    local other = things["dozer " .. seat]
    if other and distance(other.body, x, y) < distance(dozer, x, y) then return false end
  end
  return true
end

local function drive(dozer)
  local function held(...) return love.keyboard.isDown(...) and 1 or 0 end
  local dx, dy, pulling = held("right", "d") - held("left", "a"), held("down", "s") - held("up", "w"), held("space") > 0
  local length, mass = math.sqrt(dx * dx + dy * dy), dozer:getMass()
  if length == 0 and not pulling then return end
  if length > 0 then
    dozer:applyForce(dx / length * 3 * SPEED * mass, dy / length * 3 * SPEED * mass)
    dozer:setAngularVelocity(6 * turn(2 * dozer:getAngle(), 2 * math.atan2(dy, dx))) -- Either face will do.
  end
  for id, thing in pairs(things) do
    local x, y = thing.body:getPosition()
    local near = not thing.seat and distance(dozer, x, y) < REACH
    if near and not thing.mine and now > thing.asked_at + 0.5 and is_nearest(dozer, x, y) then
      thing.asked_at = now
      world:take(id)
    elseif near and thing.mine and pulling then
      local strength = math.max(1, thing.body:getMass())
      thing.body:applyForce(strength * (dozer:getX() - x), strength * (dozer:getY() - y))
    end
  end
end

-- Whoever owns the round keeps its clock, and scatters the next one's crates.
local function referee(dt)
  if left > 0 then
    round.time, round.rest = round.time + dt, BREAK
  elseif round.rest > 0 then
    round.best, round.rest = math.min(round.best, round.time), round.rest - dt
  else
    round.time, round.rest = 0, BREAK
    for i = 1, CRATES do
      local angle, radius = i * 2.39996, math.sqrt(0.2 + 0.8 * i / CRATES)
      create("crate " .. i, W / 2 + 420 * radius * math.cos(angle), H / 2 + 260 * radius * math.sin(angle)).mine = true
    end
  end
  world:set("round", pack(round.time, round.best, round.rest))
end

local function publish(id, body)
  if id ~= me and distance(body, W / 2, H / 2) < PIT then return world:remove(id) and destroy(id) end
  local vx, vy = body:getLinearVelocity()
  -- If it has just been lost, this fails, and the next poll says so.
  world:set(id, pack(body:getX(), body:getY(), body:getAngle(), vx, vy, body:getAngularVelocity()))
end

function love.load(args)
  physics.newFixture(physics.newBody(space), physics.newChainShape(true, 8, 40, W - 8, 40, W - 8, H - 8, 8, H - 8))
  g.setNewFont(16)
  peer = assert(understudy.open({ listen = args[2] }))
  world = peer.world
  local hosting = (args[1] or "host") == "host"
  if hosting then assert(peer:host({ room = "sweepers", players = 4 })) else assert(peer:join(args[1])) end
end

function love.update(dt)
  now, dt = now + dt, math.min(dt, 0.05)
  for event in peer:events() do
    if event.event == "ready" then address = event.addr end
  end
  local news = assert(world:poll())
  -- What changes hands is rebuilt from its newest state, which is in changed. That is all that an heir must do.
  for _, ids in ipairs({ news.removed, news.gained, news.lost }) do
    for _, id in ipairs(ids) do if id ~= me then destroy(id) end end
  end
  for _, o in ipairs(news.changed) do hear(o) end
  if not news.complete then return end
  if not me and news.seat >= 0 then
    me = "dozer " .. news.seat
    destroy(me)
    create(me, news.seat % 2 == 0 and 50 or W - 50, news.seat < 2 and 100 or H - 70).mine = true
  end
  if me then drive(things[me].body) end
  space:update(dt)
  local due = now >= sent_at + SEND_EVERY
  sent_at, left = due and now or sent_at, 0
  for id, thing in pairs(things) do
    left = left + (thing.seat and 0 or 1)
    if not thing.mine then interpolate(thing)
    elseif due and (thing.body:isAwake() or id == me) then publish(id, thing.body) end
  end
  if me and not round then round = { time = 0, best = math.huge, rest = 0, mine = true } end
  if round and round.mine then referee(dt) end
end

local function box(mode, w, h, colour, light)
  g.setColor(colour[1] * light, colour[2] * light, colour[3] * light)
  g.rectangle(mode, -w / 2, -h / 2, w, h, 2, 2, 2)
end

function love.draw()
  g.clear(0.07, 0.08, 0.11)
  g.setColor(0.16, 0.18, 0.23)
  g.rectangle("fill", 8, 40, W - 16, H - 48, 6)
  for ring = 0, 5 do
    g.setColor(ring == 0 and { 1, 0.8, 0.2 } or { 0, 0, 0, 0.7 })
    g.circle("fill", W / 2, H / 2, PIT + 6 - 5 * ring)
  end
  for id, thing in pairs(things) do
    g.push()
    g.translate(thing.body:getPosition())
    g.rotate(thing.body:getAngle())
    box("fill", thing.w, thing.h, COLOURS[thing.seat] or { 0.85, 0.62, 0.35 }, thing.w > 30 and 0.6 or 0.9)
    box("line", thing.w, thing.h, id == me and { 1, 1, 1 } or COLOURS[thing.object and thing.object.owner or 0], 0.9)
    if id == me and love.keyboard.isDown("space") then g.circle("line", 0, 0, REACH * (1 - 2 * now % 1)) end
    g.pop()
  end
  g.setColor(1, 1, 1)
  if not round then return g.printf("Entering the room...", 0, 10, W, "center") end
  g.print(("%d crates to push into the pit   %.1f s"):format(left, round.time), 12, 10)
  g.printf("Arrows drive, space pulls.   Join at " .. (address or ""), 0, 10, W - 12, "right")
  if left > 0 or round.time == 0 then return end
  g.printf(("Swept in %.1f s! The best is %.1f s."):format(round.time, round.best), 0, 200, W, "center")
end

function love.quit() if peer then peer:close() end end
