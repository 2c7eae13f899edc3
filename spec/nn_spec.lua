-- tlua.nn against plain Lua and finite differences. spec/property/nn_spec.lua has many more shapes
-- of convolution and pooling.

local derivatives = require "spec.support.derivatives"
local expect = require "spec.support.expect"
local nn = require "tlua.nn"
local tl = require "tlua"

local inf, refused = math.huge, expect.refused

-- Values with no pattern and no ties.
local function varied(...)
  local zeros = tl.zeros(...)
  local angles = (tl.range(zeros.size) * (1.3 + zeros.size / 17)):square()
  return angles:sin():reshape(zeros.shape):clone()
end

local function softmax(scores)
  local top, total, shares = math.max(table.unpack(scores)), 0, {}
  for _, score in ipairs(scores) do total = total + math.exp(score - top) end
  for i, score in ipairs(scores) do shares[i] = math.exp(score - top) / total end
  return shares
end

describe("every function of tlua.nn", function()
  it("refuses an unknown option, naming itself and the caller's line", function()
    for name, fn in pairs(nn) do
      refused(function() fn(tl.ones(1), {strides = 2}) end, "nn_spec.lua:", "nn." .. name .. ": ",
        "unknown option 'strides'")
    end
  end)

  it("refuses missing, surplus and senseless arguments", function()
    for name, fn in pairs(nn) do
      refused(function() fn() end, "nn." .. name .. ": ", "got nil")
      refused(function() fn("a", "b") end, "nn." .. name .. ": ", "got ")
      refused(function() fn(table.unpack(tl.range(17):totable())) end, "takes at most")
      if name ~= "he" and name ~= "xavier" then -- whose shapes may be spread
        refused(function() fn(1, 2, 3, 4) end, "takes at most")
      end
    end
  end)
end)

describe("nn.linear", function()
  it("multiplies the last axis, and adds the bias", function()
    local weight = tl.tensor({{1, 2, 3}, {4, 5, 6}}, {dtype = "float32"})
    expect.tensor(nn.linear({{1, 0}, {1, -1}}, weight, {0.5, 0, 1}),
      {{1.5, 2, 4}, {-2.5, -3, -2}}, "float32")
    expect.tensor(nn.linear({0, 2}, weight), {8, 10, 12}, "float32")
    assert.same({5, 4, 3}, nn.linear(tl.ones(5, 4, 2), weight).shape)
  end)

  it("refuses shapes that do not go together", function()
    refused(function() nn.linear(tl.ones(4, 3), tl.ones(2, 3)) end,
      "{2, 3} takes 2 inputs", "{4, 3}")
    refused(function() nn.linear(tl.ones(3), tl.ones(3)) end, "{inputs, outputs}")
    refused(function() nn.linear(tl.ones(2, 2), tl.ones(2, 3), tl.ones(2, 1)) end,
      "bias must be {3}")
  end)

  it("has derivatives", function()
    derivatives.check(nn.linear, varied(2, 2, 3), varied(3, 2), varied(2))
  end)

  it("has derivatives for a vector, and beside a table #cpu", function()
    derivatives.check(nn.linear, varied(3), varied(3, 2))
    derivatives.check(function(weight) return nn.linear({{1, 2}}, weight, {3}) end, varied(2, 1))
  end)
end)

