-- The result of a tiny op lives inside its Lua handle. Whatever is made from it must stay right
-- once that handle is collected, and it must behave as any other tensor.

local expect = require "spec.support.expect"
local tl = require "tlua"

local ROWS = 5000 -- enough for a result to be deferred

local function matrix() return tl.tensor {{0.0, 1}, {2, 3}} + 1 end
local function vector() return tl.tensor {0.0, 1} + 1 end

-- Collects the dead handles, and fills the memory that they had with other values.
local function overwrite_garbage()
  collectgarbage()
  collectgarbage()
  local others, square, line = {}, tl.zeros(2, 2), tl.zeros(2)
  for i = 1, 500 do others[i] = {square - 99, line - 99} end
  return others
end

local function first_of(step, state, control) return (select(-1, step(state, control))) end

describe("a tiny result", function()
  it("takes none of the engine's memory until it is viewed", function()
    assert.equal("0\ntrue", expect.output [[
      local x = tl.range(3)
      local before = tl.memory().live
      local y = x + 1
      print(tl.memory().live - before)
      y:flip()
      print(tl.memory().live > before)
    ]])
  end)

  for name, case in pairs {
    ["a row"] = {function(t) return t[2] end, {3, 4}},
    ["a text key"] = {function(t) return t[":, 2"] end, {2, 4}},
    ["a table key"] = {function(t) return t[{{}, 1}] end, {1, 3}},
    ["T"] = {function(t) return t.T end, {{1, 3}, {2, 4}}},
    ["mT"] = {function(t) return t.mT end, {{1, 3}, {2, 4}}},
    ["reshape"] = {function(t) return t:reshape(4) end, {1, 2, 3, 4}},
    ["flatten"] = {tl.flatten, {1, 2, 3, 4}},
    ["flip"] = {tl.flip, {{3, 4}, {1, 2}}},
    ["diagonal"] = {tl.diagonal, {1, 4}},
    ["contiguous"] = {tl.contiguous, {{1, 2}, {3, 4}}},
    ["split"] = {function(t) return t:split(2)[2] end, {{3, 4}}},
    ["unstack"] = {function(t) return t:unstack(2)[2] end, {2, 4}},
    ["chunks"] = {function(t) return first_of(t:chunks(1)) end, {{1, 2}}},
    ["pairs"] = {function(t) return first_of(pairs(t)) end, {1, 2}},
    ["ipairs"] = {function(t) return first_of(ipairs(t)) end, {1, 2}},
  } do
    it("is outlived by, and written through, a view made by " .. name, function()
      local orphan = case[1](matrix())
      overwrite_garbage()
      expect.tensor(orphan, case[2])

      local tiny = matrix()
      local view = case[1](tiny)
      view:add_(100)
      expect.plain(tiny:sum(), 10.0 + 100 * view.size)
      tiny:fill(7)
      assert.is_true(view:eq(7):all())
    end)
  end

  it("is outlived by what is made from a list that holds it", function()
    local stacked, grids = tl.tensor {vector(), vector()}, tl.meshgrid {vector(), tl.range(ROWS)}
    overwrite_garbage()
    expect.tensor(stacked, {{1, 2}, {1, 2}})
    expect.tensor(grids[1][ROWS], {1, 2})
  end)

  it("keeps its dtype, shape and strides when it is viewed", function()
    for _, source in ipairs {tl.ones(2, 3).T, tl.ones(3, 1, 2):permute(2, 3, 1), tl.ones(1, 3).T,
      tl.tensor(1), tl.ones(0, 2), tl.ones {3, dtype = "float16"}, tl.tensor {true}} do
      local tiny = source:maximum(source)
      local before = {tiny.dtype, tiny.shape, tiny.strides}
      assert.is_true(tiny["..."] == source or tiny.ndim == 0)
      assert.same(before, {tiny.dtype, tiny.shape, tiny.strides})
    end
  end)

  it("may be larger than its operands suggest", function()
    local grid = tl.range(0, 90, 10)[":, new"] + tl.range(10)
    local widened = tl.ones {40, dtype = "float16"} + tl.ones(1)
    overwrite_garbage()
    expect.tensor(grid:flatten(), tl.range(100):totable())
    expect.plain(widened:sum(), 80.0)
  end)

  it("is written in place, even from itself", function()
    local tiny = matrix()
    tiny:add_(tiny):set(1, 1, 0)
    expect.tensor(tiny:sub_(tiny.T), {{0, -2}, {2, 0}})
  end)
end)

