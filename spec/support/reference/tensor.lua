-- A naive tensor in plain Lua, with tlua's names: a flat table, an offset and strides. This file
-- has its reads and writes. Everything runs at once, one element at a time.
--
-- Where several values would be right, `data.slack[place]` says how far the real one may be from
-- `data[place]`. A slack of 0 leaves only the sign of a zero open, and none asks for the same bits.

local dtypes = require "spec.support.reference.dtypes"

local tensor = {methods = {}, metatable = {}}
local methods = tensor.methods

--- The metatable of an error that tlua must raise too. Any other is a fault in the reference.
tensor.refusal = {__tostring = function(refusal) return refusal.reason end}

function tensor.demand(condition, reason)
  if not condition then error(setmetatable({reason = reason}, tensor.refusal)) end
  return condition
end
local demand = tensor.demand

function tensor.size_of(shape)
  local size = 1
  for _, length in ipairs(shape) do size = size * length end
  return size
end

function tensor.is_tensor(value) return getmetatable(value) == tensor.metatable end

function tensor.view(base, shape, strides, offset)
  demand(#shape <= 16, "too many axes")
  return setmetatable({
    data = base.data, dtype = base.dtype, readonly = base.readonly or false, plain = false,
    shape = shape, strides = strides, offset = offset, ndim = #shape, size = tensor.size_of(shape),
  }, tensor.metatable)
end

--- Takes over a list of values in row-major order.
function tensor.new(dtype, shape, values)
  local strides, stride = {}, 1
  for axis = #shape, 1, -1 do strides[axis], stride = stride, stride * shape[axis] end
  return tensor.view({data = values, dtype = dtype}, shape, strides, 1)
end

--- Where in `t.data` each element lies, in row-major order.
function tensor.places(t)
  local places = {t.offset}
  for axis, length in ipairs(t.shape) do
    local finer, count, stride = {}, 0, t.strides[axis]
    for i = 1, #places do
      local before = places[i] - stride
      for k = 1, length do finer[count + k] = before + k * stride end
      count = count + length
    end
    places = finer
  end
  return places
end

--- A new list of the elements in row-major order, with their slack.
function tensor.values(t)
  local values, data = tensor.places(t), t.data
  if data.slack then
    values.slack = {}
    for i = 1, #values do values.slack[i] = data.slack[values[i]] end
  end
  for i = 1, #values do values[i] = data[values[i]] end
  return values
end

function tensor.broadcast_shapes(a, b)
  local shape, ndim = {}, math.max(#a, #b)
  for back = 0, ndim - 1 do
    local first, second = a[#a - back] or 1, b[#b - back] or 1
    demand(first == second or first == 1 or second == 1, "the shapes do not broadcast")
    shape[ndim - back] = first == 1 and second or first
  end
  return shape
end

function tensor.stretch(t, shape)
  demand(t.ndim <= #shape, "the source has too many axes")
  local strides = {}
  for axis, length in ipairs(shape) do
    local own = axis - #shape + t.ndim
    demand(own < 1 or t.shape[own] == 1 or t.shape[own] == length, "the shape does not broadcast")
    strides[axis] = t.shape[own] == length and t.strides[own] or 0
  end
  return tensor.view(t, shape, strides, t.offset)
end

--- Resolves a position or an axis among `count`, which may be counted from the end.
function tensor.position(given, count)
  local position = demand(math.tointeger(given), "a position is not whole")
  if position < 0 then position = count + 1 + position end
  demand(position >= 1 and position <= count, "a position is outside")
  return position
end

local function gather(value, values)
  if type(value) == "table" then
    for _, item in ipairs(value) do gather(item, values) end
  else
    values[#values + 1] = value
  end
  return values
end

--- A Lua number, boolean or nested table as a tensor of the dtype of its highest kind.
function tensor.from_lua(value)
  local shape, values, kind = {}, gather(value, {}), dtypes.BOOLEAN
  while type(value) == "table" do shape[#shape + 1], value = #value, value[1] end
  for i, x in ipairs(values) do
    if math.type(x) then
      kind = math.max(kind, math.type(x) == "float" and dtypes.FLOAT or dtypes.INTEGER)
    else
      values[i] = x and 1 or 0
    end
  end
  for i = 1, kind == dtypes.FLOAT and #values or 0 do values[i] = values[i] * 1.0 end
  return tensor.new(dtypes.of_kind[kind], shape, values)
end

--- Marks a 0-d result as one that tlua gives as a plain Lua value.
function tensor.plain_if_no_axes(t)
  t.plain = t.ndim == 0
  return t
end

function methods.astype(t, dtype)
  local values = tensor.values(t)
  if dtype ~= t.dtype then
    local cast = dtypes.cast(t.dtype, dtype)
    for i = 1, #values do values[i] = cast(values[i]) end
  end
  return tensor.new(dtype, t.shape, values)
end

function methods.clone(t) return t:astype(t.dtype) end
function methods.eval(t) return t end
function methods.free() end
tensor.metatable.__close = methods.free

--- Whether all of an integer tensor fits a dtype. Integers that came from Lua wrap into uint64.
function tensor.all_fit(t, dtype, from_lua)
  if t.dtype == dtype or from_lua and dtype == "uint64" then return true end
  for _, x in ipairs(tensor.values(t)) do
    if not dtypes.fits(x, t.dtype, dtype) then return false end
  end
  return true
end

local function check_write(source, dtype, from_lua)
  if not dtypes.is_float(source.dtype) then
    demand(tensor.all_fit(source, dtype, from_lua), "an integer does not fit")
  elseif not dtypes.is_float(dtype) then
    demand(from_lua, "a float tensor goes into integers")
    local row = dtypes.rows[dtype]
    local beyond = dtype == "uint64" and 0x1p64 or row.highest + 1.0
    for _, x in ipairs(source.data) do
      demand(x == x // 1 and x >= row.lowest and x < beyond, "a float does not fit")
    end
  end
end

function methods.assign(target, source)
  demand(not target.readonly, "the target is read-only")
  local from_lua = not tensor.is_tensor(source)
  if from_lua then source = tensor.from_lua(source) end
  check_write(source, target.dtype, from_lua)
  local values = tensor.values(tensor.stretch(source:astype(target.dtype), target.shape))
  local data, places = target.data, tensor.places(target)
  for i = 1, #places do data[places[i]] = values[i] end
  if values.slack then
    data.slack = data.slack or {}
    for i, slack in pairs(values.slack) do
      local rounds_again = slack > 0 and source.dtype ~= target.dtype
      data.slack[places[i]] = slack
        + (rounds_again and dtypes.rows[target.dtype].spacing(values[i]) or 0)
    end
  end
  return target
end

methods.fill = methods.assign

function methods.get(t, ...)
  demand(select("#", ...) == t.ndim, "get takes one position for each axis")
  return t[{...}]
end

function methods.set(t, ...)
  local key = {...}
  local value = table.remove(key)
  t:get(table.unpack(key)):assign(value)
  return t
end

return tensor
