-- Holds selecting and arranging to plain Lua loops. Each reference says, for every element of a
-- result, which element of the input it comes from.

local device = require "spec.support.device"
local generate = require "spec.support.generate"
local seed = require("spec.support.values").seed
local tl = require "tlua"

local random, pick, chance, list = math.random, generate.pick, generate.chance, generate.list

local ROUNDS = tonumber(os.getenv("TLUA_ROUNDS") or 1)
local DTYPES = device.is_gpu and {"float32"}
  or {"uint8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"}
local POSITION_DTYPES = device.is_gpu and {"int32", "int64", "int64"}
  or {"int8", "uint8", "int16", "int32", "uint32", "int64", "int64", "uint64"}

local function size_of(shape)
  local size = 1
  for _, length in ipairs(shape) do size = size * length end
  return size
end

local function copy(items) return table.move(items, 1, #items, 1, {}) end

-- The list of `visit(at)` for every position of a shape, in row-major order.
local function over(shape, visit)
  local at, results = list(#shape, function() return 1 end), {}
  for i = 1, size_of(shape) do
    results[i] = visit(at)
    for axis = #shape, 1, -1 do
      at[axis] = at[axis] % shape[axis] + 1
      if at[axis] > 1 then break end
    end
  end
  return results
end

-- The row-major place of a position, in a shape that may be broadcast to it.
local function place(shape, at)
  local index = 0
  for axis, length in ipairs(shape) do
    index = index * length + (length == 1 and 0 or at[#at - #shape + axis] - 1)
  end
  return index + 1
end

-- The same values in a layout with gaps, a reversed axis or swapped axes.
local function laid_out(t)
  if t.ndim == 0 or chance(device.is_gpu and 0.8 or 0.5) then return t end
  local axis, shape = random(t.ndim), t.shape
  if chance(0.3) then return t:transpose():clone():transpose() end
  if chance(0.5) then return t:flip(axis):clone():flip(axis) end
  shape[axis] = 2 * shape[axis]
  local key = list(axis, function(i) return i == axis and "::2" or ":" end)
  return tl.zeros(shape, {dtype = t.dtype})[key]:assign(t)
end

local function array(shape, dtype, draw)
  local values = list(size_of(shape), draw)
  local t = tl.tensor(values, {dtype = dtype}):reshape(shape)
  return {shape = shape, values = values, t = laid_out(t)}
end

local function numbers(shape, dtype)
  return array(shape, dtype or pick(DTYPES), function() return random(0, 99) end)
end

local function positions(shape, length)
  local dtype = length > 127 and pick {"int32", "int64"} or pick(POSITION_DTYPES)
  local made = array(shape, dtype, function()
    return random(length) * (dtype:sub(1, 1) == "u" and 1 or pick {1, 1, -1})
  end)
  for i, value in ipairs(made.values) do made.values[i] = value % (length + 1) end
  return made
end

local function any_shape(fewest, most)
  local shape = list(random(fewest, most), function() return random(4) end)
  if #shape > 0 and chance(0.3) then shape[random(#shape)] = pick {8, 17, 33, 70} end
  return shape
end

local function check(t, shape, values)
  if not tl.is_tensor(t) then t = tl.tensor(t) end
  assert.same(shape, t.shape)
  local got = t:to("cpu"):reshape(t.size):totable()
  for i = 1, #values do
    if got[i] ~= values[i] then error(("element %d is %s, not %s"):format(i, got[i], values[i])) end
  end
end

local function check_read(t, input, shape, places)
  check(t, shape, list(#places, function(i) return input.values[places[i]] end))
end

local function check_write(input, shape, places, write, adds)
  local given = array(chance(0.6) and shape or generate.narrower(shape), input.t.dtype,
    function() return random(0, adds and 1 or 99) end)
  local values, step = copy(input.values), 0
  over(shape, function(at)
    step = step + 1
    local value = given.values[place(given.shape, at)]
    values[places[step]] = adds and values[places[step]] + value or value
  end)
  write(#given.shape == 0 and chance(0.5) and given.values[1] or given.t)
  input.values = values
  check(input.t, input.shape, values)
end

local function property(name, count, body)
  it(name, function()
    for case = 1, math.ceil(count * ROUNDS) do
      math.randomseed(seed, case)
      local passed, problem = pcall(body)
      if not passed then error(("TLUA_SEED=%d, case %d: %s"):format(seed, case, problem), 0) end
    end
  end)
end

local function spliced(items, first, count, inserted)
  local result = table.move(items, 1, first - 1, 1, {})
  table.move(inserted, 1, #inserted, #result + 1, result)
  return table.move(items, first + count, #items, #result + 1, result)
end

describe("positions along an axis", function()
  property("are read by take, and added to by index_add_", 300, function()
    local input = numbers(any_shape(1, 3))
    local axis = random(#input.shape)
    local chosen = positions(any_shape(0, 2), input.shape[axis])
    local shape, count = spliced(input.shape, axis, 1, chosen.shape), #chosen.shape
    local places = over(shape, function(at)
      local own = chosen.values[place(chosen.shape, table.move(at, axis, axis + count - 1, 1, {}))]
      return place(input.shape, spliced(at, axis, count, {own}))
    end)
    check_read(input.t:take(chosen.t, axis), input, shape, places)
    if #chosen.values > 150 then return end
    check_write(input, shape, places, function(v) input.t:index_add_(chosen.t, v, axis) end, true)
  end)

  property("are read, written and added to row by row", 300, function()
    local input = numbers(any_shape(1, 4))
    local axis, shape = random(#input.shape), copy(input.shape)
    shape[axis] = pick {1, 2, 3, 9}
    local chosen = positions(list(#shape, function(i)
      return i ~= axis and chance(0.2) and 1 or shape[i]
    end), input.shape[axis])
    local places = over(shape, function(at)
      return place(input.shape, spliced(at, axis, 1, {chosen.values[place(chosen.shape, at)]}))
    end)
    check_read(input.t:take_along_axis(chosen.t, axis), input, shape, places)
    check_write(input, shape, places, function(v) input.t:put_along_axis_(chosen.t, v, axis) end)
    check_write(input, shape, places, function(v) input.t:add_along_axis_(chosen.t, v, axis) end,
      true)
  end)
end)

-- A mask, and for each of its axes the positions of its true elements.
local function mask_over(shape, share)
  local mask = array(shape, "bool", function() return chance(share) end)
  local found = list(#shape, function() return {} end)
  over(shape, function(at)
    if not mask.values[place(shape, at)] then return end
    for axis, column in ipairs(found) do column[#column + 1] = at[axis] end
  end)
  return mask.t, list(#shape, function(i) return {shape = {#found[i]}, values = found[i]} end)
end

-- A key with tensors. Each of its parts is a list of positions that keeps an axis, a new axis, or
-- positions that broadcast together.
local function key_for(shape)
  local key, parts, common, axis = {}, {}, any_shape(0, 2), 1
  local mask_axis, forced = chance(0.4) and random(#shape), random(#shape)
  local mask, found
  if mask_axis then
    local covered = table.move(shape, mask_axis, random(mask_axis, #shape), 1, {})
    mask, found = mask_over(covered, random())
    common = found[1].shape
  end
  while axis <= #shape do
    local length = shape[axis]
    local entry, new
    if chance(0.1) then
      entry, new = tl.newaxis, {{kept = {1}, is_new = true}}
    elseif axis == mask_axis then
      entry, new = mask, found
    elseif axis == forced and not mask or chance(0.2) then
      new = {positions(chance(0.6) and common or generate.narrower(common), length)}
      entry = new[1].t
    elseif chance(0.2) then
      entry = random(length)
      new = {{shape = {}, values = {entry}}}
    else
      local step = pick {1, 1, 2, -1}
      entry = "::" .. step
      new = {{kept = list((length - 1) // math.abs(step) + 1, function(i)
        return (step > 0 and 1 or length) + (i - 1) * step
      end)}}
    end
    key[#key + 1] = entry
    table.move(new, 1, #new, #parts + 1, parts)
    axis = axis + (new[1].is_new and 0 or #new)
  end
  return key, parts
end

local function broadcast(a, b)
  local count = math.max(#a, #b)
  return list(count, function(i)
    local first, second = a[#a - count + i] or 1, b[#b - count + i] or 1
    return first == 1 and second or first
  end)
end

local function selection(input, parts)
  local common, kept, first, last, count = {}, {}, nil, nil, 0
  for i, part in ipairs(parts) do
    if part.kept then
      kept[#kept + 1] = #part.kept
    else
      common, first, last, count = broadcast(common, part.shape), first or i, i, count + 1
    end
  end
  local start = last - first + 1 == count and first or 1
  local shape = spliced(kept, start, 0, common)
  return shape, over(shape, function(at)
    local inner = table.move(at, start, start + #common - 1, 1, {})
    local outer = spliced(at, start, #common, {})
    local source = {}
    for _, part in ipairs(parts) do
      local position = part.kept and part.kept[table.remove(outer, 1)]
        or part.values[place(part.shape, inner)]
      if not part.is_new then source[#source + 1] = position end
    end
    return place(input.shape, source)
  end)
end

describe("a key with tensors", function()
  property("reads and writes by NumPy's rules", 800, function()
    local input = numbers(any_shape(1, 4))
    local key, parts = key_for(input.shape)
    local shape, places = selection(input, parts)
    while key[#key] == "::1" do key[#key] = nil end
    if #key == 1 and chance(0.5) then key = key[1] end
    check_read(input.t[key], input, shape, places)
    check_write(input, shape, places, function(values) input.t[key] = values end)
  end)

  property("takes a mask of any length and density, as nonzero does", 60, function()
    local input = numbers(pick {{random(200)}, {random(4000, 9000)}, {random(90), 3, random(40)}})
    local mask, found = mask_over(input.shape, pick {0.02, 0.5, 0.995})
    check_read(input.t[mask], input, selection(input, found))
    for axis, t in ipairs(mask:nonzero()) do check(t, found[axis].shape, found[axis].values) end
  end)
end)

describe("arranging", function()
  local function check_mapped(result, input, shape, source_of)
    check_read(result, input, shape, over(shape, function(at)
      return place(input.shape, list(#input.shape, function(axis)
        return source_of(at[#at - #input.shape + axis], axis, input.shape[axis])
      end))
    end))
  end

  property("concat and stack put each part in its place", 200, function()
    local model, stacks = any_shape(1, 3), chance(0.5)
    local axis, owners, dtype = random(#model + (stacks and 1 or 0)), {}, pick(DTYPES)
    local parts = list(random(4), function()
      local part = numbers(stacks and model or spliced(model, axis, 1, {random(0, 3)}),
        (device.is_gpu or chance(0.8)) and dtype or "int16")
      for i = 1, stacks and 1 or part.shape[axis] do
        owners[#owners + 1] = {part, not stacks and i or nil}
      end
      return part
    end)
    local shape = spliced(model, axis, stacks and 0 or 1, {#owners})
    check((stacks and tl.stack or tl.concat)(list(#parts, function(i) return parts[i].t end), axis),
      shape, over(shape, function(at)
        local part, own = table.unpack(owners[at[axis]])
        return part.values[place(part.shape, spliced(at, axis, 1, {own}))]
      end))
  end)

  property("tile repeats the whole", 100, function()
    local input, counts = numbers(any_shape(0, 3)), list(random(4), function() return random(3) end)
    local count = math.max(#counts, #input.shape)
    local shape = list(count, function(i)
      return (counts[#counts - count + i] or 1) * (input.shape[#input.shape - count + i] or 1)
    end)
    check_mapped(input.t:tile(counts), input, shape, function(i, _, n) return (i - 1) % n + 1 end)
  end)

  property("repeat_each repeats each position", 100, function()
    local input, owners = numbers(any_shape(1, 3)), {}
    local axis, same = random(#input.shape), chance(0.5) and random(0, 3)
    local counts = list(input.shape[axis], function(i)
      local count = same or pick {0, 1, 2, 3, 11}
      for _ = 1, count do owners[#owners + 1] = i end
      return count
    end)
    check_mapped(input.t:repeat_each(same or tl.tensor(counts), axis), input,
      spliced(input.shape, axis, 1, {#owners}),
      function(i, a) return a == axis and owners[i] or i end)
  end)

  property("roll moves elements round", 100, function()
    local input = numbers(any_shape(1, 4))
    local totals = list(#input.shape, function() return 0 end)
    local axes = list(random(3), function() return random(#input.shape) end)
    local shifts = list(#axes, function() return random(-9, 9) end)
    for i, axis in ipairs(axes) do totals[axis] = totals[axis] + shifts[i] end
    check_mapped(input.t:roll(shifts, axes), input, input.shape, function(i, axis, n)
      return (i - 1 - totals[axis]) % n + 1
    end)
  end)

  local function bounced(i, n, turn)
    while n > 1 and (i < 1 or i > n) do i = i < 1 and 1 + turn - i or 2 * n + 1 - turn - i end
    return math.max(1, math.min(i, n))
  end

  local CONTINUATIONS = {
    edge = function(i, n) return math.max(1, math.min(i, n)) end,
    reflect = function(i, n) return bounced(i, n, 1) end,
    symmetric = function(i, n) return bounced(i, n, 0) end,
    wrap = function(i, n) return (i - 1) % n + 1 end,
    constant = function(i, n) return i >= 1 and i <= n and i end,
  }

  property("pad continues past the edges, however far", 200, function()
    local input = numbers(any_shape(1, 3))
    local mode = pick {"constant", "edge", "reflect", "symmetric", "wrap"}
    local widths = list(#input.shape, function() return {pick {0, 1, 2, 11}, pick {0, 1, 3, 9}} end)
    local shape = list(#widths, function(i) return input.shape[i] + widths[i][1] + widths[i][2] end)
    check(input.t:pad(widths, {mode = mode, value = mode == "constant" and 111 or nil}), shape,
      over(shape, function(at)
        local source = {}
        for axis, n in ipairs(input.shape) do
          source[axis] = CONTINUATIONS[mode](at[axis] - widths[axis][1], n)
          if not source[axis] then return 111 end
        end
        return input.values[place(input.shape, source)]
      end))
  end)
end)
