-- tl.grad: traces the parameters through a function, then walks the tape backwards. The walk is
-- made of ordinary ops, so it fuses, runs on any device, and can itself be traced.

local native = require "lib.trace_native"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"
local tree = require "lib.grad.tree"

local records = trace.records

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
    trace.refuse("grad", "the parameter %s is %s, and only floats have gradients", name,
      value.dtype)
  end
  local outer = records[value]
  local traced = trace.record(tape, trace.kept(value), nil, outer and outer.is_number)
  records[traced].original = not outer and value or nil
  return traced
end

---@param node Node
---@param dtype string
---@return tlua.Tensor
local function zeros_for(node, dtype)
  return tl.zeros(node.shape, {dtype = dtype, device = node.device})
end

--- The parts of a gradient are added in float32 at least, where they do not round away.
---
--- A traced part is spread over the whole as a step that can be differentiated. A plain one is
--- added in place, so that a loop over a tensor's rows costs no more than the rows.
---@param node Node
---@param g any
---@param scatter? Scatter
local function accumulate(node, g, scatter)
  local working = trace.FLOATS[node.dtype]
  if scatter and not records[g] then
    node.scattered = node.scattered or zeros_for(node, working)
    scatter.add(node.scattered, g)
    return
  elseif scatter then
    g = trace.primitive("grad", function(part)
      local whole = zeros_for(node, working)
      scatter.add(whole, part)
      return whole
    end, function() return scatter.gather end)(g)
  elseif type(g) == "number" then
    g = tl.tensor(g + 0.0, {dtype = working, device = node.device})
  end
  g = shapes.fit(g, node.shape)
  node.dense = node.dense and shapes.cast(node.dense, working) + shapes.cast(g, working) or g
end

---@param node Node
---@return any? gradient
local function take_gradient(node)
  local dense, scattered = node.dense, node.scattered
  local g = dense and scattered and dense + scattered or dense or scattered
  node.dense, node.scattered = nil, nil
  return g and shapes.cast(g, node.dtype)
end

--- Each node lets go of what its pulls kept as soon as they have run.
---@param tape Tape
---@param last Node
local function walk(tape, last)
  accumulate(last, 1)
  for place = #tape, 1, -1 do
    local node = tape[place]
    local inputs = node.inputs or {}
    local g = inputs[1] and take_gradient(node)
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
  local g = take_gradient(record.node) or zeros_for(record.node, record.node.dtype)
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
  local traced = tree.copy(parameters, function(leaf, path) return parameter(tape, leaf, path) end)
  if #tape == 0 then
    trace.refuse("grad", "the first argument must be a tensor, or a table that holds some")
  end
  local record_of = {}
  local leaves = tree.leaves(traced, function(leaf)
    record_of[leaf] = records[leaf]
    return leaf
  end)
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
  local has_worked, results, last, leaves, record_of = pcall(run_forward, tape, ...)
  trace.close(tape)
  if not has_worked then error(results, 0) end
  return results, last, leaves, record_of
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
    local gradients =
      tree.leaves(leaves, function(leaf) return gradient_of(record_of[leaf], given) end)
    release_copies(record_of)
    return gradients, table.unpack(results, 1, results.n)
  end
end
