-- Shows Lua values as the prompt does: tables as constructors, on one line if they fit.

local tl = require "tlua"

local inspect = {}

local MOST_ITEMS, DEEPEST, LONGEST_STRING, MOST_INLINE, ROOM_FOR_KEY = 100, 5, 200, 8, 12

--- Of all the items in one value, so that shared or nested tables cannot multiply the work.
local MOST_IN_ALL = 2000

---@alias Paint fun(style: string, text: string): string

---@class Layout
---@field paint Paint
---@field width integer
---@field open table<table, boolean> the tables that are being shown
---@field room integer items that may still be shown

---@param text string
---@return boolean
function inspect.is_name(text)
  return text:find("^[%a_][%w_]*$") ~= nil and load("local " .. text) ~= nil
end

--- A tensor's dtype, shape and any GPU, without computing it.
---@param tensor tlua.Tensor
---@return string
function inspect.summary(tensor)
  if not pcall(function() return tensor.size end) then return tostring(tensor) end
  local place = tensor.device ~= "cpu" and " on " .. tensor.device or ""
  return ("%s {%s}%s"):format(tensor.dtype, table.concat(tensor.shape, ", "), place)
end

---@param text string
---@return integer
local function width_of(text)
  local plain = text:gsub("\27%[[%d;]*m", "")
  return utf8.len(plain) or #plain
end

---@param text string
---@return string
local function quoted(text)
  local part = text:sub(1, LONGEST_STRING)
  local shown = ("%q"):format(part):gsub("\\\n", "\\n")
  if not utf8.len(part) then
    shown = shown:gsub("[\128-\255]", function(byte) return "\\" .. byte:byte() end)
  end
  return #text > #part and ("%s... (%d bytes)"):format(shown, #text) or shown
end

local RANKS = {number = 1, string = 2}

---@return boolean
local function precedes(a, b)
  local first, second = RANKS[type(a)] or 3, RANKS[type(b)] or 3
  if first ~= second or first == 3 then return first < second end
  return a < b
end

--- The keys of the list part in order, and then the others sorted.
---@param object table
---@return any[] keys, integer listed, integer count
local function keys_of(object)
  local keys, others, listed, count = {}, {}, 0, 0
  while rawget(object, listed + 1) ~= nil do listed = listed + 1 end
  for key in next, object do
    count = count + 1
    if math.type(key) ~= "integer" or key < 1 or key > listed then others[#others + 1] = key end
  end
  table.sort(others, precedes)
  for i = 1, math.min(count, MOST_ITEMS) do keys[i] = i <= listed and i or others[i - listed] end
  return keys, listed, count
end

--- On one line, or else with short items of a list filling lines and others a line each.
---@param items string[]
---@param fills boolean
---@param indent string
---@param width integer
---@return string
local function braced(items, fills, indent, width)
  local line = table.concat(items, ", ")
  local fits = not line:find("\n") and #indent + width_of(line) + ROOM_FOR_KEY <= width
  if fits then return "{" .. line .. "}" end
  local lines = {}
  for _, item in ipairs(items) do
    local joined = fills and lines[1] and lines[#lines] .. " " .. item .. ","
    if joined and width_of(joined) <= width then
      lines[#lines] = joined
    else
      lines[#lines + 1] = indent .. "  " .. item .. ","
    end
  end
  return "{\n" .. table.concat(lines, "\n") .. "\n" .. indent .. "}"
end

---@type fun(value: any, layout: Layout, depth: integer): string
local show

---@param object table
---@param layout Layout
---@param depth integer
---@return string
local function show_table(object, layout, depth)
  if layout.open[object] then return layout.paint("faint", "<cycle>") end
  if next(object) ~= nil and (depth >= DEEPEST or layout.room <= 0) then return "{...}" end
  local keys, listed, count = keys_of(object)
  local items, fills = {}, listed == count
  layout.open[object], layout.room = true, layout.room - #keys
  for i, key in ipairs(keys) do
    local value = rawget(object, key)
    local is_name = type(key) == "string" and inspect.is_name(key)
    local label = i <= listed and "" or is_name and key .. " = "
      or "[" .. show(key, layout, DEEPEST) .. "] = "
    items[i] = label .. show(value, layout, depth + 1)
    fills = fills and type(value) ~= "table" and type(value) ~= "userdata"
  end
  layout.open[object] = nil
  if count > #keys then
    items[#items + 1] = layout.paint("faint", ("... %d more"):format(count - #keys))
  end
  return braced(items, fills, ("  "):rep(depth), layout.width)
end

---@param value any
---@return boolean
local function prints_itself(value)
  local metatable = getmetatable(value)
  return metatable ~= nil and (type(metatable) ~= "table" or rawget(metatable, "__tostring") ~= nil)
end

---@param tensor tlua.Tensor
---@return string
local function show_inner_tensor(tensor)
  local is_whole, is_small = pcall(function()
    return tensor.ndim <= 1 and tensor.size <= MOST_INLINE
  end)
  return is_whole and is_small and tostring(tensor):gsub("%s+", " ") or inspect.summary(tensor)
end

function show(value, layout, depth)
  local kind = type(value)
  if kind == "string" then return depth == 0 and value or layout.paint("string", quoted(value)) end
  if kind == "table" and not prints_itself(value) then return show_table(value, layout, depth) end
  if tl.is_tensor(value) and depth > 0 then
    return layout.paint("tensor", "<" .. show_inner_tensor(value) .. ">")
  end
  local text = tostring(value)
  if kind == "number" or value == true or not value then return layout.paint("number", text) end
  local values, footer = text:match("^(.*)  (%w+ {.*)$")
  return tl.is_tensor(value) and values and values .. "  " .. layout.paint("faint", footer) or text
end

---@param value any
---@param width integer
---@param paint Paint
---@return string
function inspect.show(value, width, paint)
  return show(value, {paint = paint, width = width, open = {}, room = MOST_IN_ALL}, 0)
end

return inspect
