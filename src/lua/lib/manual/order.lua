return [[
tl.sort(t, [axis], {descending}) -> Tensor
The values in order along an axis, the last by default. Equals keep their order, and NaN is last.
tl.sort({3, 1, 2}, {descending = true})

tl.argsort(t, [axis], {descending}) -> Tensor
The positions that would sort the values along an axis, the last by default.
tl.argsort {30, 10, 20}

tl.topk(t, k, [axis], {smallest}) -> Tensor, Tensor
The k largest values along an axis, the last by default, and their positions. NaN is the largest.
tl.topk({10, 40, 20, 30}, 2)

tl.searchsorted(t, values, {side}) -> any
The positions at which values would go into a sorted vector: before equals, or for "right" after.
tl.searchsorted({10, 20, 30}, {20, 35})

tl.isin(t, members) -> any
A mask of the values that equal one of the members.
tl.isin({1, 2, 3, 4}, {4, 2})

tl.cumsum(t, [axis], {include_initial}) -> Tensor
The running sum along an axis, the first by default. Integers are added in 64 bits.
tl.range(4):cumsum()

tl.cumprod(t, [axis], {include_initial}) -> Tensor
The running product along an axis, the first by default.
tl.range(4):cumprod {include_initial = true}
]]
