-- Chooses the range and the ticks of each axis, so that gnuplot never meets an empty one.

local arguments = require "lib.plot.arguments"
local number = require("lib.text").number

local axes = {}

--- gnuplot cannot place ticks in a range that is narrower than this part of its ends.
local NARROWEST = 1e-12

---@class Axis
---@field from number may be above `to`
---@field to number
---@field is_log? boolean

---@param low number
---@param high number
---@return boolean
function axes.is_narrow(low, high)
  return math.abs(high - low) <= math.max(NARROWEST * math.max(-low, high, low, -high), 1e-300)
end

--- The range that an option gives, or else one around the data, with a margin.
---@param given number[]?
---@param low number
---@param high number
---@param margin number a part of the range
---@param is_log? boolean
---@return Axis
function axes.around(given, low, high, margin, is_log)
  if given then
    if is_log and math.min(given[1], given[2]) <= 0 or axes.is_narrow(given[1], given[2]) then
      arguments.refuse("cannot draw the range %s%s", arguments.describe(given),
        is_log and " on a log axis" or ": it is too narrow")
    end
    return {from = given[1], to = given[2], is_log = is_log}
  end
  if is_log then
    local factor = high <= low * (1 + NARROWEST) and 2 or high ^ margin / low ^ margin
    low, high = math.max(low / factor, 1e-307), math.min(high * factor, 1e305)
    return {from = low, to = math.max(high, 1e-306), is_log = true}
  end
  local room = (high - low) * margin
  if axes.is_narrow(low, high) then room = math.abs(low) > 1e-290 and math.abs(low) / 10 or 1 end
  return {from = low - room, to = high + room}
end

--- Where values lie along the axis, from 0 to 1.
---@param axis Axis
---@param values any
---@return any
function axes.fraction(axis, values)
  if not axis.is_log then return (values - axis.from) / (axis.to - axis.from) end
  return (values:log() - math.log(axis.from)) / (math.log(axis.to) - math.log(axis.from))
end

--- gnuplot marks only powers of ten, of which a short log axis may have none.
---@param low number
---@param high number
---@return string
local function log_ticks(low, high)
  if high / low > 300 then return "autofreq" end
  local ticks, decade = {}, 10 ^ math.floor(math.log(low, 10))
  if high / low < 6 then
    local step = 10 ^ math.floor(math.log((high - low) / 2, 10))
    if (high - low) / step > 8 then step = step * 2 end
    for i = math.ceil(low / step), high // step do ticks[#ticks + 1] = number(i * step) end
  else
    for _, multiple in ipairs {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000} do
      ticks[#ticks + 1] = number(multiple * decade)
    end
  end
  return "(" .. table.concat(ticks, ",") .. ")"
end

--- The format of an axis' numbers, with as many digits as tell them apart.
---@param axis Axis
---@return string
function axes.format(axis)
  local size = math.max(math.abs(axis.from), math.abs(axis.to)) / math.abs(axis.to - axis.from)
  return ("%%.%dg"):format(math.max(7, math.ceil(math.log(size, 10)) + 2))
end

--- The commands that set an axis up.
---@param axis Axis
---@param name "x"|"y"|"cb"
---@return string
function axes.commands(axis, name)
  local low, high = math.min(axis.from, axis.to), math.max(axis.from, axis.to)
  local commands = ("set %srange [%s:%s]\nset format %s '%s'"):format(name, number(axis.from),
    number(axis.to), name, axes.format(axis))
  if not axis.is_log then return commands end
  return ("%s\nset logscale %s\nset %stics %s"):format(commands, name, name, log_ticks(low, high))
end

return axes
