-- Random numbers and generators: repeatable when seeded, and distributed as they should be.

local device = require "spec.support.device"
local expect = require "spec.support.expect"
local tl = require "tlua"

local N = 200000
local FLOATS = {"float16", "bfloat16", "float32", "float64"}

-- Five standard errors of the mean of N values with this spread.
local function chance(spread) return 5 * spread / math.sqrt(N) end

before_each(function() tl.seed(2024) end)

describe("a seed", function()
  local function draws(seed)
    tl.seed(seed)
    return {tl.rand(3):totable(), tl.randn(3):totable(), tl.rand(3):totable()}
  end

  it("fixes a stream that moves on with each draw", function()
    local stream = draws(7)
    assert.same(stream, draws(7))
    assert.are_not.same(stream[1], stream[3])
  end)

  it("counts in all of its bits", function()
    for _, other in ipairs {8, -7, 7 + (1 << 32), 7 + (1 << 63)} do
      assert.are_not.same(draws(7), draws(other))
    end
  end)

  it("gives the same values on any number of threads", function()
    local threads = tl.threads()
    finally(function() tl.threads(threads) end)
    local function bytes(count)
      tl.threads(count)
      tl.seed(1)
      return tl.rand(N + 1):tobytes() .. tl.randn {N + 3, dtype = "float32"}:tobytes()
    end
    local alone = bytes(1)
    for _, count in ipairs {2, 3, 7} do assert.is_true(alone == bytes(count)) end
  end)

  it("is not disturbed by a refused draw, or by math.random", function()
    local first = tl.rand(4)
    tl.seed(2024)
    expect.refused(function() return tl.rand {4, dtype = "int32"} end, "rand:", "int32")
    expect.refused(function() return tl.randn(-4) end, "randn:", "-4")
    math.random()
    assert.equal(first, tl.rand(4))
  end)

  it("must be an integer", function()
    expect.refused(function() tl.seed(0.5) end, "seed:", "0.5")
  end)

  it("differs from run to run when none is given", function()
    local script = "print(tl.rand(1):item())"
    assert.are_not.equal(expect.output(script), expect.output(script))
  end)
end)

for _, dtype in ipairs(FLOATS) do
  describe("in " .. dtype .. ",", function()
    it("rand is uniform from 0 up to, but never at, 1", function()
      local values = tl.rand {N, dtype = dtype}:astype("float64")
      assert.is_true(values:min() >= 0 and values:max() < 1)
      for _, cut in ipairs {0.125, 0.5, 0.875} do
        expect.near(values:lt(cut):mean(), cut, chance(0.5))
      end
      expect.near(values:var(), 1 / 12, chance(0.075))
    end)

    it("randn has the moments and the tails of a standard normal", function()
      local values = tl.randn {N, dtype = dtype}:astype("float64")
      expect.near(values:mean(), 0, chance(1))
      expect.near(values:var(), 1, chance(math.sqrt(2)))
      expect.near((values ^ 3):mean(), 0, chance(math.sqrt(15)))
      expect.near((values ^ 4):mean(), 3, chance(math.sqrt(96)))
      expect.near(values:abs():gt(3):mean(), 0.0027, chance(0.052))
    end)

    it("neighbours, and successive draws, are uncorrelated", function()
      local first, second = tl.randn {N, dtype = dtype}, tl.randn {N, dtype = dtype}
      local wide = first:astype("float64")
      expect.near((wide * second):mean(), 0, chance(1))
      for _, lag in ipairs {1, 2, 4, 16, 1024} do
        expect.near((wide[{{1 + lag, -1}}] * wide[{{1, -1 - lag}}]):mean(), 0, chance(1))
      end
    end)
  end)
end

local DRAWS = device.is_gpu and 1000 or 60000

-- Each of the values 1, 2 and so on comes up as often as its share says, within five errors.
local function expect_shares(drawn, shares)
  local counts = {}
  for _, value in ipairs(drawn:flatten():totable()) do counts[value] = (counts[value] or 0) + 1 end
  for value, share in ipairs(shares) do
    local spread = math.sqrt(share * (1 - share) / drawn.size)
    expect.near((counts[value] or 0) / drawn.size, share, 5 * spread)
    counts[value] = nil
  end
  assert.same({}, counts)
end

