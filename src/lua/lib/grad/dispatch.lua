-- Where the binding sends a call that has a traced argument.

local elementwise = require "lib.grad.elementwise"
local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local trace = require "lib.grad.trace"
local tree = require "lib.grad.tree"

for family in ("views selection reductions products linalg nn"):gmatch("%S+") do
  require("lib.grad." .. family)
end

-- No small change to an argument changes what these give.
rules.rewrite([[
  strides readonly # == < <= is_contiguous tostring explain help
  argmin argmax argsort any all count_nonzero nonzero searchsorted isin isclose allclose
  zeros_like ones_like empty_like multinomial linalg.matrix_rank
  result_type can_cast isdtype finfo iinfo]], rules.on_values)

rules.rewrite("shape ndim size dtype device",
  function(fn, t, key) return fn(trace.plain(t), key) end)
rules.rewrite("is_tensor", function(_, value) return type(value) == "userdata" end)

rules.rewrite("full full_like", function(fn, like, value, ...)
  if not trace.records[value] then return rules.on_values(fn, like, value, ...) end
  local y = rules.on_values(fn, like, trace.plain(value):item(), ...)
  return shapes.cast(value:reshape {}, y.dtype):to(y.device):broadcast_to(y.shape):clone()
end)

-- The tape may still need the values.
rules.rewrite("free", function() end)
rules.rewrite("eval", function(fn, t)
  rules.on_values(fn, t)
  return t
end)

---@param value any
---@return any
local function detached(value)
  return trace.records[value] and trace.kept(trace.plain(value)) or value
end

---@param list table
---@return boolean
local function carries_options(list)
  for key in next, rawlen(list) > 0 and list or {} do
    if type(key) == "string" then return true end
  end
  return false
end

--- Options may ride on any list. They are moved to the end, so that a rule's data is data alone.
---@param name string
---@param ... any
---@return any ...
local function with_options_last(name, ...)
  local arguments, options = table.pack(...), nil
  for i = 1, arguments.n do
    local given = arguments[i]
    if type(given) == "table" and (carries_options(given) or options and rawlen(given) == 0) then
      options, arguments[i] = options or {}, rawlen(given) > 0 and {} or nil
      for key, value in next, given do
        local home = type(key) == "string" and options or arguments[i] or options
        if home[key] ~= nil then trace.refuse(name, "the option '%s' is given twice", key) end
        home[key] = value
      end
    end
  end
  if not options then return ... end
  while arguments[arguments.n] == nil do arguments.n = arguments.n - 1 end
  arguments[arguments.n + 1] = options
  return table.unpack(arguments, 1, arguments.n + 1)
end

local WRITES = {assign = true, fill = true, set = true}

---@param name string
---@param is_op boolean
---@param fn function
---@param ... any
---@return any ...
return function(name, is_op, fn, ...)
  if name == "detach" then return tree.copy(..., detached) end
  local handler = is_op and elementwise(name) or not is_op and rules.handlers[name]
  if handler then return handler(fn, with_options_last(name, ...)) end
  if WRITES[name] or name:sub(-1) == "_" then
    trace.refuse(name, "tl.grad cannot follow a write to or from a traced value; make a new "
      .. "tensor, with where or concat for instance, or detach the value")
  end
  trace.refuse(name, "has no derivative, so it cannot take a value that tl.grad is tracing; "
    .. "detach the value to use it as a constant")
end
