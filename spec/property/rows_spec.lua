-- Holds what reads a row several times to plain Lua loops, at lengths on each side of a vector, of
-- four, and of a block.

local cases = require "spec.support.cases"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local generate = require "spec.support.generate"
local nn = require "tlua.nn"
local tl = require "tlua"

local random, pick, chance = math.random, generate.pick, generate.chance

local TOLERANCE = {float32 = 2e-5, float64 = 1e-12}

local function some_rows()
  local length = pick {random(9), random(40), random(60, 140), random(1000, 1100)}
  local count, dtype = random(length > 200 and 3 or 70), pick {"float32", "float64"}
  return tl.randn {count, length, dtype = dtype}, TOLERANCE[dtype]
end

local function mean_of(row, term)
  local sum = 0
  for i, value in ipairs(row) do sum = sum + term(value, i) end
  return sum / #row
end

local function mapped(row, change)
  return generate.list(#row, function(i) return change(row[i], i) end)
end

local function same(value) return value end

-- The value is the same, bit for bit, however its input waits and however many threads there are.
local function steady(compute, input)
  local first, threads = compute((input * 1):eval()):tobytes(), tl.threads()
  assert.is_true(first == compute(input * 1):tobytes(), "pending")
  tl.threads(3)
  local threaded = compute(input):tobytes()
  tl.threads(threads)
  assert.is_true(first == threaded, "threaded")
end

describe("softmax along rows", function()
  it("agrees with loops", function()
    cases(device.is_gpu and 3 or 40, function()
      local scores, tolerance = some_rows()
      if chance(0.3) then scores = scores:flip(2) end
      local logs = mapped(scores:totable(), function(row)
        local total = math.log(mean_of(row, math.exp) * #row)
        return mapped(row, function(value) return value - total end)
      end)
      expect.near(scores:log_softmax(), logs, tolerance)
      expect.near(scores:softmax():log(), logs, tolerance)
      expect.near(scores.T:softmax(1):log().T, logs, tolerance)
    end)
  end)

  it("keeps NaN and infinity to their own rows #cpu", function()
    for _, length in ipairs {5, 16, 37, 70} do
      local scores = tl.zeros {5, length, dtype = "float32"}
      scores[{1, length}], scores[{2, 1}], scores[3] = 0 / 0, math.huge, -math.huge
      scores[{4, {2, length}}] = -math.huge
      for _, result in ipairs {scores:softmax(), scores:log_softmax():exp()} do
        assert.is_true(result["1:3"]:isnan():all())
        assert.same({1, 1}, {result[{4, 1}], result[4]:sum()})
        assert.is_true(result[5]:allclose(1 / length))
      end
    end
  end)

  it("is steady #cpu", function()
    for _, shape in ipairs {{9000, 10}, {301, 333}, {3, 50257}, {1, 140000}} do
      steady(tl.softmax, tl.randn(shape, {dtype = "float32"}))
      steady(tl.log_softmax, tl.randn(shape))
    end
  end)
end)

local function norm_gradients(x, weight, bias, given)
  return tl.grad(function(p) return (nn.layer_norm(p.x, p.weight, p.bias) * given):sum() end) {
    x = x, weight = weight, bias = bias,
  }
end

local function norm_by_loops(x, weight, bias, given)
  local y, of_x = {}, {}
  local of_weight, of_bias = mapped(x[1], function() return 0 end), {}
  for r, row in ipairs(x) do
    local mean = mean_of(row, same)
    local scale = (mean_of(row, function(value) return (value - mean) ^ 2 end) + 1e-5) ^ -0.5
    local normal = mapped(row, function(value) return (value - mean) * scale end)
    local pull = mapped(given[r], function(g, i) return g * (weight and weight[i] or 1) end)
    local level, slope = mean_of(pull, same), mean_of(pull, function(g, i) return g * normal[i] end)
    y[r] = mapped(normal, function(value, i)
      return value * (weight and weight[i] or 1) + (bias and bias[i] or 0)
    end)
    of_x[r] = mapped(pull, function(g, i) return (g - level - normal[i] * slope) * scale end)
    for i, g in ipairs(given[r]) do
      of_weight[i], of_bias[i] = of_weight[i] + g * normal[i], (of_bias[i] or 0) + g
    end
  end
  return y, {x = of_x, weight = weight and of_weight, bias = bias and of_bias}
end

describe("layer_norm and its gradients", function()
  it("agree with loops", function()
    cases(device.is_gpu and 2 or 40, function()
      local x, tolerance = some_rows()
      local like = {dtype = x.dtype}
      x:add_(10 * tl.range(x.shape[2], like):cos()) -- so that no variance is tiny
      local weight = chance(0.7) and tl.randn({x.shape[2]}, like) or nil
      local bias = chance(0.7) and tl.randn({x.shape[2]}, like):flip(1) or nil
      local given = tl.randn(x.shape, like)
      if chance(0.3) then x = x.T:contiguous().T end
      local y, wanted = norm_by_loops(x:totable(), weight and weight:totable(),
        bias and bias:totable(), given:totable())
      expect.near(nn.layer_norm(x, weight, bias), y, tolerance)
      local got = norm_gradients(x, weight, bias, given)
      for name, values in pairs(wanted) do expect.near(got[name], values, tolerance) end
    end)
  end)

  it("are steady #cpu", function()
    local x, given, weight = tl.randn(700, 130), tl.randn(700, 130), tl.randn(130)
    steady(function(input)
      local got = norm_gradients(input, weight, weight, given)
      local y = nn.layer_norm(input, weight)
      return tl.concat {y:flatten(), got.x:flatten(), got.weight, got.bias}
    end, x)
  end)

  it("take no rows, and rows of nothing", function()
    local got = norm_gradients(tl.ones(0, 2), tl.ones(2), tl.ones(2), 1)
    assert.same({{0, 2}, {0, 0}, {0, 0}}, {got.x.shape, got.weight:totable(), got.bias:totable()})
    assert.same({0}, norm_gradients(tl.ones(2, 0), tl.ones(0), nil, 1).weight.shape)
  end)
end)
