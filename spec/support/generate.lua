-- Draws sizes, shapes, layouts and operands from math.random, which each trial seeds. Tensors come
-- out as Lua source, for a trial to run.

local dtypes = require "spec.support.reference.dtypes"
local size_of = require("spec.support.reference.tensor").size_of
local values = require "spec.support.values"

local random = math.random

local generate = {}

function generate.pick(list) return list[random(#list)] end
function generate.chance(probability) return random() < probability end

local pick, chance = generate.pick, generate.chance

--- The list of `make(i)` for i from 1 to count.
function generate.list(count, make)
  local list = {}
  for i = 1, count do list[i] = make(i) end
  return list
end

function generate.shuffled(count)
  local order = {}
  for i = 1, count do table.insert(order, random(i), i) end
  return order
end

--- Source that gives back a number, a boolean, a string or a nested list exactly.
function generate.source(value)
  if type(value) == "table" then
    local items = generate.list(#value, function(i) return generate.source(value[i]) end)
    return "{" .. table.concat(items, ", ") .. "}"
  end
  if value ~= value then return dtypes.has_sign_bit(value) and "-nan" or "nan" end
  local short = math.type(value) == "float" and tostring(value)
  return short and tonumber(short) == value and short or ("%q"):format(value)
end
local source = generate.source

--- Where the engine changes its ways: vectors, blocks, deferral, tiles, then threads.
local LANDMARKS = {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 20000, 32768,
  65536, 100000, 131072, 262144}

--- A size at or near one of the landmarks from `lowest` to `highest`.
function generate.size(lowest, highest)
  local landmark
  repeat landmark = pick(LANDMARKS) until landmark >= lowest and landmark <= highest
  return landmark + pick {-1, 0, 1, random(landmark // 2), -random(landmark // 4 + 1) + 1}
end

local function divided(size, part)
  return math.max(1, pick {math.floor, math.ceil}(size / part))
end

local function either_way(a, b) return chance(0.5) and {a, b} or {b, a} end

local function several_axes(size, count, longest)
  local shape = {}
  for axis = 1, count - 1 do
    shape[axis] = random(math.min(longest, size))
    size = divided(size, shape[axis])
  end
  table.insert(shape, random(count), size)
  return shape
end

local shape_makers = {
  function(size) return {size} end,
  function(size) return {size} end,
  function(size)
    local short = random(5)
    return {divided(size, short), short}
  end,
  function(size)
    local short = random(5)
    return {short, divided(size, short)}
  end,
  function(size)
    local edge = math.min(size, pick {8, 16, 24, 32, 64, 256} + random(-1, 1))
    return either_way(edge, divided(size, edge))
  end,
  function(size)
    local side = math.ceil(math.sqrt(size))
    return {side, side}
  end,
  function(size) return several_axes(size, 3, pick {4, 40}) end,
  function(size) return several_axes(size, random(4, 5), 8) end,
}

--- A shape of one to five axes, with about `size` elements.
function generate.ordinary_shape(size) return pick(shape_makers)(size) end

--- The same, but now and then 0-d, empty, or with up to 16 axes.
function generate.shape(size)
  if chance(0.03) then return {} end
  if chance(0.06) then return several_axes(size, random(6, 16), 3) end
  local shape = generate.ordinary_shape(size)
  if chance(0.03) then shape[random(#shape)] = 0 end
  return shape
end

--- A shape that broadcasts to the given one.
function generate.narrower(shape)
  local dropped = chance(0.5) and random(0, #shape) or 0
  return generate.list(#shape - dropped, function(i)
    return chance(0.4) and 1 or shape[dropped + i]
  end)
end

-- Each layout takes the shape wanted, and gives the shape to start from and the step from there.
local layouts = {}

function layouts.contiguous(shape) return shape, "" end

local function reordered(shape, order)
  local base = {}
  for i, axis in ipairs(order) do base[axis] = shape[i] end
  return base, ":permute" .. source(order)
end

function layouts.permuted(shape) return reordered(shape, generate.shuffled(#shape)) end

function layouts.transposed(shape)
  return reordered(shape, generate.list(#shape, function(i) return #shape + 1 - i end))
end

local function along_one_axis(shape, change)
  local base, key = table.move(shape, 1, #shape, 1, {}), (":, "):rep(#shape)
  local axis, entry = chance(0.6) and #shape or random(#shape)
  base[axis], entry = change(shape[axis])
  return base, ("[%q]"):format(key:sub(1, 3 * (axis - 1)) .. entry)
end

function layouts.stepped(shape)
  local step = pick {2, 2, 3, 4, 5, -2, -3, size_of(shape) < 5000 and 17 or 2}
  return along_one_axis(shape, function(length)
    return math.max(0, length * math.abs(step) - random(0, math.abs(step) - 1)), "::" .. step
  end)
end

function layouts.reversed(shape)
  if chance(0.3) then return shape, ":flip" .. source(generate.shuffled(#shape)) end
  return along_one_axis(shape, function(length) return length, "::-1" end)
end

function layouts.padded(shape)
  local before, after = random(0, 3), random(1, 3)
  return along_one_axis(shape, function(length)
    return before + length + after, ("%d:%d"):format(before + 1, -after - 1)
  end)
end

function layouts.unaligned(shape)
  local skipped = random(15)
  return {skipped + size_of(shape)}, ('["%d:"]:reshape%s'):format(skipped + 1, source(shape))
end

function layouts.broadcast(shape)
  return generate.narrower(shape), ":broadcast_to" .. source(shape)
end

local WRITABLE = {"contiguous", "contiguous", "permuted", "transposed", "stepped", "reversed",
  "padded", "unaligned"}

--- The source of new storage with elements of a style that values.lua knows.
function generate.input(dtype, shape, style)
  return ("input(%q, %s, %q, %d)"):format(dtype, source(shape), style, random(1 << 30))
end

--- The source of new storage, and what to append to it for a writable view of the given shape.
function generate.storage_and_view(dtype, shape, style)
  local view = ""
  for _ = 1, #shape > 0 and pick {1, 1, 2} or 0 do
    local step
    shape, step = layouts[pick(WRITABLE)](shape)
    view = step .. view
  end
  return generate.input(dtype, shape, style), view
end

--- The source of a tensor in any layout.
function generate.tensor(dtype, shape, style)
  local last = ""
  if chance(0.1) then shape, last = layouts.broadcast(shape) end
  local storage, view = generate.storage_and_view(dtype, shape, style)
  return storage .. view .. last
end

local function nested(shape, axis, draw)
  if axis > #shape then return draw() end
  return generate.list(shape[axis], function() return nested(shape, axis + 1, draw) end)
end

--- The source of a Lua value, or of a nested table of them, that the dtype can hold.
function generate.lua_value(dtype, shape, style)
  local list = dtypes.decode(dtype, values.bytes(dtype, size_of(shape), style, random(1 << 30)))
  return source(nested(shape, 1, function()
    local x = table.remove(list)
    if dtype == "bool" then return x == 1 end
    return x
  end))
end

return generate
