-- What the specs of the CUDA back end share. They run on a GPU or on the stand-in for its driver.
-- A spec is tagged #stand_in if it needs the stand-in's counters or settings, and #two_gpus if it
-- needs a second device.

local tl = require "tlua"

assert(tl.cuda.available())

local gpu = {}

gpu.stand_in = tl.cuda.info().name:find("stand-in", 1, true) and require "stand_in"

gpu.unfit_tags = "cpu" .. (gpu.stand_in and "" or ",stand_in")
  .. (tl.cuda.count() > 1 and "" or ",two_gpus")

local function counters()
  local all = tl.cuda.counters()
  for name, count in pairs(gpu.stand_in and gpu.stand_in.counters() or {}) do all[name] = count end
  return all
end

--- How far each counter moves while `body` runs, the stand-in's included.
function gpu.moved_by(body)
  local before = counters()
  body()
  local moved = counters()
  for name, count in pairs(before) do moved[name] = moved[name] - count end
  return moved
end

--- The same from an idle device until all that `body` asked for has run.
function gpu.work_of(body)
  collectgarbage()
  tl.sync()
  return gpu.moved_by(function()
    local results = table.pack(body())
    tl.sync()
    return results
  end)
end

return gpu
