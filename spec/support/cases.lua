-- Runs `body(name)` for so many seeded cases. TLUA_SEED changes them, and TLUA_ROUNDS multiplies
-- their number.

local seed = require("spec.support.values").seed
local tl = require "tlua"

return function(count, body)
  for number = 1, math.ceil(count * tonumber(os.getenv("TLUA_ROUNDS") or 1)) do
    math.randomseed(seed, number)
    tl.seed(math.random(1 << 30))
    body(("TLUA_SEED=%d, case %d"):format(seed, number))
  end
end