describe("randint", function()
  it("is uniform, with both ends included", function()
    expect_shares(tl.randint(-1, 2, DRAWS) + 2, {0.25, 0.25, 0.25, 0.25})
    expect.tensor(tl.randint(255, 255, {2, 1, dtype = "uint8"}), {{255}, {255}}, "uint8")
  end)

  it("is uniform over ranges of any width #cpu", function()
    local thirds = {1 / 3, 1 / 3, 1 / 3}
    for _, third in ipairs {1 << 30, 1 << 31, 1 << 62} do
      local drawn = tl.randint(-2 * third, third - 1, DRAWS)
      expect_shares(drawn // third + 3, thirds)
      expect_shares(drawn % 3 + 1, thirds)
    end
    expect_shares((tl.randint(math.mininteger, math.maxinteger, DRAWS) >> 63) + 1, {0.5, 0.5})
    assert.equal(-1, tl.randint(-3, -1, {100, dtype = "uint64"}):max())
  end)

  it("refuses an empty range, and ends that do not fit", function()
    expect.refused(function() return tl.randint(2, 1, 3) end, "2 up to 1")
    expect.refused(function() return tl.randint(0, 256, {3, dtype = "uint8"}) end, "256")
    expect.refused(function() return tl.randint(0, 1, {3, dtype = "float32"}) end, "float32")
    expect.refused(function() return tl.randint(0.5, 1, 3) end, "0.5")
  end)
end)

describe("randperm", function()
  it("has each position once", function()
    local values = tl.randperm(1000):totable()
    table.sort(values)
    assert.same(tl.range(1000):totable(), values)
    assert.same({0}, tl.randperm(0).shape)
    assert.equal("uint8", tl.randperm(255, {dtype = "uint8"}).dtype)
    expect.refused(function() return tl.randperm(256, {dtype = "uint8"}) end, "256")
    expect.refused(function() return tl.randperm(-1) end, "-1")
  end)

  it("gives every order as often as any other #cpu", function()
    local orders = {}
    for i = 1, 6000 do
      local order = tl.randperm(3)
      orders[i] = 2 * order[1] - (order[2] < order[3] and 1 or 0)
    end
    expect_shares(tl.tensor(orders), {1 / 6, 1 / 6, 1 / 6, 1 / 6, 1 / 6, 1 / 6})
  end)
end)

describe("multinomial", function()
  it("draws in proportion to each row's weights, of any scale #cpu", function()
    local drawn = tl.tensor {{0, 1e308, 1e308, 0}, {5e-324, 0, 0, 1.5e-323}}:multinomial(DRAWS)
    expect_shares(drawn[1], {0, 0.5, 0.5, 0})
    expect_shares(drawn[2], {0.25, 0, 0, 0.75})
    expect.tensor(tl.tensor {false, true}:multinomial(), {2}, "int64")
    assert.same({0, 3}, tl.zeros(0, 2):multinomial(3).shape)
    assert.same({0}, tl.ones(2):multinomial(0).shape)
  end)

  it("can draw without repeats, each from what is left #cpu", function()
    local weights = tl.tensor {2, 0, 1, 1}:broadcast_to(DRAWS // 10, 4)
    local drawn = weights:multinomial(2, {replace = false})
    assert.is_false(drawn[":, 1"]:eq(drawn[":, 2"]):any())
    expect_shares(drawn[":, 1"], {0.5, 0, 0.25, 0.25})
    expect_shares(drawn[":, 2"], {1 / 3, 0, 1 / 3, 1 / 3})
  end)

  it("refuses weights that give no chances, and then draws nothing #cpu", function()
    local state = {tl.random_state()}
    for text, weights in pairs {["-1"] = {1, -1}, nan = {0 / 0, 1}, inf = {1, math.huge},
      ["above 0"] = {{1, 1}, {0, 0}}, ["{0}"] = {}} do
      expect.refused(function() return tl.tensor(weights):multinomial(1) end, text)
    end
    expect.refused(function() return tl.tensor {1, 0, 1}:multinomial(3, {replace = false}) end,
      "3 different", "2 weights")
    assert.same(state, {tl.random_state()})
  end)
end)

describe("a generator", function()
  local function draws(source, place)
    local options, weights = {device = place}, tl.range(9, {device = place})
    return {source:rand(3, options):totable(), source:randint(1, 9, 5, options):totable(),
      source:randint(0, 1 << 50, 3, options):totable(), source:randperm(9, options):totable(),
      source:multinomial(weights, 5):totable(),
      source:multinomial(weights, 5, {replace = false}):totable()}
  end

  it("draws what the same seed gives anywhere, and leaves other streams alone", function()
    local own = draws(tl.generator(2024), "cpu")
    assert.same(own, draws(tl.generator(2024), device.name))
    assert.same({own[1], own[2]}, {tl.rand(3):totable(), tl.randint(1, 9, 5):totable()})
  end)

  it("goes on from a state that was read as two integers", function()
    local first = tl.generator(-5)
    first:randn(7)
    local state = {first:random_state()}
    local wanted = draws(first, "cpu")
    first:seed(state)
    assert.same(wanted, draws(first, "cpu"))
    assert.same(wanted, draws(tl.generator(state), "cpu"))
    tl.seed(table.unpack(state))
    assert.same(wanted[1], tl.rand(3):totable())
  end)

  it("differs from every other when it has no seed", function()
    assert.are_not.equal(tl.generator():random_state(), tl.generator():random_state())
  end)

  it("must be called with a colon", function()
    expect.refused(function() return tl.generator(1).rand(3) end, "a generator", "3")
    expect.refused(function() return tl.generator(1).rand(io.stdout) end, "a generator")
  end)
end)
