-- All-reduce. Values are combined in the order of the ranks by tlua's own ops, and not by MPI's, so
-- every dtype works, and the bits depend neither on the rank nor on how the data travelled.

local layouts = require "lib.mpi.layout"
local steps = require "lib.mpi.steps"
local tl = require "tlua"

local rank, size = steps.rank, steps.size

local OPS = {sum = tl.add, mean = tl.add, prod = tl.mul, min = tl.minimum, max = tl.maximum}
local WHOLE_BYTES = 1 << 16 -- each rank takes in all of the others' values, up to this much
local ROUND_BYTES = 1 << 19 -- or else a share of them, this much at a time, which stays in cache
local LEAST_PIECE_BYTES = 1 << 16

--- The dtype that an op works in, and that of its result.
local function dtypes_for(op, dtype)
  if op == "min" or op == "max" then return dtype, dtype end
  if dtype:find("float", 1, true) then return dtype == "float64" and dtype or "float32", dtype end
  local wide = op == "mean" and "float64" or dtype:find("^u") and "uint64" or "int64"
  return wide, wide
end

local function width_of(dtype) return (tonumber(dtype:match("%d+$")) or 8) // 8 end

--- Combines one vector from each rank, into `target` or else into a new tensor. What is pending on
--- the way is freed, or the next write to a vector would have to keep it right.
local function combine(op, vectors, target)
  local total = vectors[1]
  local given, made = total.dtype, {}
  local working, final = dtypes_for(op, given)
  local function keep(t) total, made[#made + 1] = t, t end
  if working ~= given or size == 1 then keep(total:astype(working)) end
  for other = 2, size do keep(OPS[op](total, vectors[other])) end
  if op == "mean" then keep(total / size) end
  if final ~= working then keep(total:astype(final)) end
  target = target and target:assign(total) or table.remove(made):eval()
  for _, t in ipairs(made) do t:free() end
  return target
end

local function reduce_whole(op, vector, note)
  local sends, receives, vectors, count = {}, {}, {[rank] = vector}, vector.size
  for other = 1, size do
    if other ~= rank then
      vectors[other] = tl.empty_like(vector)
      steps.add_message(sends, other, vector, 1, count)
      steps.add_message(receives, other, vectors[other], 1, count)
    end
  end
  steps.pass(note, sends, receives)
  return combine(op, vectors)
end

--- Reduces `count` elements after the first `done`. Each rank combines a piece, and sends it round.
local function reduce_round(op, vector, note, result, scratch, done, count)
  local function piece(owner)
    local skipped = count * (owner - 1) // size
    return done + skipped + 1, count * owner // size - skipped
  end
  local first, length = piece(rank)
  local own = {{first, first + length - 1}}
  local raw_out, raw_in, results_out, results_in, vectors = {}, {}, {}, {}, {[rank] = vector[own]}
  for other = 1, size do
    if other ~= rank then
      vectors[other] = scratch[other][{{1, length}}]
      steps.add_message(raw_out, other, vector, piece(other))
      steps.add_message(raw_in, other, scratch[other], 1, length)
      steps.add_message(results_out, other, result, first, length)
      steps.add_message(results_in, other, result, piece(other))
    end
  end
  steps.pass(note, raw_out, raw_in)
  combine(op, vectors, result[own])
  steps.pass(nil, results_out, results_in)
end

local function reduce_vector(op, vector, note)
  local count, width = vector.size, width_of(vector.dtype)
  if count * width * (size - 1) <= WHOLE_BYTES or count < size then
    return reduce_whole(op, vector, note)
  end
  local piece_bytes = math.max(ROUND_BYTES // (size - 1), LEAST_PIECE_BYTES)
  local rounds = (count - 1) // (piece_bytes // width * size) + 1
  local result, scratch = tl.empty {count, dtype = select(2, dtypes_for(op, vector.dtype))}, {}
  for other = 1, size do
    scratch[other] = other ~= rank and tl.empty {count // rounds // size + 1, dtype = vector.dtype}
  end
  local done = 0
  for left = rounds, 1, -1 do
    local length = (count - done) // left
    reduce_round(op, vector, note, result, scratch, done, length)
    done, note = done + length, nil
  end
  return result
end

local function reduce_plain(op, all_plains, place)
  local total = all_plains[1][place]
  if type(all_plains[1][place]) == "string" then
    steps.refuse_together("cannot reduce the string %q", total)
  end
  if op == "mean" or op == "sum" or op == "prod" then
    total = (total == true and 1 or total or 0) * (op == "mean" and 1.0 or 1)
  end
  for other = 2, size do total = OPS[op](total, all_plains[other][place]) end
  return op == "mean" and total / size or total
end

--- Gives the reduced tensors, on the CPU, and plain values.
---@param op any
---@param parts tlua.mpi.Parts
---@return any[], any[]
return function(op, parts)
  if not OPS[op] then
    error(('the op must be "sum", "mean", "prod", "min" or "max", got %s'):format(op), 0)
  end
  local plan, plains = layouts.plan(parts.layout), {}
  ---@type string?
  local note = steps.note("allreduce by " .. op, parts)
  if parts.plains[1] ~= nil or not parts.tensors[1] then
    local all_layouts, all_plains = steps.meet(note --[[@as string]])
    steps.check_alike(all_layouts)
    for place = 1, #parts.plains do plains[place] = reduce_plain(op, all_plains, place) end
    note = nil
  end
  local vectors = layouts.bundle(plan, parts.tensors)
  for i, vector in ipairs(vectors) do vectors[i], note = reduce_vector(op, vector, note), nil end
  steps.is_awaited = false
  return layouts.unbundle(plan, vectors), plains
end
