-- Holds convolution and pooling, and their gradients, to plain Lua loops. The elements are small
-- whole numbers, so every order of summation is exact and windows have ties.

local cases = require "spec.support.cases"
local device = require "spec.support.device"
local generate = require "spec.support.generate"
local nn = require "tlua.nn"
local tl = require "tlua"

local random, pick, chance = math.random, generate.pick, generate.chance

-- Whole numbers from -2 to 2, now and then in a permuted or reversed view.
local function whole(shape, dtype)
  local n, c, h, w = table.unpack(shape)
  local is_permuted = w and chance(0.2)
  local values = (tl.rand(is_permuted and {n, h, w, c} or shape) * 5 - 2):floor():astype(dtype)
  if is_permuted then return values:permute(1, 4, 2, 3) end
  return chance(0.1) and values:flip(-1) or values
end

local function flat(tensor) return tensor:flatten():totable() end

local function zeros(count) return generate.list(count, function() return 0 end) end

local function hold(got, wanted, shape, dtype, name)
  assert.same({shape, dtype}, {got.shape, got.dtype}, name)
  for i, value in ipairs(flat(got)) do
    if value ~= wanted[i] and (value == value or wanted[i] == wanted[i]) then
      error(("%s: element %d is %s, not %s"):format(name, i, value, wanted[i]))
    end
  end
end