describe("nn.conv2d", function()
  local function image() return tl.range(9):reshape(1, 1, 3, 3) end

  it("does not flip its filters", function()
    expect.tensor(nn.conv2d(image(), {{{{1, 0}, {0, 10}}}}, {0.5}),
      {{{{51.5, 62.5}, {84.5, 95.5}}}}, "float64")
    expect.tensor(nn.conv2d(image(), tl.ones(1, 1, 3, 3), {padding = 1, stride = 2}),
      {{{{12, 16}, {24, 28}}}})
  end)

  it("promotes dtypes, and sums 16-bit floats in float32", function()
    local function ones(dtype, ...) return tl.ones({...}, {dtype = dtype}) end
    expect.tensor(nn.conv2d(image():astype("uint8"), ones("float32", 1, 1, 3, 3)),
      {{{{45}}}}, "float32")
    expect.tensor(nn.conv2d(ones("bfloat16", 1, 64, 3, 3), ones("bfloat16", 1, 64, 3, 3)),
      {{{{576}}}}, "bfloat16")
    expect.tensor(nn.conv2d(ones("float32", 1, 1, 1, 1), ones("float32", 1, 1, 1, 1), tl.ones(1)),
      {{{{2}}}}, "float64")
  end)

  it("takes tensors with no elements", function()
    assert.same({0, 4, 3, 3}, nn.conv2d(tl.ones(0, 2, 5, 5), tl.ones(4, 2, 3, 3)).shape)
    expect.tensor(nn.conv2d(tl.ones(1, 0, 1, 2), tl.ones(1, 0, 1, 1), {7}), {{{{7, 7}}}})
    local p = {tl.ones(0, 1, 2, 2), tl.ones(1, 1, 1, 2)}
    local got = tl.grad(function(q) return nn.conv2d(q[1], q[2]):sum() end)(p)
    assert.same({0, 1, 2, 2}, got[1].shape)
    expect.tensor(got[2], {{{{0, 0}}}})
  end)

  it("keeps an infinity to the windows that meet it", function()
    local x = tl.tensor {{{{1, 1, inf}, {1, 1, 1}}}}
    expect.tensor(nn.conv2d(x, tl.ones(1, 1, 1, 3), {padding = {0, 1}}),
      {{{{2, inf, inf}, {2, 3, 2}}}})
    local got = tl.grad(function(w) return nn.conv2d(x, w):sum() end)(tl.ones(1, 1, 1, 2))
    expect.tensor(got, {{{{4, inf}}}})
  end)

  it("needs no memory for a huge padding that its stride skips #cpu", function()
    local options = {padding = 1 << 27, stride = 1 << 27}
    expect.tensor(nn.conv2d({{{{3}}}}, {{{{2}}}}, options), {{{{0, 0, 0}, {0, 6, 0}, {0, 0, 0}}}})
  end)

  it("refuses shapes and options that do not fit", function()
    local x, w = tl.ones(1, 4, 5, 5), tl.ones(6, 4, 3, 3)
    refused(function() nn.conv2d(x[1], w) end, "nn.conv2d: the images must be {batch,", "{4, 5, 5}")
    refused(function() nn.conv2d(x, w[1]) end, "the weight must be {outputs,", "{4, 3, 3}")
    refused(function() nn.conv2d(x, w[":, 1:3"]) end, "is for 3 channels", "have 4")
    refused(function() nn.conv2d(x, w, {groups = 2}) end, "have 2 in each group")
    refused(function() nn.conv2d(x, w, {groups = 4}) end, "4 channels and 6 outputs among 4 groups")
    refused(function() nn.conv2d(x, w, tl.ones(4)) end, "the bias must be {6}")
    refused(function() nn.conv2d(x, w, {dilation = 3}) end, "spans {7, 7}", "images of {5, 5}")
    refused(function() nn.conv2d(x, w, {stride = 0}) end, "stride must be a whole number from 1")
    refused(function() nn.conv2d(x, w, {padding = -1}) end, "padding must be a whole number from 0")
    refused(function() nn.conv2d(x, w, {padding = {1, 1, 1}}) end, "a number or {height, width}")
    refused(function() nn.conv2d(x, w, {padding = (1 << 31) - 1}) end, "nn.conv2d: ")
  end)

  it("has derivatives", function()
    local options = {stride = {2, 1}, padding = 1, dilation = {1, 2}, groups = 2}
    derivatives.check(function(x, w, b) return nn.conv2d(x, w, b, options):sin() end,
      varied(1, 2, 3, 2), varied(2, 1, 2, 2), varied(2))
  end)
end)

