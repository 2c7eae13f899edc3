-- What each function does when it is given a traced value, by the function's name. One that is not
-- named here raises an error.

local trace = require "lib.grad.trace"

local rules = {}

---@alias Handler fun(fn: function, ...: any): ...: any

---@type table<string, Handler>
rules.handlers = {}

--- The functions are done by other, traced calls. The handler gets the function and its arguments.
---@param names string with spaces between
---@param handler Handler
function rules.rewrite(names, handler)
  for name in names:gmatch("%S+") do rules.handlers[name] = handler end
end

--- The functions are recorded, with a rule as trace.lua describes.
---@param names string
---@param rule Rule
---@param trait? "lists"|"selects"
function rules.define(names, rule, trait)
  for name in names:gmatch("%S+") do
    local traits = {name = name, lists = trait == "lists", selects = trait == "selects"}
    rules.handlers[name] = function(fn, ...) return trace.apply(fn, rule, traits, ...) end
  end
end

--- Calls a function on the plain values of its arguments.
---@param fn function
---@param ... any
---@return any ...
function rules.on_values(fn, ...)
  local arguments = table.pack(...)
  for i = 1, arguments.n do arguments[i] = trace.mapped(arguments[i], trace.plain) end
  return fn(table.unpack(arguments, 1, arguments.n))
end

return rules
