-- The module tlua.plot: lines, scatters, histograms and images, as text or as SVG or PNG.

local arguments = require "lib.plot.arguments"
local draw_chart = require "lib.plot.chart"
local draw_image = require "lib.plot.image"
local kinds = require "lib.plot.series"
local page = require "lib.plot.page"

local PAGE = "title xlabel ylabel file format size"
local CHART = PAGE .. " xrange yrange xlog ylog"
local SCALE = " colormap colorrange"
local OWN = {line = "label color", scatter = "label color", histogram = "label color bins range"}

local plot = {}

--- Adds a function whose errors name it, and point to the line that called it.
---@param name string
---@param known string its options
---@param draw fun(data: any[], options: table, target: Page): string
local function define(name, known, draw)
  local function run(...)
    local data, options = arguments.read(known, ...)
    local target = page.new(options)
    return page.deliver(target, draw(data, options, target))
  end
  plot[name] = function(...)
    local succeeded, result = pcall(run, ...)
    if not succeeded then
      error(("plot.%s: %s"):format(name, tostring(result):gsub("^tlua lib%.[%w.]+:%d+: ", "")), 2)
    end
    if result then return result end
  end
end

for kind, own in pairs(OWN) do
  local known = CHART .. " " .. own .. (kind == "scatter" and SCALE or "")
  define(kind, known, function(data, options, target)
    return draw_chart(kinds[kind](data, options), options, target)
  end)
end

define("image", PAGE .. SCALE, function(data, options, target)
  if #data ~= 1 then arguments.refuse("takes one image, got %d arguments", #data) end
  return draw_image(data[1], options, target)
end)

--- The series of one layer of a figure, such as {"line", x, y, label = "fit"}.
---@param layer any
---@param shared table the figure's options
---@return Series[]
local function series_of(layer, shared)
  local kind, options = type(layer) == "table" and layer[1], {}
  if not OWN[kind] then
    arguments.expected("a layer", "a list that starts with line, scatter or histogram", layer)
  end
  local data = table.move(arguments.split(layer, OWN[kind], options), 2, #layer, 1, {})
  return kinds[kind](data, setmetatable(options, {__index = shared}))
end

define("figure", CHART .. SCALE, function(data, options, target)
  local layers, list = data[1], {}
  if #data > 1 or type(layers) == "table" and type(layers[1]) == "string" then layers = data end
  if type(layers) ~= "table" or #layers == 0 then
    arguments.expected("the figure", "a list of layers", layers)
  end
  for _, layer in ipairs(layers) do
    for _, series in ipairs(series_of(layer, options)) do list[#list + 1] = series end
  end
  return draw_chart(list, options, target)
end)

return plot
