-- Memory stays bounded with no collectgarbage() in the script, and running out of it is an ordinary
-- error. Each case has a process of its own, so that busted's heap and garbage play no part.

local expect = require "spec.support.expect"

local MB = 1 << 20

-- A sanitizer holds on to freed memory, so only the engine's own figures mean anything there.
local sanitized = os.getenv("TLUA_SANITIZED")

-- Prints how far the loop raised the tensors' peak and the process's.
local MEASURE = [[
  local function resident(field)
    local status <close> = assert(io.open("/proc/self/status"))
    return 1024 * tonumber(status:read("a"):match(field .. ":%%s*(%%d+)"))
  end
  collectgarbage(%q)
  local heap = {}
  for i = 1, %d * 16 do heap[i] = table.pack(string.rep("x", 64000), {}, {}, {}) end
  local before = resident("VmRSS")
  do %s end
  print(tl.memory().peak, resident("VmHWM") - before, #heap)
]]

local LOOPS = {
  {"tiny results", megabytes = 8, code = [[
    local a = tl.ones(10)
    for _ = 1, 600000 // SLOWDOWN do local _ = a + a end]]},
  {"views of tiny results", megabytes = 8, code = [[
    local a, kept = tl.ones(6, 6), {}
    for i = 1, 5000 do kept[i] = {} end
    for _ = 1, 1200000 // SLOWDOWN do local _ = (a + 1)[1] end]]},
  {"views", megabytes = 8, code = [[
    local a = tl.ones(10, 10)
    for _ = 1, 600000 // SLOWDOWN do local _ = a[3] end]]},
  {"2 MB results", megabytes = 48, code = [[
    local a = tl.ones(1 << 18)
    for i = 1, 400 do assert((a + i)[1] == i + 1) end]]},
  {"2 MB results that grow old before they die", megabytes = 64, code = [[
    local recent = {}
    for i = 1, 400 do recent[i % 8 + 1] = tl.empty(1 << 18):fill(i) end]]},
  {"32 MB results", megabytes = 128, code = [[
    local a = tl.ones(1 << 22)
    for _ = 1, 20 do a = (a + 1):eval() end]]},
}

for _, mode in ipairs {"incremental", "generational"} do
  for _, heap in ipairs {0, 200} do
    describe(("with the %s collector and a heap of %d MB,"):format(mode, heap), function()
      for _, loop in ipairs(LOOPS) do
        it("a loop of " .. loop[1] .. " is bounded", function()
          local code = loop.code:gsub("SLOWDOWN", sanitized and "6" or "1")
          local output = expect.output(MEASURE:format(mode, heap, code))
          local peak, resident = output:match("(%d+)\t(%d+)")
          -- As with Lua's own garbage, the allowance grows with the heap.
          local allowed = loop.megabytes + 2.1 * heap
          expect.at_most(tonumber(peak) / MB, allowed, "MB of tensors")
          if not sanitized then expect.at_most(tonumber(resident) / MB, allowed + 16, "MB") end
        end)
      end
    end)
  end
end

local function it_prints(description, want, script)
  it(description, function() assert.equal(want, expect.output(script)) end)
end

describe("the collector", function()
  for _, call in ipairs{"tl.concat{a, a}", "tl.stack{a, a}", "a:tile(2)", "a:repeat_each(2)"} do
    it_prints("frees the last large result before " .. call, "30", ([[
      local a = tl.ones(10 << 17):eval()
      for _ = 1, 10 do local _ = %s:eval() end
      print(tl.memory().peak >> 20)
    ]]):format(call))
  end

  it_prints("stays stopped when the script has stopped it", "false\tfalse\ttrue", [[
    collectgarbage("stop")
    local collected = false
    setmetatable({}, {__gc = function() collected = true end})
    for i = 1, 64 do tl.empty(1 << 17):fill(i) end
    print(collected, collectgarbage("isrunning"), tl.memory().live >= 64 << 20)
  ]])

  for _, mode in ipairs {"incremental", "generational"} do
    it_prints("stays " .. mode, mode, ([[
      collectgarbage(%q)
      for i = 1, 64 do tl.empty(1 << 17):fill(i) end
      print(collectgarbage("incremental"))
    ]]):format(mode))
  end

  it_prints("gives every byte back", "0", [[
    do
      local a = tl.rand(300, 300)
      local pending = (a.T + a[1]):exp()["2:"]
      a:add_(pending:sum(1))
    end
    collectgarbage()
    collectgarbage()
    print(tl.memory().live)
  ]])
end)

describe("tl.memory", function()
  it_prints("follows a buffer from live to cached, and keeps the peak", "8 8 0\n0 8 8\n0 0 8", [[
    local function report()
      local use = tl.memory()
      print(("%d %d %d"):format(use.live >> 20, use.peak >> 20, use.cached >> 20))
    end
    local t = tl.ones(1 << 20):eval()
    report()
    t:free()
    report()
    tl.reset_peak()
    report()
  ]])

  it_prints("shows a cached buffer being used again", "0", [[
    tl.ones(1 << 20):eval():free()
    local again <close> = tl.ones(1 << 20):eval()
    print(tl.memory().cached >> 20)
  ]])

  it_prints("shows a bounded cache after buffers of many sizes", "true", [[
    for megabytes = 1, 100 do tl.empty(megabytes << 17):set(1, 0):free() end
    print(tl.memory().cached <= 1100 << 20)
  ]])
end)

describe("free", function()
  it_prints("keeps the buffer until its last view and pending reader are done", "8\t1.0\t2.0\n0", [[
    local t = tl.ones(1 << 20):eval()
    local view, doubled = t["::2"], t * 2
    t:free()
    print(tl.memory().live >> 20, view[1], doubled[1])
    view:free()
    doubled:free()
    print(tl.memory().live >> 20)
  ]])
end)

describe("the memory limit", function()
  it_prints("refuses a tensor that would pass it, until it is lifted", "false\ttrue\n1.0\ttrue", [[
    local default = tl.memory().limit
    tl.set_memory_limit(16 << 20)
    local made, message = pcall(function() return tl.ones(1 << 22):eval() end)
    print(made, message:find("out of memory.*32 MB.*16 MB") ~= nil)
    tl.set_memory_limit()
    print(tl.ones(1 << 22):eval()[-1], tl.memory().limit == default)
  ]])

  it_prints("is not reached by garbage", "true", [[
    tl.set_memory_limit(10 << 20)
    local a = tl.ones(1 << 18)
    for i = 1, 100 do a = (a["::-1"] + i):eval() end
    print(tl.memory().peak <= 10 << 20)
  ]])

  it_prints("is not reached by the addends of a running total", "5050.0", [[
    tl.set_memory_limit(10 << 20)
    local total = tl.zeros(1 << 18)
    for i = 1, 100 do total = total + tl.empty(1 << 18):fill(i) end
    print(total[1])
  ]])

  it_prints("keeps the options in a table of data when a call is tried again", "400\t1", [[
    local tall, rows = tl.ones(400, 1):broadcast_to(400, 400), {axis = 2}
    for i = 1, 300 do rows[i] = 1 end
    local garbage = tl.ones(1 << 17):eval()
    collectgarbage()
    tl.set_memory_limit(tl.memory().live + (1 << 19))
    garbage = nil
    local taken = tall:take(rows)
    print(#taken, taken.shape[2] // 300)
  ]])

  it_prints("leaves a result that did not fit ready for another try", "false\n3.0", [[
    local a = tl.ones(1 << 20):eval()
    local tripled = a * 3
    tl.set_memory_limit(12 << 20)
    print((pcall(tripled.eval, tripled)))
    tl.set_memory_limit()
    print(tripled[-1])
  ]])

  it_prints("leaves target and readers as they were when a write does not fit", "false\t1\t2", [[
    local a = tl.range(1 << 20):eval()
    local doubled = a * 2
    tl.set_memory_limit(12 << 20)
    local written = pcall(a.assign, a, a["::-1"])
    tl.set_memory_limit()
    print(written, a[1], doubled[1])
  ]])

  it_prints("gives an error or the right answer, wherever it strikes", "true\ttrue\t0", [[
    local function compute()
      local a = tl.range(10000, {dtype = "float64"}):reshape(100, 100)
      local scaled = (a - a:mean(1)) / a:std(1)
      a["2:"] = a[":-2"] + scaled.T[1]
      return scaled:softmax():sum() + a.T:flatten():clone():argmax() + a:logsumexp(2):norm()
    end
    local want, failures, successes = compute(), 0, 0
    for limit = 1, 600000, 2999 do
      tl.set_memory_limit(limit)
      local succeeded, got = pcall(compute)
      assert(got == want or tostring(got):find("out of memory"), got)
      if succeeded then successes = successes + 1 else failures = failures + 1 end
    end
    collectgarbage()
    collectgarbage()
    print(failures > 0, successes > 0, tl.memory().live)
  ]])

  it_prints("refuses what no machine has, by default", "false\ttrue\t3.0", [[
    local made, message = pcall(function() return tl.ones(1 << 45):eval() end)
    print(made, message:find("out of memory") ~= nil, tl.ones(3):sum())
  ]])
end)
