-- Runs workloads in tlua for bench/run.py, by the protocol described in bench/worker.py.

local tl = require "tlua"

local device = arg[1]

-- No result this small is ever deferred, so a user would not force it.
local TINY = device == "cpu" and 64 or 0

local TEMPLATE = [[
local tl, inputs = ...
local function once()
  local $names = table.unpack(inputs)
  $statements
  return $result
end
local function timed(count)
  local tl, $names = tl, table.unpack(inputs)
  local start = tl.clock()
  for _ = 1, count do
    $statements
    local _ = ($result)$force
  end
  $wait
  return tl.clock() - start
end
return once, timed]]

local names, inputs, source, timed

local function reply(line, payload)
  assert(io.stdout:write(line, "\n", payload or ""))
  assert(io.stdout:flush())
end

--- Compiles the workload, as a function that runs it once and one that times a loop of it.
---@param forced boolean whether the loop evaluates each result
---@return fun(): any once
---@return fun(count: integer): number timed
local function compile(forced)
  local statements, result = source:match("^(.-)([^\n]*)$")
  local text = TEMPLATE:gsub("%$(%a+)", {
    names = table.concat(names, ", "),
    statements = statements,
    result = result,
    force = forced and ":eval()" or "",
    wait = device == "cpu" and "" or "tl.sync()",
  })
  return assert(load(text, "=workload"))(tl, inputs)
end

local commands = {}

function commands.info()
  local info = tl.info()
  local fusion = info.fusion and "" or ", fusion off"
  local place = device == "cpu" and ("%s, %d threads"):format(info.isa, info.threads)
    or tl.cuda.info(device).name
  reply(("%s (%s%s)"):format(info.version, place, fusion))
end

function commands.source(length)
  names, inputs, source, timed = {}, {}, io.read(tonumber(length)), nil
  collectgarbage()
end

function commands.input(length, name, dtype, ...)
  local shape = {}
  for axis, text in ipairs{...} do shape[axis] = tonumber(text) end
  names[#names + 1] = name
  local options = {dtype = dtype, shape = shape, device = device}
  inputs[#names] = tl.frombytes(io.read(tonumber(length)), options)
end

function commands.first(wanted)
  local result = compile(false)()
  timed = select(2, compile(tl.is_tensor(result) and result.size > TINY))
  if not tl.is_tensor(result) then result = tl.tensor(result) end
  result:eval()
  local bytes = wanted == "result" and result:tobytes() or ""
  reply(("%d %s %s"):format(#bytes, result.dtype, table.concat(result.shape, " ")), bytes)
end

function commands.settle()
  collectgarbage()
  collectgarbage()
  tl.reset_peak()
end

function commands.time(count)
  reply(("%.9f"):format(timed(tonumber(count))))
end

function commands.peak()
  reply(tl.memory().peak)
end

for line in io.lines() do
  local words = {}
  for word in line:gmatch("%S+") do words[#words + 1] = word end
  commands[words[1]](table.unpack(words, 2))
end
