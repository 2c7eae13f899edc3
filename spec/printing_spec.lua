-- tostring: aligned values, then the dtype and the shape. A large tensor shows only its corners.

local device = require "spec.support.device"
local tl = require "tlua"

local PLACE = device.is_gpu and " on " .. device.name or ""

local function prints(tensor, ...)
  assert.equal(table.concat({...}, "\n") .. PLACE, tostring(tensor))
end

describe("a printed tensor", function()
  it("has its columns aligned on the right", function()
    prints(tl.tensor {{1, -20}, {300, 4}, dtype = "int16"},
      "{{  1, -20},",
      " {300,   4}}  int16 {2, 2}")
    prints(tl.tensor {true, false}, "{ true, false}  bool {2}")
  end)

  it("has a blank line between its matrices", function()
    prints(tl.range(8):reshape(2, 2, 2),
      "{{{1, 2},",
      "  {3, 4}},",
      "",
      " {{5, 6},",
      "  {7, 8}}}  int64 {2, 2, 2}")
  end)

  it("follows a view's own order", function()
    prints(tl.range(4):reshape(2, 2).T["::-1"], "{{2, 4},", " {1, 3}}  int64 {2, 2}")
  end)

  it("may have no axes, or no elements", function()
    prints(tl.tensor(5), "5  int64 {}")
    prints(tl.zeros(0), "{}  float64 {0}")
    prints(tl.zeros {2, 0, dtype = "uint8"}, "{}  uint8 {2, 0}")
  end)

  it("shows integers in full, and uint64 unsigned", function()
    prints(tl.tensor {math.mininteger}, "{-9223372036854775808}  int64 {1}")
    prints(tl.tensor {-1}:astype("uint64"), "{18446744073709551615}  uint64 {1}")
  end)

  it("wraps a long row, and loses none of it", function()
    local values = tostring(tl.range(1000)):match("^(%b{})  int64 {1000}")
    for line in values:gmatch("[^\n]+") do assert.is_true(#line <= 80, line) end
    local numbers = assert(load("return " .. values))()
    for i = 1, 1000 do assert.equal(i, numbers[i]) end
  end)

  it("is the same text from the method", function()
    assert.equal("{1, 2}  int64 {2}" .. PLACE, tl.range(2):tostring())
  end)
end)

describe("printed floats", function()
  it("share the fewest decimals that tell them, from one to six", function()
    prints(tl.tensor {1.0, 20}, "{ 1.0, 20.0}  float64 {2}")
    prints(tl.tensor {1.5, -0.125}, "{ 1.500, -0.125}  float64 {2}")
    prints(tl.tensor {2 / 3}, "{0.666667}  float64 {1}")
    for _, dtype in ipairs {"float16", "bfloat16", "float32"} do
      prints(tl.tensor {0.1, dtype = dtype}, "{0.1}  " .. dtype .. " {1}")
    end
  end)

  it("take exponents if any is very large or small", function()
    prints(tl.tensor {1e10, 2.5}, "{1.0e+10, 2.5e+00}  float64 {2}")
    prints(tl.tensor {1e-7, 1}, "{1.0e-07, 1.0e+00}  float64 {2}")
  end)

  it("include NaN without a sign, the infinities and -0", function()
    prints(tl.tensor {0 / 0, -(0 / 0), 1 / 0, -1 / 0, -0.0, 1.5},
      "{ nan,  nan,  inf, -inf, -0.0,  1.5}  float64 {6}")
  end)
end)

describe("a large tensor", function()
  it("shows three positions at each end of each axis", function()
    prints(tl.range(1001), "{   1,    2,    3, ...,  999, 1000, 1001}  int64 {1001}")
    prints(tl.range(5000):reshape(50, 100),
      "{{   1,    2,    3, ...,   98,   99,  100},",
      " { 101,  102,  103, ...,  198,  199,  200},",
      " { 201,  202,  203, ...,  298,  299,  300},",
      " ...,",
      " {4701, 4702, 4703, ..., 4798, 4799, 4800},",
      " {4801, 4802, 4803, ..., 4898, 4899, 4900},",
      " {4901, 4902, 4903, ..., 4998, 4999, 5000}}  int64 {50, 100}")
  end)

  it("shows the values of a pending result", function()
    prints(tl.range(10000) % 7, "{1, 2, 3, ..., 2, 3, 4}  int64 {10000}")
  end)

  it("is not read beyond its corners", function()
    prints(tl.tensor {7}:broadcast_to(1 << 50), "{7, 7, 7, ..., 7, 7, 7}  int64 {1125899906842624}")
    prints(tl.zeros(2000):set(1000, 1e30), "{0.0, 0.0, 0.0, ..., 0.0, 0.0, 0.0}  float64 {2000}")
  end)

  it("stays short with sixteen axes", function()
    local shape = {}
    for axis = 1, 16 do shape[axis] = 8 end
    local _, shown = tostring(tl.tensor(7):broadcast_to(shape)):gsub("7", "")
    assert.is_true(shown >= 6 and shown <= 1000)
  end)
end)
