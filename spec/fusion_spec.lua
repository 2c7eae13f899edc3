-- What deferred evaluation promises, in counted passes, elements and buffers. Nothing is timed.

local expect = require "spec.support.expect"
local tl = require "tlua"

local N = 20000

local function work_of(body)
  tl.sync()
  local before = tl.counters()
  body()
  local work = tl.counters()
  for name, count in pairs(before) do work[name] = work[name] - count end
  return work
end

local function ramp(length) return tl.range(length or N, {dtype = "float64"}):eval() end
local function constant(value, length) return tl.full({length or N}, value + 0.0):eval() end

local function peak_growth(body)
  collectgarbage()
  tl.reset_peak()
  local before = tl.memory().live
  body()
  return tl.memory().peak - before
end

-- The collector decides which dead temporaries still look alive, so loops run both ways.
local function it_with_any_collector(description, body)
  it(description, body)
  it(description .. ", with the collector stopped", function()
    finally(function() collectgarbage("restart") end)
    collectgarbage("stop")
    body()
  end)
end

local was_fusing = tl.fusion()
before_each(function() tl.fusion(true) end)
teardown(function() tl.fusion(was_fusing) end)

describe("an expression", function()
  local a, b, c, d
  before_each(function() a, b, c, d = ramp(), constant(2), constant(3), constant(4) end)

  it("costs nothing until it is read, then one pass and one buffer, then nothing", function()
    local sum
    assert.same({passes = 0, elements = 0, allocations = 0},
      work_of(function() sum = a * b + c * d end))
    sum = nil
    assert.same({passes = 1, elements = N, allocations = 1}, work_of(function()
      sum = a * b + c * d
      expect.plain(sum[5], 22.0)
    end))
    assert.equal(0, work_of(function() expect.plain(sum[N], 2.0 * N + 12) end).passes)
  end)

  it("is one pass over any mix of dtypes, views and broadcasts", function()
    local bytes = tl.ones {100, 200, dtype = "uint8"}:eval()
    local columns, row = a:reshape(200, 100).T, ramp(400)["::-2"]
    assert.same({passes = 1, elements = N, allocations = 1}, work_of(function()
      expect.plain(tl.where(columns:gt(1), bytes:astype("float32") / 2 + row, -1):get(2, 1), 400.5)
    end))
  end)

  it("takes a pass and a buffer for each op with fusion off", function()
    tl.fusion(false)
    assert.same({passes = 3, elements = 3 * N, allocations = 3},
      work_of(function() return a * b + c * d end))
  end)

  it("runs at once when it is tiny #cpu", function()
    local tiny = tl.tensor {1, 2, 3}
    assert.equal(1, work_of(function() return tiny + 1 end).passes)
  end)

  it("raises its errors on the line that builds it", function()
    expect.refused(function() return a * b + ramp(N + 1) end, "add: cannot broadcast")
    local integers = tl.range(N)
    expect.refused(function() return integers // (integers - N) end, "idiv:", "zero")
  end)

  for name, write in pairs {
    ["assign"] = function() d:assign(a * b + c) end,
    ["an index assignment"] = function() d[":"] = a * b + c end,
    ["an in-place op"] = function() d:add_(a * b - 1) end,
  } do
    it("needs no temporary in " .. name, function()
      assert.same({passes = 1, elements = N, allocations = 0}, work_of(write))
      expect.plain(d[7], 17.0)
    end)
  end

  it("is one pass when it is assigned to its own input, and keeps its value", function()
    local update
    assert.same({passes = 1, elements = N, allocations = 1}, work_of(function()
      update = a * b + d - 1
      d:assign(update)
    end))
    assert.same({17, 17}, {d[7], update[7]})
  end)

  for _, name in ipairs {"sum", "mean", "max", "argmin", "count_nonzero"} do
    it("is never stored on its way into " .. name, function()
      local work
      local growth = peak_growth(function()
        work = work_of(function() return tl[name](a * b + c * d) end)
      end)
      expect.at_most(growth, N, "bytes")
      assert.equal(N, work.elements)
    end)
  end

  for _, name in ipairs {"var", "std", "norm", "logsumexp"} do
    it("takes no large buffer in " .. name, function()
      expect.at_most(peak_growth(function() return tl[name](a * b + c) end), N, "bytes")
    end)
  end

  it("does not store a light part that is broadcast to a few colours", function()
    local image = tl.range(3 * N):reshape(N, 3):eval()
    assert.same({passes = 1, elements = 3 * N, allocations = 1}, work_of(function()
      local mixed = image[":, 2:2"] * 2 - image
      assert.same({6 * N - 2 - (3 * N - 2), 1}, {mixed:get(N, 1), mixed:get(1, 3)})
    end))
  end)

  it("never holds the differences behind a table of distances", function()
    local points, centres = tl.ones(500, 64):eval(), tl.zeros(20, 64):eval()
    expect.at_most(peak_growth(function()
      expect.plain((points[":, new"] - centres):square():sum(-1):get(500, 20), 64.0)
    end), 2 * 500 * 20 * 8, "bytes")
  end)
end)

describe("a costly op", function()
  it("is computed at most twice, however many results use it", function()
    local costly = (ramp() / N):exp()
    local readers = {}
    for i = 1, 8 do readers[i] = costly + i end
    local computed = 0
    for _, reader in ipairs(readers) do
      if tl.explain(reader):find("exp", 1, true) then computed = computed + 1 end
      reader:eval()
    end
    -- The reader that stores the op still lists it.
    expect.at_most(computed, 2, "programs that hold the op")
    expect.near(readers[8][N], math.exp(1) + 8)
  end)

  it("is stored after two reductions have read it", function()
    local costly = ramp():sin()
    for _ = 1, 3 do costly:sum() end
    assert.matches("evaluated", tl.explain(costly))
  end)

  it("appears once in a program that uses it many times", function()
    local costly = ramp():tanh()
    local _, count = tl.explain(costly * costly + costly):gsub("tanh", "")
    assert.equal(1, count)
  end)

  it("is not computed once for each element that it is broadcast to", function()
    local row, grid = ramp(5000), tl.ones(40, 5000):eval()
    local work = work_of(function() expect.near((grid * row:log()):get(40, 9), math.log(9)) end)
    assert.same({passes = 2, elements = 41 * 5000, allocations = 2}, work)
  end)
end)

describe("a loop", function()
  local STEPS = 30

  local function expect_steps_within(elements, step)
    local work = work_of(function()
      for i = 1, STEPS do step(i) end
      tl.sync()
    end)
    expect.at_most(work.elements / STEPS, elements, "elements a step")
  end

  it_with_any_collector("runs a 1-d stencil in two passes a step", function()
    local u = tl.zeros(N):set(100, 2.0 ^ 60)
    expect_steps_within(2 * N, function()
      u["2:-2"] = u["2:-2"] + 0.25 * (u[":-3"] - 2 * u["2:-2"] + u["3:"])
    end)
    expect.plain(u[100 + STEPS], 1.0)
  end)

  it_with_any_collector("runs a 2-d stencil in two passes a step", function()
    local u = tl.zeros(150, 150):set(75, 75, 2.0 ^ 60)
    expect_steps_within(2 * u.size, function()
      u["2:-2, 2:-2"] = (u[":-3, 2:-2"] + u["3:, 2:-2"] + u["2:-2, :-3"] + u["2:-2, 3:"]) / 4
    end)
    expect.plain(u:get(75, 75 + STEPS), 1.0)
  end)

  it_with_any_collector("runs gradient descent in two passes a step", function()
    local weights, goal = constant(2 ^ STEPS + 3), constant(3)
    expect_steps_within(2 * N, function() weights:sub_(0.25 * (2 * (weights - goal))) end)
    expect.plain(weights[N], 4.0)
  end)

  it_with_any_collector("runs Adam in two passes a step for each tensor written", function()
    local function adam(w, m, v, g, step)
      m:assign(0.9 * m + 0.1 * g)
      v:assign(0.999 * v + 0.001 * g * g)
      w:sub_(0.01 * (m / (1 - 0.9 ^ step)) / ((v / (1 - 0.999 ^ step)):sqrt() + 1e-8))
    end
    local w, m, v, g = constant(1), constant(0), constant(0), constant(5)
    expect_steps_within(3 * 2 * N, function(step) adam(w, m, v, g, step) end)
    expect.near(w[N], 1 - 0.01 * STEPS, 1e-6)
  end)

  it_with_any_collector("of element writes copies the tensor at most once", function()
    local t = ramp()
    local doubled = t * 2
    local work = work_of(function()
      for i = 1, 2000 do t[i] = 0 end
    end)
    expect.at_most(work.elements, N + 2000, "elements")
    assert.same({0, 4000}, {t[2000], doubled[2000]})
  end)

  it_with_any_collector("that reads one row to write the next stays linear", function()
    local rows = tl.ones(100, 5000):eval()
    local work = work_of(function()
      for i = 2, #rows do rows[i] = rows[i - 1] * 1 + 1 end
    end)
    expect.at_most(work.elements, 3 * rows.size, "elements")
    expect.plain(rows:get(100, 5000), 100.0)
  end)

  it_with_any_collector("of element writes beside sums of a small part stays linear", function()
    local t = constant(1, 50 * N)
    local work = work_of(function()
      for i = 1, 100 do t[i + 5000] = (t[":5000"] * 2):sum() end
    end)
    expect.at_most(work.elements, t.size + 100 * 3 * 5000, "elements")
    expect.plain(t[5100], 10000.0)
  end)

  it("adds to a running total in constant memory", function()
    local total, x = constant(0, 5000), constant(1, 5000)
    local function growth_over(count)
      return peak_growth(function()
        for _ = 1, count do total = total + x end
      end)
    end
    local short = growth_over(3000)
    expect.at_most(growth_over(30000), 2 * short + (4 << 20), "bytes")
    expect.plain(total[5000], 33000.0)
  end)
end)

describe("deferred work", function()
  it("is described, and not done, by explain", function()
    local a = ramp()
    local result = (a * 2 + 1):sqrt()
    local before = tl.counters()
    local text = tl.explain(result)
    assert.same(before, tl.counters())
    for _, part in ipairs {"float64 {20000}", "3 ops in 1 pass", "mul(", "add(", "sqrt("} do
      assert.matches(part, text, 1, true)
    end
    assert.matches("0 passes", result:eval():explain())
  end)

  it("is done by eval, which returns its tensor", function()
    local a = ramp()
    assert.equal(1, work_of(function()
      local result = a + 1
      assert.is_true(rawequal(result, result:eval()))
    end).passes)
  end)

  it("is done by sync, which leaves temporaries alone", function()
    local a, kept = ramp(), {}
    assert.same({passes = 2, elements = 2 * N, allocations = 2}, work_of(function()
      kept[1], kept[2] = a * 2 + 1, -a / 3
      tl.sync()
    end))
    assert.matches("evaluated", kept[2]:explain())
  end)

  for name, use in pairs {
    returns = function(result) return result end,
    ["returns in a table"] = function(result) return {result} end,
    drops = function() end,
  } do
    it("is done by timeit, for a result that the function " .. name, function()
      local a, calls, seconds = ramp(), 0, nil
      local work = work_of(function()
        seconds = tl.timeit(function()
          calls = calls + 1
          return use(a * a + 1)
        end, {seconds = 0.01})
      end)
      assert.equal(calls, work.passes)
      assert.is_true(calls > 0 and seconds > 0)
    end)
  end
end)
