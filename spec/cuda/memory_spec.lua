-- Device memory is pooled and reclaimed without help, and running out can be recovered from. Each
-- script has a process of its own, whose Lua heap is as small as a user's.

local expect = require "spec.support.expect"
local tl = require "tlua"

local MB = 1 << 20

local function output_of(script)
  return expect.output("local MB = 1 << 20\n" ..
    'local function buffer(bytes) return tl.empty{bytes, dtype = "uint8", device = "cuda"} end\n' ..
    script, {TLUA_CUDA_REUSE = false})
end

describe("device memory", function()
  for _, mode in ipairs {"generational", "incremental"} do
    it("stays bounded with no collectgarbage, in " .. mode .. " mode", function()
      expect.at_most(tonumber(output_of(([[
        collectgarbage(%q)
        for i = 1, 2000 do local _ = buffer(4 * MB + i) end
        print(tl.cuda.info().peak)]]):format(mode))), 64 * MB, "bytes")
    end)
  end

  it("is counted for its device, and not for the host", function()
    collectgarbage()
    local host, before = tl.memory().live, tl.cuda.info().live
    local t = tl.empty {MB, dtype = "uint8"}
    assert.same({host, before + MB}, {tl.memory().live, tl.cuda.info().live})
    t:free()
    assert.equal(before, tl.cuda.info().live)
  end)

  it("is used again #stand_in", function()
    expect.at_most(tonumber(output_of [[
      local stand_in, t = require "stand_in", tl.ones(1000, {device = "cuda"})
      local function loop() for _ = 1, 500 do t = (t * 0.5 + 1):eval() end end
      loop()
      loop()
      local before = stand_in.counters().allocations
      loop()
      print(stand_in.counters().allocations - before)]]), 50, "new buffers in 500 steps")
  end)

  it("goes back to the driver on trim", function()
    assert.equal("true\t0", output_of [[
      buffer(50 * MB):free()
      local cached = tl.cuda.info().cached
      tl.cuda.trim()
      print(cached >= 50 * MB, tl.cuda.info().cached)]])
  end)

  it("is not hoarded as sizes change", function()
    expect.at_most(tonumber(output_of [[
      for i = 1, 100 do buffer((32 + 2 * i) * MB):free() end
      print(tl.cuda.info().cached)]]), 600 * MB, "bytes")
  end)
end)

describe("running out", function()
  it("is an error that names the device, after which all is usable", function()
    local kept = tl.tensor {1, 2}
    local too_much = tl.cuda.info().total + MB
    expect.refused(function() return tl.empty {too_much, dtype = "uint8"} end,
      "empty:", "out of memory", "cuda:0")
    local pending = kept["1:1"]:broadcast_to(too_much) + 1
    expect.refused(function() return pending:eval() end, "out of memory")
    pending:free()
    expect.tensor(kept + 1, {2, 3})
  end)

  it("first frees dead tensors and cached blocks #stand_in", function()
    assert.equal("false\ntrue", output_of [[
      require("stand_in").set_memory(10 * MB)
      local held = {}
      for i = 1, 9 do held[i] = buffer(MB) end
      print((pcall(buffer, 8 * MB)))
      held = nil
      print((pcall(buffer, 8 * MB)))]])
  end)

  it("in a write loses neither the target nor what reads it #stand_in", function()
    assert.equal("false\n1.0\t2.0\n5.0\t2.0", output_of [[
      local stand_in, t = require "stand_in", tl.ones(5000, {device = "cuda"})
      local doubled = t * 2
      stand_in.set_memory(50000)
      print((pcall(t.fill, t, 5)))
      stand_in.set_memory(MB)
      print(t[1], (doubled + 0)[1])
      print(t:fill(5)[1], doubled[1])]])
  end)
end)
