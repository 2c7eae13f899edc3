-- Each allocation of a call fails in turn: those of malloc and its kin, of tensors' buffers and of
-- Lua's heap. The call gives an error about memory or the right answer, leaves no write half done,
-- leaks nothing, and works the next time. Where a call makes many, a seeded share of them is tried.
-- The variables at the top of misuse.lua apply here too.

local catalogue = require "spec.faults.catalogue"
local host = require "host"
local programs = require "spec.faults.programs"
local tl = require "tlua"

local SCALE = tonumber(os.getenv("TLUA_ROUNDS")) or 1
local ONLY = os.getenv("TLUA_FAULTS_ONLY") or ""
local SHOWS_CALLS = os.getenv("TLUA_FAULTS_SHOW")

-- How many fail in a row. Lua, the buffer cache and the binding each try again after a failure, so
-- a short run tests the second attempts, and an endless one the way out. A run of none is an
-- interrupt at that point.
local ENDLESS = 1 << 40
local RUNS = {1, 2, ENDLESS, 0}

-- These give something else each time.
local UNSTEADY = "tl.clock tl.counters tl.empty tl.empty_like tl.memory tl.timeit "

--- A value as text that is the same for equal values.
local function digest(value)
  if tl.is_tensor(value) then
    local is_live, bytes = pcall(tl.tobytes, value)
    return is_live and value.dtype .. table.concat(value.shape, " ") .. bytes or "freed"
  end
  if type(value) == "function" or type(value) == "userdata" then return type(value) end
  if type(value) ~= "table" then return ("%q"):format(value) end
  local fields = {}
  for key, item in next, value do fields[#fields + 1] = digest(key) .. "=" .. digest(item) end
  table.sort(fields)
  return "{" .. table.concat(fields, ",") .. "}"
end

local function evaluated(...)
  for index = 1, select("#", ...) do
    local result = select(index, ...)
    if tl.is_tensor(result) then result:eval() end
  end
  return {...}
end

local function digests(arguments)
  local list = {}
  for index = 1, arguments.n do list[index] = digest(arguments[index]) end
  return list
end

local function attempt(callable, first, run)
  local arguments = catalogue.copy(callable.arguments)
  if callable.name:find("^generator:") then arguments[1] = tl.generator(1) end
  tl.seed(1)
  local allocations, succeeded, result = host.failing(first, run, function()
    return evaluated(callable.body(table.unpack(arguments, 1, arguments.n)))
  end)
  return {allocations = allocations, error = not succeeded and tostring(result),
    answer = succeeded and digest(result), arguments = digests(arguments)}
end

local function fault_in(outcome, run, right, untouched)
  local cause = run == 0 and "interrupted!" or "memory"
  if outcome.error and not outcome.error:find(cause) then return outcome.error end
  if not outcome.error and outcome.answer ~= right.answer then return "a wrong answer" end
  for index, argument in ipairs(outcome.arguments) do
    local was_spared = outcome.error and argument == untouched[index]
    if argument ~= right.arguments[index] and not was_spared then
      return "a wrong value in argument " .. index
    end
  end
end

local function holdings()
  collectgarbage()
  collectgarbage()
  return ("%d bytes, %d descriptors and %d files"):format(tl.memory().live, host.entries("/dev/fd"),
    host.entries("."))
end

local faults, trials, errors = {}, 0, 0

local function fail_each(callable, most)
  local untouched = digests(callable.arguments)
  attempt(callable, 0, 0) -- loads whatever it needs
  local right = attempt(callable, 0, 0)
  if right.error then return "with no failure, " .. right.error end
  local before, stride = holdings(), math.ceil(right.allocations / (most * SCALE))
  for _, run in ipairs(RUNS) do
    for first = math.random(stride), right.allocations, stride do
      local label = ("when %d fail from %d on, "):format(run, first)
      if SHOWS_CALLS then io.stderr:write(callable.name, " ", label, "\n") end
      local outcome = attempt(callable, first, run)
      local fault = fault_in(outcome, run, right, untouched)
      if fault then return label .. fault end
      trials, errors = trials + 1, errors + (outcome.error and 1 or 0)
    end
  end
  local again = attempt(callable, 0, 0)
  if again.error or again.answer ~= right.answer then return "it no longer works" end
  local after = holdings()
  if after ~= before then return ("%s have become %s"):format(before, after) end
end

local function check(callable, most)
  if not callable.name:find(ONLY) or UNSTEADY:find(callable.name .. " ", 1, true) then return end
  local fault = fail_each(callable, most)
  if fault then faults[#faults + 1] = callable.name .. "\n    " .. fault end
end

-- A failure while a part of the library is first being loaded must not spoil it for good.
local FIRST_USE = [[
  local host = require "host"
  local function use() return %s end
  local allocations, succeeded, result = host.failing(%d, %d, use)
  assert(result == true or result:find("memory") or result:find("interrupted!"), result)
  assert(use() == true)
  if succeeded and %s then error("allocations: " .. allocations) end]]

local function check_first_use(code)
  local _, message = pcall(host.in_new_state, FIRST_USE:format(code, 0, 0, true))
  local allocations = assert(tonumber(message:match("allocations: (%d+)")), message)
  local stride = math.ceil(allocations / (8 * SCALE))
  for first = math.random(stride), allocations, stride do
    local run = RUNS[math.random(2, #RUNS)]
    local passed, fault = pcall(host.in_new_state, FIRST_USE:format(code, first, run, false))
    if not passed then
      faults[#faults + 1] = ("%s\n    when %d fail from %d on, %s"):format(code, run, first, fault)
      return
    end
  end
end

--- Collecting to make room must not lose the garbage's finalizers for lack of it.
local function check_collecting_when_short()
  local before = holdings()
  for first = 1, 8 do
    collectgarbage()
    tl.ones(100)
    host.failing(first, ENDLESS, tl.eye, 3)
  end
  assert(holdings() == before, "garbage has leaked")
end

assert(host.enter_folder())
check_collecting_when_short()
host.spare_finalizers()
math.randomseed(tonumber(os.getenv("TLUA_SEED")) or 1)
for _, callable in ipairs(catalogue.list()) do check(callable, 4) end
for _, code in ipairs(programs.large) do
  check({name = code, body = catalogue.loaded("local m, v, p, image = ...; " .. code),
    arguments = programs.inputs()}, 10)
end
for _, code in ipairs(programs.first_uses) do
  if code:find(ONLY) then check_first_use(code) end
end

print(("%d trials, of which %d gave an error"):format(trials, errors))
assert(#faults == 0, io.stderr:write(table.concat(faults, "\n"), "\n") and "faults")
assert(ONLY ~= "" or errors > trials // 10 and errors < trials)
