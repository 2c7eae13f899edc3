-- Damaged files either load or are refused by name, and leave no memory behind. spec/fuzz/ goes on
-- from here for as long as it is given.

local files = require "spec.support.files"
local process = require "spec.support.process"
local samples = require "spec.fuzz.samples"
local tl = require "tlua"

local SEED = tonumber(os.getenv("TLUA_SEED")) or 1
local ROUNDS = 300 * (tonumber(os.getenv("TLUA_ROUNDS")) or 1)
local PIECES = {"", "\0", "\255", "\255\255\255\127", "9", "9999999999",
  "-", ",", '"', "'", "[", "}"}

local function mutated(bytes)
  local at = math.random(#bytes)
  local piece = math.random(2) == 1 and PIECES[math.random(#PIECES)]
    or string.char(math.random(0, 255))
  return bytes:sub(1, at - 1) .. piece .. bytes:sub(at + (math.random(4) == 1 and 1 or #piece))
end

describe("a damaged file", function()
  local folder
  setup(function() folder = files.folder() end)
  teardown(function() folder:remove() end)

  local function loads(name, bytes)
    os.remove(folder / name)
    process.write_file(folder / name, bytes)
    local loaded, problem = pcall(tl.load, folder / name)
    assert(loaded or problem:find(name .. "': ", 1, true), problem)
    return loaded
  end

  local function live()
    collectgarbage()
    collectgarbage()
    return tl.memory().live
  end

  it("is refused wherever it is cut", function()
    for name, bytes in pairs(samples(folder)) do
      assert.is_true(loads(name, bytes), name)
      for length = 0, #bytes - 1 do
        assert(not loads(name, bytes:sub(1, length)), name .. " loads when cut to " .. length)
      end
    end
  end)

  it("does no harm whatever is changed", function()
    local all = samples(folder)
    local before = live()
    for name, bytes in pairs(all) do
      math.randomseed(SEED)
      for _ = 1, ROUNDS do loads(name, mutated(mutated(bytes))) end
    end
    assert.equal(before, live())
  end)
end)
