return [[
tl.save(path, data, [options])
Writes a tensor or nested table in the path's format; a failure leaves the old file whole.
tl.save("/dev/stdout", {mean = tl.range(3), runs = 2}, {format = "json", indent = 2})

tl.load(path, [options]) -> any, any, any
Reads npy, npz, safetensors, json, idx, png, jpeg, csv, tsv or txt; then any metadata or names.
local p, o = os.tmpname(), {format = "npy"}; tl.save(p, {1}, o); print(tl.load(p, o)); os.remove(p)
]]
