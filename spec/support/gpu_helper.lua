-- What busted adds to every spec on a GPU: the work that it left queued must run without a fault,
-- and no kernel that it compiled may have run out of registers.

local busted = require "busted"
local tl = require "tlua"

local spills = 0

busted.after_each(function()
  tl.sync()
  local before = spills
  spills = tl.cuda.counters().spills
  assert(spills == before, "a kernel spilled registers")
end)
