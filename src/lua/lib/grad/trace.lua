-- Records what is done to traced values.
--
-- A traced value is a handle that C refuses, and that stands for another value: a plain tensor, or
-- one that an enclosing tl.grad traces. A call on it is made again on what it stands for, so each
-- enclosing trace records the call too, and later the ops of the backward walk.
--
-- A rule takes a call's result and its arguments, as they were at the call whatever is written
-- later, and returns a pull for each argument. A pull takes the result's gradient and gives the
-- argument's, in any shape that broadcasts to or from the argument's.

local native = require "lib.trace_native"
local tl = require "tlua"

local trace = {}

local type, pack, unpack = type, table.pack, table.unpack

---@alias Pull fun(g: any, path?: integer[]): any, Scatter?
---@alias Rule fun(y: any, ...: any): ...: Pull?

--- A pull may return one of these after g, to have g added to a part of the gradient.
---@class Scatter
---@field add fun(whole: any, g: any)
---@field gather fun(whole: any): any

---@class Input
---@field node Node
---@field position integer among the arguments
---@field path? integer[] within that argument, if it is a table
---@field pull? Pull

---@class Node
---@field shape integer[]
---@field dtype string
---@field device string
---@field inputs? Input[]
---@field dense? any the gradient so far is the sum of these two
---@field scattered? any

---@class Record
---@field tape Tape
---@field node Node
---@field value any
---@field plain tlua.Tensor the value with no trace left
---@field original? any of a parameter, whose value is a copy of this
---@field is_number? boolean outside tl.grad it would be a Lua number

---@class Tape
---@field [integer] Node
---@field order integer later tapes are inside earlier ones
---@field handles? table<any, boolean> until it is closed

---@type table<any, Record>
local records = setmetatable({}, {__mode = "k"})
trace.records = records

--- The dtypes that have gradients, and the dtype in which each is worked on.
trace.FLOATS = {float16 = "float32", bfloat16 = "float32", float32 = "float32", float64 = "float64"}

--- Its handles go back to being what they stood for.
---@param tape Tape
function trace.close(tape)
  local handles = tape.handles
  if not handles then return end
  tape.handles = nil
  native.count_traces(-1)
  for handle in pairs(handles) do
    local outer = records[records[handle].value]
    records[handle] = outer
    if outer then handles[handle], outer.tape.handles[handle] = nil, true end
  end
  native.unmark(handles)
end

local TAPE, WEAK_KEYS, opened = {__close = trace.close, __gc = trace.close}, {__mode = "k"}, 0

---@return Tape
function trace.open()
  opened = opened + 1
  local tape = setmetatable({order = opened, handles = setmetatable({}, WEAK_KEYS)}, TAPE)
  native.count_traces(1)
  return tape
end

