-- Every form of key, read and assigned, and the errors that wrong ones give.

local expect = require "spec.support.expect"
local tl = require "tlua"

local vector, matrix
before_each(function() vector, matrix = tl.range(10, 50, 10), tl.range(12):reshape(3, 4) end)

describe("a position", function()
  it("drops its axis, down to a Lua value", function()
    expect.tensor(matrix[2], {5, 6, 7, 8})
    expect.tensor(matrix[{-1}], {9, 10, 11, 12})
    for _, value in ipairs {matrix[2][3], matrix[{2, 3}], matrix["2, 3"], matrix[{-2, -2}],
      matrix:get(2, 3), matrix:get {2, -2}, matrix["..., 3"][2]} do
      expect.plain(value, 7)
    end
  end)

  it("may be a whole float", function()
    local half = 4 / 2
    assert.same({20, 20, 20}, {vector[half], vector[{half}], vector:get(half)})
    expect.tensor(vector[half .. ":" .. 2 * half], {20, 30, 40})
    expect.tensor(vector[{{half, -1, half}}], {20, 40})
  end)

  it("gives nil one past the end, and only when read alone", function()
    assert.is_nil(vector[6])
    assert.is_nil(matrix[4])
    assert.is_nil(tl.ones(0)[1])
    expect.refused(function() return vector[{6}] end, "position 6")
    expect.refused(function() vector[6] = 0 end, "position 6")
  end)

  it("outside its axis gives the position, the axis and its length", function()
    expect.refused(function() return vector[7] end, "position 7", "axis 1", "length 5")
    expect.refused(function() return matrix["1, -5"] end, "position -5", "axis 2", "length 4")
    expect.refused(function() return matrix:get(1, 0) end, "get:", "axis 2", "counts from 1")
    expect.refused(function() return vector[math.mininteger] end, "-9223372036854775808")
  end)
end)

describe("a range", function()
  for _, case in ipairs {
    {"2:4", {2, 4}, {20, 30, 40}},
    {":", {}, {10, 20, 30, 40, 50}},
    {"3:3", {3}, {30}},
    {"-2:", {-2, -1}, {40, 50}},
    {":-4", {1, -4}, {10, 20}},
    {"::2", {1, -1, 2}, {10, 30, 50}},
    {"2::2", {2, 5, 2}, {20, 40}},
    {"::-1", {-1, 1, -1}, {50, 40, 30, 20, 10}},
    {"4:1:-2", {4, 1, -2}, {40, 20}},
    {" 2 : : 9 ", {2, 5, math.maxinteger}, {20}},
    {"4:2", {4, 2}, {}},
    {"2:4:-1", {2, 4, -1}, {}},
    {"6:", {6, 5}, {}},
    {":0", {1, 0}, {}},
    {":-6", {1, -6}, {}},
  } do
    local text, list, want = table.unpack(case)
    it(("%q means the same as a table, read or assigned"):format(text), function()
      expect.tensor(vector[text], want)
      expect.tensor(vector[{list}], want)
      local rest = vector:sum() - tl.sum(want)
      vector[text] = 0
      assert.equal(rest, vector:sum())
    end)
  end

  it("is never cut to fit", function()
    expect.refused(function() return vector["2:6"] end, "position 6", "length 5")
    expect.refused(function() return vector["7:"] end, "position 7")
    expect.refused(function() return vector["-6:"] end, "position -6")
    expect.refused(function() return vector["0:2"] end, "counts from 1")
    expect.refused(function() return vector[{{1, 5, 0}}] end, "step")
  end)
end)

describe("a key of several entries", function()
  it("leaves the axes that it does not name whole", function()
    expect.tensor(matrix["2:3, ::2"], {{5, 7}, {9, 11}})
    expect.tensor(matrix[{{}, 2}], {2, 6, 10})
    expect.tensor(matrix[{{3}, {1, 2}}], {{9, 10}})
    assert.equal(matrix, matrix[{}])
  end)

  it("takes new axes and one ellipsis", function()
    assert.same({3, 1, 4}, matrix[":, new"].shape)
    assert.same({1, 3, 4}, matrix["new"].shape)
    assert.same({3, 4, 1}, matrix[{tl.ellipsis, tl.newaxis}].shape)
    expect.tensor(matrix["..., ::-1"][1], {4, 3, 2, 1})
    expect.tensor(matrix[{2, tl.newaxis, 3}], {7})
    expect.plain(matrix["2, ..., 3"], 7)
    expect.refused(function() return matrix["..., ..."] end, "...")
  end)

  it("cannot name more axes than there are", function()
    expect.refused(function() return matrix[{1, 2, 3}] end, "3 axes", "{3, 4}")
    expect.refused(function() return tl.tensor(5)[1] end, "1 axis", "{}")
    expect.refused(function() return matrix:get(1) end, "get:", "{3, 4}")
  end)
end)

describe("any other key", function()
  it("that is a name is a property, a method or nil", function()
    assert.equal(tl.sum, matrix.sum)
    assert.is_nil(matrix.no_such_thing)
    assert.is_nil(matrix.zeros)
    expect.refused(function() matrix.label = 1 end, "label")
  end)

  it("that is text which cannot be read is quoted", function()
    local texts = {"", "1,", "1,,2", "1:2:3:4", "1.5", "1 2", "a:b", "..", "[1]", "newer, 1"}
    for _, text in ipairs(texts) do
      expect.refused(function() return matrix[text] end, '"' .. text .. '"')
    end
  end)

  it("that is a boolean points to eq", function()
    expect.refused(function() return vector[vector == 0] end, ":eq()")
    expect.refused(function() vector[vector == 0] = 1 end, ":eq()")
    expect.refused(function() return matrix[{1, true}] end, ":eq()")
  end)

  it("is refused", function()
    expect.refused(function() return vector[1.5] end, "1.5")
    expect.refused(function() return vector[nil] end, "nil")
    expect.refused(function() return vector[print] end, "function")
    expect.refused(function() return matrix[{nil, 2}] end, "nil")
    expect.refused(function() return vector[{{1, 2, 3, 4}}] end, "{first, last, step}")
  end)
end)

describe("assigning to a key", function()
  it("broadcasts a number, a table or a tensor", function()
    matrix[1] = 0
    matrix["2:3, ::2"] = {-1, -2}
    matrix[{{}, {4}}] = tl.tensor {{7}, {8}, {9}}
    matrix[{2, 2}] = tl.tensor(60)
    matrix["3, 2"] = tl.tensor {70}
    expect.tensor(matrix, {{0, 0, 0, 7}, {-1, 60, -2, 8}, {-1, 70, -2, 9}})
  end)

  it("works through a chain of views, and on a 0-d tensor", function()
    matrix.T[4]["::-1"][1] = 0
    expect.plain(matrix:get(3, 4), 0)
    local single = tl.tensor(1)
    single["..."] = 2
    expect.tensor(single, 2)
  end)

  it("refuses a value of the wrong shape or type", function()
    expect.refused(function() matrix[1] = {1, 2} end, "{2}", "{4}")
    expect.refused(function() vector[1] = vector end, "{5}", "{}")
    expect.refused(function() vector[1] = nil end, "nil")
    expect.refused(function() vector[1] = "1" end, '"1"')
    expect.tensor(vector, {10, 20, 30, 40, 50})
  end)
end)
