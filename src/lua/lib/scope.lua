-- Compiles the prompt's entries, so that a local of one is still a local in the next.
--
-- An entry that declares locals is made to end with a closure that mentions each of its names.
-- Those that turn out to be upvalues are its locals. A later entry is compiled inside declarations
-- of the same names, and its upvalues are joined to that closure's, so functions still share them.

local is_name = require("lib.inspect").is_name

local CHUNK_NAME, KEEP = "=stdin", "tlua_keep_locals"

---@class Scope
---@field debug table Lua's debug library
---@field cells table<string, function> for each local, a function that has it as its one upvalue
local Scope = {}
Scope.__index = Scope

--- Each word that could be a variable, once.
---@param text string
---@return string[]
local function names_in(text)
  local names, seen = {}, {_ = true, _ENV = true}
  for word in text:gmatch("[%a_][%w_]*") do
    if not seen[word] and #word < 256 and is_name(word) then names[#names + 1] = word end
    seen[word] = true
  end
  return names
end

--- A holder of its own, so that a local does not keep the others of its entry alive.
---@param closure function
function Scope:keep(closure)
  for index = 1, math.maxinteger do
    local name = self.debug.getupvalue(closure, index)
    if not name then return end
    if name ~= "_ENV" then
      local value = nil
      local function holder() return value end
      self.debug.upvaluejoin(holder, 1, closure, index)
      self.cells[name] = holder
    end
  end
end

--- Lua puts the value of a constant in place of its name, so it is copied to a plain local first.
---@param code string
---@param names string[]
---@return string
local function ending_for(code, names)
  local copies, mentions = {}, {}
  for i, name in ipairs(names) do
    local may_be_constant = code:find("%f[%w_]" .. name .. "%s*<%s*const")
    if may_be_constant and not load(code .. "\n;" .. name .. " = 1") then
      copies[#copies + 1] = ("local %s = %s"):format(name, name)
    end
    mentions[i] = ("do local _ = %s end"):format(name)
  end
  return ("\n;%s %s(function() %s end)"):format(table.concat(copies, " "), KEEP,
    table.concat(mentions, " "))
end

---@param chunk function
---@return function
function Scope:join(chunk)
  for index = 1, math.maxinteger do
    local name = self.debug.getupvalue(chunk, index)
    local cell = self.cells[name]
    if not name then break end
    if cell then self.debug.upvaluejoin(chunk, index, cell, 1) end
  end
  return chunk
end

--- Like load. Line numbers stay as they were typed.
---@param code string
---@return function?, string?
function Scope:load(code)
  local plain, problem = load(code, CHUNK_NAME, "t")
  if not plain then return nil, problem end
  local names, known = names_in(code), {KEEP}
  for _, name in ipairs(names) do known[#known + 1] = self.cells[name] and name or nil end
  local declares = code:find("%f[%w_]local%f[^%w_]") and load(code .. "\n;;do end") ~= nil
  if #known == 1 and not declares then return plain end
  local wrapper
  wrapper, problem = load(("local %s = ...; return function(...) %s%s\nend"):format(
    table.concat(known, ", "), code, declares and ending_for(code, names) or ""), CHUNK_NAME, "t")
  if not wrapper then return nil, problem end
  return self:join(wrapper(function(closure) self:keep(closure) end))
end

--- What each name means here. Metamethods of the globals are not called.
---@return table<any, any>
function Scope:variables()
  local values = {}
  for name, value in next, _G do values[name] = value end
  for name, cell in pairs(self.cells) do values[name] = cell() end
  return values
end

---@param debug table Lua's debug library
---@return Scope
return function(debug) return setmetatable({debug = debug, cells = {}}, Scope) end
