-- assign, fill, set and the in-place ops. A refused write changes nothing.

local expect = require "spec.support.expect"
local tl = require "tlua"

describe("a write", function()
  local target
  before_each(function() target = tl.tensor {{1.0, 2}, {3, 4}} end)

  for name, case in pairs {
    ["assign a tensor"] = {"assign", {tl.tensor {{5, 6}, {7, 8}}}, {{5, 6}, {7, 8}}},
    ["assign a row"] = {"assign", {{5, 6}}, {{5, 6}, {5, 6}}},
    ["assign a number"] = {"assign", {0}, {{0, 0}, {0, 0}}},
    ["fill"] = {"fill", {0.5}, {{0.5, 0.5}, {0.5, 0.5}}},
    ["set one element"] = {"set", {-1, 1, 9}, {{1, 2}, {9, 4}}},
    ["add a tensor"] = {"add_", {tl.tensor {{10, 20}, {30, 40}}}, {{11, 22}, {33, 44}}},
    ["add a column"] = {"add_", {{{10}, {20}}}, {{11, 12}, {23, 24}}},
    ["add a number"] = {"add_", {10}, {{11, 12}, {13, 14}}},
    ["add a one-element tensor"] = {"add_", {tl.tensor {10}}, {{11, 12}, {13, 14}}},
    ["square"] = {"square_", {}, {{1, 4}, {9, 16}}},
    ["clip"] = {"clip_", {2, 3}, {{2, 2}, {3, 3}}},
    ["compare"] = {"gt_", {2}, {{0, 0}, {1, 1}}},
  } do
    it("can " .. name .. ", and returns its target", function()
      assert.is_true(rawequal(target, tl[case[1]](target, table.unpack(case[2]))))
      expect.tensor(target, case[3], "float64")
    end)
  end

  it("exists for every elementwise op", function()
    local ops = tl.info().ops
    assert.is_true(#ops > 50)
    for _, name in ipairs(ops) do assert.is_function(target[name .. "_"], name) end
  end)

  it("needs a tensor to write to", function()
    expect.refused(function() return tl.add_({1, 2}, 1) end, "add_:", "tensor")
    expect.refused(function() return tl.fill(1, 1) end, "fill:", "tensor")
  end)
end)

describe("a write into another dtype", function()
  it("keeps the target's dtype, and rounds between floats", function()
    local single = tl.ones {2, dtype = "float32"}:add_(tl.tensor {0.1, 1e300})
    expect.tensor(single, {string.unpack("f", string.pack("f", 1.1)), math.huge}, "float32")
    expect.tensor(tl.zeros(2):assign(tl.range(2) + tl.range(2)), {2, 4}, "float64")
  end)

  it("takes integers that fit, and whole numbers from Lua", function()
    local bytes = tl.ones {2, dtype = "uint8"}
    expect.tensor(bytes:add_(tl.tensor {1, 254}), {2, 255}, "uint8")
    expect.tensor(bytes:assign {3.0, 4.0}:set(1, 6 / 3), {2, 4})
    expect.tensor(bytes:assign(tl.tensor {true, false}), {1, 0})
  end)

  it("wraps only where the op itself does", function()
    expect.tensor(tl.tensor {255, dtype = "uint8"}:add_(1), {0})
    expect.refused(function() tl.tensor {255, dtype = "uint8"}:add_(tl.tensor {1}) end, "256")
  end)
end)

-- The fault is in the last element, and the larger size is deferred and split between threads.
for _, length in ipairs {4, 300000} do
  describe(("a refused write to %d elements changes nothing:"):format(length), function()
    local function ones_but_last(value) return tl.ones {length, dtype = "int64"}:set(-1, value) end
    for name, case in pairs {
      ["a fraction"] = {function(t) t:fill(0.5) end, "fill:", "0.5", "astype"},
      ["NaN"] = {function(t) t:set(1, 0 / 0) end, "set:", "nan"},
      ["a number too large"] = {function(t) t[":"] = 1 << 31 end, "2147483648", "int32", "astype"},
      ["a table's fraction"] = {function(t) t[":3"] = {1, 2, 2.5} end, "2.5"},
      ["a float tensor"] = {function(t) t:assign(tl.ones(length)) end, "float64", "astype"},
      ["a float result"] = {function(t) t:div_(1) end, "div_:", "int32", "astype"},
      ["a wide value"] = {function(t) t:assign(ones_but_last(1 << 40)) end, "1099511627776"},
      ["a wide pending value"] = {function(t) t:assign(ones_but_last(1 << 30) * 2) end, "astype"},
      ["a wide sum"] = {function(t) t:add_(ones_but_last(0x7fffffff)) end, "add_:", "2147483654"},
      ["a zero divisor"] = {function(t) t:idiv_(ones_but_last(2) % 2 * 2) end, "idiv_:", "zero"},
      ["another length"] = {function(t) t:mul_ {1, 2, 3} end, "mul_:", "{3}", "{" .. length .. "}"},
      ["a larger shape"] = {function(t) t:add_ {{1}, {2}} end, "add_:", "{2, "},
      ["a read-only view"] = {function(t) t:windows(2)[1] = 0 end, "read-only"},
    } do
      it(name, function()
        local target = tl.full({length}, 7, {dtype = "int32"}):eval()
        expect.refused(function() case[1](target) end, table.unpack(case, 2))
        assert.is_true(target:eq(7):all())
      end)
    end
  end)
end
