-- How a tensor answers Lua's own protocols: #, pairs, ipairs, ==, <, <= and <close>.

local expect = require "spec.support.expect"
local tl = require "tlua"

describe("#", function()
  it("is the length of the first axis", function()
    assert.same({2, 3, 0, 4}, {#tl.ones(2, 3), #tl.ones(2, 3).T, #tl.ones(0, 3), #tl.ones(4, 0)})
  end)

  it("lets the table library read a vector", function()
    assert.equal("1 2 3", table.concat(tl.range(3), " "))
    assert.same({3, 2, 1}, {table.unpack(tl.range(3):flip())})
  end)

  it("is refused for a 0-d tensor", function()
    expect.refused(function() return #tl.tensor(5) end, "0-d", ":item()")
  end)
end)

for name, iterate in pairs {pairs = pairs, ipairs = ipairs} do
  describe(name, function()
    local function visits(tensor)
      local seen = {}
      for position, item in iterate(tensor) do
        seen[#seen + 1] = {position, tl.is_tensor(item) and item:totable() or item}
      end
      return seen
    end

    it("gives a vector's values in order, false among them", function()
      assert.same({{1, 0.5}, {2, 1.5}}, visits(tl.tensor {0.5, 1.5}))
      assert.same({{1, false}, {2, true}}, visits(tl.tensor {false, true}))
      assert.same({}, visits(tl.ones(0, 3)))
    end)

    it("gives a matrix's rows, as views", function()
      local matrix = tl.tensor {{1, 2}, {3, 4}}
      assert.same({{1, {1, 3}}, {2, {2, 4}}}, visits(matrix.T))
      for position, row in iterate(matrix) do row:mul_(position) end
      expect.tensor(matrix, {{1, 2}, {6, 8}})
    end)

    it("is refused for a 0-d tensor", function()
      expect.refused(function() visits(tl.tensor(5)) end)
    end)
  end)
end

describe("==", function()
  it("compares values, whatever their dtype or layout", function()
    assert.is_true(tl.tensor {{1, 2}, {3, 4}} == tl.tensor {{1.0, 3}, {2, 4}}.T)
    assert.is_true(tl.tensor {0.0} == tl.tensor {-0.0})
    assert.is_true(tl.range(50000) * 2 == tl.range(2, 100000, 2))
    assert.is_true(tl.range(50000) ~= tl.range(50000):set(-1, 0))
    assert.is_true(tl.tensor {0 / 0} ~= tl.tensor {0 / 0})
  end)

  it("compares shapes, and does not broadcast", function()
    assert.is_true(tl.ones(0, 2) == tl.zeros(0, 2))
    assert.is_true(tl.ones(0, 2) ~= tl.ones(2, 0))
    assert.is_true(tl.ones(3) ~= tl.ones(1))
    assert.is_true(tl.tensor {1} ~= tl.tensor(1))
  end)

  it("tells uint64 from a signed integer with the same bits", function()
    assert.is_true(tl.tensor {7, dtype = "uint64"} == tl.tensor {7})
    assert.is_true(tl.tensor {-1}:astype("uint64") ~= tl.tensor {-1})
  end)

  it("is false beside anything but a tensor", function()
    for _, other in ipairs {1, {1}, "1", io.stdout} do
      assert.is_false(tl.tensor {1} == other or other == tl.tensor {1})
    end
  end)
end)

describe("< and <=", function()
  it("order one-element tensors and numbers as Lua orders numbers", function()
    local values = {-1, 2, 2.0, 2.5, 0 / 0}
    for _, a in ipairs(values) do
      for _, b in ipairs(values) do
        local forms = {{tl.tensor(a), b}, {a, tl.tensor {b}}, {tl.tensor {{a}}, tl.tensor(b)}}
        for _, pair in ipairs(forms) do
          local x, y = pair[1], pair[2]
          assert.same({a < b, a <= b, a > b, a >= b}, {x < y, x <= y, x > y, x >= y})
        end
      end
    end
  end)

  it("point to the masks for any other size", function()
    expect.refused(function() return tl.ones(2) < 1 end, "{2}", ":lt()")
    expect.refused(function() return 1 <= tl.ones(0) end, "{0}", ":le()")
  end)
end)

describe("<close>", function()
  it("frees the handle at the end of its block, and leaves its views", function()
    local escaped, view
    do
      local tensor <close> = tl.range(3)
      escaped, view = tensor, tensor["2:"]
    end
    expect.refused(function() return escaped[1] end, "freed")
    assert.equal("freed tensor", tostring(escaped))
    expect.tensor(view, {2, 3})
  end)

  it("gives the memory back when an error ends the block, and keeps the error", function()
    assert.equal("8\nfalse\tstop\n0", expect.output [[
      collectgarbage("stop")
      print(pcall(function()
        local tensor <close> = tl.ones(1 << 20):eval()
        print(tl.memory().live >> 20)
        error("stop", 0)
      end))
      print(tl.memory().live)
    ]])
  end)

  it("accepts a tensor that was freed already", function()
    local tensor <close> = tl.ones(3)
    tensor:free()
    expect.refused(function() return #tensor end, "freed")
  end)
end)
