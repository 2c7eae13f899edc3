-- The derivatives of functions whose result's elements are copies of some of their argument's. The
-- gradient of each goes back to where it came from.

local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

---@param scatter Scatter
---@return Pull
local function scattering(scatter)
  return function(g) return g, scatter end
end

--- For any such function, which shows where its elements come from when it is given their numbers.
--- A 0 in its result is padding.
---@param t any
---@param gather fun(whole: any): any
---@return Pull
local function by_numbering(t, gather)
  local shape, size, device = t.shape, t.size, t.device
  local function add(whole, g)
    local sources = gather(tl.range(size, {device = device}):reshape(shape))
    if type(sources) == "number" then sources = tl.tensor(sources, {device = device}) end
    if size == 0 then return end
    whole:flatten():index_add_(sources:maximum(1), tl.where(sources:gt(0), g, 0))
  end
  return scattering {add = add, gather = gather}
end

for name in ([[diag diagonal windows tile repeat_each roll linalg.diagonal]]):gmatch("%S+") do
  local fn = name == "linalg.diagonal" and tl.linalg.diagonal or tl[name]
  rules.define(name, function(_, t, ...)
    local others = table.pack(...)
    return by_numbering(t, function(whole) return fn(whole, table.unpack(others, 1, others.n)) end)
  end, "selects")
end

rules.define("pad", function(_, t, widths, options)
  local mode = shapes.options(options).mode
  return by_numbering(t, function(whole) return whole:pad(widths, {mode = mode}) end)
end)

--- Only a tensor in a key can name an element twice.
---@param t any
---@param key any
---@return Pull
local function by_key(t, key)
  local function gather(whole) return whole[key] end
  local has_tensor = false
  trace.mapped(key, function() has_tensor = true end)
  if has_tensor then return by_numbering(t, gather) end
  return scattering {add = function(whole, g) whole[key] = whole[key] + g end, gather = gather}
end

---@param positions any
---@param axis integer
---@return Pull
local function by_taking(positions, axis)
  return scattering {
    add = function(whole, g) whole:index_add_(positions, g, axis) end,
    gather = function(whole) return whole:take(positions, axis) end,
  }
end

rules.define("index", function(_, t, key)
  local is_positions = tl.is_tensor(key) and key.dtype ~= "bool"
  return is_positions and by_taking(key, 1) or by_key(t, key)
end, "selects")

rules.define("get", function(_, t, first, ...)
  return by_key(t, type(first) == "table" and first or {first, ...})
end, "selects")

rules.define("take", function(_, t, positions, ...)
  return by_taking(positions, shapes.axis(t.ndim, 1, ...))
end, "selects")

rules.define("take_along_axis", function(y, t, positions, ...)
  local axis, shape = shapes.axis(t.ndim, -1, ...), y.shape
  local function gather(whole) return whole:take_along_axis(positions, axis) end
  shape[axis] = t.shape[axis]
  if not shapes.same(shape, t.shape) then return by_numbering(t, gather) end
  return scattering {
    add = function(whole, g) whole:add_along_axis_(positions, g, axis) end,
    gather = gather,
  }
end, "selects")

rules.rewrite("sort", function(_, t, ...)
  local positions = tl.argsort(t, ...)
  return tl.take_along_axis(t, positions, shapes.axis(positions.ndim, -1, ...))
end)

rules.rewrite("topk", function(fn, t, k, ...)
  local _, positions = rules.on_values(fn, t, k, ...)
  local axis = shapes.axis(positions.ndim, -1, (...), k, ...)
  return tl.take_along_axis(t, positions, axis), positions
end)
