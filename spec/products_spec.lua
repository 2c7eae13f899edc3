-- The products, on examples worked by hand. spec/property/products_spec.lua has the large ones.

local expect = require "spec.support.expect"
local tl = require "tlua"

local nan, inf = 0 / 0, math.huge

describe("matmul", function()
  local function a() return tl.tensor {{1, 2, 3}, {4, 5, 6}} end

  it("multiplies matrices and vectors", function()
    expect.tensor(a():matmul(a().T), {{14, 32}, {32, 77}}, "int64")
    expect.tensor(a():matmul(tl.tensor {1, 0, -1}), {-2, -2})
    expect.tensor(tl.tensor {1, -1}:matmul(a()), {-3, -3, -3})
    expect.plain(a()[1]:matmul(a()[2]), 32)
  end)

  it("broadcasts the axes before the matrices", function()
    local product = tl.ones(5, 1, 2, 3):matmul(tl.ones(4, 3, 7))
    assert.same({5, 4, 2, 7}, product.shape)
    assert.same({3, 3}, {product:min(), product:max()})
    assert.same({4, 7}, tl.ones(3):matmul(tl.ones(4, 3, 7)).shape)
    assert.same({4, 7}, tl.ones(4, 7, 3):matmul(tl.ones(3)).shape)
  end)

  it("can be written over its own input", function()
    local m = tl.tensor {{1.0, 1}, {1, 0}}
    expect.tensor(m:assign(m:matmul(m)), {{2, 1}, {1, 1}})
  end)

  it("gives zeros for an inner length of 0", function()
    expect.tensor(tl.ones(2, 0):matmul(tl.ones(0, 2)), {{0, 0}, {0, 0}}, "float64")
    assert.same({0, 3}, tl.ones(0, 2):matmul(tl.ones(2, 3)).shape)
    expect.plain(tl.ones(0):matmul(tl.ones(0)), 0.0)
  end)

  it("promotes as * does, and lets a table take the tensor's dtype", function()
    expect.tensor(a():astype("float32"):matmul {0.5, 0, 1}, {3.5, 8}, "float32")
    expect.tensor(a():matmul {0.5, 0, 1}, {3.5, 8}, "float64")
    expect.tensor(a():astype("int8"):matmul(a().T:astype("uint8")), {{14, 32}, {32, 77}}, "int16")
    expect.tensor(a():gt(1):matmul(a():gt(1).T), {{2, 2}, {2, 3}}, "int64")
    expect.refused(function() return a():astype("uint8"):matmul {1, 2, 300} end, "300")
  end)

  it("wraps integers, and never passes them through a float", function()
    expect.plain(tl.tensor {100, 100, dtype = "int8"}:matmul {2, 1}, 44)
    expect.plain(tl.tensor {(1 << 53) + 1, 1}:matmul {1, 2}, (1 << 53) + 3)
  end)

  it("sums the 16-bit floats in float32", function()
    for _, dtype in ipairs {"float16", "bfloat16"} do
      local ones = tl.ones {2, 4096, dtype = dtype}
      expect.tensor(ones:matmul(ones.T), {{4096, 4096}, {4096, 4096}}, dtype)
      expect.tensor(ones:vecdot(ones), {4096, 4096}, dtype)
      expect.tensor(tl.einsum("ij,ij->i", ones, ones), {4096, 4096}, dtype)
    end
  end)

  it("keeps a long float32 sum accurate #cpu", function()
    local tenths = tl.full({3000001, 2}, 0.1, {dtype = "float32"})
    local exact = 3000001 * tenths:get(1, 1) ^ 2
    expect.near(tenths.T:matmul(tenths), {{exact, exact}, {exact, exact}}, exact * 1e-5)
    expect.near(tenths:flatten():dot(tenths:flatten()), 2 * exact, exact * 1e-5)
  end)

  it("carries NaN and infinity only where they belong", function()
    local m = tl.tensor {{inf, 1}, {2, 3}}
    expect.tensor(m:matmul(tl.tensor {{1.0, 0, 2}, {1, 1, 1}}), {{inf, nan, inf}, {5, 3, 7}})
  end)

  it("names the shapes that do not fit", function()
    expect.refused(function() return a():matmul(a()) end, "matmul:", "{2, 3} by {2, 3}", "3 and 2")
    expect.refused(function() return a():matmul(2) end, "vectors or matrices")
    expect.refused(function() return tl.ones(2, 1, 1):matmul(tl.ones(3, 1, 1)) end, "{2, 1, 1}")
    expect.refused(function() return a():matmul() end, "got nil")
  end)

  it("copies no transposed or sliced view #cpu", function()
    local big = tl.rand(300, 400)
    local before = tl.counters().allocations
    big["2:, ::2"].T:matmul(big["2:, 3:200"])
    assert.equal(1, tl.counters().allocations - before)
  end)
end)

