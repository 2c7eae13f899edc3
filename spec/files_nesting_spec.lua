-- Nested tables in .npz and .safetensors files.

local expect = require "spec.support.expect"
local files = require "spec.support.files"
local tl = require "tlua"

local folder
setup(function() folder = files.folder() end)
teardown(function() folder:remove() end)

local function nested(levels)
  local value = 1
  for _ = 1, levels do value = {k = value} end
  return value
end

for _, extension in ipairs {"npz", "safetensors"} do
  local name = "a." .. extension

  describe("." .. extension, function()
    it("loads what the first layout's writer saved", function()
      files.assert_same(files.checkpoint(), tl.load("spec/fixtures/layout_1." .. extension))
    end)

    it("gives back exactly what was saved", function()
      local t, long = tl.range(2), ("é"):rep(40000)
      for _, value in ipairs {
        files.checkpoint(), {}, {{}, {{}}}, t, 1, 1.0, false, "", "\0", nested(100), {t, t},
        {0 / 0, -0.0, -math.huge, 5e-324}, {math.mininteger, math.maxinteger},
        {true, false}, {1, true},
        {[1] = t, ["1"] = t + 1, ["1~1"] = t + 2}, {[1] = 1, [3] = 3, [-1] = 0}, {1, 2, n = 2},
        {a = {b = t}, ["a.b"] = t + 1, ["a/b"] = t + 2},
        {[""] = t}, {[""] = {[""] = t, a = t}, a = 1},
        {__tlua__ = t}, {__metadata__ = t}, {["a.npy"] = t, a = t + 1}, {["a\0b"] = t, a_b = t + 1},
        {["a\1"] = t}, {["../a/"] = t}, {table = {"tensor"}, tensor = "w"},
        {[long] = t, [long .. "x"] = t + 1},
      } do
        files.assert_same(value, folder:round_trip(name, value))
      end
    end)

    it("names each array after its path", function()
      tl.save(folder / name,
        {layers = {{w = tl.eye(1)}}, step = 3, losses = {0.5, 1.0}, title = "x"})
      files.assert_same(
        {["layers.1.w"] = tl.eye(1), step = tl.tensor(3), losses = tl.tensor {0.5, 1}},
        tl.load(folder / name, {flat = true}))
    end)

    it("adds nothing to a flat table of tensors", function()
      assert.not_matches("tlua", folder:save(name, {["h.0.w"] = tl.eye(2), ["7"] = tl.eye(1)}))
    end)

    it("gives equal tables equal files", function()
      local up, down = {}, {}
      for i = 1, 50 do up["k" .. i], down["k" .. 51 - i] = i, 51 - i end
      assert.equal(folder:save(name, up), folder:save(name, down))
    end)
  end)
end

describe("save", function()
  local function refused(value, ...)
    expect.refused(function() tl.save(folder / "b.npz", value) end, ...)
    assert.not_matches("b.npz", folder:list())
  end

  it("says where a value cannot be saved", function()
    local cycle, freed = {a = {{}}}, tl.ones(100)
    cycle.a[1].back = cycle.a
    freed:free()
    refused(cycle, "value.a[1].back", "contains itself")
    refused({model = {1, print}}, "value.model[2]", "function")
    refused({a = {[0.5] = 1}}, "value.a has a key", "0.5")
    refused({["\xFF"] = 1}, "not UTF-8")
    refused({freed}, "freed")
    refused(nested(101), "limit of 100")
  end)

  it("refuses a small table that stands for a huge one", function()
    local value = 1
    for _ = 1, 4 do
      local copies = {}
      for i = 1, 1000 do copies[i] = value end
      value = copies
    end
    refused(value, "limit of 10000000 fields")
  end)

  it("runs no metamethod", function()
    local value = setmetatable({1}, {__pairs = error, __index = error, __len = error})
    assert.same({1}, folder:round_trip("a.npz", value))
  end)
end)

describe("a layout that does not fit", function()
  it("is refused, and flat=true still reaches the arrays", function()
    for layout, message in pairs {
      ['{"version":2,"value":1}'] = "later tlua",
      ['{"version":1'] = "damaged",
      ['{"version":1,"value":{"table":["a"]}}'] = "damaged",
      ['{"version":1,"value":[]}'] = "'w' does not fit",
      ['{"version":1,"value":{"tensor":"v"}}'] = "'v' does not fit",
      ['{"version":1,"value":{"number":"w"}}'] = "'w' does not fit",
      ['{"version":1,"value":[{"tensor":"w"},{"tensor":"w"}]}'] = "'w' does not fit",
    } do
      local bytes = files.zip {{"w.npy", files.npy("'|i1'", "(1,)", "\7")},
        {"__tlua__.npy", files.npy("'|u1'", "(" .. #layout .. ",)", layout)}}
      expect.refused(function() folder:load("a.npz", bytes) end, message, "flat=true")
      expect.tensor(folder:load("a.npz", bytes, {flat = true}).w, {7})
    end
  end)
end)
