-- A bar of stars winds into a spiral around a heavy centre, each star pulling on every other.
-- usage: tlua examples/05_nbody.lua [BODIES [STEPS]]

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local terminal = require "terminal"
local tl = require "tlua"

local count = terminal.count(1, "number of bodies", 600, 2)
local steps = terminal.count(2, "number of steps", 500, 1)

local TIME_STEP = 0.004
local SOFTENING = 0.05 -- keeps the force finite when two bodies meet

-- Positions and velocities have a row for x and a row for y. Body 1 is the centre.
local mass = tl.full({count}, 0.05 / count)
local position, velocity = tl.zeros(2, count), tl.zeros(2, count)
local index = tl.range(count)
local radius = 0.25 + 0.75 * index / count
local angle = math.pi * index + 0.25 * index:square():sin()
local speed = radius:rsqrt() -- that of a circular orbit
position[1], position[2] = radius * angle:cos(), radius * angle:sin()
velocity[1], velocity[2] = -speed * angle:sin(), speed * angle:cos()
mass[1], position[":, 1"], velocity[":, 1"] = 1, 0, 0

--- How every body lies from every other.
---@return any offset from body i to body j, at {coordinate, i, j}
---@return any distance softened, at {i, j}
local function separations()
  local offset = position[":, new, :"] - position[":, :, new"]
  return offset, (offset:square():sum(1) + SOFTENING ^ 2):sqrt()
end

---@return any acceleration a tensor shaped like the positions
local function gravity()
  local offset, distance = separations()
  return (offset * (mass / (distance * distance * distance))):sum(-1)
end

--- Kinetic plus potential energy, which an exact solution would keep constant.
---@return number
local function energy()
  local _, distance = separations()
  local binding = mass[":, new"] * mass / distance
  return (mass * velocity:square()):sum() / 2 - binding:triu(1):sum()
end

--- Draws the bodies from above, brighter where they crowd.
---@param side integer in pixels
local function show(side)
  local sky = tl.zeros(side, side)
  local pixels = ((position / 2.4 + 0.5) * side + 1):floor():astype("int64")
  for _, pixel in ipairs(pixels.T) do
    local column, row = pixel[1], side + 1 - pixel[2]
    if pixel:min() >= 1 and pixel:max() <= side then
      sky:set(row, column, sky:get(row, column) + 1)
    end
  end
  terminal.draw(sky:sqrt(), terminal.fire)
end

local before, start = energy(), tl.clock()
for _ = 1, steps do -- leapfrog: drift, kick, drift
  position:add_(TIME_STEP / 2 * velocity)
  velocity:add_(TIME_STEP * gravity())
  position:add_(TIME_STEP / 2 * velocity)
end
local seconds = tl.clock() - start
local after = energy()

show(64)
print(("%d bodies, %d steps, %.0f µs a step"):format(count, steps, 1e6 * seconds / steps))
print(("energy from %.10f to %.10f: a drift of %.2e"):format(before, after, after / before - 1))
