-- Writes definitions for the Lua language server from tl.help: tlua write_types.lua FOLDER
-- They go in FOLDER/tlua.lua, and those of each module in a file such as FOLDER/tlua/plot.lua.
--
-- Lists can be spread and options can come anywhere in them, so every function also takes `...`.

local help = require "read_help"

local HEAD = [[
---@meta tlua

---@alias tlua.Values userdata|number|boolean|table

---@class tlua.Stream
---@field run fun(self: tlua.Stream, fn: function, ...: any): ...
---@field wait fun(self: tlua.Stream, other: tlua.Event|tlua.Stream): tlua.Stream
---@field event fun(self: tlua.Stream): tlua.Event
---@field sync fun(self: tlua.Stream): tlua.Stream
---@field done fun(self: tlua.Stream): boolean

---@class tlua.Event
---@field since fun(self: tlua.Event, earlier: tlua.Event): number
---@field sync fun(self: tlua.Event): tlua.Event
---@field done fun(self: tlua.Event): boolean

---@class tlua.Generator
---@field [string] fun(self: tlua.Generator, ...: any): any

---@class tlua.Tensor: userdata
---@field [integer|string|table] any
---@operator len: integer
---@operator unm: tlua.Tensor
---@operator bnot: tlua.Tensor]]

local MIDDLE = [[
local Tensor = {}

---@class tlua
---@field newaxis string
---@field ellipsis string
tl = {}

tl.cuda = {}
tl.linalg = {}]]

local RESULTS = {tensor = "tlua.Tensor", tensors = "tlua.Tensor[]", list = "any[]",
  reason = "string?", picture = "string?", iterator = "fun(): any, ...any",
  stream = "tlua.Stream", event = "tlua.Event", generator = "tlua.Generator"}
for name in ("boolean integer number string table"):gmatch("%S+") do RESULTS[name] = name end

local PARAMETERS = {}
for kind, names in pairs {
  ["tlua.Values"] = "t a values", ["tlua.Values?"] = "b c", ["number|boolean"] = "value",
  ["number|table"] = "shape positions strides axes axis axis2 parts from to first last step size "
    .. "count rows columns k offset seed limit",
  string = "bytes", ["string|table"] = "dtype device", ["function"] = "fn", boolean = "enabled",
  ["table|userdata"] = "vectors", table = "shapes", any = "anything",
} do
  for name in names:gmatch("%S+") do PARAMETERS[name] = kind end
end

--- Parameters after an optional one are optional too.
---@param name string
---@param owner string what comes before the name
---@return string
local function definition(name, owner)
  local signature, sentence, example = help.entry(name)
  local comment = ("--- `%s`\n---\n--- %s\n--- Example: %s"):format(signature,
    sentence:gsub("\n", "\n--- "), example)
  local is_method = owner == "Tensor:"
  local lines, names, mark = {comment}, {}, ""
  local listed = signature:match("%b()"):gsub("%b{}", "")
  for bracket, parameter in listed:gmatch("(%[?)([%w_]+)") do
    local kind = PARAMETERS[parameter] or "any"
    if bracket == "[" and name ~= "range" or parameter == "last" then mark = "?" end
    local is_keyword = not load("local " .. parameter)
    names[#names + 1] = is_keyword and "_" .. parameter or parameter
    if #names > 1 or not is_method then
      lines[#lines + 1] = ("---@param %s%s %s"):format(names[#names], mark, kind)
    end
  end
  names[#names + 1] = "..."
  lines[#lines + 1] = "---@param ... any"
  for result in (signature:match("%-> (.*)") or ""):gmatch(" ?([^,]+)") do
    lines[#lines + 1] = "---@return " .. (RESULTS[result] or "any")
  end
  lines[#lines + 1] = ("function %s%s(%s) end"):format(owner, name,
    table.concat(names, ", ", is_method and 2 or 1))
  return table.concat(lines, "\n")
end

local parts = {HEAD}
for event in ("add sub mul div idiv mod pow band bor bxor shl shr"):gmatch("%S+") do
  parts[#parts + 1] = ("---@operator %s(tlua.Values): tlua.Tensor"):format(event)
end
local groups = help.groups()
local properties = groups[1]
for _, name in ipairs(properties.names) do
  local result = help.entry(name):match("%-> (%w+)")
  parts[#parts + 1] = ("---@field %s %s"):format(name, RESULTS[result] or "any")
end
parts[#parts + 1] = MIDDLE

--- The sorted names of the functions in tables, each after its table's prefix.
---@param tables table<string, table>
---@return string[]
local function names_in(tables)
  local names = {}
  for prefix, functions in pairs(tables) do
    for name, value in pairs(functions) do
      if type(value) == "function" then names[#names + 1] = prefix .. name end
    end
  end
  table.sort(names)
  return names
end

---@param module string
---@param pieces string[]
---@param variable string
local function write(module, pieces, variable)
  local file <close> = assert(io.open(("%s/%s.lua"):format(arg[1], module:gsub("%.", "/")), "w"))
  assert(file:write(table.concat(pieces, "\n"), "\n\nreturn ", variable, "\n"))
end

local tensor = tl.tensor {1}
for _, name in ipairs(names_in {[""] = tl, ["cuda."] = tl.cuda, ["linalg."] = tl.linalg}) do
  parts[#parts + 1] = "\n" .. definition(name, "tl.")
  if tl[name] and tensor[name] then parts[#parts + 1] = "\n" .. definition(name, "Tensor:") end
end
write("tlua", parts, "tl")

-- The modules are not loaded, as a build without a module's library cannot load it.
for _, group in ipairs(groups) do
  if group.module then
    local variable = group.title:lower()
    local pieces = {("---@meta %s\n\nlocal %s = {}"):format(group.module, variable)}
    for _, name in ipairs(group.names) do pieces[#pieces + 1] = "\n" .. definition(name, "") end
    write(group.module, pieces, variable)
  end
end
