return [[
optim.sgd(parameters, {lr, momentum, nesterov, weight_decay}) -> optimiser
Gradient descent. An optimiser has :step(gradients), lr, a state to save, and :restore(state).
optim.sgd({w = tl.ones(2)}, {lr = 0.1}):step {w = tl.ones(2)}

optim.adam(parameters, {lr, beta1, beta2, eps, weight_decay}) -> optimiser
Adam, which adds any weight decay to the gradient.
optim.adam({w = tl.ones(2)}):step {w = tl.ones(2)}

optim.adamw(parameters, {lr, beta1, beta2, eps, weight_decay}) -> optimiser
Adam that shrinks the parameters directly, by 0.01 of lr by default.
optim.adamw({w = tl.ones(2)}):step {w = tl.ones(2)}
]]
