-- The reductions on small examples: their values, axes, options and result types.

local expect = require "spec.support.expect"
local tl = require "tlua"

local NAN, INFINITY = 0 / 0, math.huge
local log, exp, sqrt = math.log, math.exp, math.sqrt

local matrix = tl.tensor {{1, 0, 5}, {3, 4, 5}}

describe("over all axes, the first and the last,", function()
  for name, want in pairs {
    sum = {18, {4, 4, 10}, {6, 12}},
    prod = {0, {3, 0, 25}, {0, 60}},
    mean = {3.0, {2, 2, 5}, {2, 4}},
    var = {22 / 6, {1, 4, 0}, {14 / 3, 2 / 3}},
    std = {sqrt(22 / 6), {1, 2, 0}, {sqrt(14 / 3), sqrt(2 / 3)}},
    min = {0, {1, 0, 5}, {0, 3}},
    max = {5, {3, 4, 5}, {5, 5}},
    argmin = {2, {1, 1, 1}, {2, 1}},
    argmax = {3, {2, 2, 1}, {3, 3}},
    any = {true, {true, true, true}, {true, true}},
    all = {false, {true, false, true}, {false, true}},
    count_nonzero = {5, {2, 1, 2}, {2, 3}},
    norm = {sqrt(76), {sqrt(10), 4, sqrt(50)}, {sqrt(26), sqrt(50)}},
    logsumexp = {
      log(exp(1) + 1 + exp(3) + exp(4) + 2 * exp(5)),
      {log(exp(1) + exp(3)), log(1 + exp(4)), 5 + log(2)},
      {log(exp(1) + 1 + exp(5)), log(exp(3) + exp(4) + exp(5))},
    },
  } do
    it(name .. " gives a Lua value, or a tensor without the axis", function()
      local reduce = tl[name]
      assert.same({type(want[1]), false},
        {type(reduce(matrix)), tl.is_tensor(reduce(matrix, 1, 2))})
      expect.near(reduce(matrix), want[1])
      expect.near(reduce(matrix, {2, 1}), want[1])
      expect.near(reduce(matrix, 1), want[2])
      expect.near(reduce(matrix:totable(), {axis = -1}), want[3])
      expect.near(reduce(matrix, {keepdims = true}), {{want[1]}})
      expect.near(reduce(matrix, {1, keepdims = true}), {want[2]})
      assert.same({2, 1}, reduce(matrix, 2, {keepdims = true}).shape)
    end)
  end
end)

describe("the axes", function()
  it("need not be neighbours", function()
    local cube = tl.range(8):reshape(2, 2, 2)
    expect.tensor(cube:sum {1, 3}, {14, 22})
    expect.tensor(cube:argmax {axis = {1, 3}}, {4, 4})
  end)

  it("leave a Lua value if they are all that there are", function()
    expect.plain(tl.range(3):sum(1), 6)
    expect.plain(tl.tensor(2.5):max(), 2.5)
  end)

  it("must exist, and differ", function()
    expect.refused(function() return matrix:sum(0) end, "sum:", "axis 0", "counts from 1")
    expect.refused(function() return matrix:mean(-3) end, "mean:", "axis -3", "2 axes")
    expect.refused(function() return matrix:max {2, -1} end, "max:", "{2, -1}")
  end)
end)

describe("the result's dtype", function()
  it("is 64 bits wide for sums and products of integers and masks", function()
    expect.tensor(tl.tensor {{200, 200}, dtype = "uint8"}:sum(2), {400}, "uint64")
    expect.tensor(tl.tensor {{100, -100}, dtype = "int8"}:prod(2), {-10000}, "int64")
    expect.plain(matrix:gt(3):sum(), 3)
  end)

  it("is the input's for extremes and floats, and float64 for statistics of integers", function()
    assert.equal("int8", matrix:astype("int8"):max(1).dtype)
    for _, name in ipairs {"mean", "var", "std", "norm", "logsumexp", "softmax", "log_softmax"} do
      assert.equal("float64", tl[name](matrix:astype("int8"), 1).dtype)
      assert.equal("float16", tl[name](matrix:astype("float16"), 1).dtype)
    end
  end)
end)

it("an empty reduction gives its identity, NaN or an error", function()
  local empty = tl.ones(0)
  for name, want in pairs {sum = 0.0, prod = 1.0, any = false, all = true, count_nonzero = 0,
    norm = 0.0, logsumexp = -INFINITY, mean = NAN, var = NAN} do
    expect.plain(tl[name](empty), want)
  end
  for _, name in ipairs {"min", "max", "argmin", "argmax"} do
    expect.refused(function() return tl[name](empty) end, name .. ":", "{0}")
  end
end)

it("var and std take a correction, and are not upset by a large mean", function()
  local values = tl.tensor {1, 2, 3} + 1e9
  expect.plain(values:var {correction = 1}, 1.0)
  expect.near(matrix:std {1, correction = 1}, {sqrt(2), sqrt(8), 0})
  expect.plain(tl.var({5}, {correction = 1}), NAN)
end)