-- For each window, its taps that meet pixels, as a list of tap, pixel, tap, pixel... from 1.
local function windows_of(image, size, options)
  local stride, padding, dilation = options.stride, options.padding, options.dilation or {1, 1}
  local counts, windows = {}, {}
  for i = 1, 2 do
    counts[i] = (image[i] + 2 * padding[i] - dilation[i] * (size[i] - 1) - 1) // stride[i] + 1
  end
  for at = 0, counts[1] * counts[2] - 1 do
    local met = {}
    for tap = 0, size[1] * size[2] - 1 do
      local y = at // counts[2] * stride[1] + tap // size[2] * dilation[1] - padding[1]
      local x = at % counts[2] * stride[2] + tap % size[2] * dilation[2] - padding[2]
      if y >= 0 and y < image[1] and x >= 0 and x < image[2] then
        met[#met + 1], met[#met + 2] = tap + 1, y * image[2] + x + 1
      end
    end
    windows[at + 1] = met
  end
  return windows, counts
end

local function check_conv2d(batch, channels, outputs, image, size, options, name)
  local dtype, groups = pick {"float32", "float64"}, options.groups
  local windows, counts = windows_of(image, size, options)
  local shape = {batch, groups * outputs, counts[1], counts[2]}
  local p = {
    x = whole({batch, groups * channels, image[1], image[2]}, dtype),
    w = whole({groups * outputs, channels, size[1], size[2]}, dtype),
    b = chance(0.7) and whole({groups * outputs}, dtype) or nil,
  }
  local gradient = whole(shape, dtype)
  local x, w, g, b = flat(p.x), flat(p.w), flat(gradient), p.b and flat(p.b) or zeros(shape[2])
  local y, dx, dw, db = {}, zeros(#x), zeros(#w), zeros(#b)
  for at = 1, #g do
    local plane, met = (at - 1) // #windows, windows[(at - 1) % #windows + 1]
    local output, sum = plane % shape[2], 0
    for channel = 0, channels - 1 do
      local in_x = (plane // outputs * channels + channel) * image[1] * image[2]
      local in_w = (output * channels + channel) * size[1] * size[2]
      for i = 1, #met, 2 do
        local tap, pixel = in_w + met[i], in_x + met[i + 1]
        sum = sum + w[tap] * x[pixel]
        dx[pixel], dw[tap] = dx[pixel] + g[at] * w[tap], dw[tap] + g[at] * x[pixel]
      end
    end
    y[at], db[output + 1] = sum + b[output + 1], db[output + 1] + g[at]
  end
  hold(nn.conv2d(p.x, p.w, p.b, options), y, shape, dtype, name)
  local got = tl.grad(function(q)
    return (nn.conv2d(q.x, q.w, q.b, options) * gradient):sum()
  end)(p)
  hold(got.x, dx, p.x.shape, dtype, name .. ", images")
  hold(got.w, dw, p.w.shape, dtype, name .. ", weight")
  if p.b then hold(got.b, db, p.b.shape, dtype, name .. ", bias") end
end

local function pair(make) return {make(1), make(2)} end

describe("conv2d and its gradients", function()
  it("agree with loops for any stride, padding, dilation and groups", function()
    cases(device.is_gpu and 120 or 200, function(name)
      local size = pair(function() return pick {1, 1, 2, 3, 3, 5} end)
      local options = {
        stride = pair(function() return pick {1, 1, 1, 2, 2, 3} end),
        padding = pair(function() return pick {0, 0, 1, 1, 2, 4} end),
        dilation = pair(function() return pick {1, 1, 1, 2, 3} end),
        groups = pick {1, 1, 2, 3},
      }
      if chance(0.3) then
        options.stride, options.dilation = {1, 1}, {1, 1}
        options.padding = pair(function(i) return size[i] // 2 end)
      end
      local image = pair(function(i)
        local least = math.max(1, (size[i] - 1) * options.dilation[i] + 1 - 2 * options.padding[i])
        return least + random(0, i == 2 and not device.is_gpu and pick {3, 18, 40} or 5)
      end)
      local channels, outputs = random(3), random(4)
      if chance(0.4) then channels, outputs = 1, 1 end
      check_conv2d(random(3), channels, outputs, image, size, options, name)
    end)
  end)

  it("leave out an infinite pixel that a tap never meets #cpu", function()
    local x = tl.ones(1, 1, 3, 3)
    x[{1, 1, 3, 3}] = math.huge
    local got = tl.grad(function(w) return nn.conv2d(x, w):sum() end)(tl.ones(1, 1, 2, 2))
    assert.same({4, 4, 4, math.huge}, flat(got))
  end)

  -- batch, channels, outputs, image, size, padding, stride
  local CUT = {
    ["several stacks of images"] = {11, 1, 2, {14, 14}, {3, 3}, {1, 1}, 1},
    ["parts of a depthwise batch"] = {9, 1, 1, {30, 35}, {3, 3}, {1, 1}, 1},
    ["bands of rows"] = {2, 4, 2, {37, 19}, {3, 3}, {1, 1}, 1},
    ["bands within a row"] = {1, 1, 2, {3, 2300}, {2, 3}, {1, 1}, 2},
    ["chunks of channels"] = {2, 41, 9, {4, 5}, {3, 3}, {1, 1}, 1},
    ["a transposed gradient"] = {1, 4, 19, {17, 18}, {3, 3}, {1, 1}, 1},
    ["chunks of taps"] = {1, 2, 2, {17, 18}, {17, 17}, {2, 1}, 1},
    ["blocks of outputs"] = {2, 170, 401, {1, 2}, {1, 1}, {0, 0}, 1},
  }
  for what, case in pairs(CUT) do
    it("agree with loops for " .. what .. " #cpu", function()
      cases(1, function(name)
        local options = {stride = {case[7], case[7]}, padding = case[6], groups = 1}
        check_conv2d(case[1], case[2], case[3], case[4], case[5], options, name)
      end)
    end)
  end

  it("give the same bits on any number of threads #cpu", function()
    local threads = tl.threads()
    finally(function() tl.threads(threads) end)
    for _, shape in ipairs {{9, 8, 20, 20}, {1, 64, 12, 12}} do
      local p = {x = tl.randn(shape), w = tl.randn(100, shape[2], 3, 3)}
      local function results()
        local y = nn.conv2d(p.x, p.w, {padding = 1})
        local got = tl.grad(function(q)
          return nn.max_pool2d(nn.conv2d(q.x, q.w, {padding = 1}), 3, {stride = 2}):square():sum()
        end)(p)
        return y:tobytes() .. got.x:tobytes() .. got.w:tobytes()
      end
      tl.threads(1)
      local alone = results()
      for _, count in ipairs {2, 5} do
        tl.threads(count)
        assert.is_true(alone == results())
      end
    end
  end)
end)

local function check_pooling(planes, image, size, options, name)
  local dtype = pick {"float32", "float32", "float64", "float16"}
  local windows, counts = windows_of(image, size, options)
  local shape = {planes[1], planes[2], counts[1], counts[2]}
  local images,
    gradient = whole({planes[1], planes[2], image[1], image[2]}, dtype), whole(shape, dtype)
  local is_finite = chance(0.6)
  if not is_finite then
    images = tl.where(images:lt(2), -math.huge,
      tl.where(tl.rand(images.shape):lt(0.2), 0 / 0, images))
  end
  local x, g, y, dx, means = flat(images), flat(gradient), {}, zeros(images.size), {}
  for at = 1, #g do
    local met, start = windows[(at - 1) % #windows + 1], (at - 1) // #windows * image[1] * image[2]
    local best, sum = start + met[2], 0
    for i = 2, #met, 2 do
      local value = x[start + met[i]]
      if x[best] == x[best] and (value > x[best] or value ~= value) then best = start + met[i] end
      sum = sum + value
    end
    y[at], dx[best], means[at] = x[best], dx[best] + g[at], sum / (size[1] * size[2])
  end
  hold(nn.max_pool2d(images, size, options), y, shape, dtype, name)
  local got = tl.grad(function(p)
    return (nn.max_pool2d(p, size, options) * gradient):sum()
  end)(images)
  hold(got, dx, images.shape, dtype, name .. ", gradient")
  if not is_finite then return end
  hold(nn.max_pool2d(images:astype("int8"), size, options), y, shape, "int8", name)
  local error = nn.avg_pool2d(images, size, options):flatten() - tl.tensor(means)
  assert.is_true(error:abs():max() < (dtype == "float16" and 2e-3 or 1e-5), name)
end

describe("pooling and its gradient", function()
  it("agree with loops for any size, stride and padding", function()
    cases(150, function(name)
      local size = pair(function() return random(4) end)
      local options = {
        stride = pair(function(i) return pick {1, 2, 3, size[i]} end),
        padding = pair(function(i) return chance(0.5) and random(0, size[i] - 1) or 0 end),
      }
      if chance(0.3) then size, options = {2, 2}, {stride = {2, 2}, padding = {0, 0}} end
      local image = pair(function(i)
        return math.max(1, size[i] - 2 * options.padding[i])
          + random(0, i == 2 and not device.is_gpu and pick {3, 18, 70} or 7)
      end)
      check_pooling({random(2), random(3)}, image, size, options, name)
    end)
  end)

  it("agree with loops for many images, large images and large windows #cpu", function()
    cases(3, function(name)
      check_pooling({5, 13}, {9, 9}, {3, 3}, {stride = {2, 2}, padding = {1, 1}}, name)
      check_pooling({1, 2}, {45, 40}, {3, 2}, {stride = {1, 1}, padding = {2, 1}}, name)
      check_pooling({1, 1}, {2, 2500}, {2, 3}, {stride = {1, 2}, padding = {1, 1}}, name)
      check_pooling({1, 2}, {20, 19}, {17, 17}, {stride = {3, 2}, padding = {2, 1}}, name)
    end)
  end)
end)
