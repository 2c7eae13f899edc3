-- Compares a result of the engine with one of the reference, or with another of the engine. All
-- NaNs are alike; otherwise values must have the same bits, unless the reference gives them slack.

local tl = require "tlua"
local dtypes = require "spec.support.reference.dtypes"
local tensor = require "spec.support.reference.tensor"

local compare = {}

local function braced(list) return "{" .. table.concat(list, ", ") .. "}" end

local function plain_snapshot(value, slack)
  local kind = math.type(value) or type(value)
  return {form = "a Lua " .. kind, values = {value == nil and "nil" or value, slack = slack}}
end

--- What there is to compare in a result, read now.
function compare.snapshot(result)
  local is_reference = tensor.is_tensor(result)
  if not is_reference and not tl.is_tensor(result) then return plain_snapshot(result) end
  local snapshot = {form = result.dtype .. " " .. braced(result.shape), dtype = result.dtype}
  if not is_reference then
    snapshot.bytes = result:tobytes()
    return snapshot
  end
  snapshot.values = tensor.values(result)
  if not result.plain then return snapshot end
  local value = snapshot.values[1]
  if result.dtype == "bool" then value = value == 1 end
  return plain_snapshot(value, snapshot.values.slack)
end

local function values_of(snapshot)
  snapshot.values = snapshot.values or dtypes.decode(snapshot.dtype, snapshot.bytes)
  return snapshot.values
end

local function shown(value)
  return math.type(value) == "float" and ("%.17g"):format(value) or tostring(value)
end

--- Says how two snapshots differ, or gives nil.
function compare.difference(actual, expected)
  if actual.form ~= expected.form then return ("%s, not %s"):format(actual.form, expected.form) end
  if actual.bytes and actual.bytes == expected.bytes then return nil end
  local got, wanted = values_of(actual), values_of(expected)
  if #got ~= #wanted then return ("%d elements, not %d"):format(#got, #wanted) end
  local slack = wanted.slack or {}
  for i = 1, #wanted do
    local a, b = got[i], wanted[i]
    local same = a == b and (a ~= 0 or 1 / a == 1 / b) or a ~= a and b ~= b
    if not (same or slack[i] and math.abs(a - b) <= slack[i]) then
      return ("%s, not %s, in element %d of %s"):format(shown(a), shown(b), i, actual.form)
    end
  end
  return nil
end

return compare
