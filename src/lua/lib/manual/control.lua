return [[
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
]]
