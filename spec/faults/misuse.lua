-- No argument, however wrong, crashes the host, leaks, or goes on after an interrupt, and each
-- refusal names its function. Every function starts from a good call, in which a few arguments,
-- items or options are then spoilt. TLUA_ROUNDS multiplies the calls, and TLUA_SEED changes them.
-- TLUA_FAULTS_ONLY is a pattern for the functions' names, and TLUA_FAULTS_SHOW prints each call
-- first, to find the one that crashes.

local awkward = require "spec.faults.awkward"
local catalogue = require "spec.faults.catalogue"
local host = require "host"
local tl = require "tlua"

local CALLS_PER_PLACE = 8 * (tonumber(os.getenv("TLUA_ROUNDS")) or 1)
local SEED = tonumber(os.getenv("TLUA_SEED")) or 1
local ONLY = os.getenv("TLUA_FAULTS_ONLY") or ""
local SHOWS_CALLS = os.getenv("TLUA_FAULTS_SHOW")

-- ---- Spoiling a call ----

local function sorted_keys(list)
  local keys = {}
  for key in pairs(list) do keys[#keys + 1] = key end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

local function is_plain_table(value) return type(value) == "table" and not getmetatable(value) end

--- Replaces the value under a key, or one somewhere inside it.
local function spoil(holder, key, path, notes)
  local value = holder[key]
  if is_plain_table(value) and next(value) ~= nil and math.random(2) == 1 then
    local keys = sorted_keys(value)
    local inner = keys[math.random(#keys)]
    return spoil(value, inner, path .. "." .. tostring(inner), notes)
  end
  local code, make = awkward(value)
  holder[key] = make()
  notes[#notes + 1] = path .. " = " .. code
  return make
end

local function spoilt_arguments(callable)
  local arguments, notes = catalogue.copy(callable.arguments), {}
  local count, options = arguments.n, callable.options
  local last = arguments[count]
  local has_options = #options > 0 and is_plain_table(last) and #last == 0
  local given, spoilt = has_options and last or {}, {}
  if has_options then count, arguments[count] = count - 1, nil end
  local places = count + 1 + #options
  for _ = 1, math.max(math.random(-1, 3), 1) do
    local place = math.random(math.random(3) == 1 and math.max(count, 1) or places)
    local option = options[place - count - 1]
    if option and not spoilt[place] then
      spoil(given, option, option, notes)
    elseif not spoilt[place] then
      local make = spoil(arguments, place, "#" .. place, notes)
      if place < count and not spoilt[place + 1] and math.random(4) == 1 then
        arguments[place + 1], spoilt[place + 1] = make(), true
        notes[#notes] = notes[#notes] .. " = #" .. place + 1
      end
    end
    spoilt[place] = true
  end
  arguments.n = spoilt[count + 1] and count + 1 or count
  if next(given) ~= nil then arguments.n, arguments[arguments.n + 1] = arguments.n + 1, given end
  return arguments, table.concat(notes, "; ")
end

-- ---- The places from which a call is made ----

local function plainly(body, ...) return body(...) end

local function in_a_coroutine(body, ...) return coroutine.wrap(body)(...) end

--- Lua stops no loop in a finalizer, so a call that needed its interrupt is not made in one.
local function in_a_finalizer(body, ...)
  local arguments, results = table.pack(...), nil
  setmetatable({}, {__gc = function()
    results = table.pack(pcall(body, table.unpack(arguments, 1, arguments.n)))
  end})
  repeat collectgarbage("step") until results
  if not results[1] then error(results[2], 0) end
  return table.unpack(results, 2, results.n)
end

--- The first argument is traced, if it can be a tensor of floats.
local function under_grad(body, first, ...)
  local rest = table.pack(...)
  local is_tensor, parameter = pcall(function() return tl.is_tensor(first) and first * 1.0 end)
  if not (is_tensor and parameter) then return body(first, ...) end
  return tl.grad(function(traced)
    local result = body(traced, table.unpack(rest, 1, rest.n))
    return tl.is_tensor(result) and result:sum() + traced:sum() or traced:sum()
  end)(parameter)
end

local function take_apart(value, depth)
  if tl.is_tensor(value) then return value:free() end
  if not is_plain_table(value) or depth == 0 then return end
  for key = 1, 4 do take_apart(value[key], depth - 1) end
  for key, item in next, value do
    if type(key) == "string" and key ~= "n" then take_apart(item, depth - 1) end
    if depth < 3 and math.random(2) == 1 then value[key] = nil end
  end
end

--- The collector finishes a cycle at every chance, and the chosen one frees the tensors and empties
--- the tables among the arguments.
local sabotaged = 0
local function under_sabotage(body, ...)
  local arguments, countdown, trap = {...}, math.random(math.random(12)), {}
  function trap.__gc()
    countdown = countdown - 1
    if countdown > 0 then setmetatable({}, trap) end
    if countdown ~= 0 then return end
    sabotaged = sabotaged + 1
    take_apart(arguments, 3)
  end
  local _ <close> = setmetatable({}, {__close = function()
    countdown = 0
    collectgarbage("generational")
  end})
  collectgarbage("incremental", 1, 1000, 40)
  collectgarbage()
  setmetatable({}, trap)
  return body(...)
end

-- ---- Judging ----

--- A fault in a result may only show when it is used.
local function use(result, ...)
  if type(result) == "function" then return use((result(...))) end
  if type(result) == "table" then result = rawget(result, 1) end
  if tl.is_tensor(result) then return tostring(result), result:eval() end
end

-- Memory may run out in any step, and what is written in Lua meets a dead tensor in its first.
local NAMELESS = {"not enough memory$", "out of memory", "interrupted!$", "the script's own error$",
  "the tensor has been freed$", "revoked this tensor's memory$"}
local UNCLEAR = {"attempt to", "bad argument", "tlua lib", "overflow %(", "stack overflow"}

local function is_clear(message, names)
  if type(message) ~= "string" then return false end
  for _, pattern in ipairs(NAMELESS) do
    if message:find(pattern) then return true end
  end
  for _, pattern in ipairs(UNCLEAR) do
    if message:find(pattern) then return false end
  end
  for name in names:gmatch("%S+") do
    if (" " .. message):find("[ .]" .. name .. ": ") then return true end
  end
  return false
end

local faults, seen = {}, {}
local outcomes = {answered = 0, refused = 0, interrupted = 0}

local function judge(callable, label, succeeded, result, ...)
  if succeeded then
    local usable, message = host.watched("the result of " .. label, use, result, ...)
    if usable or is_clear(message, "[%w_]+") then return "answered" end
    result = message
  elseif is_clear(result, callable.names) then
    return result:find("interrupted!$") and "interrupted" or "refused"
  end
  local kind = callable.name .. tostring(result):gsub("%d+", ""):sub(1, 45)
  if not seen[kind] then faults[#faults + 1] = label .. "\n    " .. tostring(result):sub(1, 200) end
  seen[kind] = true
  return "refused"
end

local function good_arguments(callable) return catalogue.copy(callable.arguments), "no change" end

local function try(callable, seed, place, make_arguments)
  math.randomseed(seed, SEED)
  local arguments, notes = (make_arguments or spoilt_arguments)(callable)
  local label = ("%s with %s"):format(callable.name, notes)
  if SHOWS_CALLS then io.stderr:write(label, "\n") end
  local outcome = judge(callable, label,
    host.watched(label, place, callable.body, table.unpack(arguments, 1, arguments.n)))
  outcomes[outcome] = outcomes[outcome] + 1
  return outcome
end

local function live_bytes()
  collectgarbage()
  collectgarbage()
  return tl.memory().live
end

assert(host.enter_folder())
local callables = catalogue.list()
local before, descriptors = live_bytes(), host.entries("/dev/fd")
for index, callable in ipairs(callables) do
  local places = callable.arguments.n + #callable.options
  for call = 1, callable.name:find(ONLY) and CALLS_PER_PLACE * (places + 1) or 0 do
    local seed = index << 32 | call
    local outcome = try(callable, seed, call % 4 == 0 and in_a_coroutine or plainly)
    if outcome ~= "interrupted" and call % 16 == 1 then try(callable, seed, in_a_finalizer) end
    if outcome == "answered" and call % 16 == 2 then try(callable, seed, under_sabotage) end
    if call % 8 == 5 then try(callable, seed, under_grad) end
    if call % 16 == 3 then try(callable, seed, under_sabotage, good_arguments) end
  end
end

print(("%d functions: %d answers, %d refusals, %d interrupts, %d sabotaged"):format(#callables,
  outcomes.answered, outcomes.refused, outcomes.interrupted, sabotaged))
assert(#faults == 0, io.stderr:write(table.concat(faults, "\n"), "\n") and "unclear errors")
assert(live_bytes() == before, "tensors have leaked")
assert(host.entries("/dev/fd") == descriptors, "files are still open")
local rarest = math.min(outcomes.answered, outcomes.refused, outcomes.interrupted, sabotaged)
assert(ONLY ~= "" or rarest > 10, "some outcome has hardly been tried")
