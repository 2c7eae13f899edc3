-- Draws series on a pair of axes.

local arguments = require "lib.plot.arguments"
local axes = require "lib.plot.axes"
local characters = require "lib.plot.characters"
local colours = require "lib.plot.colours"
local gnuplot = require "lib.plot.gnuplot"
local native = require "lib.plot.native"
local tl = require "tlua"

local POINT_BYTES, KEPT_IN_A_COLUMN, MARGIN, NAN = 32, 4, 0.03, 0 / 0

--- Up to this many points, a series is drawn as it is.
local FEW = 2000

---@class Chart
---@field page Page
---@field series Series[]
---@field x Axis
---@field y Axis
---@field shade? Axis
---@field scale integer[]

--- Which values an axis can show.
---@param values any
---@param is_log? boolean
---@return any
local function showable(values, is_log)
  return is_log and values:isfinite() & values:gt(0) or values:isfinite()
end

--- The bounds of a field over the points that will show, and lie on the x axis if it is given.
---@param list Series[]
---@param field string
---@param logs table<string, boolean>
---@param x? Axis
---@return number, number
local function bounds_of(list, field, logs, x)
  local low, high = math.huge, -math.huge
  for _, series in ipairs(list) do
    if series[field] then
      local mask = showable(series.x, logs.x) & showable(series.y, logs.y)
      if x then
        mask = mask & series.x:ge(math.min(x.from, x.to)) & series.x:le(math.max(x.from, x.to))
      end
      local least, most = arguments.bounds(series[field], mask)
      low, high = math.min(low, least), math.max(high, most)
    end
  end
  return low, high
end

---@param list Series[]
---@param options table
---@param page Page
---@return Chart
local function laid_out(list, options, page)
  local logs = {x = arguments.flag(options.xlog, "xlog"), y = arguments.flag(options.ylog, "ylog")}
  local chart = {page = page, series = list, scale = colours.scale(options.colormap)}
  local low, high = bounds_of(list, "x", logs)
  if low > high then
    arguments.refuse("there is no finite point to draw%s",
      (logs.x or logs.y) and " (a log axis needs values above 0)" or "")
  end
  chart.x = axes.around(arguments.range(options.xrange, "xrange"), low, high, MARGIN, logs.x)
  low, high = bounds_of(list, "y", logs, chart.x)
  if low > high then low, high = bounds_of(list, "y", logs) end
  chart.y = axes.around(arguments.range(options.yrange, "yrange"), low, high, MARGIN, logs.y)
  for index, series in ipairs(list) do
    series.colour = series.colour or colours.at(index)
    if series.kind == "histogram" and not options.yrange then
      chart.y.from = logs.y and math.min(chart.y.from, 0.5) or low == 0 and 0 or chart.y.from
    end
  end
  local shades = arguments.range(options.colorrange, "colorrange")
  low, high = bounds_of(list, "shade", logs)
  if low <= high then chart.shade = axes.around(shades, low, high, 0) end
  return chart
end

--- Thins a line further, if it comes back to columns that it has left.
---@param chart Chart
---@param line string as plot.c's records
---@param width integer in pixels
---@param height integer
---@return string
local function untangled(chart, line, width, height)
  local points = tl.frombytes(line, {dtype = "float64"}):reshape(-1, 4)
  points[":, 3"] = axes.fraction(chart.y, points[":, 2"]) * height + 1
  points[":, 4"] = axes.fraction(chart.x, points[":, 1"]) * width + 1
  return native.thin_tangle(points:tobytes(), width + 2, height + 2) -- so that the edges count
end

