-- The functions about dtypes, and the names and idioms that docs/numpy.md lists.

local expect = require "spec.support.expect"
local process = require "spec.support.process"
local tl = require "tlua"

describe("the dtype functions", function()
  it("promote as the ops do", function()
    assert.equal("int16", tl.result_type("int8", tl.ones {1, dtype = "uint8"}, 1000))
    assert.equal("float64", tl.result_type("int8", 0.5))
    assert.equal("float32", tl.result_type(0.5, "float16", "bfloat16"))
    expect.refused(function() tl.result_type("uint64", "int8") end, "uint64")
    expect.refused(tl.result_type, "nil")
    assert.same({true, false, false}, {tl.can_cast("int16", "float32"),
      tl.can_cast("int32", "float32"), tl.can_cast("int8", "uint64")})
  end)

  it("know each dtype's kind", function()
    assert.same({true, false, true, false, true}, {tl.isdtype("uint8", "integral"),
      tl.isdtype("uint8", "signed integer"), tl.isdtype(tl.ones(1), "real floating"),
      tl.isdtype("bool", "numeric"), tl.isdtype("bool", "bool")})
    expect.refused(function() tl.isdtype("bool", "whole") end, "'integral'")
  end)

  it("know each dtype's limits", function()
    assert.same({bits = 8, min = -128, max = 127}, tl.iinfo("int8"))
    assert.same({bits = 64, min = math.mininteger, max = math.maxinteger}, tl.iinfo(tl.range(1)))
    assert.same({bits = 16, min = 0, max = 65535}, tl.iinfo("uint16"))
    assert.same({bits = 16, eps = 2 ^ -10, min = -65504, max = 65504, smallest_normal = 2 ^ -14},
      tl.finfo("float16"))
    assert.same({2 ^ -7, 0x1.fep127}, {tl.finfo("bfloat16").eps, tl.finfo("bfloat16").max})
    assert.equal(0x1.fffffffffffffp1023, tl.finfo("float64").max)
    expect.refused(function() tl.finfo("int8") end, "a float dtype")
  end)
end)

describe("the page for NumPy's users", function()
  local page = process.read_file("docs/numpy.md")

  it("lists only names that exist", function()
    for heading, names in pairs {["in `tl`:"] = tl, ["in `tl.linalg`:"] = tl.linalg} do
      local count = 0
      for name in page:match(heading .. "\n\n(.-)\n\n"):gmatch("`(.-)`") do
        count = count + (assert(names[name], name) and 1)
      end
      assert.is_true(count > 20)
    end
  end)

  it("gives only idioms that run", function()
    local count = 0
    for column in page:match("The rest, for.*"):gmatch("|([^|\n]*)|\n") do
      for idiom in column:gmatch("`(.-)`") do
        local scope = {tl = tl, math = math, a = tl.tensor {{1, 2}, {3, 4}},
          b = tl.ones {2, 2, dtype = "int64"}}
        count = count + (assert(assert(load("return " .. idiom, idiom, "t", scope))(), idiom) and 1)
      end
    end
    assert.is_true(count > 40)
  end)
end)
