-- Two classifiers of 28 x 28 images. A model makes its parameters, and gives logits from them.

local nn = require "tlua.nn"

---@class Classifier
---@field epochs integer that it needs
---@field init fun(options: table): table
---@field logits fun(p: table, images: tlua.Tensor): tlua.Tensor

---@type table<string, Classifier>
local models = {}

models.mlp = {
  epochs = 5,
  init = function(options)
    return {hidden = nn.init_linear(28 * 28, 256, options), out = nn.init_linear(256, 10, options)}
  end,
  logits = function(p, images)
    local hidden = nn.linear(images:flatten(2), p.hidden.weight, p.hidden.bias):relu()
    return nn.linear(hidden, p.out.weight, p.out.bias)
  end,
}

models.cnn = {
  epochs = 5,
  init = function(options)
    return {nn.init_conv2d(1, 16, 3, options), nn.init_conv2d(16, 32, 3, options),
      out = nn.init_linear(32 * 7 * 7, 10, options)}
  end,
  logits = function(p, images)
    local x = images:expand_dims(2)
    for _, layer in ipairs(p) do
      x = nn.max_pool2d(nn.conv2d(x, layer.weight, layer.bias, {padding = 1}), 2):relu()
    end
    return nn.linear(x:flatten(2), p.out.weight, p.out.bias)
  end,
}

return models
