-- Times tlua.mpi: the best of five runs of each call, on the slowest rank.
-- usage: mpirun -n 2 tlua bench/mpi.lua

local mpi = require "tlua.mpi"
local tl = require "tlua"

local function seconds_for(repeats, call, ...)
  local best = math.huge
  for _ = 1, 5 do
    mpi.barrier()
    local start = os.clock() -- a rank that waits keeps its core busy
    for _ = 1, repeats do call(...) end
    best = math.min(best, mpi.allreduce(os.clock() - start, "max") / repeats)
  end
  return best
end

local function report(name, bytes, call, ...)
  local seconds = seconds_for(math.max(3, 2e8 // (bytes + 1e5)), call, ...)
  if mpi.rank() > 1 then return end
  print(("%-34s %10.1f us %8.2f GB/s"):format(name, seconds * 1e6, bytes / seconds / 1e9))
end

local function floats(...) return tl.rand {dtype = "float32", ...}:eval() end

tl.threads(1) -- so that the processor's time is the wall's
report("barrier", 0, mpi.barrier)
report("allreduce, a number", 8, mpi.allreduce, 1.5)
for _, count in ipairs {1, 1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 24} do
  report(("allreduce, %d float32"):format(count), 4 * count, mpi.allreduce, floats(count))
end
local gradients = {}
for layer = 1, 10 do gradients[layer] = {w = floats(32, 32), b = floats(32)} end
report("allreduce, 20 small tensors", 10 * 33 * 32 * 4, mpi.allreduce, gradients, "mean")
local ring = {to = mpi.rank() % mpi.size() + 1, from = (mpi.rank() - 2) % mpi.size() + 1}
report("exchange, 1024 float32", 4096, mpi.exchange, floats(1024), ring)
report("broadcast, 1048576 float32", 1 << 22, mpi.broadcast, floats(1 << 20))
