-- Checks promotion and casts for all 169 pairs of dtypes.

local dtypes = require "spec.support.reference.dtypes"
local generate = require "spec.support.generate"
local trial = require "spec.support.trial"

local function for_each_pair(name, repeats, body)
  trial.run({name = name, count = 169 * repeats}, function(case, number)
    body(case, dtypes.names[number % 13 + 1], dtypes.names[number // 13 % 13 + 1])
  end)
end

describe("promotion", function()
  it("gives the dtype and the values of the reference, under every rule", function()
    for_each_pair("promotion", 1, function(case, first, second)
      case:must('a, b = edges(%q)[":, new"], edges(%q)["2:"]:flip()', first, second)
      for name in ("add maximum idiv div bxor shl lt logical_and"):gmatch("%S+") do
        case:run("return a:%s(b)", name)
      end
      case:run("return tl.where(a:ne(0), a, b)")
    end)
  end)

  it("treats Lua values of each kind and size as the reference does", function()
    local operands = {"true", "1", "-1", "200", "-200", "70000", "1 << 40", "-1 << 63", "2.0",
      "0.1", "1e300", "{true}", "{3}", "{300}", "{2.0}", "{0.1}"}
    trial.run({name = "Lua operands", count = 13}, function(case, number)
      case:must("a = edges(%q)", dtypes.names[number % 13 + 1])
      for name in ("sub minimum mod div nextafter band shr le eq logical_or"):gmatch("%S+") do
        for _, operand in ipairs(operands) do
          case:run("return tl.%s(a, %s)", name, operand)
          case:run('return tl.%s(%s, a["2:"])', name, operand)
        end
      end
    end)
  end)
end)

-- Midpoints of neighbours in the target dtype, and the nearest values of the source on both sides:
-- rounding twice, or ties the wrong way, moves these.
local function near_midpoints(from, to)
  local source, target, list = dtypes.rows[from], dtypes.rows[to], {}
  local is_float = dtypes.is_float(from)
  local lowest = is_float and target.smallest_exponent - target.precision or target.precision
  local highest = is_float and 1 - target.smallest_exponent
    or source.bits - (source.signed and 2 or 1)
  for _ = 1, 100 do
    local below = target.narrow(math.min((1 + math.random()) * 2.0 ^ math.random(lowest, highest),
      target.highest))
    local middle = dtypes.cast("float64", from)(below + target.spacing(below) / 2)
    local step = is_float and source.spacing(below) or 1
    for _, x in ipairs {middle - step, middle, middle + step} do
      table.move({source.narrow(x), source.narrow(-x)}, 1, 2, #list + 1, list)
    end
  end
  return list
end

describe("astype", function()
  it("is right on edge values", function()
    for_each_pair("edge casts", 1, function(case, from, to)
      case:must("return edges(%q):astype(%q)", from, to)
    end)
  end)

  it("is right in any layout and length", function()
    for_each_pair("casts", 5, function(case, from, to)
      local shape = generate.shape(generate.size(2, generate.chance(0.3) and 8192 or 256))
      case:must("return %s:astype(%q)", generate.tensor(from, shape, "mixed"), to)
    end)
  end)

  it("rounds once to the narrow floats", function()
    trial.run({name = "single rounding", count = 2}, function(case)
      for from in ("float64 float32 int64 uint64 int32 uint32"):gmatch("%S+") do
        for to in ("float16 bfloat16 float32"):gmatch("%S+") do
          case:must("return listed(%q, %s):astype(%q)", from,
            generate.source(near_midpoints(from, to)), to)
        end
      end
    end)
  end)

  it("widens every 16-bit float exactly, and narrows it back", function()
    trial.run({name = "all 16-bit floats", count = 2}, function(case, number)
      local dtype = number % 2 == 0 and "float16" or "bfloat16"
      case:must("a = patterns(%q)", dtype)
      for _, wide in ipairs {"float32", "float64"} do
        case:must("return a:astype(%q), a:astype(%q):astype(%q)", wide, wide, dtype)
      end
    end)
  end)
end)
