-- Finds and lays out the help for a name or a value.

local manual = require "lib.manual"
local native = require "lib.native"
local tl = require "tlua"

local help = {}

local WIDTH = 80

---@class Entry
---@field signature string
---@field sentence string
---@field example? string

---@type table<string, Entry>, table<string, string[]>
local entries, names_in = {}, {}
for _, group in ipairs(manual) do
  local names = {}
  for signature, sentence, example in group[2]:gmatch("([^\n]+)\n([^\n]+)\n([^\n]+)") do
    names[#names + 1] = signature:match(group[3] and "^[%w_.]+" or "^tl?%.([%w_.]+)")
    entries[names[#names]] = {signature = signature, sentence = sentence, example = example}
  end
  names_in[group[3] or group[1]] = names
end

local OPERANDS = {"a", "a, b", "a, b, c"}

--- Operands for an example, by arity. The first that an op accepts is used.
local SAMPLES = {
  {"{0.25, 0.5}", "{1, 6}"},
  {"{0.5, 3.0}, 2", "{1, 6}, 2"},
  {"{0.5, 3.0}, 2, 0.5", "{1, 6, 9}, 2, 7"},
}
local OWN_SAMPLES = {clip = "{1, 6, 9}, 2, 7", acosh = "{1.5, 2}", where = "{true, false}, 1, 0"}

---@param name string
---@param arity integer
---@return string?
local function example_of(name, arity)
  for _, operands in ipairs(OWN_SAMPLES[name] and {OWN_SAMPLES[name]} or SAMPLES[arity]) do
    if pcall(tl[name], assert(load("return " .. operands))()) then
      return ("tl.%s(%s)"):format(name, operands)
    end
  end
end

---@param name string
---@return Entry?
local function entry_for(name)
  local op = native.ops()[name]
  if op then
    local signature = ("tl.%s(%s) -> tensor"):format(name, OPERANDS[op.arity])
    return {signature = signature, sentence = op.help, example = example_of(name, op.arity)}
  end
  if entries[name] then return entries[name] end
  local plain = name:sub(-1) == "_" and native.members[name] and entry_for(name:sub(1, -2))
  if not plain then return nil end
  local call = name:sub(1, -2) .. "%((%b{})"
  return {
    signature = plain.signature:gsub("%(", "_(", 1),
    sentence = plain.sentence .. " This form writes the result into a.",
    example = plain.example and plain.example:gsub(call, name .. "(tl.tensor%1", 1),
  }
end

--- Breaks text into lines, of which all but the first start with the indent.
---@param text string
---@param indent string
---@return string
local function wrapped(text, indent)
  local column = #indent
  return (text:gsub("( ?)(%S+)", function(space, word)
    column = column + #space + #word
    if column <= WIDTH or space == "" then return nil end
    column = #indent + #word
    return "\n" .. indent .. word
  end))
end

---@return string
local function overview()
  local lines = {}
  for _, group in ipairs(manual) do
    local names = {table.unpack(names_in[group[3] or group[1]])}
    if group[1] == "Elementwise" then
      for name in pairs(native.ops()) do names[#names + 1] = name end
      table.sort(names)
    end
    local list = wrapped(table.concat(names, " "), (" "):rep(12))
    lines[#lines + 1] = ("%-12s%s"):format(group[1], list)
  end
  return table.concat(lines, "\n") .. [[


A function whose first argument is a tensor is also its method. Each elementwise
one has a form ending in _ that writes in place. Positions and axes count from
1, and t["2:-2, ::2"] or t[{{2, -2}, {}}] is a view with both ends included.
A module is loaded by its name, as in: local plot = require "tlua.plot"]]
end

---@param name string
---@return string
local function unknown(name)
  local similar, part = {}, name:lower():sub(1, 20)
  for _, known in ipairs {entries, native.ops()} do
    for other in pairs(known) do
      if other:lower():find(part, 1, true) or #other > 2 and part:find(other, 1, true) then
        similar[#similar + 1] = other
      end
    end
  end
  table.sort(similar)
  local hint = #similar > 0 and " Similar: " .. table.concat(similar, ", ") .. "." or ""
  return wrapped(("There is no help for '%s'.%s"):format(name:sub(1, 40), hint), "")
end

--- A module, if it has been loaded: the environment keeps those.
---@param name string
---@return table?
local function loaded(name) return _ENV["lib." .. name] end

---@param value any
---@return string?
local function name_of(value)
  local tables = {[""] = tl, ["cuda."] = tl.cuda, ["linalg."] = tl.linalg}
  for _, name in ipairs(native.modules) do tables[name .. "."] = loaded(name) end
  for prefix, functions in pairs(tables) do
    for name, known in pairs(functions) do
      if type(known) == "function" and rawequal(known, value) then return prefix .. name end
    end
  end
end

--- The help for a function, its name (alone, or after `tl.`, `t.` or `t:`), or a tensor.
---@param subject any
---@return string
function help.about(subject)
  if subject == nil or subject == "tl" or rawequal(subject, tl) then return overview() end
  if tl.is_tensor(subject) then return tl.explain(subject) end
  for part, group in pairs {cuda = "CUDA", linalg = "Linalg"} do
    if subject == part or subject == "tl." .. part or rawequal(subject, tl[part]) then
      return wrapped("tl." .. table.concat(names_in[group], ", tl."), "")
    end
  end
  for _, name in ipairs(native.modules) do
    if subject == name or subject == "tlua." .. name or rawequal(subject, loaded(name)) then
      local list = wrapped(table.concat(names_in[name], ", "), "  ")
      return ('local %s = require "tlua.%s"\n  %s'):format(name, name, list)
    end
  end
  local name = name_of(subject)
  if type(subject) == "string" then
    name = subject:sub(1, 100):match("[%w_]+%.[%w_]+$")
    if not entries[name] then name = subject:sub(1, 100):match("[^.:]*$") end
  end
  if not name then return ("There is no help for this %s."):format(type(subject)) end
  local entry = entry_for(name)
  if not entry then return unknown(name) end
  local example = entry.example and "\n  Example: " .. entry.example or ""
  return ("%s\n  %s%s"):format(entry.signature, wrapped(entry.sentence, "  "), example)
end

return help
