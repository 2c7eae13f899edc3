-- Runs the Kalman example, and checks its figures against a filter for one axis in plain Lua.

local process = require "spec.support.process"

--- The variance of the position after some steps, which does not depend on the readings.
local function variance_after(steps)
  local position, shared, velocity = 100, 0, 100
  for _ = 1, steps do
    position, shared = position + 0.2 * shared + 0.01 * velocity, shared + 0.1 * velocity
    velocity = velocity + 1e-4
    local total = position + 4
    velocity = velocity - shared ^ 2 / total
    position, shared = 4 * position / total, 4 * shared / total
  end
  return position
end

local function figures(steps)
  local result = process.run {process.tlua, "examples/06_kalman.lua", tostring(steps)}
  assert.same({0, ""}, {result.status, result.stderr})
  local readings, filter, expected =
    result.stdout:match("readings: (%S+).*filter: +(%S+).*expects: (%S+)")
  return tonumber(readings), tonumber(filter), tonumber(expected)
end

describe("the Kalman example", function()
  it("knows its own uncertainty", function()
    for _, steps in ipairs {1, 30} do
      assert.near(math.sqrt(variance_after(steps)), select(3, figures(steps)), 1e-4)
    end
  end)

  it("is as close to the path as it expects, and far closer than the readings", function()
    local readings, filter, expected = figures(10000)
    assert.near(math.sqrt(variance_after(10000)), expected, 1e-4)
    assert.near(2, readings, 0.05)
    assert.near(expected, filter, 0.05)
  end)
end)