describe("dot, outer, vecdot and tensordot", function()
  local function cube() return tl.range(12):reshape(2, 3, 2) end

  it("follow NumPy's shapes", function()
    expect.plain(tl.dot({1, 2, 3}, {4, 5, 6}), 32)
    expect.tensor(tl.tensor {1, 2}:dot(3), {3, 6})
    expect.tensor(tl.tensor {{1, 0, 1}}:dot(cube()), {{{6, 8}, {18, 20}}})
    expect.tensor(tl.tensor {1, 2}:outer {10, 20, 30}, {{10, 20, 30}, {20, 40, 60}})
    expect.tensor(cube():vecdot {1, 10}, {{21, 43, 65}, {87, 109, 131}})
    expect.tensor(cube():vecdot(cube(), 1), {{50, 68}, {90, 116}, {146, 180}})
    expect.tensor(cube():tensordot(cube()[1]), {91, 217})
    expect.tensor(cube():tensordot(cube(), {{3, 2}, {3, 2}}), {{91, 217}, {217, 559}})
    expect.tensor(cube():tensordot(tl.tensor {1, 1}, {axes = {1, 1}}),
      {{8, 10}, {12, 14}, {16, 18}})
    expect.plain(cube():tensordot(cube(), 3), 650)
  end)

  it("refuse axes that do not go together", function()
    expect.refused(function() return cube():tensordot(cube()) end, "summed lengths: 3 and 2")
    expect.refused(function() return cube():tensordot(cube(), 4) end, "4 axes")
    expect.refused(function() return cube():tensordot(cube(), {{1, 1}, {1, 3}}) end, "twice")
    expect.refused(function() return cube():tensordot(cube(), {{1, 2}, {1}}) end, "two lists")
    expect.refused(function() return cube():vecdot {1, 2, 3} end, "2 and 3")
    local deep = tl.ones(1, 1, 1, 1, 1, 1, 1, 1, 1)
    expect.refused(function() return deep:outer(deep) end, "18 axes")
  end)
end)

describe("einsum", function()
  local function m() return tl.tensor {{1, 2}, {3, 4}} end

  it("takes traces, diagonals, sums and transposes", function()
    expect.plain(tl.einsum("ii", m()), 5)
    expect.tensor(tl.einsum("ii->i", m()), {1, 4})
    expect.tensor(tl.einsum("ij->j", m()), {4, 6})
    expect.tensor(tl.einsum("ji", m()), {{1, 3}, {2, 4}})
    expect.tensor(tl.einsum(" i j , j k ", m(), m()), {{7, 10}, {15, 22}})
    expect.tensor(tl.einsum("...i,...i->...", m(), {1, 10}), {21, 43})
    expect.tensor(tl.einsum("ij,ij->ij", m(), tl.tensor {{10, 100}}), {{10, 200}, {30, 400}})
  end)

  it("gives values of its own", function()
    local source = m()
    tl.einsum("ij->ji", source):fill(0)
    expect.tensor(source, {{1, 2}, {3, 4}})
  end)

  it("multiplies first the pair that shrinks the most #cpu", function()
    local tall, before = tl.ones(3000, 2), tl.counters().elements
    assert.equal(6000, tl.einsum("ij,kj,k->i", tall, tall, tl.ones(3000))[1])
    expect.at_most(tl.counters().elements - before, 20000, "elements")
    local square = tl.ones(100, 100)
    before = tl.counters().elements
    assert.equal(10000, tl.einsum("ij,jk,k->i", square, square, square[1])[1])
    expect.at_most(tl.counters().elements - before, 200, "elements")
  end)

  it("says what is wrong with the subscripts", function()
    for subscripts, text in pairs {
      ["ij"] = "fewer terms", ["ij,jk,kl"] = "more terms", ["ijk,k"] = "'ijk' does not fit",
      ["ij,j2"] = "from '2'", ["ij,jk->ix"] = "'x' is on no", ["ij,jk->ii"] = "'i' comes twice",
      ["ij,ij"] = "lengths 2 and 3", ["...,jk->k"] = "needs a '...'", ["ij,jk->i,k"] = "one term",
      ["ij,kk"] = "'k' has",
    } do
      expect.refused(function() return tl.einsum(subscripts, m(), tl.ones(2, 3)) end, text)
    end
    expect.refused(function() return tl.einsum("") end, "1 to 32 tensors")
  end)
end)

describe("convolve", function()
  it("has NumPy's modes, whichever vector is longer", function()
    local signal, kernel = tl.tensor {1, 2, 3, 4}, tl.tensor {1, 10}
    expect.tensor(signal:convolve(kernel), {1, 12, 23, 34, 40}, "int64")
    expect.tensor(signal:convolve(kernel, "same"), {1, 12, 23, 34})
    expect.tensor(kernel:convolve(signal, {mode = "valid"}), {12, 23, 34})
    expect.tensor(signal:convolve({1, 10, 100}, "same"), {12, 123, 234, 340})
  end)

  it("filters an image", function()
    local image = tl.range(9):reshape(3, 3)
    expect.tensor(image:convolve({{1, 0}, {0, -1}}, "valid"), {{4, 4}, {4, 4}})
    expect.tensor(image:convolve(tl.ones(3, 3), "same"), {{12, 21, 16}, {27, 45, 33}, {24, 39, 28}})
  end)

  it("does not multiply a NaN or an infinity by what lies outside", function()
    expect.tensor(tl.tensor {1.0, 2, 3}:convolve {nan, 1}, {nan, nan, nan, 3})
    expect.tensor(tl.tensor {1.0, 2, 3}:convolve({1, 1, inf}, "same"), {3, inf, inf})
  end)

  it("refuses what has no answer", function()
    expect.refused(function() return tl.ones(3):convolve(tl.ones(0)) end, "{3} and {0}")
    expect.refused(function() return tl.ones(3, 3):convolve {1, 2} end, "as many axes")
    expect.refused(function() return tl.ones(2, 5):convolve(tl.ones(3, 3), "valid") end, "inside")
    expect.refused(function() return tl.ones(3):convolve({1}, "wrap") end, "'same'")
  end)
end)
