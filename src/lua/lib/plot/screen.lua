-- What charts and images share when they are text: colour, shading, titles and legends.

local colours = require "lib.plot.colours"
local text = require "lib.text"

local screen = {}

local SHADES = " .:-=+*#%@"

--- The nearest of the 256 colours that nearly all terminals have.
---@param colour integer
---@return integer
function screen.code(colour)
  local red, green, blue = colour >> 16, colour >> 8 & 255, colour & 255
  if red == green and green == blue and red > 3 and red < 243 then return 232 + (red - 3) // 10 end
  local function step(level) return level < 48 and 0 or math.max(1, (level - 35) // 40) end
  return 16 + 36 * step(red) + 6 * step(green) + step(blue)
end

---@param page Page
---@param mark string
---@param colour integer
---@return string
function screen.paint(page, mark, colour)
  return page.has_colour and ("\27[38;5;%dm%s\27[0m"):format(screen.code(colour), mark) or mark
end

--- A character with that much ink.
---@param fraction number from 0 to 1
---@return string
function screen.shade(fraction)
  local place = math.min(math.floor(fraction * #SHADES) + 1, #SHADES)
  return SHADES:sub(place, place)
end

--- A colour scale between the values at its ends.
---@param page Page
---@param scale integer[]
---@param axis Axis
---@return string
function screen.scale(page, scale, axis)
  local steps = {}
  for i = 1, #SHADES do
    local fraction = (i - 0.5) / #SHADES
    local mark = page.has_colour and page.has_unicode and "█" or screen.shade(fraction)
    steps[i] = screen.paint(page, mark, colours.blend(scale, fraction))
  end
  return ("%s [%s] %s"):format(text.number(axis.from, "%.6g"), table.concat(steps),
    text.number(axis.to, "%.6g"))
end

---@param line string
---@return integer
local function width_of(line) return select(2, text.fit(line:gsub("\27.-m", ""), math.huge)) end

--- Puts the titles around a picture, and the entries of its legend below, as many to a line as fit.
---@param page Page
---@param picture string[]
---@param width integer
---@param legend string[]
---@return string
function screen.framed(page, picture, width, legend)
  local lines, row = {}, nil
  local function add(list, is_centred)
    for _, line in ipairs(list) do
      local indent = is_centred and (" "):rep((width - width_of(line)) // 2) or ""
      lines[#lines + 1] = (indent .. line):match("^.*[^ ]") or ""
    end
  end
  add(page.title, true)
  add(page.ylabel)
  add(picture)
  add(page.xlabel, true)
  for _, entry in ipairs(legend) do
    local joined = row and row .. "   " .. entry
    if joined and width_of(joined) > width then add({row}, true) end
    row = joined and width_of(joined) <= width and joined or entry
  end
  add({row}, true)
  return table.concat(lines, "\n") .. "\n"
end

return screen
