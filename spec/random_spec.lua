-- seed, rand and randn: repeatable when seeded, and distributed as they should be.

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