it("norm takes any order", function()
  local values = tl.tensor {3, 0, -4}
  for ord, want in pairs {[0] = 2, [1] = 7, [2] = 5, [3] = 91 ^ (1 / 3), [INFINITY] = 4,
    [-INFINITY] = 0} do
    expect.near(values:norm {ord = ord}, want)
  end
  expect.tensor(matrix:norm {ord = 1, axis = 2}, {6, 12})
end)

it("narrow floats do not overflow on the way to a result that fits", function()
  local halves = tl.tensor {3000, 4000, dtype = "float16"}
  assert.same({5000, 500}, {halves:norm(), halves:std()})
  expect.plain(tl.full({100, dtype = "float16"}, 60000):mean(), 60000.0)
  expect.near(tl.tensor {3e30, 4e30, dtype = "float32"}:norm(), 5e30, 1e24)
end)

it("a variance loses no digits to a large mean", function()
  local near = (tl.rand(600, 70) * 2 ^ 20):floor() / 2 ^ 20 -- so that adding 1e9 is exact
  local function by_loops(values)
    local sum, squares = 0, 0
    for _, value in ipairs(values) do sum = sum + value end
    for _, value in ipairs(values) do squares = squares + (value - sum / #values) ^ 2 end
    return squares / #values
  end
  local far = near + 1e9
  expect.near(far:var() / by_loops(near:flatten():totable()), 1, 1e-13)
  expect.near(far:var(1)[70] / by_loops(near[":, 70"]:totable()), 1, 1e-13)
  expect.near(far:var(2)[600] / by_loops(near[600]:totable()), 1, 1e-13)
  expect.near(tl.var {2 ^ 52, 2 ^ 52 + 1}, 0.25)
end)

it("a variance is never negative, and overflows to infinity", function()
  for _, value in ipairs {0.1, 1e9 / 3, 1e-146 / 3} do
    expect.plain(tl.full({1001}, value):std(), 0.0)
  end
  expect.plain(tl.var {1e200, -3e200, 7e199}, INFINITY)
  assert.is_true(tl.isnan(tl.var {1, INFINITY}))
end)

it("a NaN in one row leaves the norms of the others right", function()
  for _, size in ipairs {1e200, 1e-200} do
    expect.near(tl.tensor {{3 * size, 4 * size}, {0 / 0, 1}}:norm {axis = 2}[1] / size, 5)
  end
end)

it("a sum has the same bits whether its source is pending or stored", function()
  for _, length in ipairs {2000, 2048, 2049, 3073, 4000} do
    local row = (tl.range(4 * length):sin():reshape(4, length) * 2)[1]
    assert.equal(row:sum(), row:sum())
    assert.equal(row:var(), row:var {keepdims = true}:item())
  end
end)

it("max of two tensors points to maximum", function()
  expect.refused(function() return tl.max(tl.ones(2), tl.ones(2)) end, "max:", "maximum compares")
end)

it("logsumexp copes with large values and infinities", function()
  expect.near(tl.logsumexp {1000, 1000}, 1000 + log(2))
  expect.plain(tl.logsumexp {-INFINITY, -INFINITY}, -INFINITY)
  expect.plain(tl.logsumexp {INFINITY, 0}, INFINITY)
end)

describe("softmax and log_softmax", function()
  local scores = tl.log {{1, 3}, {4, 12}} + 1000

  it("work along the last axis, or those named", function()
    expect.near(scores:softmax(), {{0.25, 0.75}, {0.25, 0.75}})
    expect.near(scores:softmax(1), {{0.2, 0.2}, {0.8, 0.8}})
    expect.near(scores:softmax {1, 2}, {{0.05, 0.15}, {0.2, 0.6}})
    expect.near(scores:log_softmax()[1], {log(0.25), log(0.75)})
    expect.near(scores:log_softmax {axis = 1}[2], {log(0.8), log(0.8)})
  end)

  it("give a masked score no weight, and a tiny one its logarithm", function()
    expect.tensor(tl.softmax {0, -INFINITY}, {1, 0})
    expect.tensor(tl.log_softmax {0, -5000}, {0, -5000})
    assert.same({2, 0}, tl.ones(2, 0):softmax().shape)
  end)
end)

it("allclose gives one boolean", function()
  expect.plain(matrix:allclose(matrix + 1e-9), true)
  expect.plain(matrix:allclose {1, 0, 5}, false)
  expect.plain(matrix:allclose(matrix + 1, {atol = 1}), true)
  expect.plain(matrix:allclose(3, {atol = 3}), true)
  expect.plain(tl.allclose(NAN, matrix * NAN, {equal_nan = true}), true)
  expect.plain(tl.allclose(NAN, NAN, {equal_nan = true}), true)
  expect.refused(function() return matrix:allclose {1, 2} end, "allclose:", "{2, 3}", "{2}")
end)
