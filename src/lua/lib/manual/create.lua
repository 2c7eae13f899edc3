return [[
tl.tensor(values, {dtype, device}) -> tensor
A new tensor from a number, a nested table or another tensor.
tl.tensor({{1, 2}, {3, 4}}, {dtype = "float32"})

tl.zeros(shape, {dtype, device}) -> tensor
A tensor of zeros, in float64 by default.
tl.zeros(2, 3)

tl.ones(shape, {dtype, device}) -> tensor
A tensor of ones, in float64 by default.
tl.ones {2, 3, dtype = "int32"}

tl.empty(shape, {dtype, device}) -> tensor
A tensor whose elements have not been set.
tl.empty(2, 3):fill(7)

tl.full(shape, value, {dtype, device}) -> tensor
A tensor with one value everywhere.
tl.full({2, 3}, 7)

tl.zeros_like(t, {dtype, device}) -> tensor
Zeros with the shape, dtype and device of t.
tl.range(3):zeros_like()

tl.ones_like(t, {dtype, device}) -> tensor
Ones with the shape, dtype and device of t.
tl.range(3):ones_like()

tl.empty_like(t, {dtype, device}) -> tensor
Unset elements with the shape, dtype and device of t.
tl.range(3):empty_like():fill(7)

tl.full_like(t, value, {dtype, device}) -> tensor
One value, with the shape, dtype and device of t.
tl.range(3):full_like(7)

tl.range([first], last, [step], {dtype, device}) -> tensor
The values of a numeric for loop, from 1 by default, with both ends included.
tl.range(0, 1, 0.25)

tl.linspace(first, last, count, {dtype, device}) -> tensor
Evenly spaced values, with both ends exact.
tl.linspace(0, 1, 5)

tl.eye(rows, [columns], {k, dtype, device}) -> tensor
A matrix with ones on its diagonal, or on the k-th above it.
tl.eye(3)

tl.diag(t, [k]) -> tensor
A matrix with a vector on its diagonal, or a copy of a matrix's diagonal.
tl.diag {1, 2, 3}

tl.tril(t, [k]) -> tensor
A copy with zeros above the k-th diagonal.
tl.ones(3, 3):tril()

tl.triu(t, [k]) -> tensor
A copy with zeros below the k-th diagonal.
tl.ones(3, 3):triu(1)

tl.meshgrid(vectors, {indexing}) -> tensors
A grid of coordinates for each vector; indexing is "xy" (the default) or "ij".
tl.meshgrid {tl.range(3), tl.range(2)}

tl.frombytes(bytes, {dtype, shape, offset, endian, device}) -> tensor
A tensor from the row-major elements in a string.
tl.frombytes("\1\0\2\0", {dtype = "uint16", endian = "little"})
]]
