-- What finalizers and callbacks may do, and the functions that steer the process. The scripts in
-- faults/ give every other function wrong arguments.

local expect = require "spec.support.expect"
local tl = require "tlua"

local function collect_all()
  collectgarbage()
  collectgarbage()
end

describe("a finalizer", function()
  it("may use, and bring back, a tensor that is being collected", function()
    local revived
    do
      local holder = setmetatable({}, {__gc = function(self) revived = self.tensor end})
      holder.tensor = tl.ones(3)
    end
    collect_all()
    expect.refused(function() return revived + 1 end, "freed")
    revived:free()
  end)

  it("may compute with tensors", function()
    local total
    setmetatable({}, {__gc = function() total = (tl.ones(100000) * 2):sum() end})
    collect_all()
    expect.plain(total, 200000.0)
  end)
end)

describe("a callback", function()
  it("may free the tensor that is being mapped or iterated over", function()
    local t = tl.range(3)
    expect.refused(function() return t:map(function(v) t:free() return v end) end, "freed")
    t = tl.range(3)
    expect.refused(function() for _ in t:elements() do t:free() end end, "freed")
  end)

  it("cannot yield across map, and says so", function()
    expect.refused(coroutine.wrap(function() return tl.range(3):map(coroutine.yield) end), "yield")
  end)

  it("that recurses without end gets Lua's own error", function()
    local t = tl.ones(1)
    local function again() return t:map(again):item() end
    expect.refused(again, "stack overflow")
  end)
end)

describe("the functions that steer the process", function()
  it("refuse wrong arguments, and keep their settings", function()
    local function settings() return {tl.threads(), tl.fusion(), tl.memory().limit} end
    local before = settings()
    for _, name in ipairs {"threads", "set_memory_limit", "fusion", "timeit"} do
      for _, wrong in ipairs {0, -1, math.mininteger, 0 / 0, "2", {1}, tl.ones(1)} do
        expect.refused(function() return tl[name](wrong) end, name .. ":")
      end
    end
    assert.same(before, settings())
  end)
end)
