-- The reference tensor's views and keys. Whether a reshape is a view, and whether a view overlaps
-- itself, are decided by listing where every element lies.

local tensor = require "spec.support.reference.tensor"

local methods, demand, position = tensor.methods, tensor.demand, tensor.position

local views = {newaxis = "new", ellipsis = "..."}

local function copy(list) return table.move(list, 1, #list, 1, {}) end
local function alias(t) return tensor.view(t, copy(t.shape), copy(t.strides), t.offset) end
local function list_of(first, ...) return type(first) == "table" and first or {first, ...} end

local function read_only_if_overlapping(t)
  local seen = {}
  for _, place in ipairs(tensor.places(t)) do
    if seen[place] then t.readonly = true break end
    seen[place] = true
  end
  return t
end

-- Axis 0 stands for a new axis.
local function with_axes(t, order)
  local shape, strides = {}, {}
  for i, axis in ipairs(order) do
    shape[i], strides[i] = t.shape[axis] or 1, t.strides[axis] or 0
  end
  return tensor.view(t, shape, strides, t.offset)
end

local function axes_but(t, left_out)
  local order = {}
  for axis = 1, t.ndim do
    if not left_out[axis] then order[#order + 1] = axis end
  end
  return order
end

--- The set of the axes that a number or a list names, or of all if there are none.
function views.axis_set(t, axes)
  local set = {}
  for _, axis in ipairs(axes and list_of(axes) or axes_but(t, {})) do
    demand(not set[position(axis, t.ndim)], "an axis is named twice")
    set[position(axis, t.ndim)] = true
  end
  return set
end

function methods.permute(t, ...)
  local order = copy(list_of(...))
  demand(#axes_but(t, views.axis_set(t, order)) == 0, "an axis is missing")
  for i, axis in ipairs(order) do order[i] = position(axis, t.ndim) end
  return with_axes(t, order)
end

function methods.transpose(t, a, b)
  local order = axes_but(t, {})
  a, b = position(a, t.ndim), position(b, t.ndim)
  order[a], order[b] = b, a
  return with_axes(t, order)
end

function methods.moveaxis(t, from, to)
  local order = axes_but(t, views.axis_set(t, from))
  table.insert(order, position(to, t.ndim), position(from, t.ndim))
  return with_axes(t, order)
end

function methods.expand_dims(t, axis)
  local order = axes_but(t, {})
  table.insert(order, position(axis, t.ndim + 1), 0)
  return with_axes(t, order)
end

function methods.squeeze(t, axes)
  local set = views.axis_set(t, axes)
  for axis in pairs(set) do
    demand(not axes or t.shape[axis] == 1, "the axis is longer than 1")
    set[axis] = t.shape[axis] == 1
  end
  return with_axes(t, axes_but(t, set))
end

function methods.flip(t, axes)
  local view = alias(t)
  for axis in pairs(views.axis_set(t, axes or 1)) do
    view.offset = view.offset + (t.shape[axis] - 1) * t.strides[axis]
    view.strides[axis] = -t.strides[axis]
  end
  return view
end

function methods.broadcast_to(t, shape)
  return read_only_if_overlapping(tensor.stretch(t, shape))
end

--- Of a matrix.
function methods.diagonal(t)
  local length = math.min(t.shape[1], t.shape[2])
  return tensor.view(t, {length}, {t.strides[1] + t.strides[2]}, t.offset)
end

function methods.windows(t, size, axis, step)
  axis = position(axis, t.ndim)
  demand(size <= t.shape[axis], "the window is longer than the axis")
  local shape, strides = copy(t.shape), copy(t.strides)
  shape[axis], strides[axis] = (shape[axis] - size) // step + 1, strides[axis] * step
  shape[#shape + 1], strides[#strides + 1] = size, t.strides[axis]
  return read_only_if_overlapping(tensor.view(t, shape, strides, t.offset))
end

function methods.as_strided(t, shape, strides, offset)
  local view = tensor.view(t, shape, strides, t.offset + offset)
  for _, place in ipairs(tensor.places(view)) do demand(t.data[place], "outside the storage") end
  return read_only_if_overlapping(view)
end

function methods.reshape(t, ...)
  local shape = copy(list_of(...))
  for axis, length in ipairs(shape) do
    if length == -1 then shape[axis] = t.size // -tensor.size_of(shape) end
  end
  demand(tensor.size_of(shape) == t.size, "the size differs")
  local places, copied = tensor.places(t), tensor.new(t.dtype, shape, tensor.values(t))
  local strides = {}
  for axis, stride in ipairs(copied.strides) do
    strides[axis] = t.size > 0 and shape[axis] > 1 and places[1 + stride] - places[1] or 0
  end
  local view = tensor.view(t, shape, strides, t.offset)
  copied.readonly = true
  for i, place in ipairs(tensor.places(view)) do
    if place ~= places[i] then return copied end
  end
  return view
end

function methods.flatten(t) return t:reshape(t.size) end

local function parse_entry(text)
  if text == views.newaxis or text == views.ellipsis then return text end
  if not text:find(":") then return tonumber(text) end
  local first, last, step = text:match("^([^:]*):([^:]*):?([^:]*)$")
  return {first = tonumber(first), last = tonumber(last), step = tonumber(step)}
end

local function entries_of(key)
  local entries = {}
  if type(key) == "string" then
    for text in key:gsub("%s", ""):gmatch("[^,]+") do entries[#entries + 1] = parse_entry(text) end
    return entries
  end
  for i, entry in ipairs(list_of(key)) do
    entries[i] = type(entry) ~= "table" and entry
      or {first = entry[1], last = entry[2] or entry[1], step = entry[3]}
  end
  return entries
end

local function resolve_range(range, length)
  local function bound(given) return given and (given < 0 and length + 1 + given or given) end
  local step = math.tointeger(range.step or 1)
  demand(step ~= 0, "the step is 0")
  local first = math.tointeger(bound(range.first) or (step > 0 and 1 or length))
  local last = math.tointeger(bound(range.last) or (step > 0 and length or 1))
  local count = math.max(0, (last - first) // step + 1)
  local reach = count == 0 and 1 or 0
  demand(math.min(first, last) >= 1 - reach and math.max(first, last) <= length + reach,
    "a range is outside")
  return first, count, step
end

local function slice(t, key)
  local entries, unnamed, has_ellipsis = entries_of(key), t.ndim, false
  for _, entry in ipairs(entries) do
    if type(entry) ~= "string" then unnamed = unnamed - 1 end
    has_ellipsis = has_ellipsis or entry == views.ellipsis
  end
  demand(unnamed >= 0, "the key has too many entries")
  if not has_ellipsis then entries[#entries + 1] = views.ellipsis end
  local shape, strides, offset, axis = {}, {}, t.offset, 0
  local function add_range(range)
    axis = axis + 1
    local first, count, step = resolve_range(range, t.shape[axis])
    offset = offset + (first - 1) * t.strides[axis]
    shape[#shape + 1], strides[#strides + 1] = count, step * t.strides[axis]
  end
  for _, entry in ipairs(entries) do
    if entry == views.newaxis then
      shape[#shape + 1], strides[#strides + 1] = 1, 0
    elseif entry == views.ellipsis then
      for _ = 1, unnamed do add_range {} end
    elseif type(entry) == "table" then
      add_range(entry)
    else
      axis = axis + 1
      offset = offset + (position(entry, t.shape[axis]) - 1) * t.strides[axis]
    end
  end
  return tensor.view(t, shape, strides, offset)
end

function tensor.metatable.__index(t, key)
  if key == "T" or key == "mT" then
    demand(key == "mT" or t.ndim == 2, "T takes two axes")
    return t:transpose(-2, -1)
  end
  if type(key) == "string" and key ~= "new" and key:match("^[%a_][%w_]*$") then
    return methods[key]
  end
  if t.ndim > 0 and key == t.shape[1] + 1 then return nil end
  return tensor.plain_if_no_axes(slice(t, key))
end

function tensor.metatable.__newindex(t, key, value) slice(t, key):assign(value) end

return views