describe("a large expression of a tiny result", function()
  for name, case in pairs {
    ["an operator"] = {function(large, tiny) return large * tiny + tiny end, {4, 8}},
    ["where"] = {function(large, tiny) return tl.where(tiny:gt(1), large, tiny) end, {1, 3}},
    ["clip's option"] = {function(large, tiny) return large:clip {max = tiny} end, {1, 2}},
    ["isclose"] = {function(large, tiny) return large:isclose(tiny + 1) end, {false, true}},
    ["broadcast_to"] = {function(_, tiny) return tiny:broadcast_to(ROWS, 2) * 2 end, {2, 4}},
    ["an in-place op"] = {tl.add_, {4, 5}},
    ["assign"] = {tl.assign, {1, 2}},
  } do
    it("by " .. name .. " survives its collection, its freeing and a write to it", function()
      local freed, written, results = vector(), vector(), {}
      for i, tiny in ipairs {vector(), freed, written} do
        results[i] = case[1](tl.full({ROWS, 2}, 3.0), tiny)
      end
      freed:free()
      written:fill(-1)
      overwrite_garbage()
      for _, result in ipairs(results) do expect.tensor(result[ROWS], case[2]) end
    end)
  end
end)

describe("freeing a tiny result", function()
  it("works twice and by <close>, and any later use is refused", function()
    local freed, closed = matrix(), matrix()
    freed:free()
    freed:free()
    do local _ <close> = closed end
    for _, tiny in ipairs {freed, closed} do
      for _, use in ipairs {tl.sum, tl.neg, tl.flip, tl.neg_, tl.totable, pairs} do
        expect.refused(function() return use(tiny) end, "freed")
      end
    end
  end)

  it("leaves its views", function()
    local tiny = matrix()
    local row = tiny[2]
    tiny:free()
    overwrite_garbage()
    expect.tensor(row, {3, 4})
  end)
end)

describe("a finalizer", function()
  it("may compute with and view a tiny result, and keep what it makes", function()
    local tiny, made = matrix(), {}
    setmetatable({}, {__gc = function() made = {tiny * 2, tiny[2], (tiny + 1).T} end})
    overwrite_garbage()
    tiny:free()
    overwrite_garbage()
    expect.tensor(made[1], {{2, 4}, {6, 8}})
    expect.tensor(made[2], {3, 4})
    expect.tensor(made[3], {{2, 4}, {3, 5}})
  end)

  it("may view a tiny result that is being collected with it", function()
    local row
    setmetatable({matrix()}, {__gc = function(self) row = self[1][2] end})
    overwrite_garbage()
    overwrite_garbage()
    expect.tensor(row, {3, 4})
  end)
end)

describe("iterating over a tiny result", function()
  it("keeps it alive", function()
    local seen = {}
    for value in matrix():elements() do
      overwrite_garbage()
      seen[#seen + 1] = value
    end
    assert.same({1, 2, 3, 4}, seen)
  end)

  it("sees a write through a view that is made along the way", function()
    local tiny, seen = matrix(), {}
    for value in tiny:elements() do
      seen[#seen + 1] = value
      tiny[2]:fill(9)
    end
    assert.same({1, 2, 9, 9}, seen)
  end)

  it("by map lets the function view it", function()
    local tiny = matrix()
    expect.tensor(tiny:map(function(value) return value * tiny[2][2] end), {{4, 8}, {12, 16}})
  end)
end)
