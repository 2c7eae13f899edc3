-- Streams and events, and when the host waits. The stand-in runs nothing until something waits for
-- it, and faults on any two uses of a buffer that nothing orders.

local expect = require "spec.support.expect"
local gpu = require "spec.support.gpu"
local tl = require "tlua"

local function queued() return gpu.stand_in.counters().queued end

describe("work is asynchronous: #stand_in", function()
  it("ops, writes and reductions to tensors never wait", function()
    local t = tl.ones(40, 40)
    local work = gpu.moved_by(function()
      t:add_(t.T * 2):set(1, 1, 0)
      t = (t - t:mean(1)) / t:max {keepdims = true}
      t:softmax():eval()
    end)
    assert.equal(0, work.synchronises)
    assert.is_true(queued() >= work.launches and work.launches > 0)
  end)

  it("reading a value leaves other streams' work queued", function()
    local slow, quick = tl.ones(9), tl.ones(9)
    tl.sync()
    tl.cuda.stream():run(function() slow:add_(1) end)
    expect.plain((quick + 1)[1], 2.0)
    assert.equal(1, queued())
  end)

  it("reading a finished result leaves its own stream's later work queued", function()
    local finished, busy = tl.ones(9), tl.ones(9)
    tl.sync()
    busy:add_(1)
    expect.plain(finished[1], 1.0)
    assert.equal(1, queued())
  end)

  it("a steady op queues one launch, and asks the driver for nothing else", function()
    local t = tl.ones(100)
    t:add_(1)
    local work = gpu.moved_by(function()
      for _ = 1, 10 do t:add_(1) end
    end)
    -- Each launch checks which context is current, which the driver answers from the thread.
    assert.same({10, 20}, {work.launches, work.driver_calls})
  end)
end)

describe("a stream", function()
  it("runs a function, with its arguments and results", function()
    local sum, text = tl.cuda.stream():run(function(a, b) return a + b, "done" end, tl.ones(2), 2)
    expect.tensor(sum, {3, 3})
    assert.equal("done", text)
  end)

  it("takes the results that the function left pending #stand_in", function()
    local stream, t = tl.cuda.stream(), tl.ones(2)
    tl.sync()
    local result = stream:run(function() return t * 2 + 1 end)
    assert.is_false(stream:done())
    stream:sync()
    assert.equal(0, queued())
    assert.matches("evaluated", result:explain())
  end)

  it("stops being current when its function fails #stand_in", function()
    local stream, t = tl.cuda.stream(), tl.ones(2)
    expect.refused(function() stream:run(error, "my own") end, "my own")
    t:add_(1)
    assert.is_true(stream:sync():done())
    assert.is_true(queued() > 0)
  end)

  it("follows the writes and reads of other streams, unasked", function()
    local first, second, t = tl.cuda.stream(), tl.cuda.stream(), tl.zeros(300)
    local seen = {}
    for i = 1, 5 do
      first:run(function() t:add_(1) end)
      seen[i] = second:run(function() return t * 10 end)
      t:add_(1)
    end
    for i = 5, 1, -1 do expect.plain(seen[i][300], 20.0 * i - 10) end
  end)

  it("keeps its inputs' memory from being used again too soon", function()
    local stream, input = tl.cuda.stream(), tl.full({300}, 7.0)
    local result = stream:run(function() return input + 1 end)
    input:free()
    for _ = 1, 3 do expect.plain(tl.zeros(300):sum(), 0.0) end
    expect.plain(result:min(), 8.0)
  end)

  it("can be run inside another", function()
    local outer, inner, t = tl.cuda.stream(), tl.cuda.stream(), tl.ones(2)
    outer:run(function()
      t:mul_(3)
      inner:run(function() t:add_(1) end)
      t:mul_(2)
    end)
    expect.tensor(t, {8, 8})
  end)

  for name, point in pairs {
    ["an event"] = function(stream) return stream:event() end,
    ["another stream"] = function(stream) return stream end,
  } do
    it("waits for " .. name .. ", while the host does not #stand_in", function()
      local first, second, t = tl.cuda.stream(), tl.cuda.stream(), tl.ones(2)
      tl.sync()
      first:run(function() t:add_(1) end)
      assert.equal(0, gpu.moved_by(function() second:wait(point(first)) end).synchronises)
      second:sync()
      assert.equal(0, queued())
    end)
  end

  it("waits for another device's #two_gpus", function()
    local near, far = tl.cuda.stream(), tl.cuda.stream("cuda:1")
    local t = far:run(function() return tl.ones(2, {device = "cuda:1"}) + 1 end)
    near:wait(far):sync()
    expect.tensor(near:run(function() return t:to("cuda:0") + 1 end), {3, 3})
  end)

  it("is reclaimed, with its work still done", function()
    local t = tl.zeros(2)
    for _ = 1, 300 do tl.cuda.stream():run(t.add_, t, 1) end
    expect.tensor(t, {300, 300})
  end)

  it("is refused past the limit, until another goes", function()
    local streams = {}
    expect.refused(function()
      for i = 1, 100 do streams[i] = tl.cuda.stream() end
    end, "stream:", "62 streams")
    table.remove(streams)
    assert.is_true(tl.cuda.stream():sync():done())
    while #streams > 0 do table.remove(streams) end
    collectgarbage()
  end)

  it("refuses wrong arguments", function()
    local stream = tl.cuda.stream()
    expect.refused(function() stream:run(5) end, "run:", "a function")
    expect.refused(function() stream:wait(tl.ones(1)) end, "wait:", "an event or a stream")
    expect.refused(function() stream.sync(tl.cuda.event()) end, "sync:", "a stream")
    expect.refused(function() stream.done() end, "done:", "a stream")
    expect.refused(function() tl.cuda.stream("cpu") end, "stream:", "cpu")
    expect.refused(function() tl.cuda.event():since(stream) end, "since:", "an event")
  end)
end)

describe("an event", function()
  it("comes after the results that were pending", function()
    local t = tl.ones(5)
    local start = tl.cuda.event()
    local result = t * 2 + 1
    local finish = tl.cuda.event()
    assert.matches("evaluated", result:explain())
    assert.is_true(finish:since(start) >= 0)
    assert.is_true(start:done() and finish:sync():done())
  end)

  it("waits for no later work #stand_in", function()
    local t = tl.ones(5)
    local event = tl.cuda.event()
    t:add_(1)
    assert.is_false(event:done())
    event:sync()
    assert.equal(1, queued())
  end)

  it("cannot be timed against another device's #two_gpus", function()
    expect.refused(function() tl.cuda.event():since(tl.cuda.event("cuda:1")) end, "cuda:1")
  end)
end)

it("printing a small tensor waits once #stand_in", function()
  local t = tl.ones(30, 30).T
  assert.equal(1, gpu.moved_by(function() return tostring(t) end).synchronises)
end)

it("timeit waits for the work that it times #stand_in", function()
  local t = tl.ones(5)
  tl.timeit(function() return t + 1 end, {seconds = 0.01})
  assert.equal(0, queued())
end)
