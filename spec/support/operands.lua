-- Draws the operands of an elementwise op, as source, so that most calls are accepted.

local dtypes = require "spec.support.reference.dtypes"
local formulas = require "spec.support.reference.formulas"
local generate = require "spec.support.generate"
local size_of = require("spec.support.reference.tensor").size_of

local pick, chance = generate.pick, generate.chance

local operands = {names = {}}

for name in pairs(formulas) do operands.names[#operands.names + 1] = name end
table.sort(operands.names)

operands.FLOATS = {"float16", "bfloat16", "float32", "float64"}

local OPERATORS = {add = "+", sub = "-", mul = "*", div = "/", idiv = "//", mod = "%", pow = "^",
  band = "&", bor = "|", bxor = "~", shl = "<<", shr = ">>", neg = "-", bnot = "~"}

--- A dtype that the op takes.
function operands.dtype_for(name)
  local rule = formulas[name].rule
  if rule == "float" and chance(0.7) then return pick(operands.FLOATS) end
  local count = #dtypes.names - ((rule == "bitwise" or rule == "shift") and #operands.FLOATS or 0)
  return dtypes.names[math.random(count)]
end

local function style_for(name, place)
  local rule = formulas[name].rule
  if place == 2 and rule == "division" and chance(0.95) then return "nonzero" end
  return place == 2 and rule == "shift" and pick {"mixed", "moderate", "positive"}
    or pick {"mixed", "mixed", "moderate"}
end

local function is_condition(name, place) return place == 1 and formulas[name].rule == "select" end
local function dtype_at(name, place, dtype) return is_condition(name, place) and "bool" or dtype end

local function shape_at(place, whole_place, shape)
  return (place == whole_place or chance(0.6)) and shape or generate.narrower(shape)
end

--- Tensors of one dtype, in any layouts, that broadcast to the shape.
function operands.alike(name, dtype, shape)
  local whole_place = math.random(formulas[name].arity)
  return generate.list(formulas[name].arity, function(place)
    return generate.tensor(dtype_at(name, place, dtype), shape_at(place, whole_place, shape),
      style_for(name, place))
  end)
end

--- A Lua number or table that broadcasts to the shape. Most fit the dtype, and some do not.
function operands.lua_value(dtype, shape, style)
  local narrower = generate.narrower(shape)
  local size = size_of(narrower)
  if chance(0.6) or size == 0 or size > 300 then narrower = {} end
  return generate.lua_value(chance(0.6) and dtype or pick(dtypes.names), narrower, style)
end

--- One whole tensor of the dtype, at `whole_place` if that is given, beside Lua values and tensors
--- of a second dtype. A third dtype would make the result depend on the order of promotion.
function operands.mixed(name, dtype, shape, whole_place)
  local other = chance(0.3) and dtype or operands.dtype_for(name)
  whole_place = whole_place or math.random(formulas[name].arity)
  return generate.list(formulas[name].arity, function(place)
    local style = style_for(name, place)
    local own = dtype_at(name, place, place == whole_place and dtype or other)
    if place ~= whole_place and not is_condition(name, place) and chance(0.45) then
      return operands.lua_value(dtype, shape, style)
    end
    return generate.tensor(own, shape_at(place, whole_place, shape), style)
  end)
end

--- The source of a call, as a function, a method or an operator.
function operands.call(name, list)
  if OPERATORS[name] and chance(0.5) then
    if #list == 1 then return ("(%s%s)"):format(OPERATORS[name], list[1]) end
    return ("((%s) %s (%s))"):format(list[1], OPERATORS[name], list[2])
  end
  if list[1]:find("^input") and chance(0.5) then
    return ("%s:%s(%s)"):format(list[1], name, table.concat(list, ", ", 2))
  end
  return ("tl.%s(%s)"):format(name, table.concat(list, ", "))
end

return operands
