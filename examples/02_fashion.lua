-- Crops, flips, blends and normalises all 60,000 Fashion-MNIST images, with no loop over them.
-- usage: tlua examples/02_fashion.lua [IMAGES-idx3-ubyte.gz]
-- needs: dataset-fashion-mnist

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local terminal = require "terminal"
local tl = require "tlua"

local DEBIAN_PATH = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz"
local SIDE = 28

---@param path string
---@return any images a uint8 tensor of shape {count, 28, 28}
local function read_images(path)
  local loaded, images = pcall(tl.load, path, {format = "idx"})
  if not loaded then
    terminal.fail("%s\nInstall Debian's dataset-fashion-mnist, or give the images' path.", images)
  end
  local shape = images.shape
  if #shape ~= 3 or shape[1] == 0 or shape[2] ~= SIDE or shape[3] ~= SIDE then
    terminal.fail("%s is not an IDX file of %d x %d images", path, SIDE, SIDE)
  end
  return images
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
