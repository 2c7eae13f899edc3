-- Makes a chart out of characters. gnuplot draws it on a grid of 2 by 4 dots to the character, in
-- colours that only say whose each dot is. The dots are then folded into Braille or plain marks.

local axes = require "lib.plot.axes"
local colours = require "lib.plot.colours"
local number = require("lib.text").number
local screen = require "lib.plot.screen"

local characters = {}

--- gnuplot's margins, in dots, which hold the numbers of the ticks.
local LEFT, RIGHT = 26, 14

--- The lines below a chart, for its x axis.
local FOOT = 2

local BRAILLE, BITS = 0x2800, {1, 8, 2, 16, 4, 32, 64, 128}
local MARKS = "*o+x#%@=&$"
local PLAIN = {side = "|", side_tick = "+", corner = "+", base = "-", base_tick = "+"}
local UNICODE = {side = "│", side_tick = "┤", corner = "└", base = "─", base_tick = "┬"}

--- A series' dots have its number in green and blue, and a shaded dot has its level in red.
local SERIES_KEY = 0x1000
characters.SHADE_KEYS = {0x000001, 0xFF0001}

---@param index integer
---@return integer
function characters.key(index) return SERIES_KEY + index end

--- The columns that are left beside the y axis and its numbers.
---@param chart Chart
---@return integer
local function columns_of(chart)
  local format = axes.format(chart.y)
  local widest = math.max(8, #number(chart.y.from, format), #number(chart.y.to, format))
  return math.max(chart.page.width - widest - 2, 4)
end

--- The commands that start the grid of dots.
---@param chart Chart
---@return string
function characters.heading(chart)
  return ([[
set terminal dumb size %d,%d nofeed noenhanced ansirgb
set margins %d,%d,2,0
set tics nomirror scale 0
unset border
unset colorbox]]):format(columns_of(chart) * 2 + LEFT + RIGHT, (chart.page.height - FOOT) * 4 + 2,
    LEFT, RIGHT)
end

--- Sorts a line of gnuplot's into the key of each coloured dot, and the rest of its text.
---@param line string
---@return table<integer, integer>, string
local function read_line(line)
  local keys, pieces, column = {}, {}, 0
  for style, run in ("0m" .. line):gmatch("([%d;]*)m([^\27]*)") do
    local red, green, blue = style:match("38;2;(%d+);(%d+);(%d+)")
    for place in run:gmatch(red and "()[^ ]" or "$^") do
      keys[column + place - LEFT] = tonumber(red) << 16 | tonumber(green) << 8 | tonumber(blue)
    end
    pieces[#pieces + 1], column = red and (" "):rep(#run) or run, column + #run
  end
  return keys, table.concat(pieces)
end

---@class Row
---@field label? string
---@field [integer] {bits: integer, key: integer}

--- The rows of cells, and the text that gnuplot put below them.
---@param page Page
---@param dots string
---@return Row[], string
local function folded(page, dots)
  local rows, below, line_number = {}, "", 0
  for row = 1, page.height - FOOT do rows[row] = {} end
  for line in dots:gmatch("\f?([^\n]*)\n") do
    local keys, rest = read_line(line)
    local row = rows[line_number // 4 + 1]
    if row then
      row.label = row.label or rest:sub(1, LEFT - 1):match("%S*%d")
      for dot, key in pairs(keys) do
        local column, bit = (dot + 1) // 2, BITS[line_number % 4 * 2 + (dot + 1) % 2 + 1]
        row[column] = {bits = (row[column] and row[column].bits or 0) | bit, key = key}
      end
    elseif rest:find("%d") then
      below = rest
    end
    line_number = line_number + 1
  end
  return rows, below
end

--- A cell's character, in its colour.
---@param chart Chart
---@param bits integer
---@param key integer
---@return string
local function shown(chart, bits, key)
  local page, index = chart.page, key - SERIES_KEY
  local series, level = chart.series[index], (key >> 16) / 255
  local place = (index - 1) % #MARKS + 1
  local mark = series and MARKS:sub(place, place) or screen.shade(0.1 + 0.9 * level)
  local is_clear = page.has_colour or #chart.series == 1 and series
  if page.has_unicode and is_clear then mark = utf8.char(BRAILLE + bits) end
  return screen.paint(page, mark, series and series.colour or colours.blend(chart.scale, level))
end

--- The x axis and its numbers, less any that would touch.
---@param below string
---@param columns integer
---@param indent integer
---@param frame table<string, string>
---@return string, string
local function x_axis(below, columns, indent, frame)
  local axis, numbers = {}, ""
  for column = 1, columns do axis[column] = frame.base end
  for start, label in below:gmatch("()(%S*%d)") do
    local column = (start + #label // 2 - LEFT + 1) // 2
    local gap = indent + column - #label // 2 - #numbers
    if axis[column] and gap >= (numbers == "" and 0 or 2) then
      axis[column], numbers = frame.base_tick, numbers .. (" "):rep(gap) .. label
    end
  end
  return (" "):rep(indent) .. frame.corner .. table.concat(axis), numbers
end

---@param chart Chart
---@return string[]
local function legend_of(chart)
  local entries = {}
  for index, series in ipairs(chart.series) do
    if series.label then
      local mark = series.shade and "" or shown(chart, 0xFF, characters.key(index)) .. " "
      entries[#entries + 1] = mark .. series.label
    end
  end
  if chart.shade then entries[#entries + 1] = screen.scale(chart.page, chart.scale, chart.shade) end
  return entries
end

--- The text of a chart, from gnuplot's grid of dots.
---@param chart Chart
---@param dots string
---@return string
function characters.chart(chart, dots)
  local page, lines, indent = chart.page, {}, 0
  local frame, columns = page.has_unicode and UNICODE or PLAIN, columns_of(chart)
  local rows, below = folded(page, dots)
  for _, row in ipairs(rows) do indent = math.max(indent, #(row.label or "") + 1) end
  for place, row in ipairs(rows) do
    local cells = {}
    for column = 1, columns do
      cells[column] = row[column] and shown(chart, row[column].bits, row[column].key) or " "
    end
    lines[place] = ("%" .. indent - 1 .. "s %s%s"):format(row.label or "",
      row.label and frame.side_tick or frame.side, table.concat(cells))
  end
  lines[#rows + 1], lines[#rows + 2] = x_axis(below, columns, indent, frame)
  return screen.framed(page, lines, indent + 1 + columns, legend_of(chart))
end

return characters
