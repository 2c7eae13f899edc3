return [[
tl.take(t, positions, [axis]) -> tensor
A copy of what is at the positions, whose axes take the place of the given one, or the first.
tl.range(6):reshape(3, 2):take {3, 1}

tl.take_along_axis(t, positions, [axis]) -> tensor
Picks from each row along an axis, the last by default, by that row's own positions.
tl.range(6):reshape(2, 3):take_along_axis {{3}, {1}}

tl.put_along_axis_(t, positions, values, [axis]) -> tensor
Writes where take_along_axis reads; of repeated positions, the last wins.
tl.zeros(2, 3):put_along_axis_({{3}, {1}}, 1)

tl.add_along_axis_(t, positions, values, [axis]) -> tensor
Adds where take_along_axis reads; repeated positions add up.
tl.zeros(2, 3):add_along_axis_({{3, 3}, {1, 2}}, 1)

tl.index_add_(t, positions, values, [axis]) -> tensor
Adds where take reads; repeated positions add up, in order.
tl.zeros(3):index_add_({1, 3, 1}, {10, 20, 30})

tl.nonzero(t) -> tensors
For each axis, the positions of the elements that are not 0 or false.
tl.eye(2):nonzero()
]]