describe("pooling", function()
  local function image() return tl.tensor {{{{1, 5, 2, 0}, {3, 4, 8, 8}, {-9, -7, -6, -5}}}} end

  it("strides by its size, and leaves out what does not fill a window", function()
    expect.tensor(nn.max_pool2d(image(), 2), {{{{5, 8}}}}, "int64")
    expect.tensor(nn.max_pool2d(image() / 1, {1, 2, stride = 2}), {{{{5, 2}, {-7, -5}}}}, "float64")
    expect.tensor(nn.avg_pool2d(image(), 2), {{{{3.25, 4.5}}}}, "float64")
    assert.same({0, 3, 2, 2}, nn.max_pool2d(tl.ones(0, 3, 4, 4), 2).shape)
  end)

  it("refuses windows that do not fit", function()
    refused(function() nn.max_pool2d(image(), 4) end, "spans {4, 4}", "images of {3, 4}")
    refused(function() nn.max_pool2d(image(), 2, {padding = 2}) end, "less than the window's size")
    refused(function() nn.max_pool2d(tl.ones(1, 1, 0, 2), 2, {padding = 1}) end, "have no pixels")
    refused(function() nn.max_pool2d(image()[1], 2) end, "{batch, channels, height, width}")
    refused(function() nn.avg_pool2d(image()[1], 2) end, "{batch, channels, height, width}")
    refused(function() nn.avg_pool2d(image(), 4) end, "nn.avg_pool2d: a window")
  end)

  it("has derivatives", function()
    for _, pool in ipairs {nn.max_pool2d, nn.avg_pool2d} do
      derivatives.check(function(x) return pool(x, {2, 3}, {stride = 2, padding = 1}):sin() end,
        varied(1, 2, 3, 3))
    end
  end)
end)

describe("nn.layer_norm", function()
  local function normalised(values, eps)
    local mean, variance, result = 0, 0, {}
    for _, value in ipairs(values) do mean = mean + value / #values end
    for _, value in ipairs(values) do variance = variance + (value - mean) ^ 2 / #values end
    for i, value in ipairs(values) do result[i] = (value - mean) / math.sqrt(variance + eps) end
    return result
  end

  it("normalises the last axis, then scales and shifts", function()
    local x, w, b = varied(2, 5), varied(5), tl.range(5)
    for row = 1, 2 do
      local wanted = normalised(x[row]:totable(), 1e-5)
      expect.near(nn.layer_norm(x)[row], wanted)
      wanted = normalised(x[row]:totable(), 0.5)
      for i = 1, 5 do wanted[i] = wanted[i] * w[i] + b[i] end
      expect.near(nn.layer_norm(x, w, b, {eps = 0.5})[row], wanted)
    end
  end)

  it("takes as many axes as its weight has", function()
    local x = varied(2, 2, 3)
    expect.near(nn.layer_norm(x, tl.ones(2, 3))[2]:flatten(),
      normalised(x[2]:flatten():totable(), 1e-5))
  end)

  it("does not overflow in float16", function()
    expect.tensor(nn.layer_norm(tl.tensor({-1000, 1000}, {dtype = "float16"})), {-1, 1}, "float16")
  end)

  it("refuses a weight or bias of another shape", function()
    refused(function() nn.layer_norm(tl.ones(2, 3), tl.ones(2)) end,
      "last axes of the input {2, 3}")
    refused(function() nn.layer_norm(tl.ones(2, 3), tl.ones(3), tl.ones(2, 3)) end, "the bias must")
    refused(function() nn.layer_norm(tl.ones(3), {eps = -1}) end, "eps must be")
  end)

  it("has derivatives", function()
    derivatives.check(nn.layer_norm, varied(2, 3), varied(3), varied(3) + 1)
  end)

  it("has derivatives with no weight, and over two axes #cpu", function()
    derivatives.check(function(x) return nn.layer_norm(x, {eps = 0.1}) end, varied(2, 3))
    derivatives.check(function(x, bias) return nn.layer_norm(x, nil, bias) end,
      varied(2, 2, 2), varied(2, 2))
  end)
end)

