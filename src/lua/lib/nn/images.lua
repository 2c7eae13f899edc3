-- The layers for images: convolution and pooling. The engine checks their shapes.

local arguments = require "lib.nn.arguments"
local native = require "lib.nn_native"
local tl = require "tlua"

local pair, values = arguments.pair, arguments.values

local images = {}

---@param value any
---@param otherwise any
---@return any
local function given_or(value, otherwise)
  if value == nil then return otherwise end
  return value
end

---@param options table
---@param x any
---@param weight any
---@param bias any
---@return any
function images.conv2d(options, x, weight, bias)
  x = values(x, "the images", weight)
  weight = values(weight, "the weight", x)
  local steps = {pair(given_or(options.stride, 1), "stride", 1)}
  steps[3], steps[4] = pair(given_or(options.padding, 0), "padding", 0)
  steps[5], steps[6] = pair(given_or(options.dilation, 1), "dilation", 1)
  steps[7] = arguments.count(given_or(options.groups, 1), "groups", 1, math.maxinteger)
  return native.conv2d(x, weight, steps, bias and values(bias, "the bias", weight) or nil)
end

--- The size, stride and padding, each down and across.
---@param options table
---@param size any
---@return integer[]
local function window_of(options, size)
  local window = {pair(size, "the size", 1)}
  window[3], window[4] = pair(given_or(options.stride, size), "stride", 1)
  window[5], window[6] = pair(given_or(options.padding, 0), "padding", 0)
  return window
end

---@param options table
---@param x any
---@param size any
---@return any
function images.max_pool2d(options, x, size)
  return native.max_pool2d(values(x, "the images"), window_of(options, size))
end

--- A convolution of each channel by itself.
---@param options table
---@param x any
---@param size any
---@return any
function images.avg_pool2d(options, x, size)
  x = values(x, "the images")
  local shape, window = x.shape, window_of(options, size)
  if #shape ~= 4 then arguments.expected("the images", "{batch, channels, height, width}", x) end
  local height, width = window[1], window[2]
  local dtype = x.dtype:find("float[13]") and "float32" or "float64"
  local weight = tl.full({}, 1 / (height * width), {dtype = dtype, device = x.device})
  local means = native.conv2d(
    x:reshape(shape[1] * shape[2], 1, shape[3], shape[4]),
    weight:broadcast_to(1, 1, height, width),
    {window[3], window[4], window[5], window[6], 1, 1, 1}
  )
  means = means:reshape(shape[1], shape[2], table.unpack(means.shape, 3))
  return x.dtype:find("float16") and means:astype(x.dtype) or means
end

return images
