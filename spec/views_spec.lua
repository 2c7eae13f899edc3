-- The functions that give views: what they show, what they share, and what they refuse.

local expect = require "spec.support.expect"
local tl = require "tlua"

local vector, matrix, cube
before_each(function()
  vector, matrix, cube = tl.range(5), tl.range(6):reshape(2, 3), tl.range(24):reshape(2, 3, 4)
end)

local function tables(list)
  local values = {}
  for i, part in ipairs(list) do values[i] = tl.is_tensor(part) and part:totable() or part end
  return values
end

describe("reshape and flatten", function()
  it("keep row-major order, and work out one -1", function()
    expect.tensor(matrix:reshape(3, -1), {{1, 2}, {3, 4}, {5, 6}})
    expect.tensor(matrix.T:reshape {2, 3}, {{1, 4, 2}, {5, 3, 6}})
    expect.tensor(matrix.T:flatten(), {1, 4, 2, 5, 3, 6})
    expect.tensor(tl.tensor {{7}}:reshape {}, 7)
    expect.tensor(tl.tensor(7):flatten(), {7})
    assert.same({3, 0}, tl.ones(0, 2):reshape(3, -1).shape)
  end)

  it("flatten can join a run of axes", function()
    assert.same({2, 12}, cube:flatten(2).shape)
    assert.same({6, 4}, cube:flatten(1, -2).shape)
  end)

  it("copy only if they must, and then are read-only", function()
    assert.same({2}, cube["..., ::2"]:flatten().strides)
    assert.is_false(cube.mT:reshape(2, 2, 2, 3).readonly)
    assert.is_true(cube.mT:flatten().readonly)
    assert.is_true(cube.mT:flatten()["2:"].readonly)
  end)

  it("refuse a shape of another size", function()
    expect.refused(function() return matrix:reshape(4, 2) end, "reshape:", "{2, 3}", "{4, 2}")
    expect.refused(function() return matrix:reshape(4, -1) end, "{4, -1}")
    expect.refused(function() return matrix:reshape(-1, -1) end, "{-1, -1}")
    expect.refused(function() return tl.ones(0):reshape(0, -1) end, "{0, -1}")
  end)
end)

describe("reordering axes", function()
  it("transpose swaps two, or reverses all", function()
    assert.same({1, 4, 12}, cube:transpose(1, -1).strides)
    assert.same({4, 3, 2}, cube:transpose().shape)
    expect.refused(function() return cube:transpose(1, 4) end, "transpose:", "axis 4")
    expect.refused(function() return cube:transpose(3, 1, 2) end, "permute")
  end)

  it("permute names each once", function()
    assert.same({4, 2, 3}, cube:permute(3, 1, 2).shape)
    expect.plain(cube:permute {-1, 1, 2}:get(4, 1, 2), 8)
    expect.refused(function() return cube:permute(1, 2) end, "permute:", "{1, 2}", "{2, 3, 4}")
    expect.refused(function() return cube:permute(1, 1, 2) end, "{1, 1, 2}")
    expect.refused(function() return cube:permute(0, 1, 2) end, "counts from 1")
  end)

  it("moveaxis leaves the others in order", function()
    assert.same({3, 4, 2}, cube:moveaxis(1, -1).shape)
    assert.same({4, 3, 2}, cube:moveaxis({1, 2}, {3, 2}).shape)
    expect.refused(function() return cube:moveaxis({1, 2}, {3, 3}) end, "moveaxis:", "{3, 3}")
  end)
end)

describe("axes of length 1", function()
  it("squeeze drops all of them, or those named", function()
    local padded = tl.ones(1, 2, 1, 1)
    assert.same({2}, padded:squeeze().shape)
    assert.same({1, 2, 1}, padded:squeeze(-1).shape)
    assert.same({2, 1}, padded:squeeze {axis = {1, 3}}.shape)
    expect.tensor(tl.ones(1, 1):squeeze(), 1)
    expect.refused(function() return padded:squeeze(2) end, "squeeze:", "length 2", "{1, 2, 1, 1}")
  end)

  it("expand_dims adds one at its place in the result", function()
    assert.same({1, 2, 3}, matrix:expand_dims().shape)
    assert.same({2, 1, 3}, matrix:expand_dims(2).shape)
    assert.same({2, 3, 1}, matrix:expand_dims {axis = -1}.shape)
    expect.refused(function() return matrix:expand_dims(4) end, "expand_dims:", "axis 4")
  end)
end)

it("flip reverses the first axis, or those named", function()
  expect.tensor(matrix:flip(), {{4, 5, 6}, {1, 2, 3}})
  expect.tensor(matrix:flip(-1), {{3, 2, 1}, {6, 5, 4}})
  expect.tensor(matrix:flip {1, 2}, {{6, 5, 4}, {3, 2, 1}})
  expect.tensor(tl.ones(0):flip(), {})
end)

