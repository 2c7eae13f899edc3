return [[
tl.save(path, data, [options])
Writes a tensor or nested table in the format of the path's extension, replacing the file only once the new one is whole.
local path = os.tmpname(); tl.save(path, {w = tl.eye(2), step = 3}, {format = "safetensors"}); os.remove(path)

tl.load(path, [options]) -> any, any
Reads npy, npz, safetensors, json, idx, png, jpeg, csv, tsv or txt; any metadata or column names come second.
local path = os.tmpname(); tl.save(path, tl.eye(2), {format = "npy"}); print(tl.load(path, {format = "npy"})); os.remove(path)
]]