describe("nn.embedding", function()
  it("gives the row at each position", function()
    expect.tensor(nn.embedding({{1, 2}, {3, 4}, {5, 6}}, {{3, 1}, {3, 2}}),
      {{{5, 6}, {1, 2}}, {{5, 6}, {3, 4}}})
    expect.tensor(nn.embedding({{1, 2}, {3, 4}}, 2), {3, 4})
  end)

  it("refuses positions outside 1 to its rows", function()
    refused(function() nn.embedding(tl.eye(3), {1, 0}) end, "position 0", "count from 1")
    refused(function() nn.embedding(tl.eye(3), {-1}) end, "position -1 is out of range for 3 rows")
    refused(function() nn.embedding(tl.eye(3), {4}) end, "position 4")
  end)

  it("has derivatives, in which repeats add up", function()
    derivatives.check(function(weight) return nn.embedding(weight, {3, 1, 3}) end, varied(3, 2))
  end)
end)

describe("nn.attention", function()
  local function attended(q, k, v, scale, added)
    local result = {}
    q, k, v = q:totable(), k:totable(), v:totable()
    for i, query in ipairs(q) do
      local scores = {}
      for j, key in ipairs(k) do
        scores[j] = added(i, j)
        for d = 1, #key do scores[j] = scores[j] + scale * query[d] * key[d] end
      end
      result[i] = {}
      for j, share in ipairs(softmax(scores)) do
        for d, value in ipairs(v[j]) do result[i][d] = (result[i][d] or 0) + share * value end
      end
    end
    return result
  end

  local q, k, v
  before_each(function() q, k, v = varied(3, 4), varied(5, 4), varied(5, 2) end)

  it("averages the values by the softmax of scaled products", function()
    expect.near(nn.attention(q, k, v), attended(q, k, v, 0.5, function() return 0 end))
    expect.near(nn.attention(tl.stack {-q, q}, k, v, {scale = 3})[2],
      attended(q, k, v, 3, function() return 0 end))
  end)

  it("takes causal queries as the last positions", function()
    expect.near(nn.attention(q, k, v, {causal = true}),
      attended(q, k, v, 0.5, function(i, j) return j <= i + 2 and 0 or -inf end))
  end)

  it("is the same for many causal queries, which it takes in parts #cpu", function()
    local p, causal = {varied(2, 130, 2), varied(140, 2), varied(140, 1)}, {causal = true}
    expect.near(nn.attention(p[1], p[2], p[3], causal)[2],
      attended(p[1][2], p[2], p[3], 0.5 ^ 0.5, function(i, j) return j <= i + 10 and 0 or -inf end))
    local gradient = tl.grad(function(t, options)
      return nn.attention(t[1], t[2], t[3], options):sin():sum()
    end)
    local whole = gradient(p, {mask = tl.ones(130, 140):tril(10):ne(0)})
    for i, part in ipairs((gradient(p, causal))) do expect.near(part, whole[i]:totable()) end
  end)

  it("takes a mask of bool or of floats", function()
    expect.near(nn.attention(q, k, v, {mask = {true, false, true, true, true}, causal = true}),
      attended(q, k, v, 0.5, function(i, j) return j ~= 2 and j <= i + 2 and 0 or -inf end))
    local mask = {0.5, -inf, 0, 2, -1}
    expect.near(nn.attention(q, k, v, {mask = mask}),
      attended(q, k, v, 0.5, function(_, j) return mask[j] end))
    assert.equal("float32", nn.attention(q:astype("float32"),
      k:astype("float32"), v:astype("float32"), {mask = mask}).dtype)
  end)

  it("does not overflow in float16 #cpu", function()
    local large = tl.full({2, 64}, 100, {dtype = "float16"})
    local values = tl.tensor({{1}, {2}}, {dtype = "float16"})
    expect.tensor(nn.attention(large, large, values), {{1.5}, {1.5}}, "float16")
  end)

  it("gives zeros for a query that sees no key", function()
    expect.tensor(nn.attention(q, k, v, {mask = {{true}, {false}, {true}}})[2], {0, 0})
    expect.tensor(nn.attention(q, k["1:2"], v["1:2"], {causal = true})[1], {0, 0})
    expect.tensor(nn.attention(q, tl.ones(0, 4), tl.ones(0, 2))[1], {0, 0})
  end)

  it("refuses shapes and masks that do not fit", function()
    refused(function() nn.attention(q, v, v) end, "got {3, 4}, {5, 2} and {5, 2}")
    refused(function() nn.attention(q, k, q) end, "v {..., keys, outputs}")
    refused(function() nn.attention(q, k, v, {mask = tl.ones(5, 3)}) end, "scores {3, 5}", "{5, 3}")
    refused(function() nn.attention(q, k, v, {mask = {1, 0, 1, 1, 1}}) end, "must be bool")
  end)

  it("has derivatives, to a mask too", function()
    derivatives.check(function(a, b, c, added)
      return nn.attention(a, b, c, {causal = true, mask = added})
    end, varied(3, 2), varied(2, 2), varied(2, 1), varied(2))
  end)
end)

