-- Writes whole programs into a trial's case, one statement at a time, choosing each by the shapes
-- and dtypes that the variables have by then. Reads are rare and late, so that results are still
-- pending when writes, frees and collections happen around them.

local dtypes = require "spec.support.reference.dtypes"
local formulas = require "spec.support.reference.formulas"
local generate = require "spec.support.generate"
local keys = require "spec.support.keys"
local operands = require "spec.support.operands"

local random, pick, chance = math.random, generate.pick, generate.chance
local list, source = generate.list, generate.source

local programs = {}

local MOST_VARIABLES = 7

local PALETTES = {
  {"float64"}, {"float32"}, {"float32"}, {"int32"}, {"int64"}, {"uint8"}, {"uint64", "uint16"},
  {"float32", "float64"}, {"float16", "float32"}, {"bfloat16", "int8"},
  {"int16", "uint32", "float64"}, {"bool", "int32"},
}

local COMMON_OPS = {"add", "add", "sub", "sub", "mul", "neg"}
local LOSES_VALUES = {test = true, logical = true, float = true}

-- Ops that read a sign bit are left out, as that of a NaN may be either.
local ALL_OPS, EXACT_OPS = {}, {}
for _, name in ipairs(operands.names) do
  if name ~= "signbit" and name ~= "copysign" then
    ALL_OPS[#ALL_OPS + 1] = name
    if not formulas[name].ulps then EXACT_OPS[#EXACT_OPS + 1] = name end
  end
end

local Program = {}
Program.__index = Program

-- Favours the newest, and the larger, as slices would otherwise shrink all below the thresholds.
function Program:any_variable()
  local name, rival = chance(0.3) and self.names[#self.names] or pick(self.names), pick(self.names)
  if self.case:variable(rival).size > 1.5 * self.case:variable(name).size and chance(0.7) then
    name = rival
  end
  return name, self.case:variable(name)
end

function Program:forget(name)
  for i, known in ipairs(self.names) do
    if known == name then table.remove(self.names, i) end
  end
end

-- Binds a fresh name, or an old one, which turns its tensor into garbage.
function Program:bind(expression)
  self.count = self.count + 1
  local name = (#self.names >= MOST_VARIABLES or #self.names > 2 and chance(0.2))
    and pick(self.names) or "v" .. self.count
  if not self.case:run("%s = %s", name, expression) then return end
  self:forget(name)
  self.names[#self.names + 1] = name
end

local function shortened(shape)
  local few = chance(0.75)
  return list(#shape, function(axis)
    local length = shape[axis]
    return math.max(1, few and length - random(0, 2) or pick {length, length // 2, random(length)})
  end)
end

-- A variable or a part of one, with the part's shape.
function Program:any_part()
  local name, t = self:any_variable()
  if chance(0.45) then return name, t.shape, t end
  local shape = shortened(t.shape)
  return name .. keys.cutting(t.shape, shape), shape, t
end

-- A view of some variable that broadcasts to the shape.
function Program:fitted(shape)
  local text, t = self:any_variable()
  local own = t.shape
  if source(own) == source(shape) and chance(0.7) then return text end
  if #own > 1 and chance(0.2) then
    local order = generate.shuffled(#own)
    text = text .. ":permute" .. source(order)
    own = list(#own, function(i) return t.shape[order[i]] end)
  end
  while #own > #shape do
    text, own = ("%s[%d]"):format(text, random(own[1])), {table.unpack(own, 2)}
  end
  return text .. keys.cutting(own, list(#own, function(axis)
    local wanted = shape[#shape - #own + axis]
    return wanted <= own[axis] and chance(0.95) and wanted or 1
  end))
end

function Program:operand(shape, depth)
  if chance(0.2) then return source(random(5)) end
  return self:expression(self:fitted(shape), shape, random(0, depth))
end

function Program:op()
  return chance(0.65) and pick(COMMON_OPS) or pick(self.exact and EXACT_OPS or ALL_OPS)
end

-- Builds on `first`, and so has at least its shape.
function Program:expression(first, shape, depth)
  if depth == 0 then return first end
  local name, arguments = self:op(), {self:expression(first, shape, depth - 1)}
  local formula = formulas[name]
  for i = 2, formula.arity do arguments[i] = self:operand(shape, depth - 1) end
  if name == "sub" and arguments[1] == arguments[2] then name = "add" end
  if formula.rule == "select" then
    arguments[1] = arguments[1] .. ":gt(1)"
  elseif formula.rule == "bitwise" or formula.rule == "shift" or name == "clip" then
    for i, text in ipairs(arguments) do
      arguments[i] = tonumber(text) and text or text .. ':astype("int32")'
    end
  elseif formula.rule == "division" and not tonumber(arguments[2]) and chance(0.8) then
    arguments[2] = arguments[2] .. ":maximum(1)"
  end
  local text = operands.call(name, arguments)
  -- Adding 0 settles the sign of a zero that the op leaves open.
  if self.exact and formula.any_zero then return text .. ":add(0)" end
  -- A mask, or a mass of NaNs, would hide what went wrong before it.
  if chance(0.2) or not LOSES_VALUES[formula.rule] then return text end
  return ("tl.where(%s:isfinite(), %s, 1):add(%s)"):format(text, text, first)
end

-- The same values, in a dtype that a write into `t` usually takes.
local function writable_to(t, text)
  return tonumber(text) and text or chance(0.6) and ("%s:astype(%q)"):format(text, t.dtype) or text
end

local function element_of(shape)
  return table.concat(list(#shape, function(axis) return random(shape[axis]) end), ", ")
end

local statements = {}

function statements:create()
  self:bind(("%s%s"):format(generate.storage_and_view(pick(self.palette), self.shape, "moderate")))
end

function statements:view()
  local text, shape = self:any_part()
  local last = shape[#shape]
  self:bind(text .. pick {
    keys.cutting(shape, shortened(shape)),
    ":permute" .. source(generate.shuffled(#shape)),
    (":flip(%d)"):format(random(#shape)),
    #shape > 1 and ("[%d]"):format(random(shape[1])) or '["new"]',
    last % 2 == 0 and last > 2 and ":windows(2, -1, 2)" or ":flip()",
  })
end

function statements:compute()
  local text, shape = self:any_part()
  self:bind(self:expression(text, shape, random(3)))
end

-- Whether a reshape copies depends on how a result is laid out, so it is only read.
function statements:view_pending()
  local text, shape = self:any_part()
  self:bind(self:expression(text, shape, 1) .. pick {
    keys.cutting(shape, shortened(shape)),
    ":permute" .. source(generate.shuffled(#shape)),
    (":reshape%s:reshape%s:positive()"):format(source(keys.regrouped(shape)), source(shape)),
    (":flatten():sub(1):reshape%s:neg()"):format(source(shape)),
    (":broadcast_to%s:neg()[2]"):format(source {2, table.unpack(shape)}),
  })
end

function statements:copy()
  self:bind(self:any_part() .. pick {":clone()", (":astype(%q)"):format(pick(self.palette))})
end

function statements:assign()
  local name, t = self:any_variable()
  local shape = chance(0.3) and t.shape or shortened(t.shape)
  local value = chance(0.7) and self:expression(self:fitted(shape), shape, random(0, 2))
    or self:operand(shape, 1)
  self.case:run("%s%s = %s", name, keys.cutting(t.shape, shape), writable_to(t, value))
end

function statements:update()
  local text, shape, t = self:any_part()
  self.case:run("%s:%s_(%s)", text, pick {"add", "add", "sub", "mul"},
    writable_to(t, self:operand(shape, 1)))
end

-- Reads and writes nearly all of one tensor, which is when the gate swaps buffers.
function statements:stencil()
  local name, t = self:any_variable()
  local inner = list(t.ndim, function(axis) return math.max(1, t.shape[axis] - random(0, 2)) end)
  local function part() return name .. keys.cutting(t.shape, inner) end
  self.case:run("for _ = 1, %d do %s = %s - %s + %s end", random(2), part(), part(), part(),
    chance(0.5) and part() or self:fitted(inner))
end

-- A write over pending readers of a few views, of many views of one span, or of most of a tensor:
-- each is cheapest to keep right in a different way.
function statements:disturb()
  local name, t = self:any_variable()
  local span = list(t.ndim, function(axis)
    return axis == 1 and math.max(1, t.shape[1] // random(3)) or t.shape[axis]
  end)
  self.case:must("part = %s%s", name, keys.cutting(t.shape, span))
  local inner = list(t.ndim, function(axis) return math.max(1, span[axis] - 1) end)
  for _ = 1, random(3) do self:bind(("part%s * 3"):format(keys.cutting(span, inner))) end
  self.case:run(pick {"part:set(%s, 1)", "part[{%s}] = 0", "part:neg_()", "part:add_(1)"},
    element_of(span))
end

function statements:set()
  local name, t = self:any_variable()
  self.case:run("%s:set(%s, %d)", name, element_of(t.shape), random(0, 1))
end

local function reduction(self, t)
  local name = pick {"sum", "max", "min", "argmax", "argmin", "count_nonzero", "any"}
  if not self.exact and chance(0.5) then name = pick {"sum", "mean", "std", "logsumexp"} end
  -- The order of a float sum is the engine's to choose.
  local prefix = self.exact and name == "sum" and ':astype("int32")' or ""
  return ("%s:%s"):format(prefix, name), random(t.ndim)
end

function statements:reduce()
  local text, shape, t = self:any_part()
  local call, axis = reduction(self, t)
  self:bind(("%s - %s%s{%d, keepdims = true}:add(0)"):format(text,
    self:expression(text, shape, random(0, 2)), call, axis))
end

function statements:read()
  local text, shape, t = self:any_part()
  local call, axis = reduction(self, t)
  self.case:run("return %s", pick {
    text,
    ("%s:get(%s)"):format(text, element_of(shape)),
    ("%s%s(%s)"):format(self:expression(text, shape, random(0, 2)), call, pick {axis, ""}),
  })
end

function statements:evaluate() self.case:must("%s:eval()", (self:any_variable())) end

function statements:drop()
  if #self.names < 3 then return end
  local name = self:any_variable()
  self:forget(name)
  self.case:must(pick {"%s:free()", "%s = nil", "local _ <close> = %s"}, name)
end

function statements:collect()
  self.case:must("collectgarbage(%q)", pick {"collect", "step", "stop", "restart", "incremental",
    "generational"})
end

-- Longer than one fused program can be.
function statements:chain()
  local text, shape = self:any_part()
  self.case:must("link = %s", text)
  if self.case:run("for _ = 1, %d do link = %s end", random(45, 56), pick {"link + 1", "1 - link",
    "link - " .. self:fitted(shape), "link + link + link"}) then self:bind("-link") end
end

-- More pending readers of one tensor than the gate looks at one by one.
function statements:crowd()
  local name, t = self:any_variable()
  local shape = shortened(t.shape)
  local parts = list(random(10), function() return name .. keys.cutting(t.shape, shape) end)
  self.crowd = random(60, 70)
  self.case:must("crowd, parts = {}, {%s}", table.concat(parts, ", "))
  self.case:must("for i = 1, %d do crowd[i] = parts[i %% #parts + 1] + i end", self.crowd)
  self.case:run(pick {"%s:set(%s, 1)", "%s[1] = 1", "%s:neg_()"}, name, element_of(t.shape))
end

local WEIGHTS = {
  create = 8, view = 16, compute = 40, view_pending = 12, copy = 6, assign = 24, update = 20,
  stencil = 8, disturb = 8, set = 10, reduce = 8, read = 12, evaluate = 4, drop = 10, collect = 10,
  chain = 1, crowd = 1,
}

local urn = {}
for name, weight in pairs(WEIGHTS) do
  for _ = 1, weight do urn[#urn + 1] = name end
end
table.sort(urn)

--- Writes `{size =, length =, exact =}`: about `length` statements on tensors of about `size`
--- elements. An exact program uses only steps whose every bit the reference can give.
function programs.write(case, settings)
  local self = setmetatable({case = case, names = {}, count = 0, exact = settings.exact}, Program)
  self.shape = generate.ordinary_shape(settings.size)
  self.palette = chance(0.9) and pick(PALETTES) or {pick(dtypes.names)}
  for _ = 1, 2 do statements.create(self) end
  for _ = 1, settings.length do statements[pick(urn)](self) end
  for _ = 1, self.crowd and 6 or 0 do case:must("return crowd[%d]", random(self.crowd)) end
  for _, i in ipairs(generate.shuffled(#self.names)) do case:must("return %s", self.names[i]) end
end

return programs
