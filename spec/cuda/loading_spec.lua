-- Finding the driver and NVRTC, and keeping compiled kernels between runs.

local dir = require "pl.dir"
local expect = require "spec.support.expect"
local process = require "spec.support.process"

local function new_folder()
  local path = process.run {"mktemp", "-d"}.stdout:match("[^\n]+")
  return setmetatable({path = path}, {__close = function() dir.rmtree(path) end})
end

describe("CUDA is unavailable, with the reason, and the CPU still works, #stand_in", function()
  local SCRIPT = [[
    local available, reason = tl.cuda.available()
    assert(available == false and tl.cuda.count() == 0)
    for _, ask in ipairs {
      function() return tl.ones(2):to("cuda") end, function() return tl.cuda.stream() end,
      function() return tl.ones {2, device = "cuda:0"} end, function() return tl.cuda.event() end,
    } do
      assert(select(2, pcall(ask)):find(reason, 1, true))
    end
    tl.sync()
    assert((tl.ones(2) + 1):sum() == 4)
    print(reason)]]

  local function expect_reason(words, env)
    assert.matches("CUDA is unavailable: " .. words, expect.output(SCRIPT, env), 1, true)
  end

  it("if the driver cannot be loaded", function()
    local folder <close> = new_folder()
    process.write_file(folder.path .. "/libcuda.so.1", "")
    expect_reason("there is no driver", {LD_LIBRARY_PATH = folder.path})
  end)

  it("if the driver is the toolkit's stub", function()
    local folder <close> = new_folder()
    process.write_file(folder.path .. "/libcuda.so.1",
      process.read_file(assert(os.getenv("TLUA_DRIVER_STUB"))))
    expect_reason("libcuda.so.1 is the toolkit's stub", {LD_LIBRARY_PATH = folder.path})
  end)

  it("with no device", function()
    expect_reason("the driver finds no device", {STAND_IN_DEVICES = "0"})
  end)

  it("with an old driver", function()
    expect_reason("the driver is for CUDA 11.8", {STAND_IN_DRIVER_VERSION = "11080"})
  end)

  it("with no NVRTC", function()
    local folder <close> = new_folder()
    expect_reason("there is no NVRTC", {TLUA_NVRTC_DIR = folder.path})
  end)
end)

it("nothing of CUDA is loaded until it is asked for", function()
  assert.equal("false\ntrue", expect.output [[
    local function is_loaded() return io.open("/proc/self/maps"):read("a"):find("nvrtc") ~= nil end
    tl.sync()
    tl.timeit(function() return tl.ones(9000) + 1 end, {seconds = 0.001})
    print(is_loaded())
    tl.cuda.available()
    print(is_loaded())]])
end)

describe("the cache on disk", function()
  local function compiles_in(folder)
    return tonumber(expect.output([[
      assert((tl.tensor({1, 2}, {device = "cuda"}) + 1)[2] == 3)
      print(tl.cuda.counters().compiles)]], {TLUA_CACHE_DIR = folder}))
  end

  it("spares the next process the compile", function()
    local folder <close> = new_folder()
    assert.same({1, 0}, {compiles_in(folder.path .. "/a/b"), compiles_in(folder.path .. "/a/b")})
  end)

  for name, damage in pairs {
    ["cut short"] = function(text) return text:sub(1, #text // 2) end,
    empty = function() return "" end,
    altered = function(text) return text:sub(1, 99) .. string.char(~text:byte(100) & 255)
      .. text:sub(101) end,
  } do
    it("replaces a file that is " .. name, function()
      local folder <close> = new_folder()
      compiles_in(folder.path)
      local file = dir.getfiles(folder.path .. "/kernels")[1]
      process.write_file(file, damage(process.read_file(file)))
      assert.same({1, 0}, {compiles_in(folder.path), compiles_in(folder.path)})
    end)
  end

  it("is not trusted if others can write to it", function()
    local folder <close> = new_folder()
    compiles_in(folder.path)
    process.run {"chmod", "o+w", folder.path .. "/kernels"}
    assert.equal(1, compiles_in(folder.path))
  end)

  it("is done without if it cannot be made", function()
    local file <close> = process.temporary_file()
    assert.equal(1, compiles_in(file.path))
  end)
end)
