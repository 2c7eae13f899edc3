-- What the kernels promise, in counted launches, compiles and sectors of memory.

local expect = require "spec.support.expect"
local gpu = require "spec.support.gpu"
local tl = require "tlua"

local function random(shape, dtype) return tl.rand(shape, {dtype = dtype or "float32"}) end

describe("one launch is all there is to", function()
  local a, b, one, wide = random {50, 60}, random {50, 60}, random {1}, random({50, 60}, "float64")
  local row, turned = random {60}, random {60, 50}

  for name, body in pairs {
    ["a + b"] = function() return a + b end,
    ["a + 1"] = function() return a + 1 end,
    ["adding a one-element tensor"] = function() return a + one end,
    ["adding into another dtype"] = function() wide:add_(a) end,
    ["assigning a sum to another dtype"] = function() wide:assign(a + b) end,
    ["an expression"] = function() return tl.where(a:gt(b), (a * row):exp(), turned.T / wide) end,
    ["an expression on one element"] = function() return (one * 2 + 1):sqrt() end,
    ["a fill"] = function() wide["::2"] = 3 end,
    ["a sum of products along rows"] = function() return (a * b):sum(2) end,
    ["a sum of products down columns"] = function() return (a * b):sum(1) end,
  } do
    it(name, function() assert.equal(1, gpu.work_of(body).launches) end)

    it(name .. ", and nothing crosses the bus #stand_in", function()
      local work = gpu.work_of(body)
      assert.same({0, 0}, {work.bytes_to_host, work.bytes_to_device})
    end)
  end
end)

describe("a kernel is not compiled or loaded again", function()
  local function expect_one_kernel(body)
    gpu.work_of(function() return body(3, 5, 1) end)
    local work = gpu.work_of(function() return body(64, 64, 2), body(101, 333, 3) end)
    assert.same({0, 0}, {work.compiles, work.loads})
    assert.is_true(work.launches >= 2)
  end

  it("for another scalar, size or alignment", function()
    expect_one_kernel(function(rows, columns, step)
      return random {rows * columns}[step .. ":"] * (step + 0.5) + rows
    end)
  end)

  it("for other strides", function()
    expect_one_kernel(function(rows, columns, step)
      return random {rows, 4 * columns + 1}[":, ::" .. step + 1] + random {rows, 1}
    end)
  end)

  it("for a reduction of another size", function()
    expect_one_kernel(function(rows, columns, step)
      local t = random {rows, columns} * step
      return t:sum {keepdims = true}, t:var(1), t:argmax(2)
    end)
  end)

  it("for another seed or range", function()
    expect_one_kernel(function(rows, columns, step)
      tl.seed(step)
      return tl.randn(rows, columns), tl.range(step, rows * columns, step)
    end)
  end)
end)

describe("memory is read and written in whole sectors #stand_in", function()
  local SIDE, SECTOR = 128, 32
  local BYTES = SIDE * SIDE * 4
  local a, b = random {SIDE, SIDE}, random {SIDE, SIDE}

  local function expect_traffic(read, written, body)
    local work = gpu.work_of(body)
    assert.is_true(work.load_sectors > 0 and work.store_sectors > 0)
    expect.at_most(work.load_sectors * SECTOR / BYTES, read, "tensors read")
    expect.at_most(work.store_sectors * SECTOR / BYTES, written, "tensors written")
  end

  it("for contiguous operands", function() expect_traffic(2, 1, function() return a + b end) end)
  it("for a transposed one", function() expect_traffic(2, 1, function() return a + b.T end) end)
  it("in a transposition", function() expect_traffic(1, 1, function() return a.T:clone() end) end)
  it("for a row", function() expect_traffic(2, 1, function() return a + b[1] end) end)

  it("for a column, which costs a sector for each warp", function()
    expect_traffic(1 + 1 / 16, 1, function() return a + b[":, 1:1"] end)
  end)

  it("but for one more in each warp, off a sector's edge", function()
    expect_traffic(1.25, 1, function() return a:flatten()["2:"] + 1 end)
  end)

  it("in sums along either axis", function()
    expect_traffic(1, 0.05, function() return a:sum(1) end)
    expect_traffic(1, 0.05, function() return a:sum(2) end)
  end)

  it("which a step does not allow", function()
    assert.equal(BYTES, gpu.work_of(function() return a[":, ::2"] + 1 end).load_sectors * SECTOR)
  end)
end)

