-- Saving from a GPU, and loading onto one.

local files = require "spec.support.files"
local tl = require "tlua"

describe("files", function()
  local folder
  setup(function() folder = files.folder() end)
  teardown(function() folder:remove() end)

  it("are saved from any view on a GPU, and loaded onto it", function()
    local image = tl.frombytes("\1\2\3\4\5\6", {shape = {2, 3}, device = "cuda"})
    for _, name in ipairs {"a.npy", "a.idx", "a.png", "a.npz", "a.safetensors"} do
      tl.save(folder / name, image.T)
      local loaded = tl.load(folder / name, {device = "cuda"})
      assert.equal("cuda:0", loaded.device)
      assert.same({{1, 4}, {2, 5}, {3, 6}}, loaded:totable())
      assert.equal("cpu", tl.load(folder / name).device)
    end
    assert.equal("[[1,2,3],[4,5,6]]\n", folder:save("a.json", image))
    assert.equal("cuda:0", folder:load("a.csv", "x,y\n1,2\n", {device = "cuda"}).device)
  end)

  it("may mix devices, and their numbers stay numbers", function()
    local value = {step = 3, layers = {tl.ones {2, device = "cuda"}, tl.ones(2):to("cpu")}}
    tl.save(folder / "a.npz", value)
    local loaded = tl.load(folder / "a.npz", {device = "cuda"})
    files.assert_same(value, loaded)
    assert.equal("cuda:0", loaded.layers[2].device)
  end)
end)
