return [[
tl.reshape(t, shape) -> tensor
The same elements in another shape, where one length may be -1; read-only if it had to copy.
tl.range(6):reshape(2, -1)

tl.flatten(t, [first], [last]) -> tensor
Joins all axes, or those from first to last, into one.
tl.zeros(5, 2, 3):flatten(2)

tl.transpose(t, [axis], [axis2]) -> tensor
Swaps two axes, or reverses them all.
tl.zeros(2, 3, 4):transpose(1, 3)

tl.permute(t, axes) -> tensor
Puts the axes in the given order.
tl.zeros(2, 3, 4):permute(3, 1, 2)

tl.moveaxis(t, from, to) -> tensor
Moves an axis, or a list of them, to new places.
tl.zeros(2, 3, 4):moveaxis(1, -1)

tl.squeeze(t, [axes]) -> tensor
Drops the given axes of length 1, or all of them.
tl.zeros(1, 3, 1):squeeze()

tl.expand_dims(t, [axis]) -> tensor
Adds an axis of length 1, first by default.
tl.range(3):expand_dims(-1)

tl.flip(t, [axes]) -> tensor
Reverses the given axes, or the first.
tl.range(3):flip()

tl.broadcast_to(t, shape) -> tensor
A read-only view that repeats t to fill a shape.
tl.range(3):broadcast_to(2, 3)

tl.broadcast_shapes(shapes) -> list
The shape that several broadcast to.
tl.broadcast_shapes({3, 1}, {4})

tl.diagonal(t, {offset, axis1, axis2}) -> tensor
A view of the diagonal of two axes, which becomes the last axis.
tl.eye(3):diagonal()

tl.windows(t, size, [axis], [step]) -> tensor
Sliding windows along an axis; their elements form a new last axis.
tl.range(5):windows(3)

tl.as_strided(t, shape, strides, [offset]) -> tensor
Any view of the same memory, counted in elements from the first of t.
tl.range(6):as_strided({2, 2}, {3, 1}, 1)

tl.split(t, parts, [axis]) -> tensors
Views of a number of equal parts, or of parts with the listed lengths.
tl.range(5):split {2, 3}

tl.unstack(t, [axis]) -> list
A list of what is at each position of an axis.
tl.eye(2):unstack()
]]
