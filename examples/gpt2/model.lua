-- GPT-2's forward pass. Each layer keeps the keys and values of the tokens so far, so a new token
-- costs one row of work.

local tl = require "tlua"

---@class Model
---@field config table as in config.json
---@field weights table<string, tlua.Tensor>
---@field caches {keys: tlua.Tensor, values: tlua.Tensor}[] each {head, position, feature}
---@field seen integer the tokens in the caches
local Model = {}
Model.__index = Model

---@param x tlua.Tensor
---@param name string
---@return tlua.Tensor
function Model:linear(x, name)
  return x:matmul(self.weights[name .. ".weight"]) + self.weights[name .. ".bias"]
end

---@param x tlua.Tensor
---@param name string
---@return tlua.Tensor
function Model:normalised(x, name)
  local features = {-1, keepdims = true}
  local scale = (x:var(features) + self.config.layer_norm_epsilon):rsqrt()
  return (x - x:mean(features)) * scale * self.weights[name .. ".weight"]
    + self.weights[name .. ".bias"]
end

---@param x tlua.Tensor {token, feature}
---@param layer integer
---@return tlua.Tensor
function Model:attend(x, layer)
  local name, cache, count = ("h.%d.attn."):format(layer - 1), self.caches[layer], #x
  local heads = self:linear(x, name .. "c_attn"):reshape(count, 3, self.config.n_head, -1)
  local queries, keys, values = table.unpack(heads:permute(2, 3, 1, 4):unstack())
  local new, so_far = {{}, {self.seen + 1, self.seen + count}}, {{}, {1, self.seen + count}}
  cache.keys[new], cache.values[new] = keys, values
  local scores = queries:matmul(cache.keys[so_far].mT) / math.sqrt(queries.shape[3])
  if count > 1 then -- no token looks at a later one
    scores = scores + tl.full_like(scores[1], -math.huge):triu(self.seen + 1)
  end
  local mixed = scores:softmax():matmul(cache.values[so_far])
  return self:linear(mixed:transpose(1, 2):reshape(count, -1), name .. "c_proj")
end

--- Reads more tokens, and scores every token as the next one.
---@param tokens integer[]
---@return tlua.Tensor logits
function Model:feed(tokens)
  local words = self.weights["wte.weight"]
  local x = words:take(tokens) + self.weights["wpe.weight"][{{self.seen + 1, self.seen + #tokens}}]
  for layer = 1, self.config.n_layer do
    local name = ("h.%d."):format(layer - 1)
    x = x + self:attend(self:normalised(x, name .. "ln_1"), layer)
    local hidden = self:linear(self:normalised(x, name .. "ln_2"), name .. "mlp.c_fc")
    x = x + self:linear(hidden:gelu_tanh(), name .. "mlp.c_proj")
  end
  self.seen = self.seen + #tokens
  return (self.weights["lm_head.weight"] or words):matmul(self:normalised(x[-1], "ln_f"))
end

---@param folder string
---@param device? string
---@return Model
return function(folder, device)
  local config, weights, caches = tl.load(folder .. "/config.json"), {}, {}
  assert(config.model_type == "gpt2", folder .. " does not hold a GPT-2 model")
  for name, weight in pairs(tl.load(folder .. "/model.safetensors", {device = device})) do
    weights[name:gsub("^transformer%.", "")] = weight
  end
  local shape = {config.n_head, config.n_positions, config.n_embd // config.n_head,
    dtype = weights["wte.weight"].dtype, device = device}
  for layer = 1, config.n_layer do
    caches[layer] = {keys = tl.empty(shape), values = tl.empty(shape)}
  end
  return setmetatable({config = config, weights = weights, caches = caches, seen = 0}, Model)
end
