-- Where a plot goes: its format, its size and the text around it.

local arguments = require "lib.plot.arguments"
local native = require "lib.plot.native"
local terminal = require "lib.terminal"

local page = {}

local STANDARD_OUTPUT, PLAIN_SCREEN = 1, {columns = 80, rows = 24}

--- The least and most width, then height: in characters for text, and otherwise in pixels.
local TEXT_LIMITS, PICTURE_LIMITS = {20, 400, 5, 200}, {100, 8000, 100, 8000}

---@class Page
---@field format "png"|"svg"|"text"
---@field file? string
---@field is_printed boolean
---@field width integer
---@field height integer
---@field has_colour? boolean
---@field has_unicode? boolean
---@field title string[]
---@field xlabel string[]
---@field ylabel string[]

---@param options table
---@return string
local function format_of(options)
  local file, format = options.file, options.format
  if file ~= nil and (type(file) ~= "string" or file == "" or file:find("\0", 1, true)) then
    arguments.expected("file", "a path with no NUL in it", file)
  end
  if format == nil and file then
    format = file:match("%.[Pp][Nn][Gg]$") and "png" or file:match("%.[Ss][Vv][Gg]$") and "svg"
      or arguments.expected("file", "a name that ends in .png or .svg, or come with format=", file)
  end
  if format ~= nil and format ~= "png" and format ~= "svg" and format ~= "text" then
    arguments.expected("format", "png, svg or text", format)
  end
  return format or "text"
end

---@param options table
---@return Page
function page.new(options)
  local new = {format = format_of(options), file = options.file, width = 800, height = 500,
    is_printed = options.file == nil and options.format == nil,
    title = arguments.lines(options.title, "title"),
    xlabel = arguments.lines(options.xlabel, "xlabel"),
    ylabel = arguments.lines(options.ylabel, "ylabel")}
  if new.format == "text" then
    local screen = new.is_printed and terminal.describe(STANDARD_OUTPUT) or PLAIN_SCREEN
    new.width = math.max(TEXT_LIMITS[1], math.min(screen.columns - 1, 110))
    new.height = math.max(TEXT_LIMITS[3], math.min(screen.rows - 6, 26))
    new.has_colour, new.has_unicode = screen.has_colour, screen.has_unicode
  end
  local size, limits = options.size, new.format == "text" and TEXT_LIMITS or PICTURE_LIMITS
  if size ~= nil then
    if type(size) ~= "table" or #size ~= 2 then
      arguments.expected("size", "{width, height}", size)
    end
    local unit = new.format == "text" and " in characters" or " in pixels"
    new.width = arguments.count(size[1], "the width" .. unit, limits[1], limits[2])
    new.height = arguments.count(size[2], "the height" .. unit, limits[3], limits[4])
  end
  return new
end

--- Prints the picture, saves it, or else gives it back. A host may have replaced `print`.
---@param target Page
---@param picture string
---@return string?
function page.deliver(target, picture)
  if target.is_printed then return _G.print(picture:sub(1, -2)) end
  if not target.file then return picture end
  local problem = native.save(target.file, picture)
  if problem then arguments.refuse("%s", problem) end
end

return page
