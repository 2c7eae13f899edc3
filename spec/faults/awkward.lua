-- Values that a function may not expect, by kind. Each is the code that makes one, so that a
-- failure can be shown as a line to run.

local function lines(text)
  local list = {}
  for line in text:gmatch("[^\n|]+") do list[#list + 1] = line:match("^%s*(.-)%s*$") end
  return list
end

local awkward = {}

awkward.number = lines [[
0 | 1 | 2 | 3 | -1 | -2 | 16 | 17 | 300 | 70000 | (1 << 31) - 1 | 1 << 31 | 1 << 32 | 1 << 40
1 << 62 | -(1 << 62) | math.maxinteger | math.maxinteger - 1 | math.mininteger
math.mininteger + 1 | 0.5 | -0.0 | 2.0 | 5e-324 | 2.0 ^ 63 | 1e308 | -1e308 | 0 / 0 | math.huge
-math.huge]]

awkward.string = lines [[
"" | "1" | "abc\0def" | "%s%n" | ("x"):rep(5000) | "::-1" | "2:1" | "..., new" | ("new,"):rep(40)
"::9223372036854775807" | "-9223372036854775808:" | "float32" | "bfloat16" | "bool" | "uint64"
"int8" | "cpu" | "cuda:99999999999" | "big" | "ii->i" | "...,...->..." | "i,j" | "reflect"
"wrap" | "edge" | "same" | "valid" | "right" | "complete" | "nuc" | "none" | "tanh" | "csv"
"json" | ","]]

awkward.table = lines [[
{} | {{}} | {{}, {}} | {1} | {1, 2} | {2, 1, 3} | {1, 1} | {{1, 2}, {3}} | {{1, 2}, 3} | {1, "x"}
{1, nil, 3} | {[0] = 1} | {[1.5] = 1} | {[{}] = 1} | {[1 << 62] = 1} | {x = 1} | {true, false}
{{1.5, 2, 3}, {4, 5, 6}} | {0, 1 << 62} | {1 << 32, 1 << 32} | {math.mininteger, math.maxinteger}
{0 / 0, math.huge} | cyclic() | cyclic("w") | nested(16, 1) | nested(17, 1) | nested(300, 1)
nested(20000, 1) | nested(12, 40) | nested(12, 40, {}) | repeated(1, 16) | repeated(1, 17)
repeated(2, 16) | repeated("new", 40) | repeated(tl.ones(2), 300) | sparse() | {freed(), freed()}
{tl.ones(2), tl.ones(3)} | {huge(1 << 62), huge(1 << 62)}
{tl.ones(0, 1 << 62), tl.ones(0, 1 << 62)} | hostile {} | hostile {1, 2} | hostile {tl.ones(2)}
endless()]]

awkward.tensor = lines [[
tl.range(6):reshape(2, 3) | tl.range(3):astype(dtype) | tl.rand(3, 2).T | tl.eye(2):astype(dtype)
tl.tensor(2):astype(dtype) | tl.ones {1, dtype = dtype} | tl.zeros {2, 2, dtype = dtype}
tl.tensor {0 / 0, math.huge, -0.0} | tl.full({2, 2}, 0 / 0) | tl.full({3, 3}, math.huge)
tl.full({2, 2}, 1e308) | tl.tensor {math.mininteger, -1, math.maxinteger}
tl.tensor {1 << 62, 1 << 62} | tl.tensor {-1, 1}:astype("uint64") | tl.ones {0, dtype = dtype}
tl.ones(0, 0) | tl.ones(0, 3) | tl.ones {2, 0, dtype = dtype} | tl.ones(0, 1 << 40)
tl.ones {1 << 40, 0, dtype = dtype} | tl.ones(1 << 40, 0, 0) | tl.ones(0, 1 << 29, 1 << 29)
tl.ones(0, 2, 4, 4) | tl.ones(1 << 40, 2, 0, 4) | tl.ones(1 << 40, 0, 4, 4)
tl.ones(repeated(1, 16)):astype(dtype) | tl.ones(2, 2, table.unpack(repeated(1, 14)))
tl.ones(repeated(1, 15)) | tl.range(3):broadcast_to(2, 3) | tl.range(5)["::-1"]:windows(3)
tl.ones {1400, 3, dtype = dtype} + 1 | tl.ones(2, 2, 4, 4):flip() | freed() | host.revoked()
huge(1 << 20) | huge(1 << 40) | huge(1 << 59) | huge(1 << 40, 2) | huge(2, 1 << 40)
huge(1 << 40, 3) | huge(1 << 25, 1 << 25) | huge(1000, 1000) | huge(1 << 40, 2, 2)
huge(1 << 40, 2, 4, 4) | huge(1, 2, 1 << 25, 1 << 25) | huge(1, 1 << 40, 3, 3)
huge(repeated(8, 16)) | tl.ones(1 << 16):windows(1 << 15):windows(1 << 14) | huge(1 << 40) + 1]]

awkward.other = lines [[
nil | nil | true | true | false | io.stdout | coroutine.create(print) | tl.generator(1) | raise
function() end | function(...) return ... end | function() return {} end
function() while 1 do end end]]

-- What that code can call.
local tl = require "tlua"
local scope = setmetatable({tl = tl, host = require "host", dtype = "float64"}, {__index = _G})

function scope.raise() error("the script's own error", 0) end

function scope.repeated(value, count)
  local list = {}
  for i = 1, count do list[i] = value end
  return list
end

function scope.nested(depth, width, leaf)
  local value = leaf or 1
  for _ = 1, depth do value = scope.repeated(value, width) end
  return value
end

function scope.cyclic(key)
  local list = {}
  list[key or 1], list[key or 2] = list, list
  return list
end

--- A table of 62 items whose length is 2^61.
function scope.sparse()
  local fields = {}
  for power = 61, 0, -1 do fields[#fields + 1] = ("[%d] = 1"):format(1 << power) end
  return load("return {" .. table.concat(fields, ",") .. "}")()
end

function scope.hostile(list)
  local raise = scope.raise
  return setmetatable(list, {__index = raise, __newindex = raise, __len = raise, __pairs = raise,
    __tostring = raise, __eq = raise, __call = raise})
end

function scope.endless()
  local function one() return 1 end
  return setmetatable({}, {__index = one, __len = function() return math.maxinteger end})
end

function scope.freed()
  local tensor = tl.ones(2, 3)
  tensor:free()
  return tensor
end

function scope.huge(...) return tl.tensor(1):astype(scope.dtype):broadcast_to(...) end

local DTYPES = lines "bool|int8|uint16|int64|int64|uint64|float16|bfloat16|float32|float64|float64"
local KINDS = lines "number|string|table|tensor|other"
local makers = {}

local function pick(list) return list[math.random(#list)] end

--- The code for a value, more often than not of the same kind as the given one, and its maker.
---@param model any
---@return string, fun(): any
return function(model)
  local kind = tl.is_tensor(model) and "tensor" or model == nil and "number" or type(model)
  if kind == "table" and math.random(2) == 1 then kind = "tensor" end
  local code = pick(math.random(5) > 2 and awkward[kind] or awkward[pick(KINDS)])
  local dtype = pick(DTYPES)
  makers[code] = makers[code] or assert(load("return " .. code, "=awkward", "t", scope))
  local shown = (code:find("dtype") or code:find("huge%(")) and code .. " in " .. dtype or code
  return shown, function()
    scope.dtype = dtype
    local made, value = pcall(makers[code])
    if made then return value end
  end
end
