-- Making tensors, and the properties that they come with.

local device = require "spec.support.device"
local expect = require "spec.support.expect"
local tl = require "tlua"

describe("tensor", function()
  it("takes its dtype from the highest kind of value", function()
    expect.tensor(tl.tensor {true, false}, {true, false}, "bool")
    expect.tensor(tl.tensor {{1, 2}, {3, 4}}, {{1, 2}, {3, 4}}, "int64")
    expect.tensor(tl.tensor {1, 2.5}, {1, 2.5}, "float64")
    expect.tensor(tl.tensor {}, {}, "float64")
  end)

  it("takes options in the list or after it", function()
    expect.tensor(tl.tensor {1, 2, dtype = "int8"}, {1, 2}, "int8")
    expect.tensor(tl.tensor({{1}, {2}}, {dtype = "float16", device = "cpu"}), {{1}, {2}}, "float16")
    expect.tensor(tl.tensor {dtype = "uint8"}, {}, "uint8")
  end)

  it("makes a 0-d tensor of a number, and keeps empty rows", function()
    expect.tensor(tl.tensor(5), 5, "int64")
    assert.same({}, tl.tensor(5).shape)
    assert.same({2, 0}, tl.tensor {{}, {}}.shape)
  end)

  it("makes a writable, row-major copy of a tensor", function()
    local original = tl.range(2)
    local copy = tl.tensor(original:broadcast_to(3, 2).T):set(1, 1, 9)
    assert.same({3, 1}, copy.strides)
    expect.tensor(copy, {{9, 1, 1}, {2, 2, 2}})
    expect.tensor(original, {1, 2})
  end)

  it("stacks the tensors in a table", function()
    local row = tl.tensor {1, 2, dtype = "float32"}
    expect.tensor(tl.tensor {row, {3, 4}, row * 5}, {{1, 2}, {3, 4}, {5, 10}}, "float32")
  end)

  it("says where a table goes wrong", function()
    expect.refused(function() return tl.tensor {{1, 2}, {3, "4"}} end, "tensor:", "{2, 2}", '"4"')
    expect.refused(function() return tl.tensor {1, {2}} end, "{2}", "a table")
    expect.refused(function() return tl.tensor {300, dtype = "uint8"} end, "300", "uint8")
    expect.refused(function() return tl.tensor(nil) end, "tensor:", "nil")
  end)
end)

describe("zeros, ones, empty and full", function()
  it("take a shape as a list or spread, in integers or whole floats", function()
    for _, make in ipairs {tl.zeros, tl.ones, tl.empty, tl.rand, tl.randn} do
      assert.same({2, 3}, make(2, 3).shape)
      assert.same({2, 3}, make {4 / 2, 3}.shape)
      assert.same({}, make {}.shape)
      assert.same({0, 3}, make(0, 3).shape)
      assert.equal("float64", make(1).dtype)
      assert.equal("float32", make {2, 3, dtype = "float32"}.dtype)
      assert.equal("bfloat16", make({2, 3}, {dtype = "bfloat16"}).dtype)
      assert.equal("float16", make(2, 3, {dtype = "float16"}).dtype)
    end
  end)

  it("hold their value in every dtype", function()
    for dtype in ("int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 "
      .. "float64"):gmatch("%S+") do
      expect.tensor(tl.zeros {2, dtype = dtype}, {0, 0}, dtype)
      expect.tensor(tl.ones {2, dtype = dtype}, {1, 1}, dtype)
      expect.tensor(tl.full({2}, 7, {dtype = dtype}), {7, 7}, dtype)
    end
    expect.tensor(tl.zeros {1, dtype = "bool"}, {false}, "bool")
    expect.tensor(tl.ones {1, dtype = "bool"}, {true}, "bool")
  end)

  it("in full, take the dtype from the value", function()
    expect.tensor(tl.full({1, 2}, 7), {{7, 7}}, "int64")
    expect.tensor(tl.full({}, 0.5), 0.5, "float64")
    expect.tensor(tl.full(2, false), {false, false}, "bool")
  end)

  it("have _like forms that copy shape and dtype", function()
    local model = tl.tensor {{5, 6}, dtype = "int16"}
    expect.tensor(tl.zeros_like(model), {{0, 0}}, "int16")
    expect.tensor(model:ones_like {dtype = "float32"}, {{1, 1}}, "float32")
    expect.tensor(model:full_like(-3), {{-3, -3}}, "int16")
    expect.tensor(model:broadcast_to(2, 2):empty_like():fill(1), {{1, 1}, {1, 1}}, "int16")
  end)

  it("refuse a wrong length, value, dtype or device", function()
    expect.refused(function() return tl.zeros(2, -1) end, "zeros:", "-1")
    expect.refused(function() return tl.ones(2.5) end, "ones:", "2.5")
    expect.refused(function() return tl.full({2}) end, "full:", "value")
    expect.refused(function() return tl.full_like({1, 2}, 0.5) end, "full_like:", "0.5")
    expect.refused(function() return tl.empty {1, dtype = "float"} end, "empty:", "float32")
    expect.refused(function() return tl.empty {1, device = "tpu"} end, "empty:", "tpu")
  end)
end)

