-- The device that the specs run on: the CPU, unless TLUA_SPEC_DEVICE names another. There, every
-- function that makes a tensor from nothing gets that device as its default, so a spec that does
-- not mention devices runs unchanged. Specs tagged #cpu are left out.

local tl = require "tlua"

local device = {name = os.getenv("TLUA_SPEC_DEVICE") or "cpu"}
device.is_gpu = device.name ~= "cpu"

local CREATORS = [[tensor zeros ones empty full range linspace eye frombytes
  rand randn randint randperm]]

local function has_options(value)
  if type(value) ~= "table" or getmetatable(value) then return false end
  for key in pairs(value) do
    if type(key) == "string" then return true end
  end
  return false
end

local function defaulting(create)
  return function(...)
    local arguments, options = table.pack(...), {device = device.name}
    if has_options(arguments[arguments.n]) then
      for key, value in pairs(arguments[arguments.n]) do options[key] = value end
    else
      arguments.n = arguments.n + 1
    end
    arguments[arguments.n] = options
    return create(table.unpack(arguments, 1, arguments.n))
  end
end

--- The creators as the library has them.
device.plain = {}
for name in CREATORS:gmatch("%S+") do
  device.plain[name] = tl[name]
  if device.is_gpu then tl[name] = defaulting(tl[name]) end
end

return device
