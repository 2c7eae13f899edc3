-- Applies the formulas to reference tensors: promotion, Lua operands, broadcasting and refusals.

local dtypes = require "spec.support.reference.dtypes"
local formulas = require "spec.support.reference.formulas"
local tensor = require "spec.support.reference.tensor"

local demand, rows = tensor.demand, dtypes.rows

-- Bit operators take a whole Lua float, but a table of floats counts as a float tensor.
local function operand_of(value, rule)
  if tensor.is_tensor(value) then return {tensor = value} end
  if math.type(value) == "float" and (rule == "bitwise" or rule == "shift") then
    value = demand(math.tointeger(value), "a float is not whole")
  end
  return {tensor = tensor.from_lua(value), from_lua = true}
end

local function common_dtype(operands, first)
  local dtype, kind = "bool", dtypes.BOOLEAN
  for i = first, #operands do
    local own = operands[i].tensor.dtype
    if operands[i].from_lua then
      kind = math.max(kind, rows[own].kind)
    else
      dtype = demand(dtypes.promote(dtype, own), "uint64 meets a signed integer")
    end
  end
  return kind > rows[dtype].kind and dtypes.of_kind[kind] or dtype
end

local function lua_integers_fit(operands, last, dtype)
  for i = 1, last do
    local t = operands[i].tensor
    if operands[i].from_lua and t.dtype == "int64" and not tensor.all_fit(t, dtype, true) then
      return false
    end
  end
  return true
end

-- The dtype that an op works in, and that of its result if it may differ.
local function working_dtype(op, operands)
  local rule = op.rule
  if rule == "logical" then return "bool" end
  demand(rule ~= "select" or operands[1].tensor.dtype == "bool", "the condition is not a mask")
  local dtype = common_dtype(operands, rule == "select" and 2 or 1)
  local is_float = dtypes.is_float(dtype)
  demand(not is_float or rule ~= "bitwise" and rule ~= "shift", "floats have no bits")
  if rule == "float" and not is_float then return "float64" end
  if dtype == "bool" and (rule == "arithmetic" or rule == "division" or rule == "shift") then
    return "int64"
  end
  if lua_integers_fit(operands, rule == "shift" and 1 or #operands, dtype) then return dtype end
  demand(rule == "test" or rule == "float" and op ~= formulas.nextafter, "an integer does not fit")
  return is_float and "float64" or "int64", dtype
end

-- A count keeps its own value whatever is shifted, and any beyond 64 does what 64 does.
local function shift_counts(t)
  local counts = tensor.values(t)
  for i, count in ipairs(counts) do
    counts[i] = t.dtype == "uint64" and count < 0 and 64 or math.max(-64, math.min(count, 64))
  end
  return tensor.new("int64", t.shape, counts)
end

local function converted(t, place, rule, dtype)
  if rule == "shift" and place == 2 then return shift_counts(t) end
  return (t.dtype == dtype or rule == "select" and place == 1) and t or t:astype(dtype)
end

local function compute(formula, row, narrow, a, b, c)
  if c then
    for i = 1, #a do a[i] = narrow(formula(a[i], b[i], c[i], row)) end
  elseif b then
    for i = 1, #a do a[i] = narrow(formula(a[i], b[i], row)) end
  else
    for i = 1, #a do a[i] = narrow(formula(a[i], row)) end
  end
  return a
end

-- The reference has an error of its own: half an ulp once narrowed, and a few in float64.
local function slack_of(op, row, values)
  local ulps = op.ulps and (row.bits == 16 and 1 or op.ulps + (row.bits == 32 and 1 or 6))
  local slack = {}
  for i, x in ipairs(values) do
    if ulps and math.abs(x) < math.huge then
      slack[i] = ulps * row.spacing(math.max(math.abs(x), op.scale))
    elseif x == 0 then
      slack[i] = 0
    end
  end
  return slack
end

local function apply(op, ...)
  local operands, shape, lists = {}, {}, {}
  for i = 1, op.arity do
    operands[i] = operand_of(select(i, ...), op.rule)
    shape = tensor.broadcast_shapes(shape, operands[i].tensor.shape)
  end
  local dtype, result = working_dtype(op, operands)
  local row, is_float = rows[dtype], dtypes.is_float(dtype)
  for i, operand in ipairs(operands) do
    lists[i] = tensor.values(tensor.stretch(converted(operand.tensor, i, op.rule, dtype), shape))
  end
  if op.rule == "division" and not is_float then
    for _, divisor in ipairs(lists[2]) do demand(divisor ~= 0, "a divisor is zero") end
  end
  result = op.rule == "test" and "bool" or result or dtype
  local formula = is_float and op.float or op.integer
  local values = compute(formula, row, rows[result].narrow, table.unpack(lists))
  local is_loose = is_float and (op.ulps or op.any_zero)
  values.slack = is_loose and slack_of(op, rows[result], values) or nil
  return tensor.new(result, shape, values)
end

for name, op in pairs(formulas) do
  tensor.methods[name] = function(...) return apply(op, ...) end
  tensor.methods[name .. "_"] = function(t, ...) return t:assign(apply(op, t, ...)) end
end

for name in ("add sub mul div idiv mod pow band bor bxor bnot shl shr"):gmatch("%S+") do
  tensor.metatable["__" .. name] = tensor.methods[name]
end
tensor.metatable.__unm = tensor.methods.neg