--- The points of a series that make a difference at the page's size, as plot.c's records.
---@param chart Chart
---@param series Series
---@return string
local function points_of(chart, series)
  local page = chart.page
  local fineness = page.format == "text" and 8 or series.kind == "line" and 2 or 0.5
  local width, height = math.ceil(page.width * fineness), math.ceil(page.height * fineness)
  local x, y, points = series.x, series.y, tl.zeros(#series.x, 4)
  if series.kind == "histogram" and chart.y.is_log then
    y = y:maximum(math.min(chart.y.from, chart.y.to))
  end
  local shows = showable(x, chart.x.is_log) & showable(y, chart.y.is_log)
  points[":, 1"], points[":, 2"] = tl.where(shows, x, chart.x.from), tl.where(shows, y, NAN)
  points[":, 3"] = series.shade or 0
  if #x <= FEW or series.kind == "histogram" then return points:tobytes() end
  local across = axes.fraction(chart.x, x)
  if series.kind == "line" then
    points[":, 4"] = tl.where(shows, (across * width):floor():clip(-1, width), -2)
    local line = native.thin_line(points:tobytes())
    if #line <= KEPT_IN_A_COLUMN * (width + 2) * POINT_BYTES then return line end
    return untangled(chart, line, width // 2, height // 2)
  end
  local up = axes.fraction(chart.y, y)
  local cell = (across * (width - 1)):round() + (up * (height - 1)):round() * width
  points[":, 4"] = tl.where(shows & across:ge(0) & across:le(1) & up:ge(0) & up:le(1), cell, -1)
  return native.thin_scatter(points:tobytes(), width * height)
end

---@param chart Chart
---@param series Series
---@param index integer
---@return string
local function style_of(chart, series, index)
  local is_text = chart.page.format == "text"
  local colour = ("rgb '#%06x'"):format(is_text and characters.key(index) or series.colour)
  if series.kind == "histogram" then
    local fill = is_text and "solid noborder" or "transparent solid 0.6 border"
    return ("1:2 with filledcurves x1 fillcolor %s fillstyle %s"):format(colour, fill)
  end
  if series.kind == "line" then return "1:2 with lines linewidth 2 linecolor " .. colour end
  local size = #series.x > 10 * FEW and "0.3" or #series.x > FEW / 4 and "0.6" or "0.9"
  local mark = is_text and "dots" or "points pointtype 7 pointsize " .. size
  return series.shade and ("1:2:3 with %s linecolor palette"):format(mark)
    or ("1:2 with %s linecolor %s"):format(mark, colour)
end

--- The points of a line that have a gap on both sides, and so would not show, if it has any.
---@param chart Chart
---@param series Series
---@return Series?
local function lone_points(chart, series)
  if series.kind ~= "line" then return nil end
  local shows = tl.zeros {#series.x + 2, dtype = "bool"}
  shows["2:-2"] = showable(series.x, chart.x.is_log) & showable(series.y, chart.y.is_log)
  local is_lone = shows["2:-2"] & ~shows[":-3"] & ~shows["3:"]
  if not is_lone:any() then return nil end
  local y = tl.where(is_lone, series.y, NAN)
  return {kind = "scatter", x = series.x, y = y, colour = series.colour}
end

--- The plot command, and its data.
---@param chart Chart
---@return string, string
local function plot_command(chart)
  local page, clauses, data, offset = chart.page, {}, {}, 0
  for index, whole in ipairs(chart.series) do
    for _, series in ipairs {whole, lone_points(chart, whole)} do
      local points = points_of(chart, series)
      if points == "" then points = ("dddd"):pack(chart.x.from, NAN, 0, 0) end
      clauses[#clauses + 1] = ("%s record=%d skip=%d format='%%4float64' using %s %s"):format(
        gnuplot.DATA, #points // POINT_BYTES, offset, style_of(chart, series, index),
        gnuplot.title(page, series.label))
      data[#clauses], offset = points, offset + #points
    end
  end
  return "plot " .. table.concat(clauses, ", "), table.concat(data)
end

--- Gives the picture of the series.
---@param list Series[]
---@param options table
---@param page Page
---@return string
return function(list, options, page)
  local chart, is_text = laid_out(list, options, page), page.format == "text"
  local command, data = plot_command(chart)
  local picture = gnuplot.run({
    is_text and characters.heading(chart) or gnuplot.heading(page),
    is_text and "" or gnuplot.grid_and_legend(page, list),
    axes.commands(chart.x, "x"),
    axes.commands(chart.y, "y"),
    chart.shade and gnuplot.palette(is_text and characters.SHADE_KEYS or chart.scale, chart.shade)
      or "",
    "set clip two",
    command,
  }, data, page.format)
  return is_text and characters.chart(chart, picture) or picture
end
