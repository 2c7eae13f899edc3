-- No argument, however wrong, crashes the process or leaks: every function gets a seeded mix of
-- them. TLUA_MISUSE_CALLS sets how many each, for a longer run.

local expect = require "spec.support.expect"
local tl = require "tlua"

local CALLS = tonumber(os.getenv("TLUA_MISUSE_CALLS")) or 150

-- With the right arguments these change the whole process, or run for as long as they are told.
local LEFT_OUT = {threads = true, set_memory_limit = true, fusion = true, timeit = true}

local DTYPES = {"bool", "int8", "uint16", "int64", "uint64", "float16", "bfloat16", "float32"}
local OPTIONS = {"axis", "keepdims", "dtype", "device", "shape", "offset", "endian", "k", "step",
  "correction", "ord", "min", "max", "axis1", "axis2", "rtol", "indexing", "approximate"}
local SMALL = {1, 2, 3, -1, -2, 0, 1, 2, 4, 6}
local PLAIN = {16, 17, 300, 1 << 31, 1 << 32, 1 << 62, math.maxinteger, math.mininteger, 0.5, 2.0,
  2.0 ^ 63, -1e308, 0 / 0, math.huge, -math.huge, true, false, "", "1", "abc\0def", "::-1", "2:1",
  "..., new", "::9223372036854775807", "-9223372036854775808:", "float32", "bool", "cpu", "big",
  math.abs, error, io.stdout, coroutine.create(print)}

