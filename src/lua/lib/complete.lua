-- Completes names, fields, methods and file names. It runs none of the user's code.

local is_name = require("lib.inspect").is_name
local native = require "lib.native"
local tl = require "tlua"

local KEYWORDS = "and break do else elseif end false for function goto if in local nil not or "
  .. "repeat return then true until while"

local LONGEST_CHAIN = 20

--- The fields of a value, with those that it inherits from tables.
---@param value any
---@return table<any, any>
local function fields_of(value)
  if tl.is_tensor(value) then return native.members end
  if rawequal(value, tl) then native.ops() end
  local fields = {}
  for _ = 1, LONGEST_CHAIN do
    for key, field in next, type(value) == "table" and value or {} do
      if fields[key] == nil then fields[key] = field end
    end
    local metatable = getmetatable(value)
    value = type(metatable) == "table" and rawget(metatable, "__index") or nil
  end
  return fields
end

--- The fields of what `path`, such as "a.b[2]", names. What cannot be followed, such as the result
--- of a call, is taken for a tensor.
---@param path string
---@param variables table
---@return table<any, any>
local function fields_after(path, variables)
  local chain = path:reverse():match("^[%w_.%[%]]*"):reverse()
  local follows_colon = path:sub(-#chain - 1, -#chain - 1) == ":"
  if follows_colon or not chain:find("^[%a_]") then return native.members end
  local fields = variables
  for word in chain:gmatch("[%w_]+") do
    if fields == native.members then return fields end
    fields = fields_of(fields[math.tointeger(tonumber(word)) or word])
  end
  return fields
end

--- What has been typed of a string that is still open, if one is.
---@param text string
---@return string?
local function open_string(text)
  local quote, start, escaped
  for place, letter in text:gmatch("()(.)") do
    if not quote and (letter == '"' or letter == "'") then
      quote, start = letter, place
    elseif letter == quote and not escaped or letter == "\n" then
      quote = nil
    end
    escaped = letter == "\\" and not escaped
  end
  return quote and text:sub(start + 1)
end

--- File names go into a string as its text, so those that would need escapes are left out.
---@param typed string
---@param list fun(folder: string): string[]
---@return string[], string
local function files_for(typed, list)
  local folder, stem = typed:match("^(.*/)(.*)$")
  local names = {}
  for _, name in ipairs(list(folder or ".")) do
    local is_hidden = name:sub(1, 1) == "." and (stem or typed):sub(1, 1) ~= "."
    if not is_hidden and not name:find("[%c\"'\\]") then names[#names + 1] = name end
  end
  return names, stem or typed
end

--- What could follow `require "`, or the dot of a module's name in a request for help.
---@param text string
---@return string[]?, string?
local function module_names_for(text)
  local names, required = {}, text:match("require%s*%(?%s*[\"']([%w_.]*)$")
  local module, stem = text:match("^%s*%?%s*([%w_]+)%.([%w_]*)$")
  for _, name in ipairs(native.modules) do
    if required then names[#names + 1] = "tlua." .. name end
    for field in pairs(name == module and require("lib." .. name) or {}) do
      names[#names + 1] = field
    end
  end
  if #names > 0 and (not required or required:find("^tl")) then return names, required or stem end
end

---@param text string
---@param variables table
---@return string[], string
local function names_for(text, variables)
  local stem = text:reverse():match("^[%w_]*"):reverse()
  local before, names = text:sub(1, #text - #stem), {}
  local mark = before:sub(-2) ~= ".." and before:match("[.:]$")
  local fields = mark and fields_after(before:sub(1, -2), variables) or variables
  if before:find("^%s*%?%s*$") then
    fields = fields_of(tl)
    fields.tensors = true
    for name in pairs(native.members) do fields[name] = true end
    for _, name in ipairs(native.modules) do fields[name] = true end
  elseif not mark then
    for keyword in KEYWORDS:gmatch("%S+") do names[#names + 1] = keyword end
  end
  for name, value in pairs(fields) do
    local fits = mark ~= ":" or type(value) == "function"
    if mark == "." and fields == native.members then fits = type(value) ~= "function" end
    if fits and type(name) == "string" and is_name(name) then names[#names + 1] = name end
  end
  return names, stem
end

--- The choices for the end of the text, sorted, and how many of its bytes they replace.
---@param text string
---@param variables table
---@param list fun(folder: string): string[]
---@return string[], integer
return function(text, variables, list)
  local typed, choices = open_string(text), {}
  local names, stem = module_names_for(text)
  if not names and typed then
    names, stem = files_for(typed, list)
  elseif not names then
    names, stem = names_for(text, variables)
  end
  for _, name in ipairs(names) do
    if name:sub(1, #stem) == stem then choices[#choices + 1] = name end
  end
  table.sort(choices)
  return choices, #stem
end
