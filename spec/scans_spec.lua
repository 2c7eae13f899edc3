-- Running totals and differences on small examples.

local expect = require "spec.support.expect"
local tl = require "tlua"

local matrix = tl.tensor {{1, 2, 3}, {4, 5, 6}}

describe("cumsum and cumprod", function()
  it("run along the first axis, or the one given", function()
    expect.tensor(matrix:cumsum(), {{1, 2, 3}, {5, 7, 9}}, "int64")
    expect.tensor(matrix:cumsum(-1), {{1, 3, 6}, {4, 9, 15}})
    expect.tensor(matrix.T:cumprod {axis = 1}, {{1, 4}, {2, 20}, {6, 120}})
  end)

  it("can start with the total of nothing", function()
    expect.tensor(matrix:cumsum(2, {include_initial = true}), {{0, 1, 3, 6}, {0, 4, 9, 15}})
    expect.tensor(tl.zeros(0, 2):cumprod {include_initial = true}, {{1, 1}}, "float64")
  end)

  it("widen integers and bool, and wrap at 64 bits", function()
    expect.tensor(tl.tensor {true, false, true}:cumsum(), {1, 1, 2}, "int64")
    expect.tensor(tl.tensor {200, 200, dtype = "uint8"}:cumprod(), {200, 40000}, "uint64")
    expect.tensor(tl.tensor {-100, -100, dtype = "int8"}:cumsum(), {-100, -200}, "int64")
    expect.plain(tl.tensor {math.maxinteger, 1}:cumsum()[2], math.mininteger)
  end)

  it("carry floats in float64", function()
    expect.tensor(tl.tensor {2 ^ 24, 1, 1, dtype = "float32"}:cumsum(),
      {2 ^ 24, 2 ^ 24, 2 ^ 24 + 2}, "float32")
    expect.tensor(tl.tensor {2048, 1, 1, dtype = "float16"}:cumsum(), {2048, 2048, 2050}, "float16")
    expect.plain(1 / tl.tensor {-0.0}:cumsum()[1], -math.huge)
  end)

  it("carry on through long lines", function()
    local i = tl.range(5000)
    assert.is_true(i:cumsum() == i * (i + 1) // 2)
    local columns = i[":1100, new"] * tl.range(9)
    assert.is_true(tl.range(9):broadcast_to {1100, 9}:cumsum() == columns)
  end)

  it("never fall in a long sum of values that are not negative #cpu", function()
    local i = tl.range(200003)
    assert.is_true(i:cumsum {include_initial = true}["2:"] == i * (i + 1) // 2)
    local steps = tl.where((i % 3):eq(0), i:sqrt(), 0):broadcast_to {2, #i}
    local rises = steps:cumsum(2, {include_initial = true}):diff()
    assert.is_true(rises:gt(0) == steps:gt(0) and rises:ge(0):all())
    expect.at_most((rises - steps):abs():max(), 1e-8, "the error")
  end)

  it("refuse an axis that is not there", function()
    expect.refused(function() matrix:cumsum(0) end, "cumsum: axis 0", "counts from 1")
  end)
end)

describe("diff", function()
  local squares = tl.tensor {1, 4, 9, 16}

  it("works along the last axis, or the one given", function()
    expect.tensor(squares:diff(), {3, 5, 7}, "int64")
    expect.tensor(matrix:diff(), {{1, 1}, {1, 1}})
    expect.tensor(matrix:diff(1), {{3, 3, 3}})
    expect.tensor(tl.tensor {true, false, true}:diff(), {-1, 1}, "int64")
  end)

  it("repeats, until nothing is left", function()
    expect.tensor(squares:diff {n = 2}, {2, 2})
    expect.tensor(squares:diff {n = math.maxinteger}, {}, "int64")
    assert.same({0, 1}, tl.zeros(0, 1 << 40):diff {n = (1 << 40) - 1}.shape)
    squares:diff {n = 0}:fill(0)
    expect.tensor(squares, {1, 4, 9, 16})
    expect.refused(function() squares:diff {n = -1} end, "cannot take differences -1 times")
  end)

  it("first joins values to the ends", function()
    expect.tensor(matrix:diff {prepend = 0}, {{1, 1, 1}, {4, 1, 1}}, "int64")
    expect.tensor(squares:diff {prepend = {0, 0}, append = 16.5}, {0, 1, 3, 5, 7, 0.5}, "float64")
    expect.tensor(matrix:diff(1, {append = matrix[":1"]}), {{3, 3, 3}, {-3, -3, -3}})
    expect.tensor(squares:astype("uint8"):diff {prepend = 2}, {255, 3, 5, 7}, "uint8")
    expect.refused(function() squares:astype("uint8"):diff {append = 300} end, "300 does not fit")
    expect.refused(function() matrix:diff {prepend = {1, 2, 3}} end, "{3} to an end of {2, 3}")
  end)
end)
