-- Derivatives of whole layers. tl.grad could follow their steps, but one record in place of several
-- is quicker and keeps less memory. Each rule is made of ordinary ops, so it can be followed too.

local layers = require "lib.nn.layers"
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

function rules.layer_norm(_, options, x, weight, bias)
  local over, normal, scale = layers.last_axes(weight or bias), nil, nil
  local function normalise()
    if not normal then normal, scale = layers.normalised(x, over, options) end
    return normal
  end
  return nil, function(g)
    normalise()
    g = g.dtype:find("float16") and g:astype("float32") or g
    g = weight and g * weight or g
    return (g - g:mean(over) - normal * (g * normal):mean(over)) * scale
  end, function(g) return g * normalise() end, function(g) return g end
end

function rules.cross_entropy(_, options, logits, labels)
  return nil, function(g)
    local shares = logits:softmax()
    local each = tl.range(logits.shape[logits.ndim], {device = labels.device})
    local is_label = labels:astype("int64"):expand_dims(-1):eq(each)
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
