-- What the rules share: reading a call's axes and options, and undoing broadcasting. The call has
-- been made by then, so its arguments are known to be right.

local tl = require "tlua"

local shapes = {}

---@param t any
---@param dtype string
---@return any
function shapes.cast(t, dtype) return t.dtype == dtype and t or t:astype(dtype) end

--- A table or a number as the tensor that it was to the call, beside its result if that is given.
---@param value any
---@param y? any
---@return any
function shapes.as_tensor(value, y)
  if type(value) == "userdata" then return value end
  return tl.tensor(value, y and {dtype = y.dtype, device = y.device})
end

---@param a integer[]
---@param b integer[]
---@return boolean
function shapes.same(a, b)
  for axis = 1, math.max(#a, #b) do
    if a[axis] ~= b[axis] then return false end
  end
  return true
end

--- Sums over the axes along which the shape was broadcast, and spreads over those that g lacks.
---@param g any
---@param shape integer[]
---@return any
function shapes.fit(g, shape)
  local own = g.shape
  if shapes.same(own, shape) then return g end
  local summed, extra = {keepdims = true}, #own - #shape
  for axis, length in ipairs(own) do
    if length ~= 1 and (shape[axis - extra] or 1) == 1 then
      summed[#summed + 1], own[axis] = axis, 1
    end
  end
  if #summed > 0 then g = g:sum(summed) end
  if extra > 0 then
    own = {table.unpack(own, extra + 1)}
    g = g:reshape(own)
  end
  return shapes.same(own, shape) and g or g:broadcast_to(shape)
end

--- The named fields of any table among the arguments.
---@param ... any
---@return table<string, any>
function shapes.options(...)
  local options = {}
  for _, argument in pairs {...} do
    for key, value in next, type(argument) == "table" and argument or {} do
      if type(key) == "string" then options[key] = value end
    end
  end
  return options
end

---@param axis number which may count from the end
---@param ndim integer
---@return integer
function shapes.counted(axis, ndim) return math.floor(axis < 0 and axis + ndim + 1 or axis) end

--- The one axis of a call: the first of these arguments if that is a number, or else their option.
---@param ndim integer
---@param default integer
---@param ... any
---@return integer
function shapes.axis(ndim, default, ...)
  local axis = type((...)) == "number" and ... or shapes.options(...).axis
  return shapes.counted(axis or default, ndim)
end

--- The axes that the arguments list, spread, in a table or as an option. There may be none.
---@param ndim integer
---@param ... any
---@return table
function shapes.axes(ndim, ...)
  local axes = {}
  local arguments = table.pack(shapes.options(...).axis, ...)
  for i = 1, arguments.n do
    local given = arguments[i]
    for _, axis in ipairs(type(given) == "table" and given or {given}) do
      axes[#axes + 1] = shapes.counted(axis, ndim)
    end
  end
  return axes
end

--- A key for positions `first` to `last` of one axis.
---@param axis integer
---@param first integer
---@param last integer
---@return table
function shapes.range(axis, first, last)
  local key = {}
  for before = 1, axis - 1 do key[before] = {} end
  key[axis] = last < first and {1, 0} or {first, last}
  return key
end

return shapes
