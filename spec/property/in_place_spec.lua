-- Holds the in-place form of every op, and assignment, to the reference. The whole storage is
-- compared, so a write that strays, or a refused one that changes something, shows.

local dtypes = require "spec.support.reference.dtypes"
local formulas = require "spec.support.reference.formulas"
local generate = require "spec.support.generate"
local operands = require "spec.support.operands"
local trial = require "spec.support.trial"

local pick, chance = generate.pick, generate.chance

local function make_target(case, dtype, shape)
  local storage, view = generate.storage_and_view(dtype, shape, pick {"mixed", "moderate"})
  case:must("storage = %s; target = storage%s", storage, view)
end

local function check_in_place(case, name, shape)
  local dtype = formulas[name].rule == "select" and "bool" or operands.dtype_for(name)
  local list = chance(0.5) and operands.alike(name, dtype, shape)
    or operands.mixed(name, dtype, shape, 1)
  make_target(case, dtype, shape)
  if #list > 1 and #shape > 0 and chance(0.15) then
    list[#list] = pick {"target", "target:flip(1)", "target:flip(-1)"}
  end
  case:run("return target:%s_(%s)", name, table.concat(list, ", ", 2))
  case:must("return storage")
end

describe("in place,", function()
  for _, name in ipairs(operands.names) do
    it(name .. "_ changes just its target", function()
      local count = formulas[name].arity > 1 and 50 or 20
      trial.run({name = name .. "_", count = count}, function(case, number)
        local size = number % 10 == 0 and generate.size(1024, 8192) or generate.size(2, 512)
        check_in_place(case, name, generate.shape(size))
      end)
    end)
  end

  it("ops are right where threads share the work", function()
    trial.run({name = "large in place", count = 8}, function(case)
      check_in_place(case, pick {"add", "mul", "neg", "minimum"},
        generate.ordinary_shape(generate.size(16384, 65536)))
    end)
  end)
end)

describe("assignment", function()
  it("takes or refuses a tensor, for all 169 pairs of dtypes", function()
    trial.run({name = "assign tensors", count = 169 * 3}, function(case, number)
      local shape = generate.shape(generate.size(2, chance(0.1) and 8192 or 256))
      make_target(case, dtypes.names[number % 13 + 1], shape)
      case:run("return target:assign(%s)", generate.tensor(dtypes.names[number // 13 % 13 + 1],
        chance(0.7) and shape or generate.narrower(shape), pick {"mixed", "moderate", "few"}))
      case:must("return storage")
    end)
  end)

  it("takes or refuses Lua numbers and tables", function()
    trial.run({name = "assign Lua values", count = 800}, function(case)
      local dtype, shape = pick(dtypes.names), generate.shape(generate.size(2, 256))
      local value = operands.lua_value(dtype, shape, pick {"mixed", "moderate", "few"})
      make_target(case, dtype, shape)
      local method = value:find("^{") and "assign" or pick {"assign", "fill"}
      case:run("return target:%s(%s)", method, value)
      case:must("return storage")
    end)
  end)

  it("refuses one integer that does not fit, wherever it is", function()
    trial.run({name = "one misfit", count = 30}, function(case)
      local shape = generate.ordinary_shape(generate.size(16, 32768))
      local positions = generate.list(#shape, function(axis) return math.random(shape[axis]) end)
      local storage, view = generate.storage_and_view("int32", shape, "positive")
      case:must("source = %s%s; source[%s] = 128", storage, view, generate.source(positions))
      make_target(case, "int8", shape)
      assert.is_false(case:run("target:assign(%s)", pick {"source", "source * 1"}))
      case:must("return storage")
    end)
  end)
end)
