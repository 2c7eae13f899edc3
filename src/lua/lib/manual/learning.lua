return [[
tl.grad(fn) -> function
A function that gives the gradient of fn's first result to its first argument, then fn's results.
tl.grad(function(w) return (w * w):sum() end)(tl.tensor {1.0, 2})

tl.detach(t) -> tensor
The values of t, as a constant that tl.grad does not follow.
tl.grad(function(w) return (w * w:detach()):sum() end)(tl.ones(2))
]]
