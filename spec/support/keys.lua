-- Draws keys and other views for a tensor of a known shape, as source to append to it.

local generate = require "spec.support.generate"
local size_of = require("spec.support.reference.tensor").size_of

local random, pick, chance, source = math.random, generate.pick, generate.chance, generate.source

local keys = {}

-- An entry is a position, a range {first, last, step} in which any part may be missing, "new" or
-- "...". A range with a missing part other than the step can be written only as text.
local function entry_as_text(entry)
  if type(entry) ~= "table" then return tostring(entry) end
  return ("%s:%s%s"):format(entry[1] or "", entry[2] or "", entry[3] and ":" .. entry[3] or "")
end

local function entry_as_table(entry)
  if type(entry) == "string" then return entry == "new" and "tl.newaxis" or "tl.ellipsis" end
  if type(entry) == "number" or not next(entry) then return source(entry) end
  if entry[1] and entry[1] == entry[2] and chance(0.5) then return source {entry[1]} end
  return entry[1] and entry[2] and source(entry)
end

--- The entries as an integer, a table or a text key, in brackets.
function keys.written(entries)
  if #entries == 1 and type(entries[1]) == "number" and chance(0.5) then
    return ("[%s]"):format(entries[1])
  end
  local as_table = chance(0.5) and {}
  for i, entry in ipairs(entries) do
    local written = as_table and entry_as_table(entry)
    if written then as_table[i] = written else as_table = false end
  end
  if as_table then return ("[{%s}]"):format(table.concat(as_table, ", ")) end
  local texts = generate.list(#entries, function(i) return entry_as_text(entries[i]) end)
  return ("[%q]"):format(table.concat(texts, pick {", ", ","}))
end

-- From the start or the end, and now and then as a whole float.
local function spelled(position, length)
  if chance(0.3) then position = position - length - 1 end
  return chance(0.05) and position + 0.0 or position
end

--- A range of `count` positions, at least one, anywhere along an axis.
function keys.range_of(count, length)
  local step = count > 1 and math.min(pick {1, 1, 1, 2, 3, 4, 5}, (length - 1) // (count - 1)) or 1
  local first = random(length - (count - 1) * step)
  local last = first + (count - 1) * step
  if chance(0.2) then first, last, step = last, first, -step end
  return {spelled(first, length), spelled(last, length), step ~= 1 and step or nil}
end

local function any_entry(length)
  if length == 0 or chance(0.15) then return {} end
  if chance(0.25) then return spelled(random(length), length) end
  if chance(0.6) then return keys.range_of(random(length), length) end
  local function bound() return chance(0.6) and spelled(random(length), length) or nil end
  return {bound(), bound(), chance(0.6) and pick {1, 2, 3, 7, -1, -1, -2, -4, length + 1} or nil}
end

local function doubtful_entry(length)
  local function near_an_end() return pick {0, 1, length, length + 1, length + 2} * pick {1, -1} end
  return chance(0.3) and near_an_end() or {near_an_end(), near_an_end(), pick {1, -1}}
end

--- Any key. With `doubtful`, one entry lies at or beyond an end of its axis.
function keys.any(shape, doubtful)
  local entries = generate.list(#shape, function(axis) return any_entry(shape[axis]) end)
  if doubtful and #shape > 0 then
    local axis = random(#shape)
    entries[axis] = doubtful_entry(shape[axis])
  elseif #shape == 0 or chance(0.4) then
    local first = random(#shape + 1)
    local last = chance(0.5) and #shape or random(first - 1, #shape)
    for _ = first, last do table.remove(entries, first) end
    if last < #shape or #entries == 0 or chance(0.3) then table.insert(entries, first, "...") end
  end
  if chance(0.2) then table.insert(entries, random(#entries + 1), "new") end
  return keys.written(entries)
end

--- A key that cuts a tensor of `shape` down to `wanted`, which has as many axes, none longer.
function keys.cutting(shape, wanted)
  return keys.written(generate.list(#shape, function(axis)
    if wanted[axis] == shape[axis] and chance(0.8) then return {} end
    return keys.range_of(wanted[axis], shape[axis])
  end))
end

local function axis_of(count) return spelled(random(count), count) end

--- Another shape of the same size. Factors stay in their order, so that many reshapes are views.
function keys.regrouped(shape)
  if size_of(shape) == 0 then return {random(3), 0} end
  local regrouped = {1}
  for _, length in ipairs(shape) do
    while length > 1 do
      local factor = pick {2, 3, 4, 5, length}
      if length % factor == 0 then
        if chance(0.5) and #regrouped < 8 then regrouped[#regrouped + 1] = 1 end
        regrouped[#regrouped], length = regrouped[#regrouped] * factor, length // factor
      end
    end
  end
  if chance(0.3) then regrouped[random(#regrouped)] = -1 end
  return regrouped
end

--- Each takes a shape of at least one axis.
local views = {
  keys.any, keys.any, keys.any,
  function(shape) return ":permute" .. source(generate.shuffled(#shape)) end,
  function(shape) return (":transpose(%s, %s)"):format(axis_of(#shape), axis_of(#shape)) end,
  function(shape) return (":moveaxis(%s, %s)"):format(axis_of(#shape), axis_of(#shape)) end,
  function(shape) return (":flip(%s)"):format(chance(0.8) and axis_of(#shape) or "") end,
  function(shape) return (":expand_dims(%s)"):format(axis_of(#shape + 1)) end,
  function(shape) return (":squeeze(%s)"):format(chance(0.3) and axis_of(#shape) or "") end,
  function(shape) return #shape == 2 and pick {".T", ":diagonal()"} or ".mT" end,
  function(shape) return ":reshape" .. source(keys.regrouped(shape)) end,
  function() return ":flatten()" end,
  function(shape) return ":broadcast_to" .. source {random(2, 3), table.unpack(shape)} end,
  function(shape) return (":windows(%d, %s, %d)"):format(random(3), axis_of(#shape), random(4)) end,
}

--- Any view. A few are ones that the shape does not allow.
function keys.view(shape) return #shape == 0 and keys.any(shape) or pick(views)(shape) end

return keys
