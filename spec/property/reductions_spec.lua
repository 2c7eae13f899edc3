-- Holds every reduction to the reference on any axes and layouts, which for float32 sums is the
-- promised 1e-6 of the sum of magnitudes. Threads and fusion must not change a bit.

local dtypes = require "spec.support.reference.dtypes"
local generate = require "spec.support.generate"
local trial = require "spec.support.trial"
local worlds = require "spec.support.worlds"

local random, pick, chance = math.random, generate.pick, generate.chance

local SUMMED = {"moderate", "moderate", "positive", "spiked"}
local COMPARED = {"mixed", "moderate", "few", "spiked"}
local TESTED = {"mixed", "few", "nonzero", "positive"}

--- The styles of element that each reduction meets. Float totals are kept from overflowing, as
--- whether they do depends on the order of the steps.
local STYLES = {
  sum = SUMMED, mean = SUMMED, var = SUMMED, std = SUMMED, norm = SUMMED, logsumexp = SUMMED,
  softmax = {"moderate"}, log_softmax = {"moderate"}, prod = {"factors", "factors", "few"},
  min = COMPARED, max = COMPARED, argmin = COMPARED, argmax = COMPARED,
  any = TESTED, all = TESTED, count_nonzero = TESTED,
}

local names = {}
for name in pairs(STYLES) do names[#names + 1] = name end
table.sort(names)

local function axes_of(ndim)
  if ndim == 0 or chance(0.15) then return {} end
  if chance(0.6) then return {pick {1, -1, random(ndim)}} end
  local order = generate.shuffled(ndim)
  return generate.list(random(ndim), function(i) return order[i] - random(0, 1) * (ndim + 1) end)
end

local function call(name, ndim)
  local axes = axes_of(ndim)
  local fields = {#axes > 0 and table.concat(axes, ", ") or nil}
  if name == "norm" then
    fields[1] = fields[1] and "axis = " .. generate.source(#axes == 1 and axes[1] or axes)
    fields[#fields + 1] = "ord = " .. pick {"2", "2", "1", "0", "3", "1 / 0", "-1 / 0"}
  elseif (name == "var" or name == "std") and chance(0.3) then
    fields[#fields + 1] = "correction = 1"
  end
  if not name:find("softmax") and chance(0.3) then fields[#fields + 1] = "keepdims = true" end
  local is_bare = #fields == 0 or #fields == 1 and #axes == 1 and name ~= "norm"
  return (is_bare and ":%s(%s)" or ":%s{%s}"):format(name, table.concat(fields, ", "))
end

local function input_for(name, shape)
  local dtype = chance(0.3) and "float32" or pick(dtypes.names)
  local style = pick(STYLES[name])
  if name == "sum" and not dtypes.is_float(dtype) then style = "mixed" end
  if name == "prod" and not dtypes.is_float(dtype) and style == "few" then style = "positive" end
  local text = generate.tensor(dtype, shape, style)
  return chance(0.3) and text .. (dtype == "bool" and ":bnot()" or ":neg()") or text
end

local function check(case, name, shape)
  case:run("return %s%s", input_for(name, shape), call(name, #shape))
end

for _, name in ipairs(names) do
  describe(name, function()
    it("is right on small tensors", function()
      trial.run({name = name .. " small", count = 150}, function(case)
        local shape_of = name:find("softmax") and generate.ordinary_shape or generate.shape
        check(case, name, shape_of(generate.size(2, 512)))
      end)
    end)

    it("is right around the sizes of tiles and segments", function()
      trial.run({name = name .. " large", count = 14}, function(case, number)
        local size = number % 14 == 0 and generate.size(20000, 65536) or generate.size(1024, 8192)
        check(case, name, generate.ordinary_shape(size))
      end)
    end)
  end)
end

describe("one element that decides a reduction", function()
  it("is found wherever it lies, and a later twin is not", function()
    trial.run({name = "needles", count = 40}, function(case)
      local shape = generate.ordinary_shape(generate.size(16, 16384))
      local dtype = pick {"float32", "float64", "float16", "int8", "int32", "uint64"}
      case:must("t = %s%s", generate.storage_and_view(dtype, shape, "positive"))
      local needle = pick {"0", "100", dtypes.is_float(dtype) and "nan" or "0"}
      for _ = 1, random(2) do
        local key = generate.list(#shape, function(i) return pick {1, -1, random(shape[i])} end)
        case:must("t[%s] = %s", generate.source(key), needle)
      end
      for _, name in ipairs(needle == "100" and {"max", "argmax"} or {"min", "argmin", "all"}) do
        case:must("return t%s", call(name, #shape))
      end
    end)
  end)
end)

describe("a float32 sum", function()
  it("keeps its promise after one large element, along any axis", function()
    trial.run({name = "accuracy", count = 8}, function(case)
      local shape = generate.ordinary_shape(generate.size(8192, 100000))
      local axis = random(#shape)
      case:must("t = %s%s", generate.storage_and_view("float32", shape, "positive"))
      case:must("t:moveaxis(%d, 1)[{{%d}}] = 2 ^ 26", axis, pick {1, random(shape[axis])})
      case:must("return t:sum(%d), t:sum()", axis)
    end)
  end)
end)

describe("a reduction's bits", function()
  it("are the same on 1, 2, 3 and 7 threads, fused or not", function()
    local settings = {name = "repeatable reductions", count = 3 * #names, worlds = {
      worlds.engine {threads = 1, fusion = false}, worlds.engine {threads = 1},
      worlds.engine {threads = 2}, worlds.engine {threads = 3, fusion = false},
      worlds.engine {threads = 7},
    }}
    trial.run(settings, function(case, number)
      local name = names[number % #names + 1]
      local shape = generate.ordinary_shape(generate.size(16384, 262144))
      local dtype = pick {"float32", "float64", "float64"}
      case:must("a, b = %s, %s", generate.tensor(dtype, shape, "moderate"),
        generate.tensor(dtype, chance(0.5) and shape or generate.narrower(shape), "moderate"))
      for _, operand in ipairs {"a", "(a * b / 512 + 1)", "(a - b):flip()"} do
        case:must("return %s%s", operand, call(name, #shape))
      end
    end)
  end)
end)
