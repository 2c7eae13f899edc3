return [[
tl.concat(list, [axis]) -> tensor
Joins tensors along an axis that they have, the first by default.
tl.concat {tl.range(2), tl.range(3)}

tl.stack(list, [axis]) -> tensor
Joins tensors of one shape along a new axis, the first by default.
tl.stack({tl.range(3), tl.range(3)}, 2)

tl.tile(t, counts) -> tensor
Repeats the whole; the counts go with the last axes, and may add axes in front.
tl.range(3):tile(2, 2)

tl.repeat_each(t, counts, [axis]) -> tensor
Repeats each position of an axis, by one count or by a count for each.
tl.range(3):repeat_each {2, 0, 1}

tl.roll(t, shift, [axis]) -> tensor
Moves elements along an axis, or a list of them; those that leave one end enter at the other.
tl.range(5):roll(2)

tl.pad(t, widths, {mode, value}) -> tensor
Adds a border of a width, {before, after} or a pair per axis: constant, edge, reflect, wrap...
tl.range(3):pad(2, {mode = "reflect"})

tl.broadcast_arrays(list) -> tensors
Read-only views of several tensors, all in the shape that they broadcast to.
tl.broadcast_arrays {tl.zeros(2, 1), tl.range(3)}
]]
