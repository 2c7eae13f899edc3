-- Passes text through tl.load and tl.save, by way of a temporary file.

local tl = require "tlua"

local text_table = {}

local function temporary()
  return setmetatable({path = os.tmpname()}, {__close = function(file) os.remove(file.path) end})
end

local function as_csv(options)
  local copy = {format = "csv"}
  for name, value in pairs(options or {}) do copy[name] = value end
  return copy
end

--- What tl.load gives for a file of this text.
---@param text string
---@param options? table
function text_table.load(text, options)
  local file <close> = temporary()
  assert(assert(io.open(file.path, "wb")):write(text)):close()
  return tl.load(file.path, as_csv(options))
end

--- The text that tl.save writes.
---@param value any
---@param options? table
---@return string
function text_table.saved(value, options)
  local file <close> = temporary()
  tl.save(file.path, value, as_csv(options))
  local stream <close> = assert(io.open(file.path, "rb"))
  return stream:read("a")
end

return text_table
