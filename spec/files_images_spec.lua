-- PNG and JPEG files.

local expect = require "spec.support.expect"
local files = require "spec.support.files"
local tl = require "tlua"

local folder
setup(function() folder = files.folder() end)
teardown(function() folder:remove() end)

describe("PNG", function()
  local function load(image) return folder:load("a.png", files.png(image)) end

  it("gives grey two axes, and colour three", function()
    expect.tensor(load {"\1\2", "\3\4", width = 2, colour = 0}, {{1, 2}, {3, 4}}, "uint8")
    expect.tensor(load {"\1\2", width = 1, colour = 4}, {{{1, 2}}})
    expect.tensor(load {"\1\2\3", width = 1, colour = 2}, {{{1, 2, 3}}})
    expect.tensor(load {"\1\2\3\4", width = 1, colour = 6}, {{{1, 2, 3, 4}}})
  end)

  it("keeps 16 bits, and stretches fewer than 8", function()
    expect.tensor(load {"\1\2", width = 1, colour = 0, depth = 16}, {{258}}, "uint16")
    expect.tensor(load {"\x1B", width = 4, colour = 0, depth = 2}, {{0, 85, 170, 255}}, "uint8")
  end)

  it("turns palettes into colours, and transparency into alpha", function()
    local image = {"\x10", width = 2, colour = 3, depth = 4, PLTE = "\1\2\3\4\5\6"}
    expect.tensor(load(image), {{{4, 5, 6}, {1, 2, 3}}})
    image.tRNS = "\9"
    expect.tensor(load(image), {{{4, 5, 6, 255}, {1, 2, 3, 9}}})
    expect.tensor(load {"\1\2", width = 2, colour = 0, tRNS = "\0\2"}, {{{1, 255}, {2, 0}}})
  end)

  it("undoes interlacing", function()
    expect.tensor(load {"\1", "\2", "\3\4", width = 2, height = 2, colour = 0, interlace = 1},
      {{1, 2}, {3, 4}})
  end)

  it("saves each depth and number of channels, from any view", function()
    for _, dtype in ipairs {"uint8", "uint16"} do
      local base = (tl.range(60) * 997):astype(dtype):reshape(4, 3, 5):permute(3, 2, 1)
      for _, image in ipairs {base["..., 1"], base["..., :2"], base["::-1, :, :3"], base} do
        files.assert_same(image, folder:round_trip("a.png", image))
      end
    end
  end)

  it("refuses damage and lies", function()
    local good = files.png {"\1\2", width = 2, colour = 0}
    expect.refused(function() folder:load("a.png", "GIF89a and so on") end, "not a PNG file")
    expect.refused(function() folder:load("a.png", good:sub(1, -5)) end, "cut short")
    expect.refused(function() folder:load("a.png", (good:gsub("IDATx", "IDATy"))) end, "bad PNG")
    expect.refused(function() load {"\1", width = 1, height = 2, colour = 0} end, "bad PNG")
    expect.refused(function() load {"\1", width = 30000, height = 30000, colour = 0} end,
      "30000 rows")
  end)
end)

describe("JPEG", function()
  -- Each block of 8 x 8 is flat, which JPEG keeps exactly at the top quality.
  local function blocks(values)
    local small = tl.tensor(values, {dtype = "uint8"})
    local rows, columns = table.unpack(small.shape)
    return small:reshape(rows, 1, columns, 1):broadcast_to(rows, 8, columns, 8)
      :reshape(8 * rows, -1)
  end

  it("keeps grey and colour, and is smaller at a lower quality", function()
    local grey = blocks {{0, 100}, {200, 255}}
    files.assert_same(grey, folder:round_trip("a.jpeg", grey, {quality = 100}))
    local orange = tl.tensor {250, 120, 10, dtype = "uint8"}:broadcast_to(17, 9, 3)
    expect.near(folder:round_trip("a.JPG", orange), orange:totable(), 2)
    local noise = (tl.range(4096) ^ 2 % 251):astype("uint8"):reshape(64, 64)
    assert.is_true(#folder:save("a.jpg", noise, {quality = 20}) < #folder:save("a.jpg", noise))
  end)

  it("turns a photograph upright", function()
    local stored = folder:save("a.jpg", blocks {{1, 2, 3}, {4, 5, 6}}, {quality = 100})
    for orientation, upright in ipairs {
      {{1, 2, 3}, {4, 5, 6}}, {{3, 2, 1}, {6, 5, 4}}, {{6, 5, 4}, {3, 2, 1}},
      {{4, 5, 6}, {1, 2, 3}}, {{1, 4}, {2, 5}, {3, 6}}, {{4, 1}, {5, 2}, {6, 3}},
      {{6, 3}, {5, 2}, {4, 1}}, {{3, 6}, {2, 5}, {1, 4}}, {{1, 2, 3}, {4, 5, 6}},
    } do
      for order in ("<>"):gmatch(".") do
        files.assert_same(blocks(upright),
          folder:load("a.jpg", files.oriented(stored, orientation, order)))
      end
    end
  end)

  it("refuses damage and lies, and makes up no pixels", function()
    local good = folder:save("a.jpg", (tl.range(4096) ^ 2 % 251):astype("uint8"):reshape(64, 64))
    local huge = good:gsub("\8\0\64\0\64", "\8\xF0\0\xF0\0", 1)
    expect.refused(function() folder:load("a.jpg", "GIF89a") end, "not a JPEG file")
    expect.refused(function() folder:load("a.jpg", good:sub(1, -500)) end, "cut short")
    expect.refused(function() folder:load("a.jpg", good:sub(1, -500) .. "\xFF\xD9") end, "bad JPEG")
    expect.refused(function() folder:load("a.jpg", huge) end, "61440 rows")
  end)
end)

describe("saving an image", function()
  it("refuses other dtypes and shapes", function()
    for _, name in ipairs {"b.png", "b.jpg"} do
      expect.refused(function() tl.save(folder / name, tl.zeros(2, 2)) end, "not float64", "astype")
      for _, shape in ipairs {{4}, {0, 2}, {3, 8, 8}, {1, 1, 1, 1}, {1, 1000001}} do
        expect.refused(function() tl.save(folder / name, tl.zeros(shape, {dtype = "uint8"})) end,
          "{" .. table.concat(shape, ", ") .. "}")
      end
    end
    expect.refused(function() tl.save(folder / "b.jpg", tl.zeros {1, 1, 4, dtype = "uint8"}) end,
      "1 or 3")
    assert.not_matches("b%.", folder:list())
  end)
end)
