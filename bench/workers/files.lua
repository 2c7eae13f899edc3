-- Times loading a file and saving it again, for files.py.
-- usage: tlua files.lua SOURCE TARGET SECONDS FLAGS
-- Prints the seconds of the first load, and of the fastest load and save. FLAGS may hold the
-- words "compress" and "replace".

local tl = require "tlua"

local source, target, budget = arg[1], arg[2], tonumber(arg[3])
local options, replaces = arg[4]:find("compress") and {compress = true}, arg[4]:find("replace")

--- Calls `action` three times at least, and until the budget is spent.
---@param action function
---@return number first, number fastest
local function time(action)
  local began, calls, first, fastest = tl.clock(), 0, 0.0, math.huge
  repeat
    if not replaces then os.remove(target) end
    local start = tl.clock()
    action()
    local seconds = tl.clock() - start
    calls, first, fastest = calls + 1, calls == 0 and seconds or first, math.min(fastest, seconds)
    collectgarbage()
  until calls >= 3 and tl.clock() - began > budget
  return first, fastest
end

local first_load, fastest_load = time(function() tl.load(source) end)
local value = tl.load(source)
local _, fastest_save = time(function() tl.save(target, value, options) end)
print(first_load, fastest_load, fastest_save)
