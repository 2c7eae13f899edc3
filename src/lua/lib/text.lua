-- Makes a user's text safe to show, and measures it. Nothing here depends on the locale.

local text = {}

--- Control characters, those that turn the direction of writing, and those that XML forbids.
local HIDDEN = {{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}, {0xFDD0, 0xFDEF},
  {0xFFFE, 0xFFFF}}

--- The main blocks of characters that take two columns.
local WIDE = {{0x1100, 0x115F}, {0x2600, 0x27BF}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},
  {0xF900, 0xFAFF}, {0xFE30, 0xFF60}, {0x1F300, 0x3FFFD}}

---@param code integer
---@param ranges integer[][]
---@return boolean
local function is_among(code, ranges)
  for _, range in ipairs(ranges) do
    if code >= range[1] and code <= range[2] then return true end
  end
  return false
end

--- Valid UTF-8 on one line: a hidden character becomes a space, and a stray byte U+FFFD.
---@param given string
---@return string
function text.clean(given)
  local characters, place = {}, 1
  while place <= #given do
    local code = utf8.len(given, place, place) and utf8.codepoint(given, place)
    place = place + (code and #utf8.char(code) or 1)
    characters[#characters + 1] = code and is_among(code, HIDDEN) and " "
      or utf8.char(code or 0xFFFD)
  end
  return table.concat(characters)
end

--- The start of clean text that fits in so many columns, and the columns that it takes.
---@param clean string
---@param most number
---@return string, integer
function text.fit(clean, most)
  local columns = 0
  for place, code in utf8.codes(clean) do
    local width = is_among(code, WIDE) and 2 or 1
    if columns + width > most then return clean:sub(1, place - 1), columns end
    columns = columns + width
  end
  return clean, columns
end

--- A number with a decimal point, whatever the locale's mark is.
---@param value number
---@param format? string
---@return string
function text.number(value, format)
  return ((format or "%.17g"):format(value):gsub("[^0-9a-z+-]+", "."))
end

return text