describe("nn.dropout", function()
  it("zeroes a share of the elements, and keeps the mean", function()
    local y = nn.dropout(tl.ones {4000, dtype = "float32"}, 0.75, {generator = tl.generator(1)})
    assert.equal("float32", y.dtype)
    assert.is_true((y:eq(0) | y:eq(4)):all())
    expect.near(y:mean(), 1, 0.12)
  end)

  it("repeats with a seed, and leaves the state's stream alone given a generator", function()
    local x = tl.ones(64)
    tl.seed(5)
    local first = nn.dropout(x, 0.5)
    assert.is_false(first == nn.dropout(x, 0.5))
    tl.seed(5)
    assert.is_true(first == nn.dropout(x, 0.5, {generator = tl.generator(5)}))
    assert.is_true(first == nn.dropout(x, 0.5))
  end)

  it("keeps all outside training or at 0, and nothing at 1", function()
    expect.tensor(nn.dropout({1.5, inf}, 0.9, {training = false}), {1.5, inf})
    expect.tensor(nn.dropout({1.5, inf}, 0), {1.5, inf})
    expect.tensor(nn.dropout({1.5, inf}, 1), {0, 0})
    refused(function() nn.dropout({1.0}, 1.5) end, "p must be a number from 0 to 1, got 1.5")
    refused(function() nn.dropout({1.0}, 0.5, {generator = 7}) end, "tl.generator")
  end)

  it("has derivatives", function()
    derivatives.check(function(x) return nn.dropout(x, 0.5, {generator = tl.generator(3)}) end,
      varied(6))
  end)
end)

describe("nn.one_hot", function()
  it("adds an axis of classes", function()
    expect.tensor(nn.one_hot({3, 1}, 3), {{0, 0, 1}, {1, 0, 0}}, "float64")
    expect.tensor(nn.one_hot(tl.tensor({2}, {dtype = "uint64"}), 2, {dtype = "bool"}),
      {{false, true}})
    assert.equal(255, nn.one_hot(tl.tensor(255, {dtype = "uint8"}), 300):argmax())
    refused(function() nn.one_hot({0, 1}, 3) end, "label 0", "count from 1")
  end)
end)

