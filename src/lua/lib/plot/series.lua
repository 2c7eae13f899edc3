-- Turns a call's data into series: vectors of x and y, with a kind, a colour and a label.

local arguments = require "lib.plot.arguments"
local axes = require "lib.plot.axes"
local colours = require "lib.plot.colours"
local text = require "lib.text"
local tl = require "tlua"

local describe, refuse = arguments.describe, arguments.refuse

local MOST_SERIES, MOST_BINS, USUAL_BINS, NAN = 256, 10000, 100, 0 / 0

---@class Series
---@field kind "line"|"scatter"|"histogram"
---@field x any for a histogram, the corners of its outline
---@field y any
---@field shade? any a value for each point, shown on a colour scale
---@field colour? integer
---@field label? string

--- Each takes a call's data and options, and gives a list of series.
---@type table<string, fun(data: any[], options: table): Series[]>
local kinds = {}

---@param value any
---@param what string
---@return any[] vectors
local function columns_of(value, what)
  local tensor = arguments.tensor(value, what)
  if tensor.ndim > 2 then arguments.expected(what, "a vector or a matrix", tensor) end
  if tensor.size == 0 then refuse("%s is empty", what) end
  if tensor.ndim < 2 then return {tensor:reshape(-1)} end
  if tensor.shape[2] > MOST_SERIES then
    refuse("%s has %s, and each column is a series: the limit is %d", what, describe(tensor),
      MOST_SERIES)
  end
  return tensor:unstack(2)
end

--- An option that has one value for each series, or one for all.
---@param value any
---@param count integer
---@param what string
---@return any[]
local function for_each(value, count, what)
  if type(value) ~= "table" then
    return setmetatable({}, {__index = function() return value end})
  end
  if #value ~= count then refuse("%s has %d entries for %d series", what, #value, count) end
  return value
end

---@param list Series[]
---@param label any
---@param colour any
---@return Series[]
local function styled(list, label, colour)
  local labels, names = for_each(label, #list, "label"), for_each(colour, #list, "color")
  for i, series in ipairs(list) do
    local words = arguments.lines(labels[i], "label")
    if #list > 1 and #words > 0 and type(label) ~= "table" then
      words[#words + 1] = series.label or tostring(i)
    end
    series.label = #words > 0 and table.concat(words, " ") or series.label
    series.colour = names[i] ~= nil and colours.named(names[i]) or nil
  end
  return list
end

---@param kind string
---@param data any[]
---@return Series[]
local function paired(kind, data)
  if #data < 1 or #data > 2 then refuse("takes y, or x and y, got %d arguments", #data) end
  local ys = columns_of(data[#data], "y")
  local xs = #data == 2 and columns_of(data[1], "x") or {tl.range(#ys[1]):astype("float64")}
  if #xs[1] ~= #ys[1] then refuse("x has %d values and y has %d", #xs[1], #ys[1]) end
  if #xs > 1 and #xs ~= #ys then refuse("x has %d columns and y has %d", #xs, #ys) end
  local list = {}
  for i, y in ipairs(ys) do list[i] = {kind = kind, x = xs[i] or xs[1], y = y} end
  return list
end

function kinds.line(data, options)
  return styled(paired("line", data), options.label, options.color)
end

--- Numbers for a list of names, and the names in the order of their first use.
---@param list any[]
---@return integer[], string[]
local function numbered(list)
  local numbers, names, number_of = {}, {}, {}
  for i, name in ipairs(list) do
    if not number_of[name] then
      names[#names + 1] = table.concat(arguments.lines(name, "a class"), " ")
      number_of[name] = #names
      if #names > MOST_SERIES then refuse("color has more than %d classes", MOST_SERIES) end
    end
    numbers[i] = number_of[name]
  end
  return numbers, names
end

--- The distinct finite values in order, if they are whole and no more than `most`.
---@param values any
---@param most integer
---@return number[]?
local function classes_in(values, most)
  local classes, left = {}, values:isfinite()
  while left:any() do
    local class = tl.where(left, values, math.huge):min()
    if #classes == most or class % 1 ~= 0 then return nil end
    classes[#classes + 1], left = class, left & values:gt(class)
  end
  return classes
end

--- Parts one series by class, or shades it.
---@param series Series
---@param options table
---@return Series[]
local function coloured_by_point(series, options)
  local given, names = options.color, nil
  if type(given) == "table" and type(given[1]) == "string" then given, names = numbered(given) end
  local values = arguments.tensor(given, "color")
  if values.ndim ~= 1 or #values ~= #series.y then
    refuse("color needs a value for each of %d points, got %s", #series.y, describe(values))
  end
  local wants_scale = not names and (options.colormap or options.colorrange)
  local classes = not wants_scale and classes_in(values, names and #names or colours.distinct)
  if not classes then
    series.shade, series.y = values, tl.where(values:isfinite(), series.y, NAN)
    return {series}
  end
  local list = {}
  for i, class in ipairs(classes) do
    list[i] = {kind = "scatter", x = series.x, y = tl.where(values:eq(class), series.y, NAN),
      label = names and names[i] or text.number(class)}
  end
  return list
end

function kinds.scatter(data, options)
  local list, colour = paired("scatter", data), options.color
  if #list > 1 or type(colour) ~= "table" and not tl.is_tensor(colour) then
    return styled(list, options.label, colour)
  end
  return styled(coloured_by_point(list[1], options), options.label)
end

--- The range and the number of bins. Left to us, a short run of integers gets a bin for each.
---@param values any on the scale that the bins are equal in
---@param range number[]?
---@param bins any
---@param is_whole boolean
---@return number, number, integer
local function binning(values, range, bins, is_whole)
  local low, high = arguments.bounds(values, values:isfinite())
  if low > high then refuse("there is no finite value to count") end
  if range then low, high = math.min(range[1], range[2]), math.max(range[1], range[2]) end
  if is_whole and not range and bins == nil and high - low < USUAL_BINS and low - 0.5 < low then
    return low - 0.5, high + 0.5, math.floor(high - low) + 1
  end
  local margin = axes.is_narrow(low, high) and math.max(0.5, math.abs(low) * 1e-3) or 0
  if bins == nil then bins = math.min(math.ceil(2 * values.size ^ (1 / 3)), USUAL_BINS) end
  return low - margin, high + margin, arguments.count(bins, "bins", 1, MOST_BINS)
end

--- The edges of bins that look equally wide, and the count in each.
---@param data any
---@param options table
---@return number[], number[]
local function counted(data, options)
  local values, dtype = arguments.tensor(data, "the data")
  local range, is_log = arguments.range(options.range, "range"), options.xlog == true
  values = values:reshape(-1)
  if is_log then
    values, range = values:log(), range and arguments.range(tl.log(range), "the log of range")
  end
  local low, high, bins = binning(values, range, options.bins, not (is_log or dtype:find("float")))
  local counts, edges = tl.histogram(values, {bins = bins, range = {low, high}})
  return (is_log and edges:exp() or edges):totable(), counts:totable()
end

function kinds.histogram(data, options)
  if #data ~= 1 then refuse("takes one tensor or list, got %d arguments", #data) end
  local edges, counts = counted(data[1], options)
  local x, y = {}, {}
  for i, count in ipairs(counts) do
    table.move({edges[i], edges[i], edges[i + 1], edges[i + 1]}, 1, 4, #x + 1, x)
    table.move({0, count, count, 0}, 1, 4, #y + 1, y)
  end
  local series = {kind = "histogram", x = arguments.tensor(x, "x"), y = arguments.tensor(y, "y")}
  return styled({series}, options.label, options.color)
end

return kinds
