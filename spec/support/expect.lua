-- The checks that the example-based specs share. Each blames the line that called it.

local process = require "spec.support.process"
local tl = require "tlua"

local expect = {}

local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for i, item in ipairs(value) do parts[i] = show(item) end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function agrees(got, want, tolerance)
  if type(got) ~= type(want) then return false end
  if type(want) == "table" then
    for i = 1, math.max(#got, #want) do
      if not agrees(got[i], want[i], tolerance) then return false end
    end
    return true
  end
  if got == want or (got ~= got and want ~= want) then return true end
  return tolerance and math.abs(got - want) <= tolerance
end

local function fail(format, ...) error(format:format(...), 3) end

--- `got` is a tensor of exactly these values, NaN matching NaN, and of `dtype` if that is given.
function expect.tensor(got, want, dtype)
  if not tl.is_tensor(got) then fail("expected a tensor, got %s", show(got)) end
  local values = got:totable()
  if not agrees(values, want) then fail("expected %s, got %s", show(want), show(values)) end
  if dtype and got.dtype ~= dtype then fail("expected %s, got %s", dtype, got.dtype) end
end

--- `got` is this plain Lua value. An integer does not pass for a float, nor a float for an integer.
function expect.plain(got, want)
  if not agrees(got, want) or (type(want) == "number" and math.type(got) ~= math.type(want)) then
    fail("expected %s, got %s", show(want), show(got))
  end
end

--- A tensor or a number is within `tolerance` of these values.
function expect.near(got, want, tolerance)
  local values = tl.is_tensor(got) and got:totable() or got
  if not agrees(values, want, tolerance or 1e-12) then
    fail("expected about %s, got %s", show(want), show(values))
  end
end

function expect.at_most(got, limit, what)
  local within = got <= limit
  if not within then fail("%s: expected at most %s, got %s", what, limit, got) end
end

--- `body` raises an error whose message holds each of the texts.
function expect.refused(body, ...)
  local succeeded, message = pcall(body)
  if succeeded then fail("expected an error, got %s", show(message)) end
  for _, text in ipairs {...} do
    if not message:find(text, 1, true) then fail("expected %q in: %s", text, message) end
  end
end

--- A new tlua process runs `script` to a clean end. Returns what it printed, less the last newline.
function expect.output(script, env)
  local result = process.run {process.tlua, "-", stdin = script, env = env}
  if result.status ~= 0 then fail("the script ended with %d: %s", result.status, result.stderr) end
  return (result.stdout:gsub("\n$", ""))
end

return expect
