-- Holds views and keys to the reference: what they read, and what a write through them changes.

local dtypes = require "spec.support.reference.dtypes"
local generate = require "spec.support.generate"
local keys = require "spec.support.keys"
local operands = require "spec.support.operands"
local trial = require "spec.support.trial"

local random, pick, chance, source = math.random, generate.pick, generate.chance, generate.source

local function make_tensor(case, shape)
  local storage, view = generate.storage_and_view(pick(dtypes.names), shape, "mixed")
  case:must("storage = %s; t = storage%s", storage, view)
  return case:variable "t"
end

local function small_shape() return generate.shape(generate.size(2, 256)) end

local function is_tensor(result) return result and not result.plain end

-- Writes through a key or to the whole of `t`, a value that fits `target`.
local function write(case, key, target)
  local shape = chance(0.6) and target.shape or generate.narrower(target.shape)
  local value = chance(0.5) and generate.tensor(target.dtype, shape, "mixed")
    or operands.lua_value(target.dtype, shape, "moderate")
  case:run(key and "t" .. key .. " = %s" or "t:assign(%s)", value)
  case:must("return storage")
end

describe("a key", function()
  it("reads and writes the elements that it names", function()
    trial.run({name = "keys", count = 2000}, function(case)
      local key = keys.any(make_tensor(case, small_shape()).shape)
      if case:run("part = t%s; return part", key) then write(case, key, case:variable "part") end
    end)
  end)

  it("is taken or refused at the ends of an axis", function()
    trial.run({name = "doubtful keys", count = 1500}, function(case)
      local key = keys.any(make_tensor(case, generate.shape(generate.size(2, 32))).shape, true)
      case:run("return t%s", key)
      case:run("t%s = 1", key)
      case:must("return storage")
    end)
  end)

  it("names the same element as get and set", function()
    trial.run({name = "get and set", count = 400}, function(case)
      local t = make_tensor(case, generate.ordinary_shape(generate.size(2, 256)))
      local positions = table.concat(generate.list(t.ndim, function(axis)
        return random(t.shape[axis]) * pick {1, -1}
      end), ", ")
      case:must("return t:get(%s), t[{%s}]", positions, positions)
      case:run("t:set(%s, %s)", positions, operands.lua_value(t.dtype, {}, "mixed"))
      case:must("return storage")
    end)
  end)
end)

describe("a chain of views", function()
  it("reads and writes the right elements", function()
    trial.run({name = "chains of views", count = 1500}, function(case, number)
      local t = make_tensor(case, number % 50 == 0 and generate.shape(5000) or small_shape())
      for _ = 1, random(4) do
        case:run("t = t%s; return t", keys.view(t.shape))
        t = case:variable "t"
        if not is_tensor(t) then return end
      end
      if t.size > 0 then write(case, nil, t) end
    end)
  end)
end)

describe("reshape", function()
  it("gives a view whenever one exists, and otherwise a read-only copy", function()
    trial.run({name = "reshape", count = 1000}, function(case)
      local t = make_tensor(case, small_shape())
      case:must("t = t:reshape%s; return t, t.readonly", source(keys.regrouped(t.shape)))
      case:run("t:fill(1)")
      case:must("return storage")
    end)
  end)
end)

describe("as_strided", function()
  it("reads the elements that it names, and refuses to leave the storage", function()
    trial.run({name = "as_strided", count = 600}, function(case)
      local ndim = random(3)
      case:must('t = %s["%d:"]', generate.input(pick(dtypes.names), {60}, "mixed"), random(40))
      case:run("return t:as_strided(%s, %s, %d)",
        source(generate.list(ndim, function() return random(4) end)),
        source(generate.list(ndim, function() return random(-7, 7) end)), random(-5, 20))
    end)
  end)
end)

describe("a write that overlaps its source", function()
  local function part_of(t, shape)
    local view = "t" .. keys.cutting(t.shape, shape)
    local a, b = random(#shape), random(#shape)
    return shape[a] == shape[b] and ("%s:transpose(%d, %d)"):format(view, a, b) or view
  end

  local function check_overlap(case, size)
    local t = make_tensor(case, generate.ordinary_shape(size))
    local shape = generate.list(t.ndim, function(axis)
      local length = t.shape[axis]
      return math.max(1, pick {length, length, length - 1, length - 2, length // 2})
    end)
    local narrower = generate.list(#shape, function(i) return chance(0.8) and shape[i] or 1 end)
    local first, second = part_of(t, narrower), part_of(t, shape)
    local combine = t.dtype == "bool" and "bxor" or "sub"
    case:must("%s:%s", part_of(t, shape), pick {
      ("assign(%s)"):format(first),
      ("%s_(%s)"):format(combine, first),
      ("assign(%s:%s(%s))"):format(first, combine, second),
    })
    case:must("return storage")
  end

  it("acts as if the source had been read first, when small", function()
    trial.run({name = "small overlaps", count = 1000}, function(case)
      check_overlap(case, generate.size(2, 256))
    end)
  end)

  it("does so when large enough to be deferred or shared between threads", function()
    trial.run({name = "large overlaps", count = 80}, function(case, number)
      local is_large = number % 10 == 0
      check_overlap(case, is_large and generate.size(32768, 65536) or generate.size(2048, 8192))
    end)
  end)
end)