local function pick(list) return list[math.random(#list)] end

local function repeated(value, count)
  local list = {}
  for i = 1, count do list[i] = value end
  return list
end

local function nested(depth, width)
  return depth == 0 and 1 or repeated(nested(depth - 1, width), width)
end

local function cyclic()
  local list = {}
  list[1], list[2] = list, list
  return list
end

local function freed()
  local tensor = tl.ones(2, 3)
  tensor:free()
  return tensor
end

local TABLES = {{}, {{}}, {1, 2, 3}, {{1, 2}, {3}}, {{1, 2}, 3}, {1, "x"}, {1, nil, 3}, {[0] = 1},
  {{1.5, 2, 3}, {4, 5, 6}}, {true, false}, cyclic(), nested(16, 1), nested(17, 1), nested(300, 1),
  nested(12, 40), repeated(1, 16), repeated(1, 17), repeated("new", 40),
  setmetatable({}, {__index = error, __len = error, __pairs = error})}

local TENSORS = {
  function() return tl.range(6):reshape(2, 3) end,
  function() return tl.range(3):astype(pick(DTYPES)) end,
  function() return tl.rand(3, 2).T end,
  function() return tl.tensor(pick(SMALL)):astype(pick(DTYPES)) end,
  function() return tl.tensor {0 / 0, math.huge, -0.0} end,
  function() return tl.tensor {math.mininteger, -1, math.maxinteger} end,
  function() return tl.ones(0, 3) end,
  function() return tl.ones {2, 0, dtype = pick(DTYPES)} end,
  function() return tl.ones(0, 1 << 40) end,
  function() return tl.ones(repeated(1, 16)) end,
  function() return tl.ones(2, table.unpack(repeated(1, 15))) end,
  function() return tl.range(3):broadcast_to(2, 3) end,
  function() return tl.range(5)["::-1"]:windows(3) end,
  function() return tl.ones {1400, 3, dtype = pick(DTYPES)} + 1 end,
  freed,
}

local function argument(depth)
  local kind = math.random(depth > 1 and 10 or 14)
  if kind <= 3 then return pick(SMALL) end
  if kind <= 5 then return pick(PLAIN) end
  if kind <= 8 then return pick(TENSORS)() end
  if kind == 9 then return pick(TABLES) end
  if kind == 10 then return nil end
  local list = {}
  for i = 1, math.random(0, 3) do list[i] = kind == 11 and argument(depth + 1) or pick(SMALL) end
  if kind >= 13 then list[pick(OPTIONS)] = argument(depth + 1) end
  return list
end

local function arguments()
  local list = {n = pick {0, 1, 1, 2, 2, 2, 3, 3, 4}}
  for i = 1, list.n do
    list[i] = i == 1 and math.random(3) > 1 and pick(TENSORS)() or argument(1)
  end
  return list
end

local function every_function()
  local functions = {}
  for name, value in pairs(tl) do
    if type(value) == "function" and not LEFT_OUT[name] then
      table.insert(functions, {name, value})
    end
  end
  for _, code in ipairs {"return a[b]", "a[b] = c", "return a + b", "return a // b", "return ~a",
    "return a << b", "return a == b", "return a < b", "return #a", "return pairs(a)(a, b)",
    "return a.T", "return a.mT", "return a.strides", "local _ <close> = a"} do
    local run = assert(load("local a, b, c = ...; " .. code))
    table.insert(functions, {code, function(a, ...)
      return run(tl.is_tensor(a) and a or pick(TENSORS)(), ...)
    end})
  end
  table.sort(functions, function(a, b) return a[1] < b[1] end)
  return functions
end

-- A fault in a result may only show when it is used.
local function use(result)
  if type(result) == "function" then return use((result())) end
  if type(result) == "table" then result = rawget(result, 1) end
  if tl.is_tensor(result) then return tostring(result) end
end

local function live_bytes()
  collectgarbage()
  collectgarbage()
  return tl.memory().live
end

local function expect_survival(seed, calls, call)
  local before, successes, failures = live_bytes(), 0, 0
  math.randomseed(seed)
  tl.seed(seed)
  for _, row in ipairs(every_function()) do
    for _ = 1, calls do
      local succeeded, result = call(row[2], arguments())
      if succeeded then pcall(use, result) end
      if succeeded then successes = successes + 1 else failures = failures + 1 end
    end
  end
  assert.is_true(successes > calls and failures > calls)
  assert.equal(before, live_bytes())
end

describe("every function survives wrong arguments", function()
  before_each(function() tl.set_memory_limit(8 << 20) end)
  after_each(function() tl.set_memory_limit() end)

  it("when it is called plainly", function()
    expect_survival(1, CALLS, function(body, list)
      return pcall(body, table.unpack(list, 1, list.n))
    end)
  end)

  it("in a coroutine", function()
    expect_survival(2, CALLS // 4, function(body, list)
      return coroutine.resume(coroutine.create(body), table.unpack(list, 1, list.n))
    end)
  end)
end)

describe("a finalizer", function()
  -- The collector finishes a cycle at every chance, and the chosen one frees the arguments.
  it("may free a function's arguments in the middle of the call", function()
    local interrupted = expect.output [[
      collectgarbage("incremental", 1, 1000, 20)
      local countdown, victims, calling, interrupted = 0, {}, false, 0
      local trap = {}
      function trap.__gc()
        setmetatable({}, trap)
        countdown = countdown - 1
        if countdown ~= 0 or not calling then return end
        interrupted = interrupted + 1
        for _, victim in ipairs(victims) do victim:free() end
      end
      setmetatable({}, trap)
      local calls = {function(a) return a.shape, a.T, a[1], a["::2"], tostring(a) end,
        function(a, b) a[{}] = {b[1], b[2]} end, function(a, b) return tl.tensor {a, b} end,
        function(a, b) return tl.meshgrid(victims[3], victims[3]), a == b, a + {1, 2, 3} end,
        function(a) return a:map(math.abs) end,
        function(a) for _ in a:chunks(1) do end for _ in pairs(a) do end end}
      for name, body in pairs(tl) do
        if type(body) == "function" and name ~= "threads" then
          calls[#calls + 1] = function(a, b) return pcall(body, a), pcall(body, a, b) end
          calls[#calls + 1] = function(a) return body(a, 2) end
        end
      end
      for _, call in ipairs(calls) do
        for delay = 1, 4 do
          victims = {tl.rand(2, 3), tl.rand(2, 3), tl.rand(3)}
          countdown, calling = delay, true
          pcall(call, victims[1], victims[2])
          calling = false
        end
      end
      print(interrupted)
    ]]
    assert.is_true(tonumber(interrupted) > 100)
  end)

  it("may use, and bring back, a tensor that is being collected", function()
    local revived
    do
      local holder = setmetatable({}, {__gc = function(self) revived = self.tensor end})
      holder.tensor = tl.ones(3)
    end
    live_bytes()
    expect.refused(function() return revived + 1 end, "freed")
    revived:free()
  end)

  it("may compute with tensors", function()
    local total
    setmetatable({}, {__gc = function() total = (tl.ones(100000) * 2):sum() end})
    live_bytes()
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
    for name in pairs(LEFT_OUT) do
      for _, wrong in ipairs {0, -1, math.mininteger, 0 / 0, "2", {1}, tl.ones(1)} do
        expect.refused(function() return tl[name](wrong) end, name .. ":")
      end
    end
    assert.same(before, settings())
  end)
end)