-- gpu_helper.lua fails a spec whose kernels spill. The stand-in's devices are sm_75 and sm_90.
for index = 0, math.min(tl.cuda.count(), 2) - 1 do
  local device = "cuda:" .. index

  describe("on compute capability " .. tl.cuda.info(device).capability, function()
    -- Every step of these is exact in float64, so the CPU gives the same values.
    local function expect_as_on_cpu(family, shape, body)
      tl.seed(1)
      local host = (tl.rand(shape, {device = "cpu"}) * 16):floor()
      local result = body(host:to(device))
      assert.matches(family, result:explain(), 1, true)
      expect.near(result, body(host):totable(), 1e-9)
    end

    local function long_sum(t, key)
      local total = 0
      for i = 1, 30 do total = t[key:format(i)] * i - total end
      return total
    end

    it("flat kernels are right", function()
      expect_as_on_cpu("flat", {3001}, function(t) return t * t + 1 end)
      expect_as_on_cpu("flat", {30, 1032}, function(t) return long_sum(t, "%d") end)
      expect_as_on_cpu("flat", {3001}, function(t)
        return (t:sin() + t:tan():atan() * (t + 1) ^ t:erf() + t % 3.5):gelu()
      end)
    end)

    it("strided kernels are right", function()
      expect_as_on_cpu("strided", {5, 6, 7, 8}, function(t) return t["::2, ::-1"] + t[1][1] end)
      expect_as_on_cpu("strided", {30, 9, 9}, function(t) return long_sum(t, "%d, ::2, ::2") end)
    end)

    it("tiled kernels are right", function()
      expect_as_on_cpu("tiled", {2, 45, 45}, function(t) return t - t.mT end)
      expect_as_on_cpu("tiled", {30, 33, 33}, function(t) return long_sum(t.mT, "%d") + t[1] end)
    end)

    for _, name in ipairs {"sum", "var", "max", "argmin"} do
      it(name .. " is right along rows, down columns, and in two passes", function()
        for _, case in ipairs {{{70, 50}, 2}, {{70, 50}, 1}, {{2, 20011}, 2}, {{9001, 3}, 1}} do
          expect_as_on_cpu(device, case[1], function(t) return tl[name](t, case[2]) end)
        end
      end)
    end

    it("a reduction of a costly expression is right", function()
      expect_as_on_cpu(device, {70, 1}, function(t)
        local whole = t:astype("int64"):eval()
        local first = tl.where(t:logical_not():isfinite(), t:logical_not(), 1) + t
        return (first + (tl.where(whole:atan():isfinite(), whole:atan(), 1) + whole)):var(2)
      end)
    end)

    it("made values are right", function()
      expect.plain(tl.range(5000, {device = device}):sum(), 5000 * 5001 // 2)
      expect.near(tl.randn(20000, {device = device}):std(), 1, 0.05)
    end)

    it("kernels with 64-bit indices are right", function()
      local whole <close> = tl.empty({(1 << 31) + (1 << 24)}, {dtype = "uint8", device = device})
      local far <close> = whole:as_strided({20, 20}, {1, 113500000}, 0)
      local values = (tl.range(400, {device = device}) % 100):reshape(20, 20):astype("uint8")
      far:assign(values)
      assert.matches("64-bit", (far.T + values):explain(), 1, true)
      expect.tensor(far.T + values, (values.T + values):totable())
      expect.tensor(far[1] + 1, (values[1] + 1):totable())
      expect.tensor(far:sum(2), values:sum(2):totable())
    end)
  end)
end
