-- Copies nested tables of parameters, whatever their keys.

local refuse = require("lib.native").refuse
local tl = require "tlua"

local tree = {}

local DEEPEST = 100

---@alias Replace fun(leaf: any, path: any[]): any

---@param value any
---@param replace Replace
---@param keeps_rest boolean
---@param path any[]
---@return any
local function mapped(value, replace, keeps_rest, path)
  if type(value) == "number" or tl.is_tensor(value) then return replace(value, path) end
  if type(value) ~= "table" then
    if keeps_rest then return value end
    return nil
  end
  if #path >= DEEPEST then
    refuse("grad", "a table contains itself, or is nested over %d deep", DEEPEST)
  end
  local copy = {}
  for key, item in next, value do
    path[#path + 1] = key
    copy[key] = mapped(item, replace, keeps_rest, path)
    path[#path] = nil
  end
  local metatable = keeps_rest and getmetatable(value)
  return type(metatable) == "table" and setmetatable(copy, metatable) or copy
end

--- A copy with each tensor and number replaced, and the other values and metatables as they were.
---@param value any
---@param replace Replace
---@return any
function tree.copy(value, replace) return mapped(value, replace, true, {}) end

--- The same with nothing but the replacements.
---@param value any
---@param replace Replace
---@return any
function tree.leaves(value, replace) return mapped(value, replace, false, {}) end

return tree