describe("broadcasting", function()
  it("broadcast_to repeats with a stride of 0, read-only", function()
    local wide = tl.broadcast_to({{1}, {2}}, {1, 2, 3})
    expect.tensor(wide, {{{1, 1, 1}, {2, 2, 2}}})
    assert.same({0, true}, {wide.strides[3], wide.readonly})
    expect.refused(function() return matrix:broadcast_to(3) end, "broadcast_to:", "{2, 3}", "{3}")
    expect.refused(function() return matrix:broadcast_to(2, 1) end, "{2, 1}")
  end)

  it("broadcast_shapes gives the common shape", function()
    assert.same({5, 3, 4}, tl.broadcast_shapes({3, 1}, {4}, {5, 1, 1}))
    assert.same({2, 0}, tl.broadcast_shapes {{2, 1}, {0}, {}})
    expect.refused(function() return tl.broadcast_shapes({3, 4}, {5}) end, "{3, 4}", "{5}")
  end)
end)

it("diagonal takes an offset and two axes, and puts the diagonal last", function()
  expect.tensor(matrix:diagonal(), {1, 5})
  expect.tensor(matrix:diagonal(1), {2, 6})
  expect.tensor(matrix:diagonal {offset = -1}, {4})
  expect.tensor(matrix:diagonal(9), {})
  expect.tensor(cube:diagonal(0, 2, 3), {{1, 6, 11}, {13, 18, 23}})
  expect.tensor(cube:diagonal {axis1 = 1, axis2 = -1}, {{1, 14}, {5, 18}, {9, 22}})
  expect.refused(function() return matrix:diagonal(0, 1, 1) end, "diagonal:")
end)

describe("windows", function()
  it("slide along an axis, and append one", function()
    expect.tensor(vector:windows(4), {{1, 2, 3, 4}, {2, 3, 4, 5}})
    expect.tensor(vector:windows(2, 1, 2), {{1, 2}, {3, 4}})
    expect.tensor(matrix:windows(2, {axis = 2}), {{{1, 2}, {2, 3}}, {{4, 5}, {5, 6}}})
    expect.tensor(matrix:windows(2), {{{1, 4}, {2, 5}, {3, 6}}})
  end)

  it("are read-only only if they overlap", function()
    assert.is_true(vector:windows(3).readonly)
    vector:windows(2, {step = 3}):fill(0)
    expect.tensor(vector, {0, 0, 3, 0, 0})
  end)

  it("must fit, and move", function()
    expect.refused(function() return vector:windows(6) end, "windows:", "6", "5")
    expect.refused(function() return vector:windows(2, 1, 0) end, "windows:", "step")
  end)
end)

describe("as_strided", function()
  it("counts from the view's first element", function()
    expect.tensor(vector:as_strided({2, 2}, {2, 1}), {{1, 2}, {3, 4}})
    expect.tensor(vector["3:"]:as_strided({3}, {-1}), {3, 2, 1})
    expect.tensor(vector["3:"]:as_strided({2}, {1}, 1), {4, 5})
    assert.is_true(vector:as_strided({2, 2}, {1, 1}).readonly)
  end)

  it("stays inside the storage", function()
    for _, case in ipairs {{6, 1}, {2, -1}, {1, 1, 5}, {1, 1, -1}, {5, 1 << 62}} do
      expect.refused(function() return vector:as_strided({case[1]}, {case[2]}, case[3]) end,
        "as_strided:")
    end
    expect.refused(function() return vector:as_strided({2, 2}, {1}) end, "{2, 2}", "{1}")
  end)
end)

describe("taking apart", function()
  it("split makes equal parts, or parts of the given lengths", function()
    assert.same({{{1, 2, 3}}, {{4, 5, 6}}}, tables(matrix:split(2)))
    assert.same({{1, 2}, {}, {3, 4, 5}}, tables(vector:split {2, 0, 3}))
    assert.same({{{1}, {4}}, {{2, 3}, {5, 6}}}, tables(matrix:split({1, 2}, -1)))
    expect.refused(function() return vector:split(2) end, "split:", "5", "2 equal parts")
    expect.refused(function() return vector:split {2, 2} end, "split:", "5")
    expect.refused(function() return vector:split {} end, "split:")
  end)

  it("unstack drops the axis, down to Lua values", function()
    assert.same({{1, 2, 3}, {4, 5, 6}}, tables(matrix:unstack()))
    assert.same({{1, 4}, {2, 5}, {3, 6}}, tables(matrix:unstack(2)))
    assert.same({1, 2, 3, 4, 5}, vector:unstack())
  end)
end)

describe("a view", function()
  for _, code in ipairs {"t:reshape(-1)", "t:flatten()", "t.T", "t.mT", "t:transpose(1, 2)",
    "t:permute(2, 1)", "t:moveaxis(1, 2)", "t:squeeze()", "t:expand_dims()", "t:flip()",
    "t:diagonal()", "t:windows(1)", "t:as_strided({1}, {1})", "t:split(2)[1]", "t:unstack()[1]"} do
    it("made by " .. code .. " writes through, even to a pending result", function()
      for _, length in ipairs {2, 100} do
        local original = tl.ones(length, length) + 1
        local view = assert(load("local t = ...; return " .. code))(original)
        view:fill(0)
        assert.same({0, original.size - view.size}, {original:get(1, 1), original:count_nonzero()})
      end
    end)
  end
end)
