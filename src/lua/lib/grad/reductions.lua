-- The derivatives of reductions and running totals. Those of products divide by nothing, so they
-- hold at zeros, to any order.

local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

--- A reduction as its pull sees it.
---@class Reduction
---@field over table its axes, as the argument of another that keeps them
---@field count integer of the elements in each result
---@field kept integer[] the shape of a result that keeps them
---@field options table

---@param t any
---@param ... any the call's axes and options
---@return Reduction
local function reduction_of(t, ...)
  local kept, count = t.shape, 1
  local over = shapes.axes(#kept, ...)
  for axis = 1, #over == 0 and #kept or 0 do over[axis] = axis end
  for _, axis in ipairs(over) do count, kept[axis] = count * kept[axis], 1 end
  over.keepdims = true
  return {over = over, count = count, kept = kept, options = shapes.options(...)}
end

--- Defines rules from a function of the reduction, and of its result with the axes kept and its
--- argument, that gives a pull for a gradient with the axes kept.
---@param names string
---@param make fun(reduction: Reduction, y: any, t: any): Pull
local function define(names, make)
  rules.define(names, function(y, t, ...)
    local reduction = reduction_of(t, ...)
    local kept = reduction.kept
    local pull = make(reduction, y:reshape(kept), t)
    return function(g) return pull(g:reshape(kept)) end
  end)
end

define("sum", function() return function(g) return g end end)

define("mean", function(reduction) return function(g) return g / reduction.count end end)

---@param reduction Reduction
---@param t any
---@return any
local function deviations(reduction, t)
  local freedom = math.max(reduction.count - (reduction.options.correction or 0), 0)
  return (t - t:mean(reduction.over)) / freedom
end

define("var", function(reduction, _, t)
  return function(g) return 2 * g * deviations(reduction, t) end
end)

--- g / y, but 0 at the corner where y is 0.
---@param g any
---@param y any
---@return any
local function per_unit(g, y) return tl.where(y:eq(0), 0, g / tl.where(y:eq(0), 1, y)) end

define("std", function(reduction, y, t)
  return function(g) return per_unit(g, y) * deviations(reduction, t) end
end)

--- Ties share the gradient equally.
---@param reduction Reduction
---@param y any
---@param t any
---@param g any
---@return any
local function among_extremes(reduction, y, t, g)
  local chosen = t:eq(y) | t:isnan()
  return tl.where(chosen, g / chosen:sum(reduction.over):astype(trace.FLOATS[g.dtype]), 0)
end

define("min max", function(reduction, y, t)
  return function(g) return among_extremes(reduction, y, t, g) end
end)

define("logsumexp", function(_, y, t) return function(g) return g * (t - y):exp() end end)

define("norm linalg.vector_norm", function(reduction, y, t)
  local order = reduction.options.ord or 2
  return function(g)
    if order == 0 then return 0 end
    if order == 1 then return g * t:sign() end
    if order == 2 then return per_unit(g, y) * t end
    if math.abs(order) == math.huge then
      return among_extremes(reduction, y, t:abs(), g) * t:sign()
    end
    return g * t:sign() * tl.where(t:eq(0), 1, per_unit(t:abs(), y)) ^ (order - 1)
  end
end)

---@param ndim integer
---@param ... any
---@return table
local function normalised_axes(ndim, ...)
  local over = shapes.axes(ndim, ...)
  over[1], over.keepdims = over[1] or ndim > 0 and ndim or nil, true
  return over
end

rules.define("softmax", function(y, _, ...)
  local over = normalised_axes(y.ndim, ...)
  return function(g) return y * (g - (g * y):sum(over)) end
end)

rules.define("log_softmax", function(y, _, ...)
  local over = normalised_axes(y.ndim, ...)
  return function(g) return g - y:exp() * g:sum(over) end
end)

---@param t any
---@param axis integer
---@return any products of the elements before each
local function products_before(t, axis)
  return t:cumprod(axis, {include_initial = true})[shapes.range(axis, 1, t.shape[axis])]
end

define("prod", function(reduction, _, t)
  return function(g)
    local axes, front, joined = {table.unpack(reduction.over)}, {}, #reduction.over
    if joined == 0 then return g end
    for place = 1, joined do front[place] = place end
    local moved = t:moveaxis(axes, front)
    local rows = moved:flatten(1, joined)
    local others = products_before(rows, 1) * products_before(rows:flip(), 1):flip()
    return g * others:reshape(moved.shape):moveaxis(front, axes)
  end
end)

--- A quantile is a blend of two elements, which are found by sorting the elements' numbers.
---@type Rule
local function quantile(y, t, fractions, ...)
  local reduction, shape = reduction_of(t, ...), y.shape
  local axes, count, front = {table.unpack(reduction.over)}, reduction.count, {}
  for place = 1, #axes do front[place] = place end
  local function columns(whole)
    return (#axes > 0 and whole:moveaxis(axes, front) or whole):reshape(count, -1)
  end
  return function(g)
    if t.size == 0 then return 0 end
    local numbers = columns(tl.range(t.size, {device = t.device}):reshape(t.shape))
    local sorted = numbers:take_along_axis(columns(tl.detach(t)):argsort(1), 1)
    local places = tl.tensor(fractions, {dtype = "float64", device = t.device}):flatten()
      * (count - 1) + 1
    local below = sorted:take(places:floor():astype("int64"))
    local above = sorted:take(places:ceil():astype("int64"))
    local share = (places % 1):expand_dims(-1):astype(trace.FLOATS[t.dtype])
    return g, {
      add = function(whole, part)
        part = part:reshape(below.shape)
        whole:flatten():index_add_(below, part * (1 - share)):index_add_(above, part * share)
      end,
      gather = function(whole)
        return whole:flatten():take(below):lerp(whole:flatten():take(above), share):reshape(shape)
      end,
    }
  end
end

rules.define("quantile", quantile, "selects")
rules.define("median", function(y, t, ...) return quantile(y, t, 0.5, ...) end)

--- The axis of a running total, and the key of its results without any initial one.
---@param y any
---@param ... any
---@return integer axis, table key
local function running(y, ...)
  local axis = shapes.axis(y.ndim, 1, ...)
  return axis, shapes.range(axis, shapes.options(...).include_initial and 2 or 1, y.shape[axis])
end

rules.define("cumsum", function(y, _, ...)
  local axis, key = running(y, ...)
  return function(g) return g[key]:flip(axis):cumsum(axis):flip(axis) end
end)

-- s[i] = g[i] + t[i + 1] * s[i + 1], solved in steps that double their reach.
rules.define("cumprod", function(y, t, ...)
  local axis, key = running(y, ...)
  return function(g)
    local length, reach = t.shape[axis], 1
    local function ahead(values)
      return tl.concat({values[shapes.range(axis, reach + 1, length)],
        values[shapes.range(axis, 1, reach)]:zeros_like()}, axis)
    end
    local sums, factors = g[key], length > 1 and ahead(t)
    while reach < length do
      sums, factors = sums + factors * ahead(sums), factors * ahead(factors)
      reach = 2 * reach
    end
    return sums * products_before(t, axis)
  end
end)

rules.rewrite("diff", function(fn, t, ...)
  local y, options = rules.on_values(fn, t, ...), shapes.options(...)
  local axis, thin = shapes.axis(y.ndim, -1, ...), y.shape
  t, thin[axis] = shapes.as_tensor(t), 1
  local function edge(values)
    if type(values) == "table" or tl.is_tensor(values) and values.ndim > 0 then return values end
    return tl.zeros(thin, {dtype = y.dtype, device = y.device}) + values
  end
  if options.prepend then t = tl.concat({edge(options.prepend), t}, axis) end
  if options.append then t = tl.concat({t, edge(options.append)}, axis) end
  for _ = 1, math.min(options.n or 1, t.shape[axis]) do
    local length = t.shape[axis]
    t = t[shapes.range(axis, 2, length)] - t[shapes.range(axis, 1, length - 1)]
  end
  return t
end)
