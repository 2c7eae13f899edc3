-- elements, chunks and map.

local expect = require "spec.support.expect"
local tl = require "tlua"

local matrix
before_each(function() matrix = tl.range(6):reshape(2, 3) end)

describe("elements", function()
  local function visits(t)
    local seen = {}
    for value, i, j, k in t:elements() do
      seen[#seen + 1] = ("%s@%s%s%s"):format(value, i or "", j or "", k or "")
    end
    return table.concat(seen, " ")
  end

  it("visits a 0-d tensor once, and an empty one never", function()
    assert.equal("5@", visits(tl.tensor(5)))
    assert.equal("", visits(tl.ones(2, 0)))
  end)

  it("goes in row-major order over a contiguous tensor", function()
    assert.equal("1@11 2@12 3@13 4@21 5@22 6@23", visits(matrix))
  end)

  it("repeats the elements of a broadcast view", function()
    assert.equal("1@11 2@12 1@21 2@22", visits(tl.range(2):broadcast_to(2, 2)))
    assert.equal("1@11 1@12 2@21 2@22", visits(tl.range(2)[":, new"]:broadcast_to(2, 2)))
  end)

  it("follows a permuted or flipped view's own axes", function()
    assert.equal("1@111 4@112 2@211 5@212 3@311 6@312", visits(matrix["new"]:permute(3, 1, 2)))
    assert.equal("3@1 2@2 1@3", visits(matrix[1]:flip()))
  end)

  it("does not stop at false", function()
    assert.equal("false@1 true@2", visits(tl.tensor {false, true}))
  end)

  it("sees a write made along the way", function()
    local running = tl.ones {4, dtype = "int64"}
    for value, i in running:elements() do
      if i < 4 then running[i + 1] = value * 2 end
    end
    expect.tensor(running, {1, 2, 4, 8})
  end)
end)

describe("chunks", function()
  local function parts(t, ...)
    local seen = {}
    for part in t:chunks(...) do seen[#seen + 1] = part:totable() end
    return seen
  end

  it("cuts an axis, the first by default, leaving the last part shorter", function()
    assert.same({{1, 2}, {3, 4}, {5}}, parts(tl.range(5), 2))
    assert.same({{{1, 2}, {4, 5}}, {{3}, {6}}}, parts(matrix, 2, -1))
    assert.same({matrix:totable()}, parts(matrix, math.maxinteger, {axis = 1}))
    assert.same({}, parts(tl.ones(0), 2))
  end)

  it("gives views", function()
    for part in matrix:chunks(1) do part:sub_(part:min()) end
    expect.tensor(matrix, {{0, 1, 2}, {0, 1, 2}})
  end)

  it("needs a positive size and an axis", function()
    expect.refused(function() return matrix:chunks(0) end, "chunks:", "0")
    expect.refused(function() return tl.tensor(1):chunks(1) end, "chunks:", "axis 1")
  end)
end)

describe("map #cpu", function()
  it("calls the function once for each element, in order, and keeps the shape", function()
    local seen = {}
    expect.tensor(matrix.T:map(function(value)
      seen[#seen + 1] = value
      return -value
    end), {{-1, -4}, {-2, -5}, {-3, -6}}, "int64")
    assert.same({1, 4, 2, 5, 3, 6}, seen)
    expect.tensor(tl.tensor(-2):map(math.abs), 2)
    assert.same({0, 2}, tl.ones(0, 2):map(error).shape)
  end)

  it("takes its dtype from the results, or from an option", function()
    expect.tensor(tl.map({1, 4}, math.sqrt), {1, 2}, "float64")
    expect.tensor(tl.map({1, 4}, function(value) return value > 2 end), {false, true}, "bool")
    expect.tensor(tl.tensor {4, dtype = "float32"}:map(math.sqrt), {2}, "float32")
    expect.tensor(tl.map({1, 4}, math.abs, {dtype = "uint8"}), {1, 4}, "uint8")
  end)

  it("passes on the function's error, and refuses a result that is no number", function()
    expect.refused(function() return matrix:map(function() error("my own") end) end, "my own")
    expect.refused(function() return matrix:map(tostring) end, "map:", '"1"')
  end)
end)
