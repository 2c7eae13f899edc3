-- Starting the library: loading it into stock lua5.4, and the settings in the environment.

local expect = require "spec.support.expect"
local process = require "spec.support.process"
local tl = require "tlua"

-- Runs a script in stock lua5.4, which has to end cleanly. Returns what it printed.
local function stock(script, env)
  env = env or {}
  env.LUA_CPATH_5_4 = process.module_dir .. "/?.so"
  env.LD_PRELOAD = os.getenv("TLUA_PRELOAD")
  local result = process.run {"lua5.4", "-", stdin = script, env = env}
  assert.same({0, ""}, {result.status, result.stderr})
  return (result.stdout:gsub("\n$", ""))
end

describe("stock lua5.4", function()
  it("loads the module, which sets no global", function()
    assert.equal("{11, 12}  int64 {2}\tnil\tnil", stock [[
      local module = require "tlua"
      print(module.range(2) + 10, tl, tlua)
    ]])
  end)

  it("ends cleanly with threads started and results pending", function()
    assert.equal(tostring(1000000 * 1000001), stock([[
      local large = require "tlua".range(1000000):eval()
      pending = large + 1
      print((large * 2):sum())
    ]], {TLUA_THREADS = 3}))
  end)

  it("gets the same module if it loads it again", function()
    assert.equal("true", stock [[
      local first = require "tlua"
      package.loaded.tlua = nil
      print(rawequal(first, (require "tlua")))
    ]])
  end)
end)

describe("TLUA_THREADS", function()
  it("sets the number of threads, until a script changes it", function()
    for _, count in ipairs {1, 3, 256} do
      local script = "print(tl.threads(), tl.info().threads); tl.threads(2); print(tl.threads())"
      assert.equal(count .. "\t" .. count .. "\n2", expect.output(script, {TLUA_THREADS = count}))
    end
  end)

  it("is the number that the process has after large work", function()
    local script = [[
      tl.rand(1 << 21):exp():sum()
      print(io.open("/proc/self/status"):read("a"):match("Threads:%s*(%d+)"))
    ]]
    assert.equal("1", expect.output(script, {TLUA_THREADS = 1}))
    assert.equal("3", expect.output(script, {TLUA_THREADS = 3}))
  end)
end)

describe("TLUA_ISA", function()
  local isas = tl.info().isas
  local function chosen(name) return expect.output("print(tl.info().isa)", {TLUA_ISA = name}) end

  it("chooses any instruction set that the machine has", function()
    for _, isa in ipairs(isas) do assert.equal(isa, chosen(isa)) end
    assert.equal(isas[1], chosen("baseline"))
  end)

  it("defaults to the best", function() assert.equal(isas[#isas], chosen(false)) end)

  it("is refused if the machine lacks it", function()
    local foreign = isas[1] == "neon" and "avx2" or "neon"
    local printed = stock("print(pcall(require, 'tlua'))", {TLUA_ISA = foreign})
    assert.matches("^false.*" .. foreign .. ".*cannot run", printed)
  end)
end)

describe("TLUA_FUSE", function()
  it("runs each op at once if it is 0, with the same result", function()
    local script = [[
      local x = tl.range(10000):eval()
      local before = tl.counters().passes
      local y = x * 2 + 1
      print(tl.fusion(), tl.counters().passes - before, y[-1])
    ]]
    assert.equal("false\t2\t20001", expect.output(script, {TLUA_FUSE = 0}))
    assert.equal("true\t0\t20001", expect.output(script, {TLUA_FUSE = 1}))
    assert.equal("true\t0\t20001", expect.output(script, {TLUA_FUSE = false}))
  end)
end)

describe("a setting", function()
  it("that is empty counts as absent", function()
    local script = "print(tl.threads(), tl.info().isa, tl.fusion())"
    assert.equal(expect.output(script, {TLUA_THREADS = false, TLUA_ISA = false, TLUA_FUSE = false}),
      expect.output(script, {TLUA_THREADS = "", TLUA_ISA = "", TLUA_FUSE = ""}))
  end)

  for name, values in pairs {
    TLUA_THREADS = {"0", "-1", "257", "2.5", "4x", "many", "99999999999999999999"},
    TLUA_ISA = {"AVX2", "sse"},
    TLUA_FUSE = {"2", "off"},
  } do
    it("that is wrong, in " .. name .. ", is an error of require that quotes it", function()
      for _, value in ipairs(values) do
        local printed = stock("print(pcall(require, 'tlua'))", {[name] = value})
        assert.matches(("false\ttlua: %s is '%s'"):format(name, value), printed, 1, true)
      end
    end)
  end
end)

it("CUDA is either available or refused with the reason", function()
  local available, reason = tl.cuda.available()
  local moved, refusal = pcall(tl.to, tl.ones(2), "cuda")
  assert.same({available, available}, {moved, tl.cuda.count() > 0})
  if not available then assert.matches(reason, refusal, 1, true) end
  if os.getenv("TLUA_HAS_CUDA") == "OFF" then assert.matches("without the toolkit", reason) end
end)
