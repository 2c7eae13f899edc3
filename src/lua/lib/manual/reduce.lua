return [[
tl.sum(t, [axes], {keepdims}) -> any
The sum, over all axes by default. Integers are added in 64 bits.
tl.sum({{1, 2}, {3, 4}}, 1)

tl.prod(t, [axes], {keepdims}) -> any
The product, over all axes by default.
tl.range(5):prod()

tl.mean(t, [axes], {keepdims}) -> any
The mean, over all axes by default.
tl.mean({{1, 2}, {3, 4}}, {-1, keepdims = true})

tl.var(t, [axes], {keepdims, correction}) -> any
The variance, which divides by the count less the correction (0 by default).
tl.range(4):var {correction = 1}

tl.std(t, [axes], {keepdims, correction}) -> any
The standard deviation: the square root of var.
tl.range(4):std()

tl.min(t, [axes], {keepdims}) -> any
The smallest value. NaN wins.
tl.min {3, 1, 2}

tl.max(t, [axes], {keepdims}) -> any
The largest value. NaN wins.
tl.max({{1, 5}, {3, 4}}, 2)

tl.argmin(t, [axes], {keepdims}) -> any
The position of the first smallest value, counted in row-major order over the axes.
tl.argmin {3, 1, 2}

tl.argmax(t, [axes], {keepdims}) -> any
The position of the first largest value, counted in row-major order over the axes.
tl.argmax({{1, 5}, {4, 3}}, 2)

tl.any(t, [axes], {keepdims}) -> any
Whether any value is true or nonzero.
tl.range(3):gt(2):any()

tl.all(t, [axes], {keepdims}) -> any
Whether every value is true or nonzero.
tl.range(3):gt(2):all()

tl.count_nonzero(t, [axes], {keepdims}) -> any
How many values are true or nonzero.
tl.eye(3):count_nonzero()

tl.logsumexp(t, [axes], {keepdims}) -> any
log(sum(exp(t))), without overflow on the way.
tl.logsumexp {1000, 1000}

tl.norm(t, [axes], {keepdims, ord}) -> any
The vector norm of any order, 2 by default; 0 counts, and the infinities give the extremes.
tl.norm {3, 4}

tl.softmax(t, [axes]) -> tensor
exp(t), scaled to add up to 1 along the last axis or the given ones.
tl.softmax {1, 2, 3}

tl.log_softmax(t, [axes]) -> tensor
The logarithm of softmax, accurate for small shares.
tl.log_softmax {1, 2, 3}

tl.allclose(a, b, {rtol, atol, equal_nan}) -> boolean
Whether isclose holds everywhere.
tl.allclose({0.1 + 0.2}, {0.3})
]]
