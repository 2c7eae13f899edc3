return [[
tl.seed(seed, [drawn])
Starts this Lua state's random numbers again, the same on any thread count and device.
tl.seed(42)

tl.random_state() -> integer, integer
The seed and how much has been drawn since, which seed and generator take to go on from here.
tl.seed(tl.random_state())

tl.rand(shape, {dtype, device}) -> tensor
Uniform random numbers from 0 up to, but not including, 1.
tl.rand(2, 3)

tl.randn(shape, {dtype, device}) -> tensor
Normal random numbers of mean 0 and variance 1.
tl.randn(2, 3)

tl.randint(lowest, highest, shape, {dtype, device}) -> tensor
Uniform random integers, with both ends included.
tl.randint(1, 6, {2, 3})

tl.randperm(count, {dtype, device}) -> tensor
The positions from 1 to count, in a random order.
tl.randperm(5)

tl.multinomial(t, [count], {replace}) -> tensor
Random positions from each row of weights, in proportion to them; replace = false allows no repeats.
tl.multinomial({0.1, 0, 0.9}, 5)

tl.generator([seed], [drawn]) -> generator
A stream of its own, which has the other functions of this group as methods.
tl.generator(7):randn(2, 3)
]]