describe("range", function()
  it("starts at 1 and includes its end, like a for loop", function()
    expect.tensor(tl.range(3), {1, 2, 3}, "int64")
    expect.tensor(tl.range(-1, 1), {-1, 0, 1})
    expect.tensor(tl.range(1, 6, 2), {1, 3, 5})
    expect.tensor(tl.range(5, 1, -2), {5, 3, 1})
    expect.tensor(tl.range(0), {})
    expect.tensor(tl.range(1, 3, -1), {})
    expect.tensor(tl.range(3, {dtype = "uint8"}), {1, 2, 3}, "uint8")
  end)

  it("reaches its end despite rounding, and gathers no error", function()
    expect.tensor(tl.range(0, 0.3, 0.1), {0, 0.1, 0.2, 3 * 0.1}, "float64")
    expect.plain(tl.range(0, 1000, 0.1)[-2], 9999 * 0.1)
    assert.equal(3, #tl.range(0, 0.29, 0.1))
  end)

  it("is exact at the ends of the integers", function()
    local most, least = math.maxinteger, math.mininteger
    expect.tensor(tl.range(most - 1, most), {most - 1, most})
    expect.tensor(tl.range(least, most, most), {least, -1, most - 1})
  end)

  it("refuses a zero step, no end, and values that do not fit", function()
    expect.refused(function() return tl.range(1, 2, 0) end, "range:", "step")
    expect.refused(function() return tl.range(math.huge) end, "range:")
    expect.refused(function() return tl.range(0 / 0) end, "range:")
    expect.refused(function() return tl.range(256, {dtype = "uint8"}) end, "256", "uint8")
  end)
end)

describe("linspace", function()
  it("spaces a count of values, with both ends exact", function()
    expect.tensor(tl.linspace(0, 1, 5), {0, 0.25, 0.5, 0.75, 1}, "float64")
    expect.tensor(tl.linspace(2, -2, 3, {dtype = "float32"}), {2, 0, -2}, "float32")
    expect.tensor(tl.linspace(0.1, 0.7, 9998)["::9997"], {0.1, 0.7})
    expect.tensor(tl.linspace(3, 9, 1), {3})
    expect.tensor(tl.linspace(3, 9, 0), {})
    expect.refused(function() return tl.linspace(0, 1, -1) end, "linspace:", "-1")
  end)
end)

describe("the matrix makers", function()
  local matrix = tl.range(6):reshape(2, 3)

  it("eye puts ones on a diagonal", function()
    expect.tensor(tl.eye(2), {{1, 0}, {0, 1}}, "float64")
    expect.tensor(tl.eye(2, 3, {k = 1, dtype = "int8"}), {{0, 1, 0}, {0, 0, 1}}, "int8")
    expect.tensor(tl.eye(2, {k = -5}), {{0, 0}, {0, 0}})
  end)

  it("diag builds a matrix, or copies a diagonal", function()
    expect.tensor(tl.diag {1, 2}, {{1, 0}, {0, 2}}, "int64")
    expect.tensor(tl.diag({7}, -1), {{0, 0}, {7, 0}})
    expect.tensor(matrix:diag {k = 1}, {2, 6})
    matrix:diag():fill(0)
    expect.tensor(matrix:diag(), {1, 5})
    expect.refused(function() return tl.ones(1, 1, 1):diag() end, "diag:", "{1, 1, 1}")
  end)

  it("tril and triu zero the other triangle, of each matrix in a batch", function()
    expect.tensor(matrix:tril(), {{1, 0, 0}, {4, 5, 0}}, "int64")
    expect.tensor(matrix:tril(-1), {{0, 0, 0}, {4, 0, 0}})
    expect.tensor(matrix:triu {k = 1}, {{0, 2, 3}, {0, 0, 6}})
    expect.tensor(tl.range(8):reshape(2, 2, 2):triu(), {{{1, 2}, {0, 4}}, {{5, 6}, {0, 8}}})
    expect.tensor(tl.full({2, 2}, 0 / 0):tril(), {{0 / 0, 0}, {0 / 0, 0 / 0}})
    expect.refused(function() return tl.tril {1, 2} end, "tril:", "{2}")
  end)

  it("meshgrid gives a list of grids, in xy or ij order", function()
    local grids = tl.meshgrid(tl.range(3), {0.5, 1.5})
    expect.tensor(grids[1], {{1, 2, 3}, {1, 2, 3}}, "int64")
    expect.tensor(grids[2], {{0.5, 0.5, 0.5}, {1.5, 1.5, 1.5}}, "float64")
    grids = tl.meshgrid {tl.range(3), tl.range(2), indexing = "ij"}
    expect.tensor(grids[1]:set(1, 1, 0), {{0, 1}, {2, 2}, {3, 3}})
    expect.refused(function() return tl.meshgrid(matrix, matrix) end, "meshgrid:", "{2, 3}")
  end)
end)

describe("the properties", function()
  local t = tl.zeros {2, 3, 4, dtype = "int16"}

  it("describe the tensor", function()
    assert.same({{2, 3, 4}, {12, 4, 1}, 3, 24, "int16", device.name, false},
      {t.shape, t.strides, t.ndim, t.size, t.dtype, t.device, t.readonly})
    assert.same({12, -8}, t[":, ::-2, 1"].strides)
    assert.same({0, 1}, {tl.tensor(5).ndim, tl.tensor(5).size})
  end)

  it("T swaps exactly two axes, and mT the last two", function()
    expect.tensor(tl.tensor {{1, 2}}.T, {{1}, {2}})
    assert.same({{2, 4, 3}, {12, 1, 4}}, {t.mT.shape, t.mT.strides})
    expect.refused(function() return t.T end, "T:", "{2, 3, 4}", "mT")
    expect.refused(function() return tl.ones(3).mT end, "mT:", "{3}")
  end)

  it("cannot be changed", function()
    t.shape[1] = 99
    expect.refused(function() t.shape = {24} end, "shape")
    assert.same({2, 3, 4}, t.shape)
  end)
end)
