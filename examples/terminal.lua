-- What the examples share: reading the command line, and drawing a matrix in the terminal.

local tl = require "tlua"

local terminal = {}

local WIDTH = 100
local SHADES = " .:-=+*#%@"

--- Colours from dark to bright, by their numbers in a 256-colour terminal.
terminal.grey = {16, 233, 235, 237, 239, 241, 243, 245, 247, 249, 251, 253, 255, 231}
terminal.fire = {16, 17, 18, 54, 90, 125, 161, 197, 202, 208, 214, 220, 226, 228, 230, 231}

--- Prints a message on standard error, and ends the program.
---@param message string a format for the other arguments
---@param ... any
function terminal.fail(message, ...)
  io.stderr:write(arg[0], ": ", message:format(...), "\n")
  os.exit(1)
end

--- The position on the command line of the value of each `--name value`.
---@param names string those that are known, with spaces between
---@return table<string, integer>
function terminal.flags(names)
  local positions = {}
  for position = 2, #arg + 1, 2 do
    local name = arg[position - 1]:match("^%-%-(%a+)$")
    if not (name and arg[position] and names:find("%f[%a]" .. name .. "%f[%A]")) then
      terminal.fail("cannot read '%s'; these flags take a value: %s", arg[position - 1],
        names:gsub("%a+", "--%0"))
    end
    positions[name] = position
  end
  return positions
end

--- A whole number from the command line.
---@param position? integer
---@param name string what to call it in an error
---@param default integer
---@param least integer
---@return integer
function terminal.count(position, name, default, least)
  local text = arg[position] or default
  local value = math.tointeger(tonumber(text)) or least - 1
  if value < least then
    terminal.fail("the %s must be a whole number from %d up, not '%s'", name, least, text)
  end
  return value
end

---@return boolean
local function shows_colour()
  if (os.getenv("NO_COLOR") or "") ~= "" or os.getenv("TERM") == "dumb" then return false end
  return os.execute("test -t 1") == true
end

--- One character that stands for two pixels, one above the other.
---@param upper number from 0 to 1
---@param lower number
---@param palette integer[]? nil for plain text
---@return string
local function character(upper, lower, palette)
  local function level(value, levels) return math.min(math.floor(value * levels) + 1, levels) end
  if palette then
    local ink, paper = palette[level(upper, #palette)], palette[level(lower, #palette)]
    return ("\27[38;5;%d;48;5;%dm▀"):format(ink, paper)
  end
  local shade = level((upper + lower) / 2, #SHADES)
  return SHADES:sub(shade, shade)
end

--- Draws a matrix, from dark for its least value to bright for its greatest. A wide one is thinned
--- to fit, and output that is not a terminal gets plain text.
---@param matrix any a tensor with two axes
---@param palette integer[]
function terminal.draw(matrix, palette)
  local step = math.ceil(matrix.shape[2] / WIDTH)
  local pixels = matrix[{{1, -1, step}, {1, -1, step}}]:astype("float64")
  pixels = pixels - pixels:min()
  local rows = (pixels / tl.maximum(pixels:max(), 1e-300)):totable()
  local colours = shows_colour() and palette or nil
  for row = 1, #rows, 2 do
    local line, upper, lower = {}, rows[row], rows[row + 1] or rows[row]
    for column = 1, #upper do line[column] = character(upper[column], lower[column], colours) end
    print(table.concat(line) .. (colours and "\27[0m" or ""))
  end
end

return terminal
