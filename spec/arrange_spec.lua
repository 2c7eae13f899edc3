-- concat, stack, tile, repeat_each, roll, pad and broadcast_arrays.

local expect = require "spec.support.expect"
local tl = require "tlua"

local function square() return tl.range(4):reshape(2, 2) end

local function repeated(count, value)
  local items = {}
  for i = 1, count do items[i] = value end
  return items
end

describe("concat and stack", function()
  it("join along the first axis, or the one given", function()
    expect.tensor(tl.concat {square(), square().T}, {{1, 2}, {3, 4}, {1, 3}, {2, 4}})
    expect.tensor(tl.concat {square(), square().T, axis = -1}, {{1, 2, 1, 3}, {3, 4, 2, 4}})
    expect.tensor(tl.stack({tl.range(2), tl.range(3, 4)}, -1), {{1, 3}, {2, 4}})
    expect.tensor(tl.stack {tl.tensor(1), tl.tensor(2)}, {1, 2})
  end)

  it("promote tensors, and fit tables and numbers to them", function()
    local bytes = tl.tensor {1, dtype = "uint8"}
    local parts = {bytes, {2, 3}, {}}
    expect.tensor(tl.concat(parts), {1, 2, 3}, "uint8")
    assert.same({2, 3}, parts[2])
    expect.tensor(tl.concat {bytes, {0.5}}, {1, 0.5}, "float64")
    expect.tensor(tl.concat {bytes, tl.tensor {-1, dtype = "int8"}}, {1, -1}, "int16")
    expect.tensor(tl.stack {1, 2.5}, {1, 2.5})
    expect.refused(function() return tl.concat {bytes, {300}} end, "300")
  end)

  it("give new values, even from one part", function()
    local a = square()
    tl.concat {a}:fill(0)
    assert.equal(square(), a)
  end)

  it("compute a pending part without storing it #cpu", function()
    local pending = tl.range(5000) * 2
    local plan = tl.explain(pending)
    expect.plain(tl.concat {pending, {1}}:sum(), 5000 * 5001 + 1)
    assert.equal(plan, tl.explain(pending))
  end)

  it("take long lists #cpu", function()
    local parts = {}
    for i = 1, 20000 do parts[i] = tl.tensor {i, -i} end
    local counting = tl.range(20000)
    assert.is_true(tl.stack(parts, 2) == tl.stack {counting, -counting})
    assert.is_true(tl.concat(parts)["::2"] == counting)
  end)

  it("refuse what does not fit", function()
    expect.refused(function() return tl.concat {square(), tl.zeros(2, 3)} end, "{2, 2}", "{2, 3}")
    expect.refused(function() return tl.stack {tl.range(2), tl.range(3)} end, "{2}", "{3}")
    expect.refused(function() return tl.concat {} end, "empty list")
    expect.refused(function() return tl.concat(square(), square()) end, "one list")
    expect.refused(function() return tl.concat {square(), "x"} end, '"x"')
    expect.refused(function() return tl.concat {tl.tensor(1)} end, "0 axes")
    expect.refused(function() return tl.stack({square()}, 4) end, "axis 4")
    expect.refused(function() return tl.stack {tl.ones(repeated(16, 1))} end, "17 axes")
    expect.refused(function() return tl.concat(repeated(99, tl.ones(1):broadcast_to(1 << 57))) end,
      "2^58")
  end)
end)

