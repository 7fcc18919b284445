-- Plays the example, unchanged, for kill-test.sh. It follows the order in the file $ORDERS, and keeps
-- a line about the world in the file $REPORT.
assert(loadfile(love.filesystem.getSource() .. "/../main.lua"))()
local update = love.update

local function local_of_game(wanted)
  for i = 1, math.huge do
    local name, value = debug.getupvalue(update, i)
    if assert(name, wanted) == wanted then return value end
  end
end

local CENTRE_X, CENTRE_Y, PIT_EDGE = 480, 320, 70
local NEAR, FAR = 8, 15 -- Pixels from the mark.
local order, marks, gathered, asked, looked_at, drawn_at = "", {}, false, false, 0, -math.huge

local function crates()
  local found = {}
  for _, o in ipairs(local_of_game("world"):all() or {}) do
    o.x, o.y = love.data.unpack("<ff", o.data)
    if o.id:find("^crate") then found[#found + 1] = o end
  end
  return found
end

local function apart(a, x, y) return math.sqrt((a.x - x) ^ 2 + (a.y - y) ^ 2) end

-- "near" if every marked crate is where it was, and "far" if most have moved.
local function drift(all)
  local near, far, expected = 0, 0, 0
  for _ in pairs(marks) do expected = expected + 1 end
  for _, o in ipairs(all) do
    local moved = marks[o.id] and apart(marks[o.id], o.x, o.y)
    if moved and moved < NEAR then near = near + 1 elseif moved and moved > FAR then far = far + 1 end
  end
  return near == expected and "near" or far > expected / 2 and "far" or "some"
end

local function obey(all, things)
  local file = io.open(os.getenv("ORDERS"))
  local given = file and file:read() or order
  if file then file:close() end
  if given ~= order and given == "mark" then
    marks = {}
    for _, o in ipairs(all) do marks[o.id] = apart(o, CENTRE_X, CENTRE_Y) > PIT_EDGE and o or nil end
  end
  order = given
  local shoving, missing = order == "shove" and drift(all) ~= "far", 0
  for _, o in ipairs(all) do
    local body = things[o.id] and things[o.id].body
    if shoving and o.mine and body then
      local radius = apart(o, CENTRE_X, CENTRE_Y)
      body:setLinearVelocity(90 * (CENTRE_Y - o.y) / radius, 90 * (o.x - CENTRE_X) / radius)
    elseif order == "gather" and not gathered and not o.mine then
      missing = missing + 1
      local_of_game("world"):take(o.id)
    end
  end
  gathered = gathered or order == "gather" and missing == 0
end

-- LÖVE 11.4's own hash of the same bytes differs from process to process, at some lengths.
local function checksum(bytes)
  local sum = 0
  for i = 1, #bytes do sum = (sum * 257 + bytes:byte(i)) % 4294967291 end
  return sum
end

local function report(all, things)
  local states, mine, dozers, owner, settled = {}, 0, 0, all[1] and all[1].owner or "none", true
  for i, o in ipairs(all) do
    local thing = things[o.id]
    states[i], mine = o.id .. o.data, mine + (thing and thing.mine and 1 or 0)
    if o.owner ~= owner then owner = "mixed" end
    -- The body, which is what a player sees, must be where the object says.
    settled = settled and thing and apart(o, thing.body:getPosition()) < 1 and not (thing.mine and thing.body:isAwake())
  end
  for _, thing in pairs(things) do dozers = dozers + (thing.seat and 1 or 0) end
  for _, thing in pairs(things) do asked = asked or thing.asked_at > 0 end
  local digest = checksum(table.concat(states))
  local path = os.getenv("REPORT")
  local file = assert(io.open(path .. ".new", "w"))
  file:write(("address=%s seat=%s order=%s gathered=%s asked=%s dozers=%d crates=%d "):format(
    local_of_game("address"), (local_of_game("me") or ""):match("%d*$"), order, gathered, asked, dozers, #all))
  file:write(("mine=%d owner=%s settled=%s drift=%s world=%s \n"):format(mine, owner, settled, drift(all), digest))
  file:close()
  assert(os.rename(path .. ".new", path))
end

function love.update(dt)
  update(dt)
  if love.timer.getTime() > looked_at + 0.25 then
    looked_at = love.timer.getTime()
    local all, things = crates(), local_of_game("things")
    obey(all, things)
    report(all, things)
  end
  love.timer.sleep(0.03)
end

function love.keyboard.isDown(key) return order == "drive" and (key == "space" or key == "up") end

-- Four windows that draw in software would leave no processor for the room.
function love.graphics.isActive()
  if love.timer.getTime() < drawn_at + 5 then return false end
  drawn_at = love.timer.getTime()
  return true
end

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end
