-- The reference tensor's sorts, searches, order statistics and running totals, on Lua's own
-- comparisons and table.sort. Each takes an explicit axis, and its options in a table of their own.

local dtypes = require "spec.support.reference.dtypes"
local tensor = require "spec.support.reference.tensor"

local methods, demand = tensor.methods, tensor.demand

local function copy(list) return table.move(list, 1, #list, 1, {}) end

--- Whether a comes strictly before b.
local function ordering(dtype, descends, nan_first)
  local is_unsigned = dtype == "uint64"
  return function(a, b)
    if a ~= a or b ~= b then return nan_first and b == b or not nan_first and a == a end
    if descends then a, b = b, a end
    if is_unsigned then return math.ult(a, b) end
    return a < b
  end
end

local function order_of(line, before)
  local order = {}
  for i = 1, #line do order[i] = i end
  table.sort(order, function(i, j)
    return before(line[i], line[j]) or i < j and not before(line[j], line[i])
  end)
  return order
end

local function picked(line, positions)
  local values = {}
  for i, position in ipairs(positions) do values[i] = line[position] end
  return values
end

local function sorted(line, dtype) return picked(line, order_of(line, ordering(dtype))) end

--- Replaces each line along an axis by the first `length` of what `change` makes of it.
local function map_lines(t, axis, length, dtype, change)
  local values, shape, results = tensor.values(t), copy(t.shape), {}
  local outer = tensor.size_of(table.move(shape, 1, axis - 1, 1, {}))
  local inner = tensor.size_of(table.move(shape, axis + 1, #shape, 1, {}))
  for block = 0, outer - 1 do
    for column = 1, inner do
      local line = {}
      for i = 1, shape[axis] do line[i] = values[(block * shape[axis] + i - 1) * inner + column] end
      line = change(line)
      for i = 1, length do results[(block * length + i - 1) * inner + column] = line[i] end
    end
  end
  shape[axis] = length
  return tensor.new(dtype, shape, results)
end

local function first_in_order(t, count, axis, before)
  axis = tensor.position(axis, t.ndim)
  count = count or t.shape[axis]
  demand(count <= t.shape[axis], "the axis is too short")
  local orders, used = {}, 0
  local positions = map_lines(t, axis, count, "int64", function(line)
    orders[#orders + 1] = order_of(line, before)
    return orders[#orders]
  end)
  return map_lines(t, axis, count, t.dtype, function(line)
    used = used + 1
    return picked(line, orders[used])
  end), positions
end

function methods.sort(t, axis, options)
  return (first_in_order(t, nil, axis, ordering(t.dtype, options.descending)))
end

function methods.argsort(t, axis, options)
  return (select(2, first_in_order(t, nil, axis, ordering(t.dtype, options.descending))))
end

function methods.topk(t, k, axis, options)
  return first_in_order(t, k, axis, ordering(t.dtype, not options.smallest, not options.smallest))
end

local function vector(dtype, values) return tensor.new(dtype, {#values}, values) end

--- Gives all four results.
function methods.unique(t, options)
  local all, firsts, inverse, counts = tensor.values(t), {}, {}, {}
  for _, position in ipairs(order_of(all, ordering(t.dtype))) do
    local x, last = all[position], all[firsts[#firsts]]
    if not (x == last or options.equal_nan and x ~= x and last ~= last) then
      firsts[#firsts + 1], counts[#counts + 1] = position, 0
    end
    inverse[position], counts[#counts] = #firsts, counts[#counts] + 1
  end
  return vector(t.dtype, picked(all, firsts)), vector("int64", firsts),
    tensor.new("int64", t.shape, inverse), vector("int64", counts)
end

local function promoted(a, b)
  local dtype = demand(dtypes.promote(a.dtype, b.dtype), "the dtypes do not promote")
  return tensor.values(a:astype(dtype)), tensor.values(b:astype(dtype)), dtype
end

--- Takes the values in order, and walks along the vector beside them.
function methods.searchsorted(t, values, options)
  local line, wanted, dtype = promoted(t, values)
  local before, found, place = ordering(dtype), {}, 1
  for _, i in ipairs(order_of(wanted, before)) do
    while place <= #line and (before(line[place], wanted[i])
      or options.side == "right" and not before(wanted[i], line[place])) do
      place = place + 1
    end
    found[i] = place
  end
  return tensor.new("int64", values.shape, found)
end

function methods.isin(t, members)
  local values, list = promoted(t, members)
  local set = {}
  for _, x in ipairs(list) do
    if x == x then set[x] = 1 end
  end
  for i, x in ipairs(values) do values[i] = set[x] or 0 end
  return tensor.new("bool", t.shape, values)
end

local function is_finite(x) return math.abs(x) < math.huge end

--- Keeps the axis. `blend` takes the two neighbours, and how far the answer lies past the first.
local function statistic(t, fraction, axis, blend)
  local dtype = dtypes.is_float(t.dtype) and t.dtype or "float64"
  return map_lines(t:astype("float64"), tensor.position(axis, t.ndim), 1, "float64", function(line)
    line = sorted(line, "float64")
    if #line == 0 or line[#line] ~= line[#line] then return {0 / 0} end
    local place = fraction * (#line - 1)
    local a, b, past = line[place // 1 + 1] + 0.0, line[-(-place // 1) + 1] + 0.0, place % 1
    if past == 0 then return {a} end
    local result = blend(a, b, past)
    return {is_finite(result) and result or a * (1 - past) + b * past}
  end):astype(dtype)
end

function methods.median(t, axis)
  return statistic(t, 0.5, axis, function(a, b) return (a + b) / 2 end)
end

function methods.quantile(t, fraction, axis)
  return statistic(t, fraction, axis, function(a, b, past)
    return past < 0.5 and a + (b - a) * past or b - (b - a) * (1 - past)
  end)
end

local function tally(bins, count, options)
  local totals, weights = {}, options.weights and tensor.values(options.weights:astype("float64"))
  for bin = 1, count do totals[bin] = weights and 0.0 or 0 end
  for i, bin in ipairs(bins) do
    if totals[bin] then totals[bin] = totals[bin] + (weights and weights[i] or 1) end
  end
  return vector(weights and "float64" or "int64", totals)
end

--- Takes edges, and gives the counts alone.
function methods.histogram(t, edges, options)
  local bins = tensor.values(t:astype("float64"))
  edges = tensor.values(edges:astype("float64"))
  for i, x in ipairs(bins) do
    local bin = 0
    while bin < #edges and edges[bin + 1] <= x do bin = bin + 1 end
    bins[i] = x == edges[#edges] and #edges - 1 or bin
  end
  return tally(bins, #edges - 1, options)
end

function methods.bincount(t, options)
  local positions, count = tensor.values(t), options.minlength
  for _, position in ipairs(positions) do count = math.max(count, position) end
  return tally(positions, count, options)
end

local function running(identity, combine)
  return function(t, axis, options)
    local is_float = dtypes.is_float(t.dtype)
    local carrier = is_float and "float64" or t.dtype:find("^u") and "uint64" or "int64"
    local extra = options.include_initial and 1 or 0
    axis = tensor.position(axis, t.ndim)
    return map_lines(t:astype(carrier), axis, t.shape[axis] + extra, carrier, function(line)
      for i = 2, #line do line[i] = combine(line[i - 1], line[i]) end
      if extra == 1 then table.insert(line, 1, is_float and identity + 0.0 or identity) end
      return line
    end):astype(is_float and t.dtype or carrier)
  end
end

methods.cumsum = running(0, function(a, b) return a + b end)
methods.cumprod = running(1, function(a, b) return a * b end)

function methods.diff(t, axis, options)
  axis = tensor.position(axis, t.ndim)
  for _ = 1, options.n do
    local length = math.max(t.shape[axis] - 1, 0)
    local later = map_lines(t, axis, length, t.dtype, function(line)
      return table.move(line, 2, #line, 1, {})
    end)
    t = later:sub(map_lines(t, axis, length, t.dtype, copy))
  end
  return t
end
