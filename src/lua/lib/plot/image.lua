-- Draws a matrix on a colour scale, or an RGB image, with the first row at the top.

local arguments = require "lib.plot.arguments"
local axes = require "lib.plot.axes"
local colours = require "lib.plot.colours"
local gnuplot = require "lib.plot.gnuplot"
local number = require("lib.text").number
local screen = require "lib.plot.screen"
local tl = require "tlua"

--- Pixels are square, unless that would make the picture thinner than this.
local THINNEST = 8

---@class Image
---@field pixels any {rows, columns, 1 or 3}, from 0 to 1, with NaN where there is nothing
---@field shade? Axis what 0 and 1 stand for, in a matrix
---@field scale integer[]

---@param value any
---@param options table
---@return Image
local function image_of(value, options)
  local pixels, dtype = arguments.tensor(value, "the image")
  local channels = pixels.ndim == 2 and 1 or pixels.ndim == 3 and pixels.shape[3]
  if pixels.size == 0 or channels ~= 1 and channels ~= 3 and channels ~= 4 then
    arguments.expected("the image", "{rows, columns} or {rows, columns, 1, 3 or 4}", pixels)
  end
  pixels = pixels:reshape(pixels.shape[1], pixels.shape[2], channels)
  local range = arguments.range(options.colorrange, "colorrange")
  local low, high = arguments.bounds(pixels, pixels:isfinite())
  if low > high then arguments.refuse("there is no finite value to draw") end
  if channels > 1 then low, high = 0, dtype:find("int") and 255 or 1 end
  local shade = axes.around(range, low, high, 0)
  pixels = axes.fraction(shade, pixels):clip(0, 1)
  if channels == 4 then pixels = 1 + (pixels[":, :, 1:3"] - 1) * pixels[":, :, 4:4"] end
  return {pixels = pixels, shade = channels == 1 and shade or nil,
    scale = colours.scale(options.colormap)}
end

--- Averages or repeats along an axis by a whole factor, to a length of at most `most`.
---@param pixels any
---@param axis integer
---@param most integer
---@return any
local function resized(pixels, axis, most)
  local shape = pixels.shape
  local length = shape[axis]
  if length > most then
    local size = math.ceil(length / most)
    return pixels:windows(size, axis, size):mean(-1)
  end
  table.insert(shape, axis + 1, most // length)
  local spread = pixels:expand_dims(axis + 1):broadcast_to(shape)
  shape[axis] = length * table.remove(shape, axis + 1)
  return spread:reshape(shape)
end

---@param image Image
---@param pixel number[]
---@return integer?
local function colour_of(image, pixel)
  local colour = 0
  for _, level in ipairs(pixel) do
    if level ~= level then return nil end
    colour = colour << 8 | math.floor(level * 255 + 0.5)
  end
  return image.shade and colours.blend(image.scale, pixel[1]) or colour
end

--- One character for two pixels, one above the other.
---@param image Image
---@param page Page
---@param upper number[]
---@param lower? number[]
---@return string
local function character(image, page, upper, lower)
  if not (page.has_colour and page.has_unicode) then
    local level = tl.mean {upper, lower}
    return level == level and screen.shade(level) or " "
  end
  local top, bottom = colour_of(image, upper), lower and colour_of(image, lower)
  if top and bottom then
    return ("\27[38;5;%d;48;5;%dm▀\27[0m"):format(screen.code(top), screen.code(bottom))
  end
  return top and screen.paint(page, "▀", top) or bottom and screen.paint(page, "▄", bottom) or " "
end

---@param image Image
---@param page Page
---@return string
local function as_text(image, page)
  local height, width = table.unpack(image.pixels.shape)
  local zoom = math.min(page.width / width, 2 * page.height / height)
  zoom = zoom >= 1 and zoom // 1 or 1 / math.ceil(1 / zoom)
  local pixels = resized(image.pixels, 1, math.max(2, math.ceil(height * zoom - 1e-9)))
  local rows, lines = resized(pixels, 2, math.max(2, math.ceil(width * zoom - 1e-9))):totable(), {}
  for row = 1, #rows, 2 do
    local line, below = {}, rows[row + 1] or {}
    for column, pixel in ipairs(rows[row]) do
      line[column] = character(image, page, pixel, below[column])
    end
    lines[#lines + 1] = table.concat(line)
  end
  local legend = image.shade and screen.scale(page, image.scale, image.shade)
  return screen.framed(page, lines, #rows[1], {legend})
end

--- The commands for an axis that counts `length` rows or columns.
---@param name string
---@param length integer
---@return string
local function counting(name, length)
  local from, to = 0.5, length + 0.5
  if name == "y" then from, to = to, from end
  return axes.commands({from = from, to = to}, name)
    .. (length <= 12 and ("\nset %stics 1"):format(name) or "")
end

--- It is enlarged here, as a viewer would blur it.
---@param image Image
---@param page Page
---@return string
local function as_picture(image, page)
  local height, width = table.unpack(image.pixels.shape)
  local pixels, shade = resized(resized(image.pixels, 1, page.height), 2, page.width), image.shade
  local rows, columns, channels = table.unpack(pixels.shape)
  pixels = shade and shade.from + pixels * (shade.to - shade.from) or pixels * 255
  local across, down = width / columns, height / rows
  local layout = ("array=(%d,%d) format='%%%dfloat64' dx=%s dy=%s origin=(%s,%s)"):format(columns,
    rows, channels, number(across), number(down), number(0.5 + across / 2), number(0.5 + down / 2))
  return gnuplot.run({
    gnuplot.heading(page), counting("x", width), counting("y", height),
    "set size ratio " .. number(math.max(1 / THINNEST, math.min(height / width, THINNEST))),
    shade and gnuplot.palette(image.scale, shade) or "",
    ("plot %s %s with %s notitle"):format(gnuplot.DATA, layout, shade and "image" or "rgbimage"),
  }, pixels:tobytes(), page.format)
end

--- Gives the picture of an image.
---@param value any
---@param options table
---@param page Page
---@return string
return function(value, options, page)
  return (page.format == "text" and as_text or as_picture)(image_of(value, options), page)
end
