-- Runs seeded cases. A case writes lines of Lua, and each line runs at once in several worlds,
-- which must all return the same values or all refuse it. A failure shows the seed, the case and
-- its lines. TLUA_SEED changes the cases, and TLUA_ROUNDS multiplies their number.

local compare = require "spec.support.compare"
local seed = require("spec.support.values").seed
local tensor = require "spec.support.reference.tensor"
local worlds = require "spec.support.worlds"

local ROUNDS = assert(tonumber(os.getenv("TLUA_ROUNDS") or 1), "TLUA_ROUNDS must be a number")

local trial = {}

local Case = {}
Case.__index = Case

local function fail(...) error(string.format(...), 0) end

-- An error from Lua itself, such as a call to a missing function, is never a refusal, and nor is
-- one from a GPU or its compiler.
local function is_refusal(world, problem)
  if world.is_reference then return getmetatable(problem) == tensor.refusal end
  local text = tostring(problem)
  return not (text:find("attempt to") or text:find("NVRTC") or text:find("CUDA_ERROR"))
end

local function outcome_of(world, variables, line)
  world.enter()
  local results = table.pack(pcall(assert(load(line, "=line", "t", variables))))
  if not results[1] then
    if not is_refusal(world, results[2]) then fail("%s: %s", world.name, results[2]) end
    return {refusal = tostring(results[2])}
  end
  local snapshots = {}
  for i = 2, results.n do snapshots[i - 1] = compare.snapshot(results[i]) end
  return snapshots
end

local function difference(actual, expected)
  if actual.refusal and expected.refusal then return nil end
  if actual.refusal then return "an error (" .. actual.refusal .. ")" end
  if expected.refusal then return "no error, though " .. expected.refusal end
  if #actual ~= #expected then return ("%d results, not %d"):format(#actual, #expected) end
  for i = 1, #expected do
    local found = compare.difference(actual[i], expected[i])
    if found then return found .. (#expected > 1 and ", in result " .. i or "") end
  end
  return nil
end

--- Runs a line, given as for string.format, in every world, and holds each to the first. Returns
--- whether they accepted it.
function Case:run(...)
  local line = string.format(...)
  self.lines[#self.lines + 1] = line
  local expected = outcome_of(self.worlds[1], self.variables[1], line)
  for i = 2, #self.worlds do
    local world = self.worlds[i]
    local found = difference(outcome_of(world, self.variables[i], line), expected)
    if found then fail("against %s, %s gives %s", self.worlds[1].name, world.name, found) end
    self.tally.compared = self.tally.compared + #expected
  end
  if expected.refusal then self.tally.refused = self.tally.refused + 1 end
  return not expected.refusal
end

--- Runs a line that must not be refused.
function Case:must(...)
  if not self:run(...) then fail("the last line was refused") end
end

--- Holds two expressions to the same bits in each world.
function Case:same(actual, expected)
  self.lines[#self.lines + 1] = ("return %s, %s"):format(actual, expected)
  for i, world in ipairs(self.worlds) do
    local pair = outcome_of(world, self.variables[i], self.lines[#self.lines])
    local found = pair.refusal or compare.difference(pair[1], pair[2])
    if found then fail("against the second, the first is %s in %s", found, world.name) end
    self.tally.compared = self.tally.compared + 1
  end
end

--- A variable of the first world, for choosing the next line by its shape or dtype.
function Case:variable(name) return self.variables[1][name] end

local function hash(text)
  local sum = 0
  for i = 1, #text do sum = sum * 1000003 + text:byte(i) end
  return sum
end

local function run_case(settings, number, tally, body)
  local case = setmetatable({lines = {}, variables = {}, tally = tally}, Case)
  case.worlds = settings.worlds or {worlds.reference, worlds.fused}
  for i, world in ipairs(case.worlds) do case.variables[i] = world.globals() end
  math.randomseed(seed, hash(settings.name) + number)
  local passed, problem = pcall(body, case, number)
  if passed then return end
  worlds.leave()
  fail("TLUA_SEED=%d, %s, case %d: %s\n  %s", seed, settings.name, number, problem,
    table.concat(case.lines, "\n  "))
end

--- Calls `body(case, number)` for `{name =, count =, worlds =}`; the worlds default to the
--- reference and the engine. It fails if refusals leave too little compared to mean anything.
function trial.run(settings, body)
  local tally, count = {compared = 0, refused = 0}, math.ceil(settings.count * ROUNDS)
  for number = 1, math.max(count, settings.count) do
    -- A small share goes on until it has compared something.
    if number > count and tally.compared * 4 >= math.max(count, tally.refused) then break end
    run_case(settings, number, tally, body)
  end
  worlds.leave()
  if tally.compared * 4 < math.max(count, tally.refused) then
    fail("%s: %d comparisons and %d refusals", settings.name, tally.compared, tally.refused)
  end
end

return trial
