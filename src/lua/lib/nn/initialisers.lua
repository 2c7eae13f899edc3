-- Random weights whose variance keeps a signal's size from layer to layer.

local arguments = require "lib.nn.arguments"
local tl = require "tlua"

local initialisers = {}

local DISTRIBUTIONS, SCHEMES = {"normal", "uniform"}, {"he", "xavier"}

---@param value any
---@param what string
---@return integer
local function length(value, what) return arguments.count(value, what, 0, math.maxinteger) end

--- How many inputs each output has, and how many outputs each input.
---@param shape any
---@return number, number
local function fans_of(shape)
  if type(shape) ~= "table" or #shape < 2 then
    arguments.expected("the shape",
      "{inputs, outputs} or {outputs, channels, height, width}", shape)
  end
  local first, second, taps = length(shape[1], "a length"), length(shape[2], "a length"), 1.0
  if #shape == 2 then return first + 0.0, second + 0.0 end
  for axis = 3, #shape do taps = taps * length(shape[axis], "a length") end
  return second * taps, first * taps
end

---@param options table
---@param shape integer[]
---@param variance number
---@return any
local function draw(options, shape, variance)
  local gain = options.gain == nil and 1 or arguments.number(options.gain, "gain", 0, math.huge)
  local where = {dtype = options.dtype or "float64", device = options.device}
  local deviation = gain * math.sqrt(variance)
  if arguments.choice(options.distribution, "distribution", DISTRIBUTIONS) == "normal" then
    return (arguments.draw("randn", shape, where, options.generator) * deviation):eval()
  end
  local uniform = arguments.draw("rand", shape, where, options.generator)
  return ((uniform - 0.5) * (math.sqrt(12) * deviation)):eval()
end

--- A shape is one list, or its lengths spread.
---@param ... any
---@return any
local function shape_of(...) return select("#", ...) > 1 and {...} or (...) end

---@param options table
---@param ... any
---@return any
function initialisers.he(options, ...)
  local shape = shape_of(...)
  return draw(options, shape, 2 / fans_of(shape))
end

---@param options table
---@param ... any
---@return any
function initialisers.xavier(options, ...)
  local shape = shape_of(...)
  local inputs, outputs = fans_of(shape)
  return draw(options, shape, 2 / (inputs + outputs))
end

---@param options table
---@param shape integer[]
---@param outputs integer
---@return {weight: any, bias: any}
local function layer(options, shape, outputs)
  local has_bias = options.bias == nil or arguments.flag(options.bias, "bias")
  local weight = initialisers[arguments.choice(options.init, "init", SCHEMES)](options, shape)
  local where = {dtype = weight.dtype, device = weight.device}
  return {weight = weight, bias = has_bias and tl.zeros({outputs}, where) or nil}
end

---@param options table
---@param inputs any
---@param outputs any
---@return {weight: any, bias: any}
function initialisers.init_linear(options, inputs, outputs)
  inputs, outputs = length(inputs, "the inputs"), length(outputs, "the outputs")
  return layer(options, {inputs, outputs}, outputs)
end

---@param options table
---@param channels any
---@param outputs any
---@param size any
---@return {weight: any, bias: any}
function initialisers.init_conv2d(options, channels, outputs, size)
  channels, outputs = length(channels, "the channels"), length(outputs, "the outputs")
  local groups = options.groups == nil and 1
    or arguments.count(options.groups, "groups", 1, math.maxinteger)
  if channels % groups ~= 0 or outputs % groups ~= 0 then
    arguments.refuse("cannot share %d channels and %d outputs among %d groups",
      channels, outputs, groups)
  end
  return layer(options, {outputs, channels // groups, arguments.pair(size, "the size", 1)}, outputs)
end

return initialisers
