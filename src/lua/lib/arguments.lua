-- What the modules share in reading arguments and options. A refusal is a bare message, to which
-- the module adds its function's name and the caller's line.

local text = require "lib.text"
local tl = require "tlua"

local arguments = {}

---@param format string
---@param ... any
function arguments.refuse(format, ...) error(format:format(...), 0) end

local refuse = arguments.refuse

---@param value any
---@return string
function arguments.describe(value)
  if tl.is_tensor(value) then return "the shape {" .. table.concat(value.shape, ", ") .. "}" end
  if type(value) == "string" then return "'" .. text.clean(value:sub(1, 60)) .. "'" end
  if type(value) ~= "table" then return tostring(value) end
  local items = {}
  for i = 1, math.min(#value, 4) do
    items[i] = type(value[i]) == "table" and "{...}" or arguments.describe(value[i])
  end
  return "{" .. table.concat(items, ", ") .. (#value > 4 and ", ...}" or "}")
end

---@param what string
---@param wanted string
---@param value any
---@return any never
function arguments.expected(what, wanted, value)
  return refuse("%s must be %s, got %s", what, wanted, arguments.describe(value))
end

local expected = arguments.expected

--- Moves the named fields of a table into `options`, and gives its list.
---@param given table
---@param known string
---@param options table
---@return any[]
function arguments.split(given, known, options)
  local list, length = {}, #given
  for key, value in pairs(given) do
    if math.type(key) == "integer" and key >= 1 and key <= length then
      list[key] = value
    elseif type(key) ~= "string" then
      refuse("a list has the stray key %s", arguments.describe(key))
    elseif key:find(" ") or not (" " .. known .. " "):find(" " .. key .. " ", 1, true) then
      refuse("unknown option %s (known: %s)", arguments.describe(key), known)
    elseif options[key] ~= nil then
      refuse("the option '%s' is given twice", key)
    else
      options[key] = value
    end
  end
  return list
end

---@param value any
---@param what string
---@param least integer
---@param most integer
---@return integer
function arguments.count(value, what, least, most)
  local count = type(value) == "number" and math.tointeger(value)
  if not count or count < least or count > most then
    expected(what, ("a whole number from %d to %d"):format(least, most), value)
  end
  return count --[[@as integer]]
end

---@param value any
---@param what string
---@return boolean
function arguments.flag(value, what)
  if value ~= nil and type(value) ~= "boolean" then expected(what, "true or false", value) end
  return value == true
end

return arguments
