-- Reads the data and the options of a plot, and refuses what is wrong with them.

local common = require "lib.arguments"
local text = require "lib.text"
local tl = require "tlua"

local arguments = {refuse = common.refuse, describe = common.describe, expected = common.expected,
  split = common.split, count = common.count, flag = common.flag}
local refuse, expected = common.refuse, common.expected

local LONGEST_TEXT, LARGEST = 1000, 1e300

--- Parts a call's arguments into its data and its options.
---@param known string the options' names
---@param ... any
---@return any[], table
function arguments.read(known, ...)
  local given, data, options = table.pack(...), {}, {}
  while given.n > 0 and given[given.n] == nil do given.n = given.n - 1 end
  for i = 1, given.n do
    local value = given[i]
    if value == nil then refuse("argument %d is nil", i) end
    if type(value) == "table" then value = arguments.split(value, known, options) end
    local is_options = i > 1 and i == given.n and type(value) == "table" and #value == 0
    if not is_options then data[i] = value end
  end
  return data, options
end

--- Data as float64 on the CPU, and the dtype that it had.
---@param value any
---@param what string
---@return any tensor, string dtype
function arguments.tensor(value, what)
  if type(value) == "table" or type(value) == "number" then value = tl.tensor(value) end
  if not tl.is_tensor(value) then expected(what, "a tensor or a list", value) end
  return value:to("cpu"):astype("float64"), value.dtype
end

--- The lines of a title or label, each safe to show; none if it is not given.
---@param value any
---@param what string
---@return string[]
function arguments.lines(value, what)
  if value == nil or value == "" then return {} end
  if type(value) == "number" then value = text.number(value, "%.14g") end
  if type(value) ~= "string" then expected(what, "a string", value) end
  if #value > LONGEST_TEXT then
    refuse("%s has %d bytes, and the limit is %d", what, #value, LONGEST_TEXT)
  end
  local lines = {}
  for line in (value .. "\n"):gmatch("(.-)\r?\n") do lines[#lines + 1] = text.clean(line) end
  return lines
end

--- Two numbers that differ, or nil if the option is not given.
---@param value any
---@param what string
---@return number[]?
function arguments.range(value, what)
  if value == nil then return nil end
  local pair = tl.is_tensor(value) and value.size == 2 and value:totable() or value
  local is_pair = type(pair) == "table" and #pair == 2 and pair[1] ~= pair[2]
  for i = 1, 2 do
    is_pair = is_pair and type(pair[i]) == "number" and math.abs(pair[i]) <= LARGEST
  end
  if not is_pair then expected(what, "two different finite numbers", value) end
  return {pair[1] + 0.0, pair[2] + 0.0}
end

--- The least and the greatest of the values that a mask picks; inf and -inf if it picks none.
---@param values any
---@param mask any
---@return number, number
function arguments.bounds(values, mask)
  if values.size == 0 then return math.huge, -math.huge end
  local low = tl.where(mask, values, math.huge):min()
  local high = tl.where(mask, values, -math.huge):max()
  if low < -LARGEST or high > LARGEST then
    refuse("values must be within 1e300 of 0, got %s", high > LARGEST and high or low)
  end
  return low, high
end

return arguments
