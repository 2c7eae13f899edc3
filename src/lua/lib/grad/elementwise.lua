-- Makes each op's rule from the derivatives in its row, the first time that it is needed.

local native = require "lib.native"
local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

--- What a formula may name. Its operands may be Lua numbers, and its conditions then booleans.
local scope = setmetatable({pi = math.pi}, {__index = tl})

---@param condition any
---@param a any
---@param b any
---@return any
function scope.where(condition, a, b)
  if type(condition) == "boolean" then return condition and a or b end
  return tl.where(condition, a, b)
end

---@param base any
---@param exponent any
---@return any
function scope.pow(base, exponent) return exponent == 1 and base or base ^ exponent end

---@param value any
---@return any
function scope.widened(value)
  local working = type(value) == "userdata" and trace.FLOATS[value.dtype]
  return working and shapes.cast(value, working) or value
end

--- A function of y, a, b and c that makes a pull, which keeps only those that it names. For the
--- 16-bit floats it widens them first, or the formula's steps would overflow and round.
---@param name string
---@param formula string
---@param widens boolean
---@return function
local function compile(name, formula, widens)
  local prologue = ""
  for variable in (widens and "gyabc" or ""):gmatch(".") do
    if formula:find("%f[%w_]" .. variable .. "%f[^%w_]") then
      prologue = ("%s local %s = widened(%s)"):format(prologue, variable, variable)
    end
  end
  local source = ("local y, a, b, c = ... return function(g) %s return %s end")
    :format(prologue, formula)
  local make, problem = load(source, "=tlua derivative", "t", scope)
  return make or trace.refuse(name, "cannot read its derivative: %s", problem)
end

--- Tables and integers become floats beside the result, as they were to the op.
---@param operand any
---@param y any
---@return any
local function as_float(operand, y)
  if type(operand) == "boolean" then return operand and 1 or 0 end
  if type(operand) == "table" then return shapes.as_tensor(operand, y) end
  local is_whole = type(operand) == "userdata" and not trace.FLOATS[trace.plain(operand).dtype]
  return is_whole and operand:astype(y.dtype) or operand
end

-- Lua passes -a its operand twice.
local function no_gradient() return 0 end

---@param name string
---@return Rule
local function rule_of(name)
  local op, for_wide, for_narrow = native.ops()[name], {}, {}
  for formula in op.derivative:gmatch("[^;]+") do
    table.insert(for_wide, compile(name, formula, false))
    table.insert(for_narrow, compile(name, formula, true))
  end
  local arity = op.arity
  return function(y, a, b, c)
    local dtype = trace.plain(y).dtype
    local makers = trace.FLOATS[dtype] == dtype and for_wide or for_narrow
    if name ~= "where" then a = as_float(a, y) end
    if arity == 1 then return makers[1] and makers[1](y, a), no_gradient end
    b, c = as_float(b, y), arity == 3 and as_float(c, y)
    return makers[1] and makers[1](y, a, b, c), makers[2] and makers[2](y, a, b, c),
      makers[3] and makers[3](y, a, b, c)
  end
end

--- The operands that would be Lua numbers outside tl.grad, and the float dtype and the device that
--- they take from the tensors beside them. Among numbers alone, a GPU's draws the others to it.
---@param operands table
---@return integer[]? positions, string? dtype, string? device
local function weak_operands(operands)
  local positions, dtype, device
  for i = 1, operands.n do
    local record = trace.records[operands[i]]
    if record and record.is_number then
      positions = positions or {}
      positions[#positions + 1] = i
      if record.node.device ~= "cpu" then device = record.node.device end
    end
  end
  for i = 1, positions and operands.n or 0 do
    local record, t = trace.records[operands[i]], trace.plain(operands[i])
    if type(t) == "userdata" and not (record and record.is_number) then
      device = t.device
      if trace.FLOATS[t.dtype] then dtype = dtype and tl.result_type(dtype, t.dtype) or t.dtype end
    end
  end
  return device and positions, dtype, device
end

---@type table<string, Handler>
local handlers = {}

---@param name string
---@return Handler
local function plain_handler(name)
  local rule = rule_of(name)
  local traits = {name = name, elementwise = true}
  return function(fn, ...)
    local operands = table.pack(...)
    local positions, dtype, device = weak_operands(operands)
    if not positions then return trace.apply(fn, rule, traits, ...) end
    for _, i in ipairs(positions) do
      local number = dtype and shapes.cast(operands[i], trace.FLOATS[dtype]) or operands[i]
      operands[i] = number.device == device and number or number:to(device)
      trace.records[operands[i]].is_number = true
    end
    local y = trace.apply(fn, rule, traits, table.unpack(operands, 1, operands.n))
    return dtype and trace.records[y] and shapes.cast(y, dtype) or y
  end
end

local clip, gelu = plain_handler("clip"), plain_handler("gelu")

-- These two have options.
function handlers.clip(fn, ...)
  rules.on_values(fn, ...)
  local options, t, low, high = shapes.options(...), ...
  local function bound(given, named)
    if type(given) == "table" and #given == 0 then return named end
    return given or named
  end
  return clip(fn, t, bound(low, options.min) or -math.huge, bound(high, options.max) or math.huge)
end

function handlers.gelu(fn, t, ...)
  if shapes.options(...).approximate == "tanh" then return tl.gelu_tanh(t) end
  return gelu(fn, t, ...)
end

---@param name string
---@return Handler
return function(name)
  handlers[name] = handlers[name] or plain_handler(name)
  return handlers[name]
end