---@param tape Tape
---@param value any a tensor, or a value of an enclosing tape
---@param inputs? Input[]
---@param is_number? boolean
---@return any traced
function trace.record(tape, value, inputs, is_number)
  local outer = records[value]
  local plain = outer and outer.plain or value
  local node = {shape = plain.shape, dtype = plain.dtype, device = plain.device, inputs = inputs}
  local handle = native.mark(plain)
  records[handle] = {tape = tape, node = node, value = value, plain = plain, is_number = is_number}
  tape[#tape + 1], tape.handles[handle] = node, true
  return handle
end

--- The innermost of a tape and those that trace a value, or anything in its nested lists.
---@param value any
---@param tape? Tape
---@param seen? table
---@return Tape?
local function innermost(value, tape, seen)
  if type(value) ~= "table" then
    local record = records[value]
    return record and not (tape and tape.order > record.tape.order) and record.tape or tape
  end
  seen = seen or {}
  if seen[value] then return tape end
  seen[value] = true
  for i = 1, rawlen(value) do tape = innermost(rawget(value, i), tape, seen) end
  return tape
end

--- A copy of nested lists, and of the outermost's named fields, with each tensor replaced.
---@param value any
---@param replace fun(tensor: any, path: integer[]): any
---@param path? integer[]
---@return any
function trace.mapped(value, replace, path)
  if type(value) == "userdata" then return replace(value, path or {}) end
  if type(value) ~= "table" or path and #path > 16 then return value end
  local copy = {}
  path = path or {}
  for key, item in next, value do
    if #path == 0 or math.type(key) then
      path[#path + 1] = key
      copy[key] = trace.mapped(item, replace, path)
      path[#path] = nil
    end
  end
  return copy
end

--- Nothing can write a traced value. Any other gets a copy, which the engine makes only if the
--- original is written, or if it is small.
---@param tensor any
---@return any
function trace.kept(tensor)
  if records[tensor] or not tl.is_tensor(tensor) then return tensor end
  return native.keep(tensor)
end

--- A value with every trace taken off.
---@param value any
---@return any
function trace.plain(value)
  local record = records[value]
  return record and record.plain or value
end

--- Takes one tape's trace off the arguments, and lists where it was.
---@param arguments table
---@param tape Tape
---@return Input[] inputs, table<integer, boolean> is_traced by position
local function unwrap(arguments, tape)
  local inputs, is_traced = {}, {}
  for position = 1, arguments.n do
    local argument = arguments[position]
    local record = records[argument]
    if record and record.tape == tape then
      inputs[#inputs + 1] = {node = record.node, position = position}
      arguments[position], is_traced[position] = record.value, true
    elseif type(argument) == "table" and innermost(argument) == tape then
      arguments[position] = trace.mapped(argument, function(item, path)
        local own = records[item]
        if not own or own.tape ~= tape then return item end
        inputs[#inputs + 1] = {node = own.node, position = position, path = {unpack(path)}}
        return own.value
      end)
    end
  end
  return inputs, is_traced
end

--- The 0-d tensor for a number that a call gave. It has 32 bits at least, so that sums of such
--- numbers come out much as Lua's would.
---@param number number
---@param node Node of a traced argument
---@param others table the arguments that may widen its dtype
---@return tlua.Tensor
local function lifted(number, node, others)
  local dtype = node.dtype
  for i = 1, others.n or 0 do
    local other = trace.plain(others[i])
    if tl.is_tensor(other) and other.dtype ~= dtype then
      dtype = tl.result_type(dtype, other.dtype)
    end
  end
  return tl.tensor(number, {dtype = trace.FLOATS[dtype], device = node.device})
end

---@class Traits
---@field name string
---@field lists? boolean its pulls take the path of a traced item in a list
---@field selects? boolean the other arguments do not widen the result
---@field elementwise? boolean numbers alone would give a number

---@param arguments table
---@return boolean
local function are_numbers(arguments)
  for i = 1, arguments.n do
    local record = records[arguments[i]]
    local kind = type(arguments[i])
    if (kind == "userdata" or kind == "table") and not (record and record.is_number) then
      return false
    end
  end
  return true
end

--- Calls a function of one result, and records the call on the innermost tape of its arguments.
---@param fn function
---@param rule Rule
---@param traits Traits
---@param ... any
---@return any
function trace.apply(fn, rule, traits, ...)
  local arguments, tape = pack(...), nil
  for i = 1, arguments.n do
    local argument = arguments[i]
    if not traits.lists and type(argument) == "table" and innermost(argument) then
      arguments[i] = tl.tensor(argument)
    end
    tape = innermost(arguments[i], tape)
  end
  ---@cast tape Tape
  local is_number = traits.elementwise and are_numbers(arguments)
  local inputs, is_traced = unwrap(arguments, tape)
  local y = fn(unpack(arguments, 1, arguments.n))
  if math.type(y) == "float" then
    y, is_number = lifted(y, inputs[1].node, traits.selects and {} or arguments), true
  elseif type(y) ~= "userdata" or not trace.FLOATS[trace.plain(y).dtype] then
    return y
  end
  for i = 1, arguments.n do
    if not is_traced[i] then arguments[i] = trace.mapped(arguments[i], trace.kept) end
  end
  local pulls = {rule(y, unpack(arguments, 1, arguments.n))}
  for _, input in ipairs(inputs) do
    input.pull = pulls[input.position]
      or trace.refuse(traits.name, "has no derivative to argument %d; detach it", input.position)
  end
  return trace.record(tape, y, inputs, is_number or records[y] and records[y].is_number)
end

--- Gives a Lua function of plain tensors its own rule.
---@param name string
---@param fn function
---@param rule Rule
---@return function
function trace.primitive(name, fn, rule)
  local traits = {name = name}
  local function primitive(...)
    if innermost {...} then return trace.apply(primitive, rule, traits, ...) end
    return fn(...)
  end
  return primitive
end

trace.refuse = require("lib.native").refuse

return trace
