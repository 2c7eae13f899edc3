-- Draws the Mandelbrot set, iterating z = z² + c at every point at once.
-- usage: tlua examples/04_mandelbrot.lua [COLUMNS [STEPS]]

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local terminal = require "terminal"
local tl = require "tlua"

local columns = terminal.count(1, "number of columns", 800, 4)
local steps = terminal.count(2, "number of steps", 200, 1)

--- For how many steps each point stays within 2 of the origin. One that leaves never returns: it
--- overflows to infinity and then NaN, for which the comparison is still false.
---@param real any a row of real parts
---@param imaginary any a column of imaginary parts
---@return any counts an integer tensor, with an element for each pair
local function escape_times(real, imaginary)
  local x, y = real, imaginary
  local counts = tl.zeros{imaginary.size, real.size, dtype = "int32"}
  for _ = 1, steps do
    counts:add_((x * x + y * y):le(4))
    x, y = x * x - y * y + real, 2 * x * y + imaginary
  end
  return counts
end

local width, height = 3.2, 2.4
local real = tl.linspace(-2.2, -2.2 + width, columns)
local imaginary = tl.linspace(height / 2, -height / 2, columns * 3 // 4)[":, new"]

local start = tl.clock()
local counts = escape_times(real, imaginary)
local inside = counts:eq(steps):sum()
local seconds = tl.clock() - start

terminal.draw(counts:log1p(), terminal.fire)
print(("%d of %d points stay for %d steps"):format(inside, counts.size, steps))
print(("area about %.3f, in %.0f ms"):format(width * height * inside / counts.size, 1000 * seconds))
