-- Derivatives of whole layers. tl.grad could follow their steps, but one record in place of several
-- is quicker and keeps less memory. Given traced values a rule uses ordinary ops, so it can be
-- followed too.

local layers = require "lib.nn.layers"
local native = require "lib.nn_native"
local tl = require "tlua"
local trace = require "lib.grad.trace"

local records = trace.records

---@type table<string, Rule>
local rules = {}

---@param t any
---@return any
local function as_matrix(t)
  local ndim = t.ndim
  return ndim == 2 and t or ndim == 1 and t:expand_dims(1) or t:flatten(1, -2)
end

function rules.linear(_, _, x, weight)
  return nil,
    function(g) return g:matmul(weight.T) end,
    function(g) return as_matrix(x).T:matmul(as_matrix(g)) end,
    function(g) return g end
end

--- The gradients of layer_norm's three arguments, from ordinary ops.
---@param g any
---@param options table
---@param x any
---@param weight any
---@param bias any
---@return any[]
local function composed_gradients(g, options, x, weight, bias)
  local over = layers.last_axes(weight or bias)
  local normal, scale = layers.normalised(x, over, options)
  local pull = g.dtype:find("float16") and g:astype("float32") or g
  pull = weight and pull * weight or pull
  return {(pull - pull:mean(over) - normal * (pull * normal):mean(over)) * scale, g * normal, g}
end

--- The same from one pass of a kernel, which no enclosing tl.grad could follow.
---@param g any
---@param options table
---@param x any
---@param weight any
---@param bias any
---@return any[]
local function fused_gradients(g, options, x, weight, bias)
  local found = {native.layer_norm_gradients(x, layers.eps(options), weight or nil, bias or nil, g)}
  return {found[#found], found[1], found[#found - 1]}
end

function rules.layer_norm(_, options, x, weight, bias)
  local given, gradients = nil, {}
  local function pull_to(position)
    return function(g)
      if not rawequal(g, given) then
        local is_plain = layers.suit_kernel(x, weight, bias, g)
        local find = is_plain and fused_gradients or composed_gradients
        given, gradients = g, find(g, options, x, weight, bias)
      end
      return gradients[position]
    end
  end
  return nil, pull_to(1), pull_to(2), pull_to(3)
end

function rules.cross_entropy(_, options, logits, labels)
  return nil, function(g)
    local shares = logits:softmax()
    local classes = logits.shape[logits.ndim]
    local whole = classes <= 0x7fffffff and "int32" or "int64"
    local each = tl.range(classes, {dtype = whole, device = labels.device})
    local is_label = labels:astype(whole):expand_dims(-1):eq(each)
    if options.reduction == "none" then g = g:expand_dims(-1) end
    if (options.reduction or "mean") == "mean" then g = g * (1 / labels.size) end
    return tl.where(is_label, shares - 1, shares) * g
  end
end

--- The rules are for tensors, and for labels that are integers.
---@param name string
---@param a any
---@param b any
---@param c any
---@return boolean
local function suits_rule(name, a, b, c)
  if type(a) ~= "userdata" or b and type(b) ~= "userdata" or c and type(c) ~= "userdata" then
    return false
  end
  return name ~= "cross_entropy" or tl.is_tensor(b) and not trace.FLOATS[b.dtype]
end

--- The layer, recorded as one step if it has a rule.
---@param name string
---@param layer fun(options: table, ...: any): any
---@return fun(options: table, ...: any): any
return function(name, layer)
  local rule, traits = rules[name], {name = name, selects = true}
  local function recorded(options, a, b, c)
    if (records[a] or records[b] or records[c]) and suits_rule(name, a, b, c) then
      return trace.apply(recorded, rule, traits, options, a, b, c)
    end
    return layer(options, a, b, c)
  end
  return rule and recorded or layer
end
