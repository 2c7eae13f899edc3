-- Sorting, searching, order statistics and counts on small examples, and on awkward orders.

local device = require "spec.support.device"
local expect = require "spec.support.expect"
local tl = require "tlua"

local NAN, INFINITY = 0 / 0, math.huge

local matrix = tl.tensor {{3, 1, 2}, {0, 5, 2}}

describe("sort and argsort", function()
  it("work along the last axis, or the one given", function()
    expect.tensor(matrix:sort(), {{1, 2, 3}, {0, 2, 5}}, "int64")
    expect.tensor(matrix:sort(1), {{0, 1, 2}, {3, 5, 2}})
    expect.tensor(matrix:argsort(), {{2, 3, 1}, {1, 3, 2}}, "int64")
    expect.tensor(matrix:argsort {axis = 1, descending = true}, {{1, 2, 1}, {2, 1, 2}})
    expect.tensor(matrix, {{3, 1, 2}, {0, 5, 2}})
  end)

  it("put NaN last and keep equals in order, in either direction", function()
    local t = tl.tensor {NAN, 0.0, INFINITY, -0.0, -NAN, -1}
    expect.tensor(t:argsort(), {6, 2, 4, 3, 1, 5})
    expect.tensor(t:argsort {descending = true}, {3, 2, 4, 6, 1, 5})
    assert.equal(t:take({6, 2, 4, 3, 1, 5}):tobytes(), t:sort():tobytes())
  end)

  it("tell apart values that differ in their last bit alone", function()
    local big = math.maxinteger
    expect.tensor(tl.tensor {big, -big, big - 1, -big - 1, big}:argsort(), {4, 2, 3, 1, 5})
    expect.tensor(tl.tensor {1 + 0x1p-52, -1e300, 1, 1e300}:argsort(), {2, 3, 1, 4})
    expect.tensor(tl.tensor {-1, 1, dtype = "uint64"}:argsort(), {2, 1})
  end)

  it("give row-major tensors of their own", function()
    local sorted = matrix:sort(1)
    sorted:flatten()[1] = 9
    expect.tensor(sorted[1], {9, 1, 2})
    assert.same({0, 3}, tl.zeros(0, 3):argsort(1).shape)
  end)

  it("merge rows that are longer than a tile", function()
    local t = (tl.range(2 * 4500) * 7919 % 4500 // 2):reshape(2, -1)
    local order = t:argsort()
    assert.is_true(t:take_along_axis(order) == ((tl.range(4500) - 1) // 2):broadcast_to {2, 4500})
    assert.is_true(order[":, ::2"]:lt(order[":, 2::2"]):all())
    local values, positions = t:topk(3, {smallest = true})
    expect.tensor(values, {{0, 0, 1}, {0, 0, 1}})
    assert.is_true(positions == order[":, :3"])
  end)

  it("cope with orders that mislead a quicksort #cpu", function()
    local n = 100003
    local i = tl.range(n)
    for _, t in ipairs {i, -i, i * 0, i % 2, i % 1024, (i - n // 2):abs(), 1 << i % 63,
      (i * 0.6180339887498949 % 1):argsort()} do
      local want = t:totable()
      table.sort(want)
      assert.is_true(t:sort() == tl.tensor(want))
      assert.is_true(t:take(t:argsort()) == tl.tensor(want))
      assert.equal(want[n // 2 + 1] + 0.0, t:median())
    end
  end)

  it("refuse an axis that is not there", function()
    expect.refused(function() matrix:sort(3) end, "sort: axis 3 is out of range for 2 axes")
    expect.refused(function() tl.argsort(5) end, "argsort: axis -1 is out of range for 0 axes")
    expect.refused(function() matrix:sort {reverse = true} end, "known: axis descending")
  end)
end)

describe("topk", function()
  it("gives the largest values and their positions, NaN first", function()
    local values, positions = tl.tensor {2, 7, NAN, 7, 1}:topk(3)
    expect.tensor(values, {NAN, 7, 7}, "float64")
    expect.tensor(positions, {3, 2, 4}, "int64")
  end)

  it("gives the smallest, along any axis", function()
    local values, positions = matrix:topk(1, 1, {smallest = true})
    expect.tensor(values, {{0, 1, 2}})
    expect.tensor(positions, {{2, 1, 1}})
    assert.same({2, 0}, matrix:topk(0).shape)
  end)

  it("takes the earliest of many equals", function()
    expect.tensor(select(2, tl.full({500}, math.mininteger):topk(3, {smallest = true})), {1, 2, 3})
  end)

  it("refuses a count that the axis lacks", function()
    expect.refused(function() matrix:topk(4) end, "topk: cannot take 4 from an axis of length 3")
    expect.refused(function() matrix:topk(-1) end, "cannot take -1")
    expect.refused(function() matrix:topk() end, "k must be an integer, got nil")
  end)
end)

describe("unique", function()
  it("gives the values, and then what is asked for", function()
    assert.equal(1, select("#", matrix:unique()))
    local values, firsts, inverse, counts =
      matrix:unique {counts = true, inverse = true, positions = true}
    expect.tensor(values, {0, 1, 2, 3, 5}, "int64")
    expect.tensor(firsts, {4, 2, 3, 1, 5})
    expect.tensor(inverse, {{4, 2, 3}, {1, 5, 3}})
    expect.tensor(counts, {1, 1, 2, 1, 1})
    expect.tensor(select(2, tl.zeros(0):unique {counts = true}), {}, "int64")
    expect.tensor(tl.tensor(4):unique(), {4})
  end)

  it("takes NaNs for one value, unless told not to", function()
    local t = tl.tensor {NAN, 0.0, NAN, -0.0}
    expect.tensor(t:unique(), {0, NAN})
    expect.tensor(t:unique {equal_nan = false}, {0, NAN, NAN})
  end)
end)

describe("searchsorted", function()
  local sorted = tl.tensor {10, 20, 20, 30}

  it("gives where values would go", function()
    expect.tensor(sorted:searchsorted {{5, 20}, {25, 99}}, {{1, 2}, {4, 5}}, "int64")
    expect.tensor(sorted:searchsorted({5, 20}, {side = "right"}), {1, 4})
    expect.plain(sorted:searchsorted(20.5), 4)
    expect.plain(tl.zeros(0):searchsorted(1), 1)
    expect.tensor(sorted:searchsorted {}, {})
  end)

  it("finds NaN at the end, and the least integer at the start", function()
    expect.tensor(tl.tensor {1, INFINITY, NAN}:searchsorted {NAN, INFINITY}, {3, 2})
    expect.plain(tl.tensor {math.mininteger, 0}:searchsorted(math.mininteger), 1)
    expect.plain(tl.range(9999):searchsorted(77, {side = "right"}), 78)
  end)

  it("places numbers that the dtype cannot hold", function()
    expect.tensor(sorted:astype("uint8"):searchsorted {-1, 300}, {1, 5})
  end)

  it("pairs sorted rows with rows of values", function()
    expect.tensor(matrix:sort():searchsorted {{2}, {6}}, {{2}, {4}})
    expect.refused(function() matrix:searchsorted {1, 2} end, "{2, 3}", "{2}", "last axis alone")
    expect.refused(function() tl.searchsorted(1, 1) end, "needs a sorted vector")
    expect.refused(function() sorted:searchsorted(1, {side = "up"}) end, '"left" or "right"')
  end)
end)

describe("isin", function()
  it("marks the members", function()
    expect.tensor(matrix:isin {2, 5.0}, {{false, false, true}, {false, true, true}}, "bool")
    expect.tensor(matrix[1]:isin {}, {false, false, false})
    expect.tensor(tl.tensor {NAN, -0.0}:isin {NAN, 0}, {false, true})
    expect.tensor(tl.tensor {44, dtype = "uint8"}:isin(300), {false})
    expect.plain(tl.isin(5, matrix), true)
  end)
end)

describe("median and quantile", function()
  it("reduce any axes", function()
    expect.plain(matrix:median(), 2.0)
    expect.tensor(matrix:median(1), {1.5, 3, 2}, "float64")
    expect.tensor(matrix:astype("float32"):median {2, keepdims = true}, {{2}, {2}}, "float32")
    expect.tensor(tl.range(8):reshape(2, 2, 2):median(1, 3), {3.5, 5.5})
    expect.plain(matrix:quantile(1), 5.0)
    expect.tensor(matrix:quantile(0.25, 2), {1.5, 1})
    expect.plain(tl.tensor(3):median(), 3.0)
  end)

  it("put the axes of the fractions first", function()
    expect.tensor(matrix:quantile({1, 0, 0.75}, 2), {{3, 5}, {1, 0}, {2.5, 3.5}})
    assert.same({2, 1, 1}, matrix:quantile {0.1, 0.9, keepdims = true}.shape)
  end)

  it("give NaN for NaN and for nothing, and bear infinities", function()
    expect.tensor(tl.tensor {{1, NAN, 2}, {1, 3, 2}}:median(2), {NAN, 2})
    expect.tensor(tl.zeros(0, 2):quantile(0.5, 1), {NAN, NAN})
    expect.tensor(tl.tensor {1, 2, INFINITY}:quantile {0.5, 0.6, 1}, {2, INFINITY, INFINITY})
    expect.plain(tl.tensor {1.5e308, 1.5e308}:median(), 1.5e308)
    expect.plain(tl.tensor {-1.5e308, 1.5e308}:quantile(0.5), 0.0)
  end)

  it("refuse a fraction outside 0 to 1", function()
    expect.refused(function() matrix:quantile {0.5, 95} end, "must be from 0 to 1, got 95")
    expect.refused(function() matrix:quantile(NAN) end, "from 0 to 1")
    expect.refused(function() matrix:quantile() end, "q must be a number from 0 to 1")
  end)
end)

describe("histogram", function()
  it("makes equal bins over the values, or over a range", function()
    local counts, edges = matrix:histogram(2)
    expect.tensor(counts, {4, 2}, "int64")
    expect.tensor(edges, {0, 2.5, 5}, "float64")
    expect.tensor(tl.tensor {-1, 0, 1, 2, 3, NAN}:histogram {bins = 2, range = {0, 2}}, {1, 2})
    expect.tensor(select(2, tl.tensor {7, 7}:histogram(1)), {6.5, 7.5})
    assert.equal(10, #tl.zeros(0):histogram())
  end)

  it("takes edges and weights", function()
    expect.tensor(matrix:histogram {1, 2, 3}, {1, 3})
    expect.tensor(matrix:histogram({0, 2, INFINITY}, {weights = {1, 10, 0.5}}), {11, 12}, "float64")
  end)

  it("refuses bins that make no sense", function()
    expect.refused(function() matrix:histogram(0) end, "histogram: cannot make 0 bins")
    expect.refused(function() matrix:histogram {2, 1} end, "at least the one before it")
    expect.refused(function() matrix:histogram {1} end, "two or more, got the shape {1}")
    expect.refused(function() matrix:histogram {range = {2, 1}} end, "got 2 to 1")
    expect.refused(function() matrix:histogram {range = 2} end, "a list of two numbers")
    expect.refused(function() matrix:histogram({1, 2}, {range = {1, 2}}) end, "not both")
    expect.refused(function() tl.tensor {1, NAN}:histogram() end, "give a finite range")
    expect.refused(function() matrix:histogram {weights = {1, 2}} end, "{2}", "{2, 3}")
  end)
end)

describe("bincount", function()
  local positions = tl.tensor {3, 1, 3}

  it("counts positions from 1", function()
    expect.tensor(positions:bincount(), {1, 0, 2}, "int64")
    expect.tensor(positions:bincount(4), {1, 0, 2, 0})
    expect.tensor(positions:bincount {weights = {0.5, 2, 1}}, {2, 0, 1.5}, "float64")
    expect.tensor(tl.tensor {5000, 2, 5000}:bincount():take {1, 2, 5000}, {0, 1, 2})
    expect.tensor((tl.range(20000) % 2 + 1):bincount(), {10000, 10000})
    expect.tensor(tl.bincount({}, {minlength = 2}), {0, 0})
  end)

  it("refuses what is not a position", function()
    expect.refused(function() matrix:bincount() end, "bincount: positions count from 1, got 0")
    expect.refused(function() tl.bincount {1.5} end, "needs integers, not float64")
    expect.refused(function() tl.tensor {-1, dtype = "uint64"}:bincount() end,
      "18446744073709551615 is too large")
    expect.refused(function() positions:bincount(-1) end, "cannot be -1")
  end)
end)

if device.is_gpu then
  it("tensors on two devices are refused", function()
    local here = device.plain.tensor {1, 2, 3}
    expect.refused(function() matrix[1]:searchsorted(here) end, "cpu", device.name)
    expect.refused(function() matrix:isin(here) end, "cpu", device.name)
    expect.refused(function() matrix:histogram {weights = here} end, "cpu", device.name)
  end)
end
