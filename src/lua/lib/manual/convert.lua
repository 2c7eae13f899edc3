return [[
tl.totable(t) -> any
The values as nested Lua tables.
tl.eye(2):totable()

tl.item(t) -> any
The one element, as a Lua value.
tl.tensor {5}:item()

tl.get(t, positions) -> any
One element, by a position on each axis.
tl.eye(3):get(2, 2)

tl.tobytes(t, {endian}) -> string
The elements as a string, in row-major order.
tl.tensor {72, 105, dtype = "uint8"}:tobytes()

tl.tostring(t) -> string
The text that print shows.
tl.eye(2):tostring()

tl.astype(t, dtype) -> tensor
A copy in another dtype; floats become integers by truncating and saturating.
tl.tensor {1.7, 300}:astype("uint8")

tl.to(t, device) -> tensor
A copy on another device, or t if it is there already.
tl.range(3):to("cpu")

tl.clone(t) -> tensor
A writable, row-major copy.
tl.eye(2).T:clone()

tl.contiguous(t) -> tensor
t if it is row-major with no gaps, and otherwise a copy that is.
tl.zeros(2, 3).T:contiguous()

tl.is_contiguous(t) -> boolean
Whether t is row-major with no gaps.
tl.zeros(2, 3).T:is_contiguous()

tl.is_tensor(anything) -> boolean
Whether a value is a tensor.
tl.is_tensor {1, 2}
]]
