-- Moving tensors to and between GPUs, and what may be mixed. Tensors start on cuda:0 here.

local device = require "spec.support.device"
local dtypes = require "spec.support.reference.dtypes"
local expect = require "spec.support.expect"
local gpu = require "spec.support.gpu"
local tl = require "tlua"

local on_cpu = device.plain

describe("tl.cuda", function()
  it("describes the devices", function()
    assert.same({true}, {tl.cuda.available()})
    local info = tl.cuda.info()
    assert.matches("^%d+%.%d$", info.capability)
    assert.is_true(info.free > 0 and info.free <= info.total)
    assert.equal(info.name, tl.cuda.info("cuda:0").name)
  end)

  it("refuses a device that is not there", function()
    local missing = "cuda:" .. tl.cuda.count()
    expect.refused(function() return tl.ones(2):to(missing) end, "to:", missing)
    expect.refused(function() return tl.cuda.info("cpu") end, "info:", "not a CUDA device")
    for _, name in ipairs {"cuda:", "cuda:-1", "cuda:00", "cuda:99", "gpu"} do
      expect.refused(function() return tl.ones(2, {device = name}) end, "unknown device", name)
    end
  end)
end)

describe("to", function()
  it("carries every dtype there and back", function()
    for _, dtype in ipairs(dtypes.names) do
      local host = on_cpu.range(0, 99):astype(dtype)
      local moved = host:to("cuda")
      assert.same({"cuda:0", dtype}, {moved.device, moved.dtype})
      assert.equal(host:tobytes(), moved:to("cpu"):tobytes())
    end
  end)

  it("carries any view, in both directions", function()
    local host = on_cpu.range(24):reshape(2, 3, 4)
    local moved = host:to("cuda")
    for _, view in ipairs {
      function(t) return t:permute(3, 1, 2) end,
      function(t) return t["2, ::-2, 2:3"] end,
      function(t) return t[2] end,
      function(t) return t["1, 1, 2:2"]:broadcast_to {2, 3} end,
      function(t) return t["1, 1, 2:2"]:squeeze() end,
      function(t) return t["2:1"] end,
    } do
      expect.tensor(view(host):to("cuda"), view(host):totable())
      expect.tensor(view(moved):to("cpu"), view(host):totable())
    end
  end)

  it("gives a copy, which later writes on either side leave alone", function()
    local host = on_cpu.tensor {1, 2, 3}
    local moved = host:to("cuda")
    host:fill(0)
    local back = moved:to("cpu")
    moved:fill(9)
    expect.tensor(back, {1, 2, 3})
  end)

  it("moves only the elements of a view #stand_in", function()
    local column = tl.ones(100, 100)[":, 7"]
    assert.equal(100 * 8, gpu.work_of(function() return column:to("cpu") end).bytes_to_host)
  end)

  it("moves between GPUs, after the work that makes the values #two_gpus", function()
    local first = tl.range(6):reshape(2, 3) * 2
    local second = first.T:to("cuda:1")
    first:fill(0)
    assert.equal("cuda:1", (second + 1).device)
    expect.tensor((second + 1):to("cuda:0"), {{3, 9}, {5, 11}, {7, 13}})
    expect.refused(function() return second + second:to("cuda:0") end, "cuda:0", "cuda:1")
  end)
end)

describe("a new tensor", function()
  for name, arguments in pairs {
    zeros = {3, 2}, ones = {5}, full = {{2, 2}, 7}, eye = {3}, range = {-3, 3000, 7},
    linspace = {0.1, 7, 1001}, tensor = {{{1.5}, {2}}}, rand = {1027}, randn = {3, 343},
  } do
    it("from " .. name .. " has the values that it has on the CPU", function()
      for _, dtype in ipairs {"float64", "float32", "float16"} do
        local function made(where)
          local list = table.move(arguments, 1, #arguments, 1, {})
          list[#list + 1] = {dtype = dtype, device = where}
          tl.seed(5)
          return tl[name](table.unpack(list))
        end
        local there, here = made("cuda"), made("cpu")
        assert.equal("cuda:0", there.device)
        -- Normal values pass through maths functions, whose last bits differ between back ends.
        local ulp = ({float64 = 2 ^ -52, float32 = 2 ^ -23, float16 = 2 ^ -10})[dtype]
        expect.near(there, here:totable(), name == "randn" and 16 * ulp or 0)
      end
    end)
  end

  it("follows the device of the tensor that it is made from", function()
    local t = tl.ones(3, 3)
    for _, made in ipairs {tl.zeros_like(t), tl.full_like(t, 2), t:tril(), t:diag(), t:clone(),
      t:astype("int8"), t:sum(1), t:max {keepdims = true}, t:softmax(), t.T:reshape(9),
      on_cpu.tensor(t), tl.meshgrid {t[1], t[2]}[1]} do
      assert.equal("cuda:0", made.device)
    end
    assert.equal("cpu", tl.zeros_like(t, {device = "cpu"}).device)
  end)
end)

describe("mixing", function()
  local there, here = tl.tensor {1.0, 2.0}, on_cpu.tensor {3.0, 4.0}

  it("devices is an error that names both, and changes nothing", function()
    for _, mix in ipairs {
      function() return there + here end,
      function() return here * there end,
      function() return there + here["1:1"] end,
      function() return tl.where(there:gt(1), there, here) end,
      function() return there == here end,
      function() return there:isclose(here) end,
      function() there:add_(here) end,
      function() there:assign(here) end,
      function() here[":"] = there end,
    } do
      expect.refused(mix, "cuda:0", "cpu", "move one with to")
    end
    expect.tensor(there, {1, 2})
    expect.tensor(here, {3, 4})
  end)

  it("with Lua numbers and tables is fine", function()
    expect.tensor({10, 20} - there, {9, 18})
    expect.tensor(tl.where({true, false}, there, 0), {1, 0})
    expect.tensor(there:clone():assign {5, 6}, {5, 6})
    expect.tensor(tl.isclose({1, 3}, there), {true, false})
    expect.tensor(there:isclose(2), {false, true})
  end)
end)

describe("what has no device form", function()
  it("says so", function()
    expect.refused(function() return tl.ones(2):map(math.sqrt) end, "map:", "cannot run on cuda:0")
  end)
end)

describe("a check of values", function()
  it("raises on its own line, and leaves the device usable", function()
    local t = tl.tensor {4, 0}
    expect.refused(function() return t // t end, "idiv:", "zero")
    expect.refused(function() tl.zeros {2, dtype = "int8"}:assign(t * 100) end, "400", "int8")
    expect.refused(function() return t[3] + t:get(3) end, "3")
    expect.tensor(t + 1, {5, 1})
  end)
end)

describe("an empty tensor", function()
  it("never reaches the driver #stand_in", function()
    local work = gpu.work_of(function()
      local empty = tl.rand(0, 3) + tl.zeros(0, 1)
      empty:add_(1)
      expect.tensor(empty:sum(2):to("cpu"):to("cuda"), {})
    end)
    assert.same({0, 0, 0}, {work.launches, work.allocations, work.bytes_to_host})
  end)
end)
