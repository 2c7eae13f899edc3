-- Lists the tensors that variables lead to, the largest first.

local inspect = require "lib.inspect"
local tl = require "tlua"

local MOST_ROWS, DEEPEST = 40, 8

---@class Found
---@field path string
---@field value any
---@field depth integer
---@field bytes? number

---@param bytes number
---@return string
local function size_text(bytes)
  for _, unit in ipairs {"B", "KB", "MB", "GB", "TB"} do
    if bytes < 1024 then return ("%.4g %s"):format(bytes, unit) end
    bytes = bytes / 1024
  end
  return ("%.4g PB"):format(bytes)
end

---@param path string?
---@param key any
---@return string
local function path_to(path, key)
  local is_name = type(key) == "string" and inspect.is_name(key)
  if is_name then return path and path .. "." .. key or key end
  local is_plain = type(key) == "string" or type(key) == "number"
  return ("%s[%s]"):format(path or "_G", is_plain and ("%q"):format(key) or type(key))
end

--- Nearest first, so that each tensor is found under its shortest path, and under `_` last.
---@param variables table
---@return Found[]
local function search(variables)
  local queue, seen, found = {{value = variables, depth = 0}}, {[_G] = true}, {}
  local function visit(parent, key, value)
    local is_tensor = tl.is_tensor(value)
    if seen[value] or not is_tensor and type(value) ~= "table" then return end
    seen[value] = true
    local list = is_tensor and found or queue
    list[#list + 1] = {path = path_to(parent.path, key), value = value, depth = parent.depth + 1}
  end
  for _, parent in ipairs(queue) do
    for key, value in next, parent.depth < DEEPEST and parent.value or {} do
      if parent.path or key ~= "_" then visit(parent, key, value) end
    end
    if not parent.path and variables._ then visit(parent, "_", variables._) end
  end
  return found
end

---@param tensor tlua.Tensor
---@return number
local function bytes_of(tensor)
  return tensor.size * ((tonumber(tensor.dtype:match("%d+")) or 8) / 8)
end

---@param variables table
---@return string
return function(variables)
  local rows, lines, widths = {}, {}, {0, 0}
  for _, row in ipairs(search(variables)) do
    local is_whole, bytes = pcall(bytes_of, row.value)
    if is_whole then row.bytes, rows[#rows + 1] = bytes, row end
  end
  table.sort(rows, function(a, b)
    return a.bytes > b.bytes or a.bytes == b.bytes and a.path < b.path
  end)
  local shown = {table.unpack(rows, 1, math.min(#rows, MOST_ROWS))}
  for _, row in ipairs(shown) do
    widths = {math.max(widths[1], #row.path), math.max(widths[2], #inspect.summary(row.value))}
  end
  for i, row in ipairs(shown) do
    local summary = inspect.summary(row.value)
    lines[i] = ("%s  %s  %9s%s"):format(row.path .. (" "):rep(widths[1] - #row.path),
      summary .. (" "):rep(widths[2] - #summary), size_text(row.bytes),
      tl.explain(row.value):find("\npending") and "  pending" or "")
  end
  if #rows > #shown then lines[#lines + 1] = ("... and %d more"):format(#rows - #shown) end
  collectgarbage()
  lines[#lines + 1] = ("%d tensor%s; %s of the CPU's memory in use, as views share theirs"):format(
    #rows, #rows == 1 and "" or "s", size_text(tl.memory().live))
  return table.concat(lines, "\n")
end
