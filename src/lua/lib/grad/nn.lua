-- The derivatives of what tlua.nn does in C. Convolution and its two gradients are each linear in
-- both their tensors, and each other's derivatives.

local native = require "lib.nn_native"
local rules = require "lib.grad.rules"
local tl = require "tlua"

local conv2d, to_images, to_weight =
  native.conv2d, native.conv2d_image_gradient, native.conv2d_weight_gradient

rules.define("conv2d", function(_, x, weight, options)
  return function(g) return to_images(g, weight, options, x.shape) end,
    function(g) return to_weight(x, g, options, weight.shape) end,
    nil,
    function(g) return g:sum(1, 3, 4) end
end)

rules.define("conv2d_image_gradient", function(_, gradient, weight, options)
  return function(g) return conv2d(g, weight, options) end,
    function(g) return to_weight(g, gradient, options, weight.shape) end
end)

rules.define("conv2d_weight_gradient", function(_, x, gradient, options)
  return function(g) return to_images(gradient, g, options, x.shape) end,
    function(g) return conv2d(x, g, options) end
end)

rules.define("max_pool2d", function(_, x, window)
  return function(g) return native.max_pool2d_gradient(tl.detach(x), window, g) end
end)

rules.define("max_pool2d_gradient", function(_, x, window, gradient)
  return nil, nil, function(g)
    local positions = native.max_pool2d_offsets(x, window):flatten(3, 4) + 1
    return g:flatten(3, 4):take_along_axis(positions):reshape(gradient.shape)
  end
end)
