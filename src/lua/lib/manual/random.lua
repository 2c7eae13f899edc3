return [[
tl.seed(seed)
Starts this Lua state's random numbers again, the same on any thread count and device.
tl.seed(42)

tl.rand(shape, {dtype, device}) -> tensor
Uniform random numbers from 0 up to, but not including, 1.
tl.rand(2, 3)

tl.randn(shape, {dtype, device}) -> tensor
Normal random numbers of mean 0 and variance 1.
tl.randn(2, 3)
]]
