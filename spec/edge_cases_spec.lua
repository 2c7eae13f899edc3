-- Small inputs of kinds that have broken other tensor libraries, with the right values.

local expect = require "spec.support.expect"
local tl = require "tlua"

local NAN, INFINITY = 0 / 0, math.huge

describe("a write that overlaps its input", function()
  it("reads the whole transpose first", function()
    local square = tl.tensor {{1, 10}, {100, 1000}}
    square:sub_(square.T)
    expect.tensor(square, {{0, -90}, {90, 0}})
  end)

  it("reads its own first row first", function()
    local rows = tl.tensor {{2.0, 4.0}, {6.0, 8.0}}
    rows:div_(rows[1])
    expect.tensor(rows, {{1, 1}, {3, 2}})
  end)

  it("shifts and then reverses a vector", function()
    local vector = tl.range(5, 9)
    vector["3:"] = vector[":3"]
    expect.tensor(vector, {5, 6, 5, 6, 7})
    vector:assign(vector["::-1"])
    expect.tensor(vector, {7, 6, 5, 6, 5})
  end)
end)

describe("a write through a view", function()
  it("is refused where the view repeats an element", function()
    local one = tl.tensor {7.0}
    expect.refused(function() one:broadcast_to(4):add_(1) end, "add_:", "read-only")
    expect.tensor(one, {7})
  end)

  it("reaches the original through a reshape, or else is refused", function()
    local grid = tl.ones(2, 3)
    grid:reshape(6):fill(5)
    expect.refused(function() grid.T:reshape(6):fill(0) end, "fill:", "read-only")
    expect.tensor(grid, {{5, 5, 5}, {5, 5, 5}})
  end)

  it("leaves an expression built earlier as it was", function()
    local source = tl.ones(50000)
    local twice, tail = source * 2, source["2:"]
    tail[1] = 0
    expect.plain(twice[2], 2.0)
    expect.plain(source[2], 0.0)
  end)
end)

describe("a size is refused", function()
  local HALF = 1 << 32
  it("when the count of elements overflows", function()
    expect.refused(function() return tl.empty(HALF, HALF, {dtype = "uint8"}) end, "4294967296")
    expect.refused(function() return tl.ones(1):broadcast_to(HALF, HALF) end, "4294967296")
  end)

  it("when only the count of bytes does", function()
    expect.refused(function() return tl.empty(1 << 61) end, "empty:", "2305843009213693952")
  end)
end)

describe("integers", function()
  it("floor in // and %", function()
    expect.tensor(tl.tensor {9, -9} // 2, {4, -5})
    expect.tensor(tl.tensor {9, -9} % -2, {-1, -1})
  end)

  it("cannot be divided by zero, even in one place", function()
    expect.refused(function() return tl.tensor {9, -9} // 0 end, "idiv:", "zero")
    expect.refused(function() return tl.tensor {9, -9} % tl.tensor {1, 0} end, "mod:", "zero")
  end)

  it("wrap when the least is divided by -1", function()
    expect.tensor(tl.tensor {-2147483648, dtype = "int32"} // -1, {-2147483648}, "int32")
  end)

  it("shift logically at their own width, by any count", function()
    local sixes = tl.tensor {6, -6, dtype = "int32"}
    expect.tensor(sixes << 32, {0, 0}, "int32")
    expect.tensor(sixes >> 1, {3, 0x7ffffffd}, "int32")
    expect.tensor(sixes << -1, {3, 0x7ffffffd}, "int32")
  end)

  it("stay exact beyond 2^53", function()
    expect.tensor(tl.tensor {9007199254740993} + 2, {9007199254740995})
  end)

  it("are made from floats by truncating and saturating, in vectors and in tails", function()
    expect.tensor(tl.astype({NAN, 3e9, -3e9, -1.9}, "int32"), {0, 0x7fffffff, -0x80000000, -1})
    expect.plain(tl.full(67, 5e9):astype("uint32"):eq(0xffffffff):sum(), 67)
  end)

  it("compare with a number that they cannot hold, but neither add nor store it", function()
    local byte = tl.tensor {50, dtype = "uint8"}
    expect.tensor(byte:lt(300), {true})
    expect.refused(function() return byte + 300 end, "add:", "300", "uint8")
    expect.refused(function() byte[1] = 0.5 end, "0.5", "uint8", "astype")
  end)
end)

describe("a habit from plain Lua", function()
  local vector = tl.range(3)

  it("works in ipairs", function()
    local seen = {}
    for position, value in ipairs(vector) do seen[position] = value end
    assert.same({1, 2, 3}, seen)
  end)

  it("is refused where it would mislead", function()
    expect.refused(function() return vector[0] end, "counts from 1")
    expect.refused(function() return vector < vector end, ":lt()")
    expect.refused(function() return tl.where(vector == 0, vector, vector) end, ":eq()")
    expect.refused(function() return tl.tensor {{1, 2}, {3}} end, "tensor:", "{2}", "length 1")
  end)
end)

describe("a chain of deferred ops", function()
  it("may be very long", function()
    local counter = tl.zeros(5000)
    for _ = 1, 200000 do counter = counter + 1 end
    expect.plain(counter[1], 200000.0)
  end)

  it("may use each link twice", function()
    local power = tl.ones(5000)
    for _ = 1, 60 do power = power + power end
    expect.plain(power[1], 2.0 ^ 60)
  end)

  it("keeps few of its large addends alive", function()
    local LENGTH = 1 << 20
    collectgarbage()
    local total, start = tl.zeros(LENGTH), tl.memory().live
    for round = 1, 200 do
      total = total + tl.full(LENGTH, round, {dtype = "float64"}):set(1, 0)
      expect.at_most(tl.memory().live - start, (128 << 20) - 1, "bytes")
    end
    expect.plain(total[2], 20100.0)
  end)
end)

describe("a reduction", function()
  it("of no rows gives zeros, nothing or an error", function()
    local no_rows = tl.ones(0, 3)
    expect.tensor(no_rows:sum(1), {0, 0, 0})
    assert.same({0}, no_rows:sum(2).shape)
    expect.refused(function() return no_rows:max(1) end, "max:", "{0, 3}")
  end)

  it("lets the first NaN win", function()
    local spoiled = tl.tensor {2, 9, NAN, NAN, -4}
    expect.plain(spoiled:max(), NAN)
    expect.plain(spoiled:argmax(), 3)
    expect.plain(spoiled:argmin(), 3)
  end)

  it("finds a maximum among values that are all -inf", function()
    expect.plain(tl.full(5, -INFINITY):argmax(), 1)
  end)

  it("down columns of narrow floats loses no small addends", function()
    local columns = tl.ones(1001, 2, {dtype = "float32"})
    columns[1] = 1 << 24
    expect.near(columns:sum(1), {16778216, 16778216}, 16)
    expect.tensor(tl.ones(3000, 2, {dtype = "float16"}):sum(1), {3000, 3000}, "float16")
  end)

  it("finds no spread in a long constant column", function()
    expect.near(tl.full({200000, 2, dtype = "float32"}, 1000.1):std(1), {0, 0}, 0.99e-4)
  end)
end)
