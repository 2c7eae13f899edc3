return [[
t.shape -> list
The length of each axis.
tl.zeros(2, 3).shape

t.strides -> list
The elements from one position of each axis to the next.
tl.zeros(2, 3).strides

t.ndim -> integer
The number of axes.
tl.zeros(2, 3).ndim

t.size -> integer
The number of elements.
tl.zeros(2, 3).size

t.dtype -> string
The type of the elements, such as "float32".
tl.range(3).dtype

t.device -> string
Where the elements are: "cpu" or "cuda:N".
tl.range(3).device

t.readonly -> boolean
Whether writes are refused, as they are where elements overlap.
tl.range(3):broadcast_to(2, 3).readonly

t.T -> tensor
A view of a matrix with its two axes swapped.
tl.zeros(2, 3).T

t.mT -> tensor
A view with the last two axes swapped.
tl.zeros(5, 2, 3).mT
]]
