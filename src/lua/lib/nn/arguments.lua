-- Reads the arguments and options of tlua.nn's functions, and refuses what is wrong with them.

local native = require "lib.native"
local plain = require "lib.arguments"
local tl = require "tlua"

local is_tensor = tl.is_tensor

local arguments = {
  refuse = plain.refuse,
  expected = plain.expected,
  count = plain.count,
  flag = plain.flag,
}

local LARGEST, NO_OPTIONS = 0x7fffffff, {}

---@class Signature
---@field most integer arguments
---@field known string the options' names
---@field is_known table<string, boolean>
---@field body function

---@param signature Signature
---@param given table
---@return boolean
local function has_only_options(signature, given)
  for key in pairs(given) do
    if not signature.is_known[key] then return false end
  end
  return true
end

--- Runs the body on the named fields of the last argument, and then the arguments without them.
---@param signature Signature
---@param ... any
---@return any
local function run(signature, ...)
  local count = select("#", ...)
  if count <= signature.most and (count == 0 or type((select(count, ...))) ~= "table") then
    return signature.body(NO_OPTIONS, ...)
  end
  local given, options = {...}, NO_OPTIONS
  while count > 0 and given[count] == nil do count = count - 1 end
  local last = given[count]
  if type(last) == "table" and count > 1 and has_only_options(signature, last) then
    options, count = last, count - 1
  elseif type(last) == "table" then
    options = {}
    given[count] = plain.split(last, signature.known, options)
  end
  if count > signature.most then
    plain.refuse("takes at most %d arguments and its options, got %d", signature.most, count)
  end
  return signature.body(options, table.unpack(given, 1, count))
end

--- A function whose errors name it, and point to the line that called it.
---@param name string
---@param most integer arguments
---@param known string its options
---@param body fun(options: table, ...: any): any
---@return function
function arguments.define(name, most, known, body)
  local listed = known ~= "" and known or "none"
  local signature = {most = most, known = listed, is_known = {}, body = body}
  for option in known:gmatch("%S+") do signature.is_known[option] = true end
  return function(...)
    local succeeded, result = pcall(run, signature, ...)
    if succeeded then return result end
    if type(result) ~= "string" then error(result, 0) end
    local inner, rest = result:gsub("^[^\n]-:%d+: ", ""):match("^([%w_]*:? ?)(.*)$")
    if inner == name .. ": " or inner == "conv2d: " then inner = "" end
    native.refuse("nn." .. name, "%s", inner .. rest)
  end
end

---@param dtype string
---@return boolean
function arguments.is_float(dtype) return dtype:find("float", 1, true) ~= nil end

--- A number or nested table becomes a tensor, on the device of `beside` if that is one.
---@param value any
---@param what string
---@param beside any
---@return any
function arguments.tensor(value, what, beside)
  if is_tensor(value) then return value end
  if type(value) ~= "table" and type(value) ~= "number" then
    plain.expected(what, "a tensor", value)
  end
  if is_tensor(beside) then return tl.tensor(value, {device = beside.device}) end
  return tl.tensor(value)
end

--- The same, taking the dtype too if that is a float.
---@param value any
---@param what string
---@param beside any
---@return any
function arguments.values(value, what, beside)
  if is_tensor(value) then return value end
  local tensor = arguments.tensor(value, what, beside)
  local follows = is_tensor(beside) and arguments.is_float(beside.dtype)
  return follows and tensor:astype(beside.dtype) or tensor
end

---@param shape integer[]
---@return string
function arguments.text(shape) return "{" .. table.concat(shape, ", ") .. "}" end

--- Whether `part` is the axes of `whole` after the first `skipped`, as far as it goes.
---@param part integer[]
---@param whole integer[]
---@param skipped integer
---@return boolean
function arguments.matches(part, whole, skipped)
  for axis = 1, #part do
    if part[axis] ~= whole[skipped + axis] then return false end
  end
  return true
end

--- Numbers for the height and the width, from one for both or a list of two.
---@param value any
---@param what string
---@param least integer
---@return integer, integer
function arguments.pair(value, what, least)
  if math.type(value) == "integer" and value >= least and value <= LARGEST then
    return value, value
  end
  local down, across = value, value
  if type(value) == "table" then
    if #value ~= 2 then plain.expected(what, "a number or {height, width}", value) end
    down, across = value[1], value[2]
  end
  return plain.count(down, what, least, LARGEST), plain.count(across, what, least, LARGEST)
end

---@param value any
---@param what string
---@param least number
---@param most number
---@return number
function arguments.number(value, what, least, most)
  local is_within = type(value) == "number" and value >= least and value <= most
  if not is_within then
    plain.expected(what, ("a number from %g to %g"):format(least, most), value)
  end
  return value
end

--- One of the choices, which is the first if the option is not given.
---@param value any
---@param what string
---@param choices string[]
---@return string
function arguments.choice(value, what, choices)
  for _, choice in ipairs(choices) do
    if value == nil or value == choice then return choice end
  end
  return plain.expected(what, "one of " .. table.concat(choices, ", "), value)
end

--- Draws from the generator of the options, or else from the Lua state's own stream.
---@param kind "rand"|"randn"
---@param shape integer[]
---@param where {dtype: string?, device: string?}
---@param generator any
---@return any
function arguments.draw(kind, shape, where, generator)
  if generator == nil then return tl[kind](shape, where) end
  if type(generator) ~= "userdata" or getmetatable(generator) ~= "generator" then
    plain.expected("generator", "from tl.generator", generator)
  end
  return generator[kind](generator, shape, where)
end

return arguments
