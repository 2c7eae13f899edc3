-- Heat spreads through a square plate whose rows are dealt out to the ranks of an MPI job. Any
-- number of ranks gives the same plate, bit for bit.
-- usage: mpirun -n 4 tlua examples/08_halo.lua [ROWS [STEPS]]

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local mpi = require "tlua.mpi"
local terminal = require "terminal"
local tl = require "tlua"

local rank, size = mpi.rank(), mpi.size()
local rows = terminal.count(1, "number of rows", 600, math.max(4, size))
local steps = terminal.count(2, "number of steps", 2000, 1)

-- The first and last ranks have only one neighbour.
local above, below = rank > 1 and rank - 1 or nil, rank < size and rank + 1 or nil

--- Fills the strip's outer rows, its halo, with the nearest rows of its neighbours. At the plate's
--- edge nothing arrives, and the halo stays cold.
---@param strip any a tensor with two axes
local function refresh_halo(strip)
  strip[1] = mpi.exchange(strip[-2], {to = below, from = above}) or 0
  strip[-1] = mpi.exchange(strip[2], {to = above, from = below}) or 0
end

---@param strip any a tensor with two axes
local function diffuse(strip)
  local inner = strip["2:-2, 2:-2"]
  local around = strip[":-3, 2:-2"] + strip["3:, 2:-2"] + strip["2:-2, :-3"] + strip["2:-2, 3:"]
  inner:assign((inner + around) / 5)
end

local function hot_square()
  local plate, span = tl.zeros(rows, rows), {rows // 4 + 1, rows // 2}
  plate[{span, span}] = 100
  return plate
end

local strip = mpi.scatter(rank == 1 and hot_square() or nil):pad(1)
for _ = 1, steps do
  refresh_halo(strip)
  diffuse(strip)
end

local plate = mpi.gather(strip["2:-2, 2:-2"], {root = 1})
if plate then
  terminal.draw(plate, terminal.fire)
  print(("After %d steps on %d rank%s: hottest %.6f, mean %.6f"):format(steps, size,
    size == 1 and "" or "s", plate:max(), plate:mean()))
end
