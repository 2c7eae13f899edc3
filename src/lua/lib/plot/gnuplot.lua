-- Talks to gnuplot. Its script holds only our own words and numbers: a user's text goes in as octal
-- escapes, the data in a binary file of its own, and the path of the result not at all.

local arguments = require "lib.plot.arguments"
local axes = require "lib.plot.axes"
local native = require "lib.plot.native"
local text = require "lib.text"

local gnuplot = {}

--- gnuplot does not escape all of these in SVG, so they pass through it as noncharacters, which
--- clean text never has.
local DISGUISES = {["&"] = "\u{FDD0}", ["<"] = "\u{FDD1}", [">"] = "\u{FDD2}"}
local ENTITIES = {["\u{FDD0}"] = "&amp;", ["\u{FDD1}"] = "&lt;", ["\u{FDD2}"] = "&gt;"}

local TERMINALS = {
  png = "pngcairo size %d,%d noenhanced font 'sans,11' background '#ffffff'",
  svg = "svg size %d,%d noenhanced font 'sans-serif,14' background '#ffffff'",
}
local ENDINGS = {png = "IEND....$", svg = "</svg>%s*$", text = "[m\n]$"}

local STYLE = [[
set border 3 linecolor '#606060'
set tics out nomirror scale 0.5 textcolor '#303030']]

local PIXELS_PER_CHARACTER = 9

--- A string of gnuplot's that holds lines of clean text.
---@param lines string[]
---@param format string
---@return string
local function quote(lines, format)
  local joined = table.concat(lines, "\n")
  if format == "svg" then joined = joined:gsub("[&<>]", DISGUISES) end
  return '"' .. joined:gsub(".", function(byte) return ("\\%03o"):format(byte:byte()) end) .. '"'
end

--- The commands that start an SVG or PNG picture.
---@param page Page
---@return string
function gnuplot.heading(page)
  local terminal = TERMINALS[page.format]:format(page.width, page.height)
  local commands = {"set terminal " .. terminal, STYLE}
  for _, name in ipairs {"title", "xlabel", "ylabel"} do
    if #page[name] > 0 then
      commands[#commands + 1] = ("set %s %s"):format(name, quote(page[name], page.format))
    end
  end
  return table.concat(commands, "\n")
end

--- The legend goes to the right of a chart, or below it if that would take a third of the width.
---@param page Page
---@param list Series[]
---@return string
function gnuplot.grid_and_legend(page, list)
  local place = "outside right top"
  for _, series in ipairs(list) do
    local _, columns = text.fit(series.label or "", math.huge)
    if columns * PIXELS_PER_CHARACTER > page.width / 3 then place = "below" end
  end
  return ("set grid linetype 1 linecolor '#e4e4e4'\nset key %s Left reverse samplen 2 width 1")
    :format(place)
end

--- A series' entry in the legend, cut short if it is wider than the picture.
---@param page Page
---@param label? string
---@return string
function gnuplot.title(page, label)
  if not label or page.format == "text" then return "notitle" end
  local start = text.fit(label, math.max(page.width / PIXELS_PER_CHARACTER - 12, 8))
  return "title " .. quote({start == label and label or start .. "…"}, page.format)
end

--- The commands that set a colour scale up.
---@param scale integer[]
---@param axis Axis
---@return string
function gnuplot.palette(scale, axis)
  local stops = {}
  for i, colour in ipairs(scale) do stops[i] = ("%d '#%06x'"):format(i, colour) end
  return ("set palette defined (%s)\n"):format(table.concat(stops, ","))
    .. axes.commands(axis, "cb")
end

--- What a plot command calls the data.
gnuplot.DATA = "'/dev/fd/3' binary"

--- Runs commands, and gives the picture. As they are a named file, the first error ends them.
---@param commands string[]
---@param data string
---@param format string
---@return string
function gnuplot.run(commands, data, format)
  local script = "set encoding utf8\n" .. table.concat(commands, "\n") .. "\n"
  local status, output, errors = native.run({"gnuplot", "--default-settings", "/dev/fd/0"}, script,
    data)
  if not status then
    arguments.refuse("cannot run gnuplot: %s", errors and "it is not on the PATH. Install it, on "
      .. "Debian or Ubuntu with `apt install gnuplot-nox`" or output)
  end
  if status ~= 0 or not output:sub(-20):find(ENDINGS[format]) then
    local reason = errors:sub(-300):match("([^\n]*)%s*$"):gsub('^.-line %d+: ', "")
    arguments.refuse("gnuplot failed%s%s", status == 0 and " to finish the picture"
      or " with status " .. status, reason ~= "" and ": " .. reason or "")
  end
  return format == "svg" and output:gsub("\xEF\xB7[\x90-\x92]", ENTITIES) or output
end

return gnuplot
