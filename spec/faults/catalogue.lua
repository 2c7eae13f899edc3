-- Every public function, with arguments that it accepts and the names of its options. The modules'
-- own come from running the examples in their help, so a new function is listed with no work here.

local nn = require "tlua.nn"
local optim = require "tlua.optim"
local tl = require "tlua"

---@class Callable
---@field name string
---@field names string any of which may start its errors, with a space between
---@field body function
---@field arguments table with their count as `n`
---@field options string[]

---@type Callable[]
local catalogue = {}

-- These steer the whole process, so safety_spec.lua has them.
local LEFT_OUT = {threads = true, set_memory_limit = true, fusion = true}

-- The files are in a folder of the host's.
local OWN_EXAMPLES = {save = 'tl.save("a.npy", tl.eye(2))', load = 'tl.load("a.npy")'}
local FILE_OPTIONS = "format compress metadata indent quality device flat null columns text header "
  .. "skip footer delimiter decimal missing dtype"

local function words(text)
  local list = {}
  for word in text:gmatch("[%w_]+") do list[#list + 1] = word end
  return list
end

--- A copy that shares no table or tensor with the value.
local function copy(value)
  if tl.is_tensor(value) then return value:clone() end
  if type(value) ~= "table" or getmetatable(value) then return value end
  local made = {}
  for key, item in pairs(value) do made[key] = copy(item) end
  return made
end

local function loaded(code)
  local scope = setmetatable({tl = tl, nn = nn, optim = optim, print = type}, {__index = _G})
  return load("return " .. code, code, "t", scope) or assert(load(code, code, "t", scope))
end

--- The arguments of the example's first call of a function.
local function arguments_in(example, body)
  local thread, arguments = coroutine.create(loaded(example)), nil
  debug.sethook(thread, function()
    local call = debug.getinfo(2, "fru")
    if arguments or call.func ~= body then return end
    arguments = {n = 0}
    for _, range in ipairs {{1, call.ntransfer, 1}, {-1, -math.huge, -1}} do
      for index = range[1], range[2], range[3] do
        local name, value = debug.getlocal(2, index)
        if not name then break end
        arguments.n = arguments.n + 1
        arguments[arguments.n] = copy(value)
      end
    end
  end, "c")
  assert(coroutine.resume(thread))
  return arguments
end

--- A function lists them when it is given one that it does not know.
local function options_of(body, arguments)
  local given = copy(arguments)
  local last = given[given.n]
  if type(last) ~= "table" or #last > 0 then given.n = given.n + 1 end
  given[given.n] = {no_such_option = true}
  local _, message = pcall(body, table.unpack(given, 1, given.n))
  return words((tostring(message):match("known: ([^)]*)") or ""):gsub("^none$", ""))
end

local function add(name, names, body, arguments, options)
  catalogue[#catalogue + 1] = {name = name, names = names, body = body,
    arguments = arguments, options = options or options_of(body, arguments)}
end

local function add_module(prefix, functions)
  for name, body in pairs(functions) do
    if type(body) == "function" and not LEFT_OUT[name] and not OWN_EXAMPLES[name] then
      local example = assert(tl.help(prefix .. name):match("Example: (.*)"), name)
      add(prefix .. name, name, body, (assert(arguments_in(example, body), name)))
    end
  end
end

local function add_files()
  for _, format in ipairs(words "npy npz safetensors json idx png jpeg csv") do
    local path, data = "a." .. format, tl.ones {2, 3, dtype = "uint8"}
    if format == "npz" or format == "safetensors" then data = {a = data, b = {1, "x"}} end
    tl.save("kept." .. format, data)
    add("save " .. format, "save", tl.save, table.pack(path, data), words(FILE_OPTIONS))
    add("load " .. format, "load", tl.load, table.pack("kept." .. format), words(FILE_OPTIONS))
  end
end

local function add_generator()
  local generator = tl.generator(1)
  for _, row in ipairs(table.move(catalogue, 1, #catalogue, 1, {})) do
    local name = row.name:match("^tl%.(%w+)$")
    if name and generator[name] then
      local arguments = table.pack(generator, table.unpack(row.arguments, 1, row.arguments.n))
      add("generator:" .. name, name, generator[name], arguments)
    end
  end
end

-- What the help has no entry for: the names in its errors, code, and arguments a, b and c. Where
-- the code starts with `t`, that is a, or a matrix if a is no tensor.
local MATRIX = "tl.range(6.0):reshape(2, 3)"
local PHRASES = {
  {"index", "t[b]", MATRIX .. ", {{1, 2}, 2}"},
  {"index", "t[b]", MATRIX .. ", {tl.tensor {2, 1}, tl.tensor {true, false, true}}"},
  {"index assign", "t[b] = c", MATRIX .. ", {{1, 2}, 2}, {1, 2}"},
  {"index assign", "t[b] = c", MATRIX .. ", {tl.tensor {2, 1}}, {1, 2, 3}"},
  {"T mT shape strides", "t.shape, t.strides, t.mT, t.T", MATRIX},
  {"#", "#t", MATRIX},
  {"pairs", "pairs(t)(b, c)", MATRIX .. ", " .. MATRIX .. ", 1"},
  {"close", "local _ <close> = t", MATRIX},
  {"==", "t == b", MATRIX .. ", " .. MATRIX},
  {"< <=", "t < b, t <= b", "tl.ones(1), 2"},
  {"neg bnot", "-t, ~t", "tl.range(3)"},
  {"grad", "tl.grad(function(p) return p[1] * 2 end) {tl.tensor(1.0), a}",
    "{w = 1.0, {tl.ones(2)}}"},
  {"grad", "tl.grad(function(p) return a == 1 and p:sum() or a, b end)(tl.ones(2))", "1, 2"},
  {"step", "optim.adam {w = tl.ones(2), {tl.ones(1)}}:step(a)", "{w = tl.ones(2), {tl.ones(1)}}"},
  {"step", "local o = optim.adam {tl.ones(2)}; o.step(a == 1 and o or a, b)", "1, {tl.ones(2)}"},
  {"restore", "local o = optim.sgd {tl.ones(2)}; o.restore(a == 1 and o or a, b)",
    "1, {steps = 1}"},
  {"restore step", "local o = optim.adam {tl.ones(2)}; o:restore(a); o:step {tl.ones(2)}",
    "optim.adam {tl.ones(2)}.state"},
  {"step", "local o = optim.adam {tl.ones(2)}; o.lr = a; o:step {tl.ones(2)}", "0.5"},
}
local OPERATORS = "+ add - sub * mul / div // idiv % mod ^ pow & band | bor ~ bxor << shl >> shr"
for symbol, name in OPERATORS:gmatch("(%S+) (%S+)") do
  PHRASES[#PHRASES + 1] = {name, "t " .. symbol .. " b", "tl.range(3), 2"}
end

local function add_phrases()
  for _, row in ipairs(PHRASES) do
    local start = "local a, b, c = ...; local t = tl.is_tensor(a) and a or " .. MATRIX .. "; "
    local is_statement = not load("return " .. row[2])
    local body = loaded(start .. (is_statement and "" or "return ") .. row[2])
    add(row[2], row[1], body, table.pack(loaded(row[3])()), {})
  end
end

--- Call it in the host's folder.
---@return Callable[]
local function list()
  for prefix, functions in pairs {["tl."] = tl, ["tl.linalg."] = tl.linalg, ["nn."] = nn,
    ["optim."] = optim} do
    add_module(prefix, functions)
  end
  table.sort(catalogue, function(a, b) return a.name < b.name end)
  add_generator()
  add_files()
  add_phrases()
  return catalogue
end

return {list = list, copy = copy, loaded = loaded}
