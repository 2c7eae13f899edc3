return [[
tl.matmul(a, b) -> any
The matrix product over the last two axes; those before them broadcast.
tl.matmul({{1, 2}, {3, 4}}, {10, 1})

tl.dot(a, b) -> any
Sums over the last axis of a and the last but one of b: for matrices and vectors, matmul.
tl.dot({1, 2, 3}, {4, 5, 6})

tl.outer(a, b) -> tensor
Every element of a times every element of b.
tl.outer({1, 2}, {10, 20, 30})

tl.vecdot(a, b, [axis]) -> any
The dot products along one axis, the last by default; the others broadcast.
tl.vecdot({{1, 2}, {3, 4}}, {{1, 0}, {0, 1}})

tl.tensordot(a, b, [axes]) -> any
Sums over so many last axes of a and first of b (2 by default), or over two lists of axes.
tl.tensordot(tl.ones(2, 3), tl.ones(2, 4), {{1}, {1}})

tl.einsum(subscripts, a, [b]) -> any
Products and sums of any number of tensors in Einstein's notation.
tl.einsum("ij,kj->ik", tl.ones(2, 3), tl.ones(4, 3))

tl.convolve(a, b, {mode}) -> tensor
The convolution of two tensors with as many axes; mode is "full" (the default), "same" or "valid".
tl.convolve({1, 2, 3, 4}, {0.5, 0.5}, {mode = "valid"})

tl.linalg.matmul(a, b) -> any
The same as tl.matmul.
tl.linalg.matmul({{1, 2}}, {3, 4})

tl.linalg.outer(a, b) -> tensor
The same as tl.outer.
tl.linalg.outer({1, 2}, {3, 4})

tl.linalg.tensordot(a, b, [axes]) -> any
The same as tl.tensordot.
tl.linalg.tensordot({1, 2}, {3, 4}, 1)

tl.linalg.vecdot(a, b, [axis]) -> any
The same as tl.vecdot.
tl.linalg.vecdot({1, 2}, {3, 4})
]]
