-- JSON files.

local expect = require "spec.support.expect"
local files = require "spec.support.files"
local tl = require "tlua"

local folder
setup(function() folder = files.folder() end)
teardown(function() folder:remove() end)

describe("loading JSON", function()
  local function load(text, options) return folder:load("a.json", text, options) end

  it("gives Lua values, past a BOM and CRLF", function()
    files.assert_same({a = {1, 1.0, -2e3, true, {}}, ["Ġ"] = "\0😀\n", ["1"] = {}},
      load('\xEF\xBB\xBF{"a": [1, 1.0, -2e3, true, []],\r\n'
        .. '"\\u0120": "\\u0000\\ud83d\\ude00\\n", "1": {}}\r\n'))
  end)

  it("gives nil for null, or what the option says", function()
    assert.same({{[2] = 1}, {}}, load('[[null, 1], {"a": null}]'))
    assert.same({false, {a = false}}, load('[null, {"a": null}]', {null = false}))
  end)

  it("makes floats of integers past 64 bits, and of no others", function()
    files.assert_same({1e30, math.maxinteger, -2.0 ^ 63, '"99999999999999999999', 0.1},
      load([=[[1000000000000000019884624838656, 9223372036854775807, -9223372036854775809,
        "\"99999999999999999999", 0.100000000000000000000001]]=]))
  end)

  it("says where the text is wrong", function()
    expect.refused(function() load('{"a": 1,\n "b": NaN}') end, "a.json", "line 2", "NaN")
    expect.refused(function() load("[1] [2]") end, "line 1, column 5")
    expect.refused(function() load("[1e999]") end, "overflow")
    expect.refused(function() load("\xFF\xFE[\0]\0") end, "UTF-16")
    for _, depth in ipairs {101, 100000} do
      expect.refused(function() load(("["):rep(depth) .. ("]"):rep(depth)) end, "limit of 100")
    end
  end)

  it("counts its tree against the memory limit", function()
    finally(function() tl.set_memory_limit(nil) end)
    tl.set_memory_limit(8 << 20)
    expect.refused(function() load("[" .. ("{},"):rep(100000) .. "{}]") end, "out of memory")
  end)
end)

describe("saving JSON", function()
  local function text(value, options) return folder:save("a.json", value, options) end

  it("sorts keys, escapes text and keeps floats apart from integers", function()
    assert.equal('{"a":[1,1.0,-0.0,0.1,-123.456,1e+300,false],"b":"\\"\\\\\\n\\u0001é","c":{}}\n',
      text {c = {}, b = '"\\\n\1é', a = {1, 1.0, -0.0, 0.1, -123.456, 1e300, false}})
  end)

  it("writes tensors as nested lists", function()
    assert.equal("[[[1,3],[2,4]],[0.1,1e-07],[18446744073709551615],[[],[]],true]\n",
      text {tl.range(4):reshape(2, 2).T, tl.tensor {0.1, 1e-7, dtype = "float32"},
        tl.tensor {-1, dtype = "uint64"}, tl.zeros(2, 0), tl.tensor(true)})
  end)

  it("indents on request, with a row to a line", function()
    assert.equal('{\n "m": [\n  [1,2]\n ],\n "n": {}\n}\n',
      text({m = tl.tensor {{1, 2}}, n = {}}, {indent = 1}))
  end)

  it("writes every float so that it reads back the same", function()
    math.randomseed(1)
    local values = {}
    for exponent = -40, 70 do
      for _, gap in ipairs {0, 2 ^ -53, 2 ^ -24} do
        values[#values + 1] = (1 - gap) * 2 ^ exponent
      end
      for _ = 1, 40 do values[#values + 1] = (math.random() - 0.5) * 2 ^ exponent end
    end
    files.assert_same(values, folder:round_trip("a.json", values))
    local singles = tl.tensor(values):astype("float32")
    files.assert_same(singles, tl.tensor(folder:round_trip("a.json", singles)):astype("float32"))
  end)

  it("refuses what would not come back", function()
    expect.refused(function() text {tl.tensor {math.huge}} end, "infinity")
    expect.refused(function() text {1, a = 2} end, "the key 1")
    expect.refused(function() text {["a\0"] = 2} end, "0 byte")
    for _, bytes in ipairs {"\x80", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80"} do
      expect.refused(function() text {bytes} end, "UTF-8")
    end
    expect.refused(function() text(tl.zeros(1 << 50, 0)) end, "memory limit")
  end)
end)
