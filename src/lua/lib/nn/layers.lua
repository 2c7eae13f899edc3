-- The layers that are made of ordinary ops, though layer_norm has a kernel for the CPU too.

local arguments = require "lib.nn.arguments"
local native = require "lib.nn_native"
local tl = require "tlua"
local trace = require "lib.grad.trace"

local refuse, text, values = arguments.refuse, arguments.text, arguments.values

local layers = {}

local HUGE, HALVES = math.huge, {float16 = true, bfloat16 = true}
local FEW_QUERIES = 64

---@param _ table
---@param x any
---@param weight any
---@param bias any
---@return any
function layers.linear(_, x, weight, bias)
  x = values(x, "the input", weight)
  weight = values(weight, "the weight", x)
  local lengths, shape = x.shape, weight.shape
  if #shape ~= 2 then arguments.expected("the weight", "{inputs, outputs}", weight) end
  if lengths[#lengths] ~= shape[1] then
    refuse("the weight %s takes %d inputs, which must be the last axis of the input %s",
      text(shape), shape[1], text(lengths))
  end
  if not bias then return x:matmul(weight) end
  bias = values(bias, "the bias", weight)
  if bias.ndim ~= 1 or bias.size ~= shape[2] then
    local wanted = ("{%d} to go with the weight %s"):format(shape[2], text(shape))
    arguments.expected("the bias", wanted, bias)
  end
  return x:matmul(weight) + bias
end

--- The axes that a weight or bias spans, as the argument of a reduction that keeps them.
---@param model any
---@return table
function layers.last_axes(model)
  local over = {-1, keepdims = true}
  for axis = 2, model and model.ndim or 1 do over[axis] = -axis end
  return over
end

---@param options table
---@return number
function layers.eps(options)
  return options.eps == nil and 1e-5 or arguments.number(options.eps, "eps", 0, HUGE)
end

--- Whether the native layer norm takes these tensors. Only the first must be there.
---@param x any
---@param ... any
---@return boolean
function layers.suit_kernel(x, ...)
  local dtype = x.dtype
  if x.device ~= "cpu" or trace.records[x] or not trace.FLOATS[dtype] then return false end
  if x.size > 4096 and x.shape[x.ndim] < 8 then return false end -- whole passes suit short rows
  for i = 1, select("#", ...) do
    local t = select(i, ...)
    if t and (t.dtype ~= dtype or t.device ~= "cpu" or trace.records[t]) then return false end
  end
  return true
end

--- x with mean 0 and variance 1, in 32 bits or more; and the scale that gave it that variance.
---@param x any
---@param over table
---@param options table
---@return any, any
function layers.normalised(x, over, options)
  if HALVES[x.dtype] then x = x:astype("float32") end
  local centred = x - x:mean(over)
  local scale = (centred:square():mean(over) + layers.eps(options)):rsqrt()
  return centred * scale, scale
end

---@param options table
---@param x any
---@param weight any
---@param bias any
---@return any
function layers.layer_norm(options, x, weight, bias)
  x = values(x, "the input", weight)
  weight, bias = weight and values(weight, "the weight", x), bias and values(bias, "the bias", x)
  local lengths, model = x.shape, weight or bias
  if #lengths == 0 then arguments.expected("the input", "a tensor with axes", x) end
  local shape = model and model.shape
  if shape and (#shape == 0 or not arguments.matches(shape, lengths, #lengths - #shape)) then
    arguments.expected(weight and "the weight" or "the bias",
      "shaped like the last axes of the input " .. text(lengths), model)
  end
  if weight and bias and (bias.ndim ~= #shape or not arguments.matches(bias.shape, shape, 0)) then
    arguments.expected("the bias", "shaped like the weight " .. text(shape), bias)
  end
  if layers.suit_kernel(x, weight, bias) then
    return native.layer_norm(x, layers.eps(options), weight or nil, bias or nil)
  end
  local result = layers.normalised(x, layers.last_axes(model), options)
  if HALVES[x.dtype] then result = result:astype(x.dtype) end
  if weight then result = result * weight end
  return bias and result + bias or result
end

--- Which keys each query may see, or nil for all; and what is added to its scores.
---@param options table
---@param scores any
---@return any, any
local function visible_keys(options, scores)
  local visible, added, shape = nil, nil, scores.shape
  if options.mask ~= nil then
    visible = arguments.tensor(options.mask, "mask", scores)
    if not pcall(tl.broadcast_to, visible, shape) then
      arguments.expected("mask", "able to broadcast to the scores " .. text(shape), visible)
    end
    if arguments.is_float(visible.dtype) then
      added = visible.dtype == scores.dtype and visible or visible:astype(scores.dtype)
      visible = added:ne(-HUGE)
    elseif visible.dtype ~= "bool" then
      refuse("mask must be bool, or floats to add, got %s; use :ne(0)", visible.dtype)
    end
  end
  if arguments.flag(options.causal, "causal") then
    local queries, keys = shape[#shape - 1], shape[#shape]
    local where = {dtype = "int32", device = scores.device}
    local last = tl.range(keys - queries + 1, keys, 1, where)
    local earlier = last:expand_dims(2):ge(tl.range(1, keys, 1, where))
    visible = visible and visible & earlier or earlier
  end
  return visible, added
end

--- Causal attention for a few queries at a time, which skips most of the keys that they cannot see.
---@param options table
---@param q any
---@param k any
---@param v any
---@return any
local function attend_in_parts(options, q, k, v)
  local queries, keys, parts = q.shape[q.ndim - 1], k.shape[k.ndim - 1], {}
  for first = 1, queries, FEW_QUERIES do
    local last = math.min(first + FEW_QUERIES - 1, queries)
    local own = {tl.ellipsis, {first, last}, {}}
    local seen = {tl.ellipsis, {1, keys - queries + last}, {}}
    parts[#parts + 1] = layers.attention(options, q[own], k[seen], v[seen])
  end
  return tl.concat(parts, -2)
end

---@param options table
---@param q any
---@param k any
---@param v any
---@return any
function layers.attention(options, q, k, v)
  q = values(q, "q", k)
  k, v = values(k, "k", q), values(v, "v", q)
  local qs, ks, vs = q.shape, k.shape, v.shape
  if math.min(#qs, #ks, #vs) < 2 or qs[#qs] ~= ks[#ks] or ks[#ks - 1] ~= vs[#vs - 1] then
    refuse("needs q {..., queries, width}, k {..., keys, width} and v {..., keys, outputs}, "
      .. "got %s, %s and %s", text(qs), text(ks), text(vs))
  end
  if HALVES[q.dtype] and k.dtype == q.dtype and v.dtype == q.dtype then
    local wide = layers.attention(options, q:astype("float32"), k:astype("float32"), v)
    return wide:astype(q.dtype)
  end
  local is_triangle = options.causal and options.mask == nil and qs[#qs - 1] <= ks[#ks - 1]
  if is_triangle and qs[#qs - 1] > FEW_QUERIES and q.device == "cpu" then
    return attend_in_parts(options, q, k, v)
  end
  local scale = options.scale == nil and 1 / math.sqrt(qs[#qs])
    or arguments.number(options.scale, "scale", -HUGE, HUGE) + 0.0
  local scores = (q * scale):matmul(k.mT)
  local visible, added = visible_keys(options, scores)
  if ks[#ks - 1] == 0 then return scores:matmul(v) end
  if not visible then return scores:softmax():matmul(v) end
  if added then scores = scores + added end
  if is_triangle then return tl.where(visible, scores, -HUGE):softmax():matmul(v) end
  -- A query that sees no key gets even weights, which keep NaN out of the gradient, and then zeros.
  local sees = visible.ndim > 0 and visible:any {-1, keepdims = true} or visible
  local hidden = tl.where(sees, -HUGE, 0):astype(scores.dtype)
  return tl.where(sees, tl.where(visible, scores, hidden):softmax():matmul(v), 0)
end

---@param options table
---@param x any
---@param p any
---@return any
function layers.dropout(options, x, p)
  x, p = values(x, "the input"), arguments.number(p, "p", 0, 1)
  if options.training ~= nil and not arguments.flag(options.training, "training") or p == 0 then
    return x
  end
  local where = {dtype = "float32", device = x.device}
  local kept = arguments.draw("rand", x.shape, where, options.generator):ge(p)
  return tl.where(kept, x * (p < 1 and 1 / (1 - p) or 0.0), 0)
end

return layers
