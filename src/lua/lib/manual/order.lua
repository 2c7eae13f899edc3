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

tl.unique(t, {positions, inverse, counts, equal_nan}) -> Tensor, Tensor?, Tensor?, Tensor?
The distinct values in order; then, as asked, their first positions, the inverse and their counts.
tl.unique({3, 1, 3, 2, 3}, {counts = true})

tl.median(t, [axes], {keepdims}) -> any
The middle value, or the mean of the middle two, over all axes by default. NaN wins.
tl.median {5, 1, 4, 2}

tl.quantile(t, q, [axes], {keepdims}) -> any
The value a fraction q of the way through the sorted values. A list of fractions adds a first axis.
tl.range(9):quantile {0.25, 0.5, 0.75}

tl.histogram(t, [bins], {range, weights}) -> Tensor, Tensor
The counts of values in bins, and the bins' edges. Give their number (10 by default) or their edges.
tl.histogram({1, 2, 2, 5}, 2, {range = {0, 6}})

tl.bincount(t, [minlength], {weights}) -> Tensor
How often each position occurs, from 1 to the greatest.
tl.bincount {1, 3, 3, 4}

tl.diff(t, [axis], {n, prepend, append}) -> Tensor
Each element less the one before it along an axis, the last by default, taken n times over.
tl.diff({1, 4, 9, 16}, {prepend = 0})

tl.cumsum(t, [axis], {include_initial}) -> Tensor
The running sum along an axis, the first by default. Integers are added in 64 bits.
tl.range(4):cumsum()

tl.cumprod(t, [axis], {include_initial}) -> Tensor
The running product along an axis, the first by default.
tl.range(4):cumprod {include_initial = true}
]]
