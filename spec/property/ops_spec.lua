-- Holds every elementwise op to the reference, over dtypes, Lua operands, layouts and lengths.

local tl = require "tlua"
local dtypes = require "spec.support.reference.dtypes"
local formulas = require "spec.support.reference.formulas"
local generate = require "spec.support.generate"
local operands = require "spec.support.operands"
local trial = require "spec.support.trial"

local pick, chance = generate.pick, generate.chance

local function small_shape() return generate.shape(generate.size(2, 512)) end

local function check_plain(case, name, dtype, shape)
  local list = operands.mixed(name, dtype, shape)
  case:run("return %s", operands.call(name, list))
end

describe("the reference", function()
  it("has a formula for every op, and for no other", function()
    local names = table.move(tl.info().ops, 1, #tl.info().ops, 1, {})
    table.sort(names)
    assert.same(operands.names, names)
  end)
end)

for _, name in ipairs(operands.names) do
  describe(name, function()
    it("is right for all combinations of edge values, in every dtype", function()
      trial.run({name = name .. " on edges", count = 1}, function(case)
        for _, dtype in ipairs(dtypes.names) do
          local edges = ("edges(%q)"):format(dtype)
          local first = formulas[name].rule == "select" and 'edges("bool")' or edges
          local refuses_zero = formulas[name].rule == "division" and not dtypes.is_float(dtype)
          local second = refuses_zero and edges .. '["2:"]' or edges
          local list = ({
            {first},
            {first .. '[":, new"]', second},
            {first .. '[":, new"]', edges, edges .. ":flip()"},
          })[formulas[name].arity]
          case:run("return tl.%s(%s)", name, table.concat(list, ", "))
        end
      end)
    end)

    it("is right in every dtype and layout", function()
      trial.run({name = name .. " in one dtype", count = 26}, function(case, number)
        local dtype = dtypes.names[number % #dtypes.names + 1]
        case:run("return %s", operands.call(name, operands.alike(name, dtype, small_shape())))
      end)
    end)

    it("is right beside other dtypes, Lua numbers and tables", function()
      local count = formulas[name].arity > 1 and 80 or 4
      trial.run({name = name .. " mixed", count = count}, function(case)
        check_plain(case, name, operands.dtype_for(name), small_shape())
      end)
    end)

    it("is right around the sizes of blocks and tiles", function()
      trial.run({name = name .. " long", count = 6}, function(case)
        check_plain(case, name, operands.dtype_for(name), generate.shape(generate.size(1024, 8192)))
      end)
    end)
  end)
end

describe("ops on large tensors", function()
  it("are right where threads share the work", function()
    trial.run({name = "large", count = 16}, function(case)
      local name = pick {"add", "sub", "mul", "div", "lt", "where", "neg", "maximum", "exp"}
      local dtype = chance(0.5) and "float32" or operands.dtype_for(name)
      check_plain(case, name, dtype, generate.ordinary_shape(generate.size(16384, 131072)))
    end)
  end)
end)
