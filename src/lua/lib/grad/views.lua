-- The derivatives of conversions, of views of a whole tensor, and of joining and splitting.

local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

local as_tensor = shapes.as_tensor

---@param g any
---@return any
local function unchanged(g) return g end

rules.define("astype clone contiguous broadcast_to", function() return unchanged end)

rules.define("to", function(_, t)
  local device = t.device
  return function(g) return g:to(device) end
end)

rules.define("reshape flatten squeeze expand_dims", function(_, t)
  local shape = t.shape
  return function(g) return g:reshape(shape) end
end)

rules.define("T mT linalg.matrix_transpose", function() return function(g) return g.mT end end)

-- Each of these, done to the gradient, is its own derivative.
for name in ("transpose flip tril triu"):gmatch("%S+") do
  rules.define(name, function(_, _, ...)
    local others = table.pack(...)
    return function(g) return tl[name](g, table.unpack(others, 1, others.n)) end
  end)
end

rules.define("moveaxis", function(_, _, from, to)
  return function(g) return g:moveaxis(to, from) end
end)

rules.define("permute", function(y, _, ...)
  local back = {}
  for place, axis in ipairs(shapes.axes(y.ndim, ...)) do back[axis] = place end
  return function(g) return g:permute(back) end
end)

rules.define("tensor", function(_, values)
  local device = "cpu"
  trace.mapped(values, function(item) device = item.device end)
  return function(g, path) return (path and g:to(device)[path] or g:to(device)) end
end, "lists")

rules.define("stack", function(y, _, ...)
  local axis = shapes.axis(y.ndim, 1, ...)
  return function(g, path) return g:moveaxis(axis, 1)[path] end
end, "lists")

rules.define("concat", function(y, list, ...)
  local axis, ends = shapes.axis(y.ndim, 1, ...), {[0] = 0}
  for i, item in ipairs(list) do
    ends[i] = ends[i - 1] + as_tensor(item).shape[axis]
  end
  return function(g, path)
    local part = g[shapes.range(axis, ends[path[1] - 1] + 1, ends[path[1]])]
    return #path > 1 and part[{table.unpack(path, 2)}] or part
  end
end, "lists")

--- Traced views of consecutive parts, with the lengths of the plain ones.
---@param t any
---@param axis integer
---@param parts tlua.Tensor[]
---@return any[]
local function traced_parts(t, axis, parts)
  local last = 0
  for i, part in ipairs(parts) do
    parts[i] = t[shapes.range(axis, last + 1, last + part.shape[axis])]
    last = last + part.shape[axis]
  end
  return parts
end

rules.rewrite("split", function(fn, t, parts, ...)
  local plain = rules.on_values(fn, t, parts, ...)
  t = as_tensor(t)
  return traced_parts(t, shapes.axis(t.ndim, 1, ...), plain)
end)

rules.rewrite("chunks", function(fn, t, size, ...)
  local parts, done = {}, 0
  for part in rules.on_values(fn, t, size, ...) do parts[#parts + 1] = part end
  t = as_tensor(t)
  traced_parts(t, shapes.axis(t.ndim, 1, ...), parts)
  return function()
    done = done + 1
    return parts[done]
  end
end)

rules.rewrite("unstack", function(fn, t, ...)
  local parts = rules.on_values(fn, t, ...)
  t = as_tensor(t)
  t = t:moveaxis(shapes.axis(t.ndim, 1, ...), 1)
  for position in ipairs(parts) do parts[position] = t[position] end
  return parts
end)

rules.rewrite("pairs", function(_, t)
  local length = #t
  return function(_, done)
    done = done or 0
    if type(done) ~= "number" then
      trace.refuse("pairs", "the last position must be a number, got %s", type(done))
    end
    if done < length then return done + 1, t[done + 1] end
  end, t
end)

--- Replaces each result whose argument is traced. Those are given spread, or as one list.
---@param results any[]
---@param upright fun(t: any, place: integer): any readies an argument to be broadcast
---@param ... any
---@return any[]
local function broadcast_each(results, upright, ...)
  local given = {...}
  local is_alone = given[2] == nil or type(given[2]) == "table" and #given[2] == 0 and not given[3]
  if type(given[1]) == "table" and is_alone and #given[1] == #results then given = given[1] end
  for place, result in ipairs(results) do
    local t = as_tensor(given[place])
    if trace.records[t] then results[place] = upright(t, place):broadcast_to(result.shape) end
  end
  return results
end

rules.rewrite("broadcast_arrays", function(fn, ...)
  return broadcast_each(rules.on_values(fn, ...), unchanged, ...)
end)

rules.rewrite("meshgrid", function(fn, ...)
  local grids = rules.on_values(fn, ...)
  local swaps = #grids > 1 and shapes.options(...).indexing ~= "ij"
  return broadcast_each(grids, function(vector, place)
    local shape, own = {}, swaps and place <= 2 and 3 - place or place
    for axis = 1, #grids do shape[axis] = axis == own and vector.size or 1 end
    return vector:reshape(shape)
  end, ...)
end)
