-- Heat spreads from a ring and a bar through a plate whose edges stay cold.
-- usage: tlua examples/03_heat.lua [ROWS [STEPS]]

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local terminal = require "terminal"
local tl = require "tlua"

local rows = terminal.count(1, "number of rows", 400, 8)
local steps = terminal.count(2, "number of steps", 2000, 1)

--- Moves each inner cell toward its four neighbours. The right side is read before the left is
--- written, so the update needs no second plate.
---@param plate any a tensor with two axes
local function diffuse(plate)
  local above, below = plate[":-3, 2:-2"], plate["3:, 2:-2"]
  local left, right = plate["2:-2, :-3"], plate["2:-2, 3:"]
  local inner = plate["2:-2, 2:-2"]
  inner:add_(0.2 * (above + below + left + right - 4 * inner))
end

---@param title string
---@param plate any a tensor with two axes
local function show(title, plate)
  terminal.draw(plate, terminal.fire)
  print(("%s: hottest %.4f, mean %.4f"):format(title, plate:max(), plate:mean()))
end

-- A column of y and a row of x broadcast to the whole grid.
local y = tl.linspace(-1, 1, rows)[":, new"]
local x = tl.linspace(-2.5, 2.5, rows * 5 // 2)
local ring = (tl.hypot(x + 1, y) - 0.55):abs():lt(0.13)
local bar = (x - 1.2):abs():lt(0.7) & (y - 0.5 * (x - 1.2)):abs():lt(0.21)
local plate = 100 * (ring | bar):astype("float32")

show("at the start", plate)
local start = tl.clock()
for _ = 1, steps do diffuse(plate) end
local seconds = tl.clock() - start
show(("after %d steps"):format(steps), plate)
print(("%d cells, %.0f µs a step"):format(plate.size, 1e6 * seconds / steps))
