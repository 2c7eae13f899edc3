-- Crops, flips, blends and normalises all 60,000 Fashion-MNIST images, with no loop over them.
-- usage: tlua examples/02_fashion.lua [IMAGES-idx3-ubyte.gz]
-- needs: dataset-fashion-mnist

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local terminal = require "terminal"
local tl = require "tlua"

local DEBIAN_PATH = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz"
local HEADER, IMAGES_TAG, SIDE = ">I4 I4 I4 I4", 0x803, 28

--- The contents of a gzip file.
---@param path string
---@return string
local function decompress(path)
  local file <close>, reason = io.open(path)
  if not file then
    terminal.fail("%s\nInstall Debian's dataset-fashion-mnist, or give the images' path.", reason)
  end
  local quoted = "'" .. path:gsub("'", [['\'']]) .. "'"
  local gzip = assert(io.popen("gzip -dc < " .. quoted))
  local bytes = gzip:read("a")
  if not gzip:close() then terminal.fail("gzip could not decompress %s", path) end
  return bytes
end

--- Reads an IDX file: a header, then a byte for each pixel.
---@param path string
---@return any images a uint8 tensor of shape {count, 28, 28}
local function read_images(path)
  local bytes, header_size = decompress(path), HEADER:packsize()
  if #bytes < header_size then terminal.fail("%s is too short to hold images", path) end
  local tag, count, rows, columns = HEADER:unpack(bytes)
  if tag ~= IMAGES_TAG or rows ~= SIDE or columns ~= SIDE or count == 0 then
    terminal.fail("%s is not an IDX file of %d x %d images", path, SIDE, SIDE)
  end
  local promised, found = count * rows * columns, #bytes - header_size
  if found ~= promised then
    terminal.fail("%s should hold %d pixels, but holds %d", path, promised, found)
  end
  local shape = {count, rows, columns}
  return tl.frombytes(bytes, {dtype = "uint8", shape = shape, offset = header_size})
end

--- Draws the first three images of a batch side by side.
---@param title string
---@param batch any a tensor of shape {count, rows, columns}
local function show(title, batch)
  local first = batch[{{1, math.min(3, #batch)}}]
  print(title)
  terminal.draw(first:transpose(1, 2):reshape(batch.shape[2], -1), terminal.grey)
end

local images = read_images(arg[1] or DEBIAN_PATH)
local start = tl.clock()

-- Slices are views, so cropping and flipping copy nothing.
local cropped = images[":, 3:-3, 3:-3"]
local flipped = cropped[":, :, ::-1"]

-- Mix each image with its opposite number in the batch.
local partners = cropped["::-1"]
local blended = (0.75 * flipped:astype("float32") + 0.25 * partners:astype("float32")) / 255

-- One image of means and one of deviations are broadcast over the whole batch.
local mean, deviation = blended:mean(1), blended:std(1)
local normalised = ((blended - mean) / (deviation + 1e-6)):eval()

local seconds = tl.clock() - start

show("As read", images)
show("Cropped, flipped and blended", blended)
show("Normalised: how each differs from the mean image", normalised)
print(("%d images in %.0f ms"):format(#images, 1000 * seconds))
print(("blended: mean %.5f, deviation %.5f"):format(blended:mean(), blended:std()))
print(("normalised: deviation %.4f, from %.4f to %.4f, first pixel %.4f"):format(
  normalised:std(), normalised:min(), normalised:max(), normalised:get(1, 1, 1)))
