-- Checks that position, layout, fusion, threads and size never change a bit of an elementwise
-- result. The engine is compared with itself, so the maths functions get no tolerance here.

local formulas = require "spec.support.reference.formulas"
local generate = require "spec.support.generate"
local operands = require "spec.support.operands"
local trial = require "spec.support.trial"
local worlds = require "spec.support.worlds"

local pick, list, source = generate.pick, generate.list, generate.source

-- Sets x1, x2 and x3, and returns a function that gives the call with a suffix on each operand.
local function prepare(case, name, dtype, shape)
  local tensors = operands.alike(name, dtype, shape)
  for i, text in ipairs(tensors) do case:must("x%d = %s", i, text) end
  return function(suffix)
    local arguments = list(#tensors, function(i) return "x" .. i .. suffix end)
    return ("tl.%s(%s)"):format(name, table.concat(arguments, ", "))
  end
end

describe("an op's bits", function()
  for _, name in ipairs(operands.names) do
    it("depend on neither layout nor position, for " .. name, function()
      local settings = {name = name .. " anywhere", count = 30, worlds = {worlds.fused}}
      trial.run(settings, function(case)
        local shape = generate.ordinary_shape(generate.size(2, 16384))
        local call = prepare(case, name, operands.dtype_for(name), shape)
        local whole = ":broadcast_to" .. source(shape)
        if not case:run("result = %s%s", call "", whole) then
          return assert.equal("division", formulas[name].rule)
        end
        case:same("result", call(whole .. ":clone()"))
        case:same("result:flip()", call(whole .. ":flip():clone()"))
        for _ = 1, 3 do
          local key = source(list(#shape, function(axis) return {math.random(shape[axis])} end))
          case:same(("result[%s]"):format(key), call(("%s[%s]:clone()"):format(whole, key)))
        end
      end)
    end)
  end

  it("are the same for an exponent that is one element or many", function()
    trial.run({name = "exponents", count = 100, worlds = {worlds.fused}}, function(case)
      local dtype, shape = pick(operands.FLOATS), {generate.size(2, 8192)}
      local exponent = math.random(-12, 12) / 2
      case:must("a = %s", generate.tensor(dtype, shape, "mixed"))
      case:must("b = listed(%q, {%s})", dtype, exponent)
      case:same("a ^ b", ("a ^ b:broadcast_to%s:clone()"):format(source(shape)))
      case:same("a ^ b", "a ^ " .. exponent)
    end)
  end)

  it("depend on neither fusion nor threads", function()
    local settings = {name = "threads", count = 2 * #operands.names, worlds = {
      worlds.engine {threads = 1, fusion = false}, worlds.engine {threads = 2},
      worlds.engine {threads = 7},
    }}
    trial.run(settings, function(case, number)
      local name = operands.names[number % #operands.names + 1]
      local shape = generate.ordinary_shape(generate.size(16384, 131072))
      case:run("return %s * 1", prepare(case, name, operands.dtype_for(name), shape) "")
    end)
  end)
end)

describe("work large enough to be stored past the cache", function()
  local COUNT, PIECE, TILE = 4200000, 50000, 9973

  -- Repeats a tile of prime length, so that no two nearby blocks are alike.
  local function make_storage(case, name, dtype, count)
    case:must("%s = %s:broadcast_to{%d, %d}:clone():flatten()", name,
      generate.input(dtype, {TILE}, "moderate"), count // TILE + 2, TILE)
  end

  local function window(name, count)
    local skipped = 2 * math.random(8) - 1
    return ('%s["%d:%d"]'):format(name, skipped + 1, skipped + count)
  end

  for dtype, count in pairs {float32 = COUNT, float64 = COUNT // 2, uint8 = 4 * COUNT} do
    it("equals the same work in small pieces, in " .. dtype, function()
      trial.run({name = "streamed " .. dtype, count = 1, worlds = {worlds.fused}}, function(case)
        local length = count + math.random(63)
        for _, name in ipairs {"a", "b", "whole"} do make_storage(case, name, dtype, length) end
        case:must("a, b, pieces = %s, %s, whole:clone()", window("a", length), window("b", length))
        local target = window("", length)
        for _, work in ipairs {"%s + %s", "%s * 3 - %s", "tl.maximum(%s, %s):lt(2)"} do
          case:must("whole%s:assign(%s)", target, work:format("a", "b"))
          case:must([[for first = 1, #a, %d do
            local key = {{first, first + %d > #a and #a or first + %d - 1}}
            pieces%s[key] = %s
          end]], PIECE, PIECE, PIECE, target, work:format("a[key]", "b[key]"))
          case:same("whole", "pieces")
          case:must("fresh = (%s):eval()", work:format("a", "b"))
          case:same(("fresh:astype(%q)"):format(dtype), "pieces" .. target)
        end
      end)
    end)
  end
end)
