return [[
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
]]
