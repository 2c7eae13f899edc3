-- The reference tensor's reductions. Each takes the list of the elements that make one result,
-- and gives that result and, if floats round on the way, the size that errors are relative to.

local dtypes = require "spec.support.reference.dtypes"
local formulas = require "spec.support.reference.formulas"
local tensor = require "spec.support.reference.tensor"
local views = require "spec.support.reference.views"

local abs, huge = math.abs, math.huge

--- Relative errors allowed before the result is rounded to its dtype.
local TOLERANCE = {float16 = 1e-6, bfloat16 = 1e-6, float32 = 1e-6, float64 = 1e-13}

-- Carries what each addition loses, so the total is right to about an ulp.
local function total(values, term)
  local sum, lost, magnitude = 0.0, 0.0, 0.0
  for i = 1, #values do
    local x = term and term(values[i]) or values[i]
    local new = sum + x
    lost = lost + (abs(sum) >= abs(x) and sum - new + x or x - new + sum)
    sum, magnitude = new, magnitude + abs(x)
  end
  return abs(sum) < huge and sum + lost or sum, magnitude
end

local function fold(values, start, combine)
  for i = 1, #values do start = combine(start, values[i]) end
  return start
end

local function count_nonzero(values)
  return fold(values, 0, function(count, x) return x ~= 0 and count + 1 or count end)
end

local function first_extreme(comparison, values, row)
  local best, beats = 1, formulas[comparison].both
  for i, x in ipairs(values) do
    if x ~= x then return i end
    if beats(x, values[best], row) == 1 then best = i end
  end
  return best
end

-- Elements that are all alike still differ from their rounded mean.
local function variance(values, _, options)
  local mean = total(values) / #values
  local squares = total(values, function(x) return (x - mean) ^ 2 end)
  local result = squares / math.max(#values - (options.correction or 0), 0)
  return result, result + TOLERANCE.float64 * mean ^ 2, abs(mean)
end

local function logsumexp(values)
  local largest = fold(values, -huge, function(a, b) return (b ~= b or b > a) and b or a end)
  if abs(largest) == huge then return largest, 0 end
  local logarithm = math.log((total(values, function(x) return math.exp(x - largest) end)))
  return largest + logarithm, 1 + abs(largest) + logarithm
end

local function norm(values, _, options)
  local order = options.ord or 2
  if order == 0 then return count_nonzero(values) + 0.0, 0 end
  if abs(order) == huge then
    if #values == 0 then return 0.0, 0 end
    for i, x in ipairs(values) do values[i] = abs(x) end
    return values[first_extreme(order > 0 and "gt" or "lt", values, dtypes.rows.float64)], 0
  end
  local result = total(values, function(x) return abs(x) ^ order end) ^ (1 / order)
  return result, result
end

local function own(dtype) return dtype end
local function floating(dtype) return dtypes.is_float(dtype) and dtype or "float64" end
local function always(dtype) return function() return dtype end end

local function widened(dtype)
  return dtypes.is_float(dtype) and dtype or dtype:find("^uint") and "uint64" or "int64"
end

local function extreme(comparison)
  return {gives = own, needs_elements = true, any_zero = true, function(values, row)
    return values[first_extreme(comparison, values, row)]
  end}
end

local function extreme_position(comparison)
  return {gives = always "int64", reads = own, needs_elements = true, function(values, row)
    return first_extreme(comparison, values, row)
  end}
end

--- Elements are first cast to the dtype that `reads` names, or else to that of the result.
local reductions = {
  sum = {gives = widened, function(values, row)
    if row.kind == dtypes.FLOAT then return total(values) end
    return fold(values, 0, formulas.add.both)
  end},
  prod = {gives = widened, function(values, row)
    if row.kind ~= dtypes.FLOAT then return fold(values, 1, formulas.mul.both) end
    local product = fold(values, 1.0, formulas.mul.both)
    return product, abs(product)
  end},
  mean = {gives = floating, function(values)
    local sum, magnitude = total(values)
    return sum / #values, magnitude / #values
  end},
  var = {gives = floating, variance},
  std = {gives = floating, function(...)
    local squared, _, mean = variance(...)
    return math.sqrt(squared), math.sqrt(squared) + mean
  end},
  logsumexp = {gives = floating, logsumexp},
  norm = {gives = floating, norm},
  min = extreme "lt", max = extreme "gt",
  argmin = extreme_position "lt", argmax = extreme_position "gt",
  count_nonzero = {gives = always "int64", reads = own, count_nonzero},
  any = {gives = always "bool", count_nonzero},
  all = {gives = always "bool", function(values)
    return count_nonzero(values) == #values and 1 or 0
  end},
}

local function options_of(given)
  local options = type(given) == "table" and given or {given}
  return options, options.axis or options[1] and options
end

-- The order of axes that puts the reduced ones last, and the shapes of the two groups.
local function split_axes(t, reduced)
  local order, kept, folded = {}, {}, {}
  for _, group in ipairs {kept, folded} do
    for axis, length in ipairs(t.shape) do
      if (reduced[axis] or false) == (group == folded) then
        order[#order + 1], group[#group + 1] = axis, length
      end
    end
  end
  return order, kept, folded
end

local function slack_of(dtype, value, scale)
  return abs(value) < huge and TOLERANCE[dtype] * scale + dtypes.rows[dtype].spacing(value) or nil
end

local function reduce(reduction, t, given)
  local options, axes = options_of(given)
  local reduced = views.axis_set(t, axes)
  local order, shape, folded = split_axes(t, reduced)
  local dtype, count = reduction.gives(t.dtype), tensor.size_of(folded)
  local needs_elements = reduction.needs_elements or options.ord == -huge
  tensor.demand(count > 0 or not needs_elements, "there are no elements")
  local source = t:permute(order):astype((reduction.reads or reduction.gives)(t.dtype))
  local results = {slack = {}}
  for i = 1, tensor.size_of(shape) do
    local values = table.move(source.data, (i - 1) * count + 1, i * count, 1, {})
    local value, scale = reduction[1](values, dtypes.rows[source.dtype], options)
    results[i] = dtypes.rows[dtype].narrow(value)
    results.slack[i] = scale and slack_of(dtype, results[i], scale)
      or reduction.any_zero and value == 0 and 0 or nil
  end
  if not options.keepdims then return tensor.plain_if_no_axes(tensor.new(dtype, shape, results)) end
  for axis, length in ipairs(t.shape) do shape[axis] = reduced[axis] and 1 or length end
  return tensor.new(dtype, shape, results)
end

for name, reduction in pairs(reductions) do
  tensor.methods[name] = function(t, given) return reduce(reduction, t, given) end
end

-- An error in the logarithm is relative to the spread of the elements, and exp magnifies it.
local function normalised(t, given, finish)
  local options = {keepdims = true, axis = select(2, options_of(given)) or -1}
  local dtype, wide = floating(t.dtype), t:astype("float64")
  wide = wide - wide:max(options)
  local offsets = tensor.values(tensor.stretch(wide:logsumexp(options), t.shape))
  local results = {slack = {}}
  for i, x in ipairs(wide.data) do
    local value, magnification = finish(x - offsets[i])
    results[i] = dtypes.rows[dtype].narrow(value)
    results.slack[i] = slack_of(dtype, results[i], magnification * (1 + abs(x - offsets[i])))
  end
  return tensor.new(dtype, t.shape, results)
end

function tensor.methods.log_softmax(t, given)
  return normalised(t, given, function(x) return x, 1 end)
end

function tensor.methods.softmax(t, given)
  return normalised(t, given, function(x) return math.exp(x), math.exp(x) end)
end
