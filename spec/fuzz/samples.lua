-- A small, good file of each kind, by name, for mutating.

local files = require "spec.support.files"
local tl = require "tlua"

return function(folder)
  local image = (tl.range(8 * 9 * 3) * 7):astype("uint8"):reshape(8, 9, 3)
  return {
    ["a.npy"] = files.npy("'>i2'", "(2, 3)", ("x"):rep(12), {order = "True", version = 2}),
    ["b.npy"] = folder:save("b.npy", {true, false}),
    ["a.npz"] = folder:save("a.npz", {a = {1, 2}, b = image[1]}, {compress = true}),
    ["b.npz"] = files.zip {{"a.npy", files.npy("'|u1'", "(2,)", "xy")}},
    ["a.safetensors"] = folder:save("a.safetensors", files.checkpoint(), {metadata = {k = "v"}}),
    ["a.json"] = '{"a": [1, 2.5e3, null, "\\u00e9\\"", 99999999999999999999], "b": {"c": true}}',
    ["a.idx"] = folder:save("a.idx", image[1]:astype("int16")),
    ["b.idx"] = folder:save("b.idx", image[1], {compress = true}),
    ["a.png"] = folder:save("a.png", image),
    ["b.png"] = files.png {"\x10", width = 2, colour = 3, depth = 4, PLTE = "123456", tRNS = "7"},
    ["a.jpeg"] = files.oriented(folder:save("a.jpeg", image), 6, ">"),
  }
end