describe("nn.cross_entropy", function()
  it("is minus the mean logarithm of each label's probability", function()
    local logits, labels, losses = varied(3, 4), {4, 1, 2}, {}
    for i, label in ipairs(labels) do losses[i] = -math.log(softmax(logits[i]:totable())[label]) end
    local sum = losses[1] + losses[2] + losses[3]
    for _, dtype in ipairs {"uint8", "int32", "int64", "uint64"} do
      expect.near(nn.cross_entropy(logits, tl.tensor(labels, {dtype = dtype})), sum / 3)
    end
    assert.equal("float", math.type(nn.cross_entropy(logits, labels)))
    expect.near(nn.cross_entropy(logits, labels, {reduction = "sum"}), sum)
    expect.near(nn.cross_entropy(logits["new"], {labels}, {reduction = "none"}), {losses})
    expect.near(nn.cross_entropy(logits[2], 1), losses[2])
  end)

  it("takes probabilities", function()
    local shares = softmax {1, 2, 4}
    expect.near(nn.cross_entropy({{1, 2, 4, -inf}}, {{0.25, 0, 0.75, 0}}),
      -0.25 * math.log(shares[1]) - 0.75 * math.log(shares[3]))
  end)

  it("takes a table of whole probabilities beside whole logits #cpu", function()
    expect.near(nn.cross_entropy({{5, 5}}, {{0, 1}}), math.log(2))
  end)

  it("is exact for huge logits, and so is its gradient", function()
    local logits = tl.tensor({{1e30, 0, -inf}, {-2 ^ 20, 2 ^ 20, 0}}, {dtype = "float32"})
    local gradient, loss = tl.grad(nn.cross_entropy)(logits, tl.tensor {1, 1})
    expect.plain(loss, 2 ^ 20)
    expect.tensor(gradient, {{0, 0, 0}, {-0.5, 0.5, 0}}, "float32")
  end)

  it("refuses labels that are not classes", function()
    local logits = tl.zeros(2, 3)
    refused(function() nn.cross_entropy(logits, {0, 2}) end, "label 0", "classes count from 1")
    refused(function() nn.cross_entropy(logits, {1, 4}) end,
      "label 4 is out of range for 3 classes")
    refused(function() nn.cross_entropy(logits, {1, -1}) end, "label -1")
    refused(function() nn.cross_entropy(logits, tl.tensor {1, -1}:astype("uint64")) end,
      "above 2^63")
    refused(function() nn.cross_entropy(logits, tl.ones(2)) end, "must be integers", "astype")
    refused(function() nn.cross_entropy(logits, {1, 2, 3}) end,
      "labels {2} or probabilities {2, 3}")
    refused(function() nn.cross_entropy(logits, {1, 2}, {reduction = "max"}) end, "mean, sum, none")
  end)

  it("has derivatives", function()
    local labels = tl.tensor {3, 1}
    derivatives.check(function(logits) return nn.cross_entropy(logits, labels) end, varied(2, 3))
  end)

  it("has derivatives for each reduction and shape, and to probabilities #cpu", function()
    for _, reduction in ipairs {"mean", "sum", "none"} do
      for _, labels in ipairs {{{3}, {1}}, tl.tensor {{3}, {1}}:astype("uint8"), tl.tensor(2)} do
        derivatives.check(function(logits)
          return nn.cross_entropy(logits, labels, {reduction = reduction})
        end, labels.ndim == 0 and varied(3) or varied(2, 1, 3))
      end
    end
    derivatives.check(nn.cross_entropy, varied(2, 2), tl.tensor {{0.3, 0.7}, {0, 1}})
  end)
end)

describe("the initialisers", function()
  it("draw with the variance that the fans call for", function()
    tl.seed(1)
    for _, distribution in ipairs {"normal", "uniform"} do
      local function check(weight, variance)
        expect.near(weight:mean() / math.sqrt(variance), 0, 0.08)
        expect.near(weight:var() / variance, 1, 0.1)
      end
      check(nn.he {100, 30, distribution = distribution}, 2 / 100)
      check(nn.he({40, 8, 3, 3}, {distribution = distribution, gain = 3}), 9 * 2 / 72)
      check(nn.xavier {40, 8, 3, 3, distribution = distribution}, 2 / (72 + 360))
    end
    expect.at_most(nn.xavier {50, 50, distribution = "uniform"}:abs():max(),
      math.sqrt(0.06), "weight")
    assert.same({{3, 4}, {2, 1, 5}}, {nn.he(3, 4).shape, nn.xavier(2, 1, 5, {gain = 2}).shape})
    refused(function() nn.he {5} end, "the shape must be {inputs, outputs}")
  end)

  it("make a layer's table", function()
    local layer = nn.init_linear(3, 2, {dtype = "float32", generator = tl.generator(2)})
    assert.is_true(layer.weight == nn.he {3, 2, dtype = "float32", generator = tl.generator(2)})
    expect.tensor(layer.bias, {0, 0}, "float32")
    layer = nn.init_conv2d(4, 6, {3, 5},
      {groups = 2, bias = false, init = "xavier", generator = tl.generator(2)})
    assert.is_true(layer.weight == nn.xavier {6, 2, 3, 5, generator = tl.generator(2)})
    assert.is_nil(layer.bias)
    refused(function() nn.init_conv2d(4, 6, 3, {groups = 4}) end, "among 4 groups")
  end)
end)
