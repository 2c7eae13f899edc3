-- tl.grad: traces the parameters through a function, then walks the tape backwards. The walk is
-- made of ordinary ops, so it fuses, runs on any device, and can itself be traced.

local native = require "lib.trace_native"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

local records = trace.records

local DEEPEST = 100

--- A copy of nested tables with each tensor and number replaced. With `keeps_rest`, it has their
--- other values and their metatables too.
---@param value any
---@param replace fun(leaf: any, path: any[]): any
---@param keeps_rest boolean
---@param path any[]
---@return any
local function mapped(value, replace, keeps_rest, path)
  if type(value) == "number" or tl.is_tensor(value) then return replace(value, path) end
  if type(value) ~= "table" then
    if keeps_rest then return value end
    return nil
  end
  if #path >= DEEPEST then
    trace.refuse("grad", "a table contains itself, or is nested over %d deep", DEEPEST)
  end
  local copy = {}
  for key, item in next, value do
    path[#path + 1] = key
    copy[key] = mapped(item, replace, keeps_rest, path)
    path[#path] = nil
  end
  local metatable = keeps_rest and getmetatable(value)
  return type(metatable) == "table" and setmetatable(copy, metatable) or copy
end

---@param tape Tape
---@param value any
---@param path any[]
---@return any traced
local function parameter(tape, value, path)
  if type(value) == "number" then return trace.record(tape, tl.tensor(value + 0.0), nil, true) end
  if not trace.FLOATS[value.dtype] then
    local name = "p"
    for _, key in ipairs(path) do
      name = (type(key) == "string" and "%s.%s" or "%s[%s]"):format(name, key)
    end
    trace.refuse("grad", "the parameter %s is %s, and only floats have gradients", name, value.dtype)
  end
  local outer = records[value]
  local traced = trace.record(tape, trace.kept(value), nil, outer and outer.is_number)
  records[traced].original = not outer and value or nil
  return traced
end

---@param node Node
---@return tlua.Tensor
local function zeros_for(node)
  return tl.zeros(node.shape, {dtype = node.dtype, device = node.device})
end

--- A traced gradient is spread over the whole as a step that can be differentiated. A plain one is
--- added in place, so that a loop over a tensor's rows costs no more than the rows.
---@param node Node
---@param g any
---@param scatter? Scatter
local function accumulate(node, g, scatter)
  if scatter and not records[g] then
    node.scattered = node.scattered or zeros_for(node)
    scatter.add(node.scattered, g)
    return
  elseif scatter then
    g = trace.primitive("grad", function(part)
      local whole = zeros_for(node)
      scatter.add(whole, part)
      return whole
    end, function() return scatter.gather end)(g)
  elseif type(g) == "number" then
    g = tl.tensor(g + 0.0, {dtype = node.dtype, device = node.device})
  end
  g = shapes.fit(g, node.shape)
  if g.dtype ~= node.dtype then g = g:astype(node.dtype) end
  node.dense = node.dense and node.dense + g or g
end

---@param node Node
---@return any? gradient
local function take_gradient(node)
  local dense, scattered = node.dense, node.scattered
  node.dense, node.scattered = nil, nil
  return dense and scattered and dense + scattered or dense or scattered
end

--- Each node lets go of what its pulls kept as soon as they have run.
---@param tape Tape
---@param last Node
local function walk(tape, last)
  accumulate(last, 1)
  for place = #tape, 1, -1 do
    local node = tape[place]
    local inputs = node.inputs
    local g = inputs and take_gradient(node)
    tape[place], node.inputs = nil, nil
    for i = 1, g and #inputs or 0 do
      local input = inputs[i]
      local part, scatter = input.pull(g, input.path)
      if part ~= 0 then accumulate(input.node, part, scatter) end
    end
  end
end

--- Each gradient is stored, writable and shares no memory.
---@param record Record of a parameter
---@param given table<any, boolean> the gradients so far
---@return any
local function gradient_of(record, given)
  local g = take_gradient(record.node) or zeros_for(record.node)
  if records[g] then
    return record.is_number and g:sum() or g
  elseif record.is_number then
    return g:item()
  end
  if given[g] or not native.is_private(g) then g = g:astype(g.dtype) end
  given[g] = true
  return g:eval()
end

---@param tape Tape
---@param loss any
---@return Node
local function node_of_loss(tape, loss)
  local record = records[loss]
  if not record or record.tape ~= tape then
    local is_value = type(loss) == "number" or tl.is_tensor(loss)
    trace.refuse("grad", is_value and "the loss does not depend on the parameters that it was given"
      or "the function must first return a loss, got %s", type(loss))
  end
  if record.plain.size ~= 1 then
    trace.refuse("grad", "the loss must be one number, got the shape {%s}; take its sum or mean",
      table.concat(record.node.shape, ", "))
  end
  return record.node
end

--- What would have been a Lua number outside tl.grad goes back to being one, in a table too.
---@param value any
---@param tape Tape
---@param seen table
---@return any
local function settled(value, tape, seen)
  local record = records[value]
  if record and record.tape == tape and record.is_number then
    return records[record.value] and record.value or record.plain:item()
  elseif type(value) == "table" and not seen[value] then
    seen[value] = true
    for key, item in next, value do rawset(value, key, settled(item, tape, seen)) end
  end
  return value
end

--- Runs the function on traced parameters.
---@param tape Tape
---@param fn function
---@param parameters any
---@param ... any
---@return table results, Node last, any leaves, table<any, Record> record_of each leaf
local function run_forward(tape, fn, parameters, ...)
  local traced = mapped(parameters, function(value, path) return parameter(tape, value, path) end,
    true, {})
  if #tape == 0 then
    trace.refuse("grad", "the first argument must be a tensor, or a table that holds some")
  end
  local record_of = {}
  local leaves = mapped(traced, function(leaf)
    record_of[leaf] = records[leaf]
    return leaf
  end, false, {})
  local results = table.pack(fn(traced, ...))
  local last = node_of_loss(tape, results[1])
  return settled(results, tape, {}), last, leaves, record_of
end

--- An error that ends a coroutine closes none of its variables, so there it is caught on its way.
--- Elsewhere it keeps its traceback.
---@param tape Tape
---@param ... any
---@return table results, Node last, any leaves, table<any, Record> record_of
local function run_and_close(tape, ...)
  local _ <close> = tape
  if select(2, coroutine.running()) then return run_forward(tape, ...) end
  local outcome = {pcall(run_forward, tape, ...)}
  trace.close(tape)
  if not outcome[1] then error(outcome[2], 0) end
  return table.unpack(outcome, 2, 5)
end

--- A pending copy of a parameter would have to be made when an optimiser writes the original.
---@param record_of table<any, Record>
local function release_copies(record_of)
  for leaf, record in pairs(record_of) do
    if record.original then
      native.rebind(leaf, record.original)
      record.value:free()
    end
  end
end

---@param fn function
---@return function
return function(fn)
  return function(parameters, ...)
    local tape = trace.open()
    local results, last, leaves, record_of = run_and_close(tape, fn, parameters, ...)
    walk(tape, last)
    local given = {}
    local gradients = mapped(leaves, function(leaf) return gradient_of(record_of[leaf], given) end,
      false, {})
    release_copies(record_of)
    return gradients, table.unpack(results, 1, results.n)
  end
end
