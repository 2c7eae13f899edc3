-- The help for everything but the elementwise ops, whose rows carry their own. An entry is a
-- signature, a sentence and an example, a line each. In a signature, [] marks what may be left out
-- and {} lists the options. Type definitions are made from these too.

---@type [string, string][] each group's name and entries
return {
  {"Properties", [[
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
]]},

  {"Create", [[
tl.tensor(values, {dtype, device}) -> tensor
A new tensor from a number, a nested table or another tensor.
tl.tensor({{1, 2}, {3, 4}}, {dtype = "float32"})

tl.zeros(shape, {dtype, device}) -> tensor
A tensor of zeros, in float64 by default.
tl.zeros(2, 3)

tl.ones(shape, {dtype, device}) -> tensor
A tensor of ones, in float64 by default.
tl.ones {2, 3, dtype = "int32"}

tl.empty(shape, {dtype, device}) -> tensor
A tensor whose elements have not been set.
tl.empty(2, 3):fill(7)

tl.full(shape, value, {dtype, device}) -> tensor
A tensor with one value everywhere.
tl.full({2, 3}, 7)

tl.zeros_like(t, {dtype, device}) -> tensor
Zeros with the shape, dtype and device of t.
tl.range(3):zeros_like()

tl.ones_like(t, {dtype, device}) -> tensor
Ones with the shape, dtype and device of t.
tl.range(3):ones_like()

tl.empty_like(t, {dtype, device}) -> tensor
Unset elements with the shape, dtype and device of t.
tl.range(3):empty_like():fill(7)

tl.full_like(t, value, {dtype, device}) -> tensor
One value, with the shape, dtype and device of t.
tl.range(3):full_like(7)

tl.range([first], last, [step], {dtype, device}) -> tensor
The values of a numeric for loop, from 1 by default, with both ends included.
tl.range(0, 1, 0.25)

tl.linspace(first, last, count, {dtype, device}) -> tensor
Evenly spaced values, with both ends exact.
tl.linspace(0, 1, 5)

tl.eye(rows, [columns], {k, dtype, device}) -> tensor
A matrix with ones on its diagonal, or on the k-th above it.
tl.eye(3)

tl.diag(t, [k]) -> tensor
A matrix with a vector on its diagonal, or a copy of a matrix's diagonal.
tl.diag {1, 2, 3}

tl.tril(t, [k]) -> tensor
A copy with zeros above the k-th diagonal.
tl.ones(3, 3):tril()

tl.triu(t, [k]) -> tensor
A copy with zeros below the k-th diagonal.
tl.ones(3, 3):triu(1)

tl.meshgrid(vectors, {indexing}) -> tensors
A grid of coordinates for each vector; indexing is "xy" (the default) or "ij".
tl.meshgrid {tl.range(3), tl.range(2)}

tl.frombytes(bytes, {dtype, shape, offset, endian, device}) -> tensor
A tensor from the row-major elements in a string.
tl.frombytes("\1\0\2\0", {dtype = "uint16", endian = "little"})
]]},

  {"Random", [[
tl.seed(seed)
Starts this Lua state's random numbers again, the same on any thread count and device.
tl.seed(42)

tl.rand(shape, {dtype, device}) -> tensor
Uniform random numbers from 0 up to, but not including, 1.
tl.rand(2, 3)

tl.randn(shape, {dtype, device}) -> tensor
Normal random numbers of mean 0 and variance 1.
tl.randn(2, 3)
]]},

  {"Convert", [[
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
]]},

  {"Views", [[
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
]]},

  {"Write", [[
tl.assign(t, values) -> tensor
Writes values into t, broadcast to fit, with no temporary for an expression.
tl.zeros(2, 3):assign {1, 2, 3}

tl.fill(t, value) -> tensor
Writes one value everywhere.
tl.zeros(3):fill(7)

tl.set(t, positions, value) -> tensor
Writes one element.
tl.zeros(2, 2):set(1, 2, 7)
]]},

  {"Reduce", [[
tl.sum(t, [axes], {keepdims}) -> any
The sum, over all axes by default. Integers are added in 64 bits.
tl.sum({{1, 2}, {3, 4}}, 1)

tl.prod(t, [axes], {keepdims}) -> any
The product, over all axes by default.
tl.range(5):prod()

tl.mean(t, [axes], {keepdims}) -> any
The mean, over all axes by default.
tl.mean({{1, 2}, {3, 4}}, {-1, keepdims = true})

tl.var(t, [axes], {keepdims, correction}) -> any
The variance, which divides by the count less the correction (0 by default).
tl.range(4):var {correction = 1}

tl.std(t, [axes], {keepdims, correction}) -> any
The standard deviation: the square root of var.
tl.range(4):std()

tl.min(t, [axes], {keepdims}) -> any
The smallest value. NaN wins.
tl.min {3, 1, 2}

tl.max(t, [axes], {keepdims}) -> any
The largest value. NaN wins.
tl.max({{1, 5}, {3, 4}}, 2)

tl.argmin(t, [axes], {keepdims}) -> any
The position of the first smallest value, counted in row-major order over the axes.
tl.argmin {3, 1, 2}

tl.argmax(t, [axes], {keepdims}) -> any
The position of the first largest value, counted in row-major order over the axes.
tl.argmax({{1, 5}, {4, 3}}, 2)

tl.any(t, [axes], {keepdims}) -> any
Whether any value is true or nonzero.
tl.range(3):gt(2):any()

tl.all(t, [axes], {keepdims}) -> any
Whether every value is true or nonzero.
tl.range(3):gt(2):all()

tl.count_nonzero(t, [axes], {keepdims}) -> any
How many values are true or nonzero.
tl.eye(3):count_nonzero()

tl.logsumexp(t, [axes], {keepdims}) -> any
log(sum(exp(t))), without overflow on the way.
tl.logsumexp {1000, 1000}

tl.norm(t, [axes], {keepdims, ord}) -> any
The vector norm of any order, 2 by default; 0 counts, and the infinities give the extremes.
tl.norm {3, 4}

tl.softmax(t, [axes]) -> tensor
exp(t), scaled to add up to 1 along the last axis or the given ones.
tl.softmax {1, 2, 3}

tl.log_softmax(t, [axes]) -> tensor
The logarithm of softmax, accurate for small shares.
tl.log_softmax {1, 2, 3}

tl.allclose(a, b, {rtol, atol, equal_nan}) -> boolean
Whether isclose holds everywhere.
tl.allclose({0.1 + 0.2}, {0.3})
]]},

  {"Iterate", [[
tl.elements(t) -> iterator
Gives each value and then its positions, in row-major order.
for value, i, j in tl.eye(2):elements() do print(i, j, value) end

tl.chunks(t, size, [axis]) -> iterator
Gives views of so many positions at a time; the last may be shorter.
for part in tl.range(5):chunks(2) do print(part) end

tl.map(t, fn, {dtype}) -> tensor
The results of a Lua function on each element. Ops are far faster.
tl.range(3):map(function(x) return x * x end)
]]},

  {"Control", [[
tl.eval(t) -> tensor
Computes a pending result now, and returns it.
tl.rand(100, 100):sqrt():eval()

tl.free(t)
Drops this handle now; its views and the results made from it live on.
tl.zeros(1000):free()

tl.explain(t) -> string
The program, loop and passes that computing t would run.
tl.explain(tl.ones(5000) * 2 + 1)

tl.sync()
Computes every pending result that no other has taken in, and waits for GPUs.
tl.sync()

tl.timeit(fn, {seconds}) -> number
The seconds that one call takes, with its deferred work forced.
tl.timeit(function() return tl.ones(5000) + 1 end, {seconds = 0.01})

tl.clock() -> number
Wall-clock seconds since some fixed time.
tl.clock()

tl.threads([count]) -> integer
Gives the number of threads to compute on, after setting it if asked.
tl.threads()

tl.fusion([enabled]) -> boolean
Says whether ops are deferred and fused, after setting that if asked.
tl.fusion()

tl.memory() -> table
The live, peak, cached and limit bytes of the process's tensors on the CPU.
tl.memory().live

tl.reset_peak()
Starts the peak of tl.memory again from what is live.
tl.reset_peak()

tl.set_memory_limit([limit])
Caps the live bytes; with no limit, at what the machine or its container has.
tl.set_memory_limit(1 << 30)

tl.counters() -> table
The passes, elements and allocations so far.
tl.counters().passes

tl.info() -> table
The version, instruction sets, threads, fusion and ops.
tl.info().isa

tl.help([anything]) -> string
Describes a function, given itself or its name, or lists them all.
tl.help(tl.sum)
]]},

  {"CUDA", [[
tl.cuda.available() -> boolean, reason
Whether a GPU can be used, and if not why.
tl.cuda.available()

tl.cuda.count() -> integer
The number of GPUs, or 0 if CUDA is unavailable.
tl.cuda.count()

tl.cuda.info([device]) -> table
A GPU's name, capability, and its total, free, live, peak and cached bytes.
if tl.cuda.available() then print(tl.cuda.info().name) end

tl.cuda.stream([device]) -> stream
A queue of work, with the methods run(fn, ...), wait(event or stream), event, sync and done.
if tl.cuda.available() then tl.cuda.stream():run(tl.ones, 3, {device = "cuda"}) end

tl.cuda.event([device]) -> event
A point in the current stream's work, with the methods since(earlier), sync and done.
if tl.cuda.available() then tl.cuda.event():sync() end

tl.cuda.trim([device])
Returns the memory that no tensor holds to the driver.
if tl.cuda.available() then tl.cuda.trim() end

tl.cuda.counters() -> table
The launches, compiles, loads and register spills so far.
tl.cuda.counters().launches
]]},

  {"Elementwise", [[
tl.isclose(a, b, {rtol, atol, equal_nan}) -> tensor
A mask of where |a - b| <= atol + rtol * |b|; the defaults are 1e-8 and 1e-5.
tl.isclose({0.1 + 0.2, 1}, 0.3)
]]},
}
