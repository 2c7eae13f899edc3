-- The colours of series and of colour scales, each as 0xRRGGBB.

local arguments = require "lib.plot.arguments"

local colours = {}

local NAMES = "blue orange green red purple brown pink gray olive cyan black"
local SERIES = {0x2171B5, 0xF28118, 0x2E9E44, 0xD62F2F, 0x8E5FC2, 0x8C5A3C, 0xE574BE, 0x808080,
  0xB0B020, 0x1FB8CC}

colours.distinct = #SERIES

local SCALES = {
  viridis = {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30,
    0xFDE725},
  gray = {0x000000, 0xFFFFFF},
  heat = {0x000000, 0x7A0C2E, 0xE04A12, 0xFBB726, 0xFFFFE0},
  diverging = {0x2150A8, 0xF4F4F4, 0xB8202C},
}

---@param index integer
---@return integer
function colours.at(index) return SERIES[(index - 1) % #SERIES + 1] end

---@param name any
---@return integer
function colours.named(name)
  local digits = type(name) == "string" and name:match("^#(%x%x%x%x%x%x)$")
  if digits then return tonumber(digits, 16) end
  local index = 0
  for known in NAMES:gmatch("%S+") do
    index = index + 1
    if known == name then return SERIES[index] or 0 end
  end
  return arguments.expected("color", "'#rrggbb' or one of " .. NAMES, name)
end

--- Evenly spaced colours, from that of the least value up.
---@param name any
---@return integer[]
function colours.scale(name)
  return SCALES[name == nil and "viridis" or name]
    or arguments.expected("colormap", "viridis, gray, heat or diverging", name)
end

---@param scale integer[]
---@param fraction number from 0 to 1
---@return integer
function colours.blend(scale, fraction)
  local place = fraction * (#scale - 1)
  local index = math.min(math.floor(place), #scale - 2)
  local colour = 0
  for shift = 0, 16, 8 do
    local from, to = scale[index + 1] >> shift & 255, scale[index + 2] >> shift & 255
    colour = colour | math.floor(from + (to - from) * (place - index) + 0.5) << shift
  end
  return colour
end

return colours
