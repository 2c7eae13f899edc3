-- Where the binding sends a call that has a traced argument.

local elementwise = require "lib.grad.elementwise"
local rules = require "lib.grad.rules"
local trace = require "lib.grad.trace"

for family in ("views selection reductions products linalg nn"):gmatch("%S+") do
  require("lib.grad." .. family)
end

-- No small change to an argument changes what these give.
rules.rewrite([[
  strides readonly # == < <= is_contiguous tostring explain help
  argmin argmax argsort any all count_nonzero nonzero searchsorted isin isclose allclose multinomial
  zeros_like ones_like empty_like linalg.matrix_rank result_type can_cast isdtype finfo iinfo]], rules.on_values)

rules.rewrite("shape ndim size dtype device", function(fn, t, key) return fn(trace.plain(t), key) end)
rules.rewrite("is_tensor", function(_, value) return type(value) == "userdata" end)
rules.rewrite("full_like", function(fn, t, value, ...)
  if trace.records[value] then return rules.on_values(fn, t, 0.0, ...) + value end
  return fn(trace.plain(t), value, ...)
end)
rules.rewrite("full", function(fn, shape, value, options)
  local type = {dtype = value.dtype, device = value.device}
  for key, option in pairs(options or {}) do type[key] = option end
  return (rules.on_values(fn, shape, 0.0, type) + value:reshape {}):astype(type.dtype)
end)

-- The tape may still need the values.
rules.rewrite("free", function() end)
rules.rewrite("eval", function(fn, t)
  rules.on_values(fn, t)
  return t
end)

rules.rewrite("detach", function(_, value)
  return trace.mapped(value, function(item) return trace.kept(trace.plain(item)) end)
end)

local WRITES = {assign = true, fill = true, set = true}

---@param name string
---@param is_op boolean
---@param fn function
---@param ... any
---@return any ...
return function(name, is_op, fn, ...)
  local handler = is_op and elementwise(name) or not is_op and rules.handlers[name]
  if handler then return handler(fn, ...) end
  if WRITES[name] or name:sub(-1) == "_" then
    trace.refuse(name, "tl.grad cannot follow a write to or from a traced value; make a new tensor, "
      .. "with where or concat for instance, or detach the value")
  end
  trace.refuse(name, "has no derivative, so it cannot take a value that tl.grad is tracing; "
    .. "detach the value to use it as a constant")
end