describe("tile and repeat_each", function()
  it("repeat the whole, or each position", function()
    expect.tensor(square():tile(2), {{1, 2, 1, 2}, {3, 4, 3, 4}})
    expect.tensor(tl.range(2):tile {2, 1}, {{1, 2}, {1, 2}})
    expect.tensor(square():repeat_each(2), {{1, 2}, {1, 2}, {3, 4}, {3, 4}})
    expect.tensor(square():repeat_each({0, 3}, 2), {{2, 2, 2}, {4, 4, 4}})
    expect.tensor(tl.range(2):repeat_each {2}, {1, 1, 2, 2})
    assert.same({2, 0}, square():tile(0).shape)
    assert.same({3, 0}, tl.zeros(2, 0):repeat_each {1, 2}.shape)
  end)

  it("tile along any number of axes #cpu", function()
    local small = tl.range(512):reshape(repeated(9, 2))
    local wanted = small
    for axis = 1, 9 do wanted = tl.concat({wanted, wanted}, axis) end
    assert.is_true(wanted == small:tile(repeated(9, 2)))
  end)

  it("refuse bad counts", function()
    expect.refused(function() return square():tile(-1) end, "-1")
    expect.refused(function() return square():tile(1 << 58) end, "2^58")
    expect.refused(function() return square():repeat_each(math.maxinteger) end, "2^58")
    expect.refused(function() return square():repeat_each {math.maxinteger, 1} end, "2^58")
    expect.refused(function() return square():repeat_each {1, -2} end, "-2")
    expect.refused(function() return square():repeat_each {1, 2, 3} end, "2 positions", "{3}")
    expect.refused(function() return square():repeat_each(1.5) end, "1.5")
    expect.refused(function() return square():repeat_each(tl.ones(2)) end, "float64")
  end)
end)

describe("roll", function()
  it("moves along the first axis, or those listed, by any shift", function()
    expect.tensor(square():roll(1), {{3, 4}, {1, 2}})
    expect.tensor(square():roll(1, {1, 2}), {{4, 3}, {2, 1}})
    expect.tensor(tl.range(3):roll(math.mininteger), {3, 1, 2})
    assert.same({0, 2}, tl.zeros(0, 2):roll(1).shape)
    expect.refused(function() return square():roll {1, 1} end, "an axis for each", "{1, 1}")
  end)
end)

describe("pad", function()
  it("takes one width, one pair, or a pair for each axis", function()
    expect.tensor(tl.range(2):pad(1), {0, 1, 2, 0})
    expect.tensor(square():pad {0, 1, value = 9}, {{1, 2, 9}, {3, 4, 9}, {9, 9, 9}})
    expect.tensor(square():pad {{0, 0}, {1, 0}}, {{0, 1, 2}, {0, 3, 4}})
    expect.tensor(tl.zeros(0, 1):pad(1, {value = 7}), {{7, 7, 7}, {7, 7, 7}})
  end)

  it("has NumPy's modes", function()
    for mode, wanted in pairs {
      edge = {1, 1, 1, 1, 1, 2, 3, 3}, reflect = {1, 2, 3, 2, 1, 2, 3, 2},
      symmetric = {3, 3, 2, 1, 1, 2, 3, 3}, wrap = {3, 1, 2, 3, 1, 2, 3, 1},
    } do
      expect.tensor(tl.range(3):pad({4, 1}, {mode = mode}), wanted)
    end
  end)

  it("refuses what it cannot mean", function()
    expect.refused(function() return square():pad(-1) end, "-1")
    expect.refused(function() return square():pad(math.maxinteger) end, "2^58")
    expect.refused(function() return square():pad {1, 2, 3} end, "{1, 2, 3}")
    expect.refused(function() return square():pad {{1}, {1}, {1}} end, "2 axes", "3")
    expect.refused(function() return square():pad(1, {value = 0.5}) end, "0.5")
    expect.refused(function() return square():pad(1, {mode = "mirror"}) end, '"reflect"')
    expect.refused(function() return square():pad(1, {mode = "edge", value = 1}) end, "no value")
    expect.refused(function() return tl.zeros(0):pad(1, {mode = "wrap"}) end, "empty axis")
  end)
end)

describe("broadcast_arrays", function()
  it("gives read-only views of one shape, which outlive their arguments", function()
    local views = tl.broadcast_arrays {tl.range(2) + 1, square()[":, 1:1"]}
    collectgarbage()
    expect.tensor(views[1], {{2, 3}, {2, 3}})
    expect.tensor(views[2], {{1, 1}, {3, 3}})
    assert.is_true(views[1].readonly)
    assert.equal(3, #tl.broadcast_arrays(square(), 1, {1, 2}))
    expect.refused(function() return tl.broadcast_arrays(square(), tl.range(3)) end,
      "{2, 2}", "{3}")
  end)
end)
