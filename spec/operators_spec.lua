-- The operators and their named forms: broadcasting, result dtypes, and options.

local expect = require "spec.support.expect"
local tl = require "tlua"

local function one(dtype) return tl.ones {1, dtype = dtype} end

describe("an operator means for each element what it means in Lua:", function()
  local LEFT, RIGHT = {7, -7, 7, -7, math.maxinteger}, {2, 2, -3, -3, 2}
  for name, code in pairs {add = "a + b", sub = "a - b", mul = "a * b", div = "a / b",
    idiv = "a // b", mod = "a % b", band = "a & b", bor = "a | b", bxor = "a ~ b", shl = "a << b",
    shr = "a >> b", neg = "-a", bnot = "~a"} do
    it(code .. ", or " .. name, function()
      local operator, want = assert(load("local a, b = ...; return " .. code)), {}
      for i = 1, #LEFT do want[i] = operator(LEFT[i], RIGHT[i]) end
      local left, right = tl.tensor(LEFT), code:find("b") and RIGHT or nil
      expect.tensor(operator(left, right), want, name == "div" and "float64" or "int64")
      expect.tensor(right and left[name](left, right) or left[name](left), want)
      if right then expect.plain(operator(LEFT[1], tl.tensor(right))[1], want[1]) end
    end)
  end

  it("a ^ b, or pow", function()
    expect.tensor(tl.tensor {2, 4} ^ {3, -1}, {8, 0.25}, "float64")
    expect.tensor(2 ^ tl.range(2), {2, 4})
    expect.tensor(tl.tensor {9.0}:pow(0.5), {3})
  end)

  it("floats divided by zero", function()
    local signs = tl.tensor {1.0, -1, 0}
    expect.tensor(signs / 0, {math.huge, -math.huge, 0 / 0})
    expect.tensor(signs // 0, {math.huge, -math.huge, 0 / 0})
    expect.tensor(signs % 0, {0 / 0, 0 / 0, 0 / 0})
  end)
end)

describe("a comparison", function()
  local values = tl.tensor {1, 2, 3, 0 / 0}

  it("gives a mask", function()
    expect.tensor(values:eq(2), {false, true, false, false}, "bool")
    expect.tensor(values:ne(2), {true, false, true, true})
    expect.tensor(values:lt(2), {true, false, false, false})
    expect.tensor(values:le(2), {true, true, false, false})
    expect.tensor(values:gt(2), {false, false, true, false})
    expect.tensor(values:ge(2), {false, true, true, false})
  end)

  it("combines with & | and ~", function()
    expect.tensor(values:gt(1) & values:lt(3), {false, true, false, false}, "bool")
    expect.tensor(values:eq(1) | values:eq(3), {true, false, true, false}, "bool")
    expect.tensor(~values:gt(1), {true, false, false, true}, "bool")
  end)
end)

describe("broadcasting", function()
  it("spreads a column and a row over a grid", function()
    local grid = tl.tensor {{10}, {20}, {30}} + tl.tensor {{1, 2, 3, 4}}
    assert.same({3, 4}, grid.shape)
    expect.tensor(grid, {{11, 12, 13, 14}, {21, 22, 23, 24}, {31, 32, 33, 34}})
  end)

  it("treats a number, a 0-d tensor and a one-element tensor alike", function()
    for _, ten in ipairs {10, {10}, tl.tensor(10), tl.tensor {10}} do
      expect.tensor(tl.range(2) + ten, {11, 12})
      expect.tensor(ten + tl.range(2), {11, 12})
    end
  end)

  it("keeps 0-d and empty tensors so", function()
    expect.tensor(tl.tensor(4):sqrt() + 1, 3)
    assert.same({2, 0}, (tl.ones(2, 1) + tl.ones(0)).shape)
  end)

  it("keeps the inputs' order in memory where they agree", function()
    local columns = tl.ones(3, 2).T
    assert.same({1, 2}, (columns + columns * 2).strides)
    assert.same({3, 1}, (columns + tl.ones(2, 3)).strides)
  end)
end)

describe("the result's dtype", function()
  it("of two tensors depends on their dtypes alone", function()
    for a, b, want in ([[int8 uint8 int16  int32 float32 float64  int16 float16 float32
      uint32 int8 int64  float16 bfloat16 float32  uint8 bfloat16 bfloat16  bool int8 int8
      bool bool int64]]):gmatch("(%w+)%s+(%w+)%s+(%w+)") do
      expect.tensor(one(a) + one(b), {2}, want)
    end
    assert.equal("float64", (one("float32") + tl.tensor(1.0)).dtype)
    expect.refused(function() return one("uint64") + one("int8") end, "add:", "uint64", "int8")
  end)

  it("beside a Lua number or table is the tensor's, unless that is of a lower kind", function()
    expect.tensor(one("float16") + 0.5, {1.5}, "float16")
    expect.tensor(one("uint8") + {1, 2}, {2, 3}, "uint8")
    expect.tensor(one("int8") + 0.5, {1.5}, "float64")
    expect.tensor(one("bool") + 1, {2}, "int64")
    expect.refused(function() return one("uint8") + {1, -1} end, "-1", "uint8")
  end)

  it("lets /, ^ and shifts take an integer that does not fit", function()
    expect.tensor(one("uint8") / 1000, {0.001}, "float64")
    expect.tensor(one("uint8") ^ -1000, {1}, "float64")
    expect.tensor(one("uint8") << 1000, {0}, "uint8")
  end)

  it("of integers is float64 for exp, and their own for floor", function()
    expect.near(one("int8"):exp(), {math.exp(1)})
    expect.tensor(one("int8"):floor(), {1}, "int8")
    expect.refused(function() return one("float32") & 1 end, "band:", "float32")
  end)
end)

describe("an elementwise function", function()
  it("gives a number for numbers, and a tensor for a table", function()
    expect.plain(tl.add(1, 2), 3)
    expect.plain(tl.sqrt(4), 2.0)
    expect.plain(tl.lt(1, 2), true)
    expect.tensor(tl.abs {-1, 2}, {1, 2})
  end)

  it("where chooses between two broadcast values", function()
    expect.tensor(tl.where({{true}, {false}}, {1, 2}, 0.5), {{1, 2}, {0.5, 0.5}}, "float64")
  end)

  it("clip takes either bound or both, by position or by name", function()
    local values = tl.range(4)
    expect.tensor(values:clip(2, 3), {2, 2, 3, 3}, "int64")
    expect.tensor(values:clip(2), {2, 2, 3, 4})
    expect.tensor(values:clip(nil, 3), {1, 2, 3, 3})
    expect.tensor(values:clip {max = {1, 1, 9, 9}}, {1, 1, 3, 4})
  end)

  it("gelu is exact unless told otherwise", function()
    expect.near(tl.gelu(1), 0.8413447460685429)
    expect.near(tl.gelu(1, {approximate = "tanh"}), 0.8411919906082768)
    expect.refused(function() return tl.gelu(1, {approximate = true}) end, "gelu:", "approximate")
  end)

  it("isclose takes NumPy's tolerances", function()
    local a, b = {1, 1, math.huge, 0 / 0}, {1 + 1e-6, 1.1, math.huge, 0 / 0}
    expect.tensor(tl.isclose(a, b), {true, false, true, false})
    expect.tensor(tl.isclose(a, b, {rtol = 0, atol = 0}), {false, false, true, false})
    expect.tensor(tl.isclose(a, b, {atol = 0.2, equal_nan = true}), {true, true, true, true})
  end)
end)
