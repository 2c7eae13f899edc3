return [[
tl.result_type(anything) -> string
The dtype that any number of dtypes, tensors and Lua numbers promote to.
tl.result_type("int8", "uint8", 1)

tl.can_cast(anything, dtype) -> boolean
Whether a dtype, or a tensor's, promotes to the other.
tl.can_cast("int16", "float32")

tl.isdtype(anything, kind) -> boolean
Whether a dtype is "integral", "signed integer", "unsigned integer", "real floating" or "numeric".
tl.isdtype("uint8", "integral")

tl.iinfo(anything) -> table
The bits, min and max of an integer dtype.
tl.iinfo("int16").max

tl.finfo(anything) -> table
The bits, eps, min, max and smallest_normal of a float dtype.
tl.finfo("float32").eps
]]
