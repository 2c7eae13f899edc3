-- The cases that spec/mpi_spec.lua runs on every rank of one job, of any size. Rank 1 prints how
-- many passed. The argument is the device.

local mpi = require "tlua.mpi"
local tl = require "tlua"

local rank, size, device = mpi.rank(), mpi.size(), arg[1] or "cpu"
local DTYPES = [[bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
  float16 bfloat16 float32 float64]]
local cases = {}

local function same(expected, actual, path)
  path = path or "value"
  if tl.is_tensor(expected) then
    assert(expected.dtype == actual.dtype, path .. " has the dtype " .. actual.dtype)
    assert(expected:to("cpu") == actual:to("cpu"),
      ("%s is %s, not %s"):format(path, actual, expected))
  elseif type(expected) == "table" then
    for key, item in pairs(expected) do same(item, actual[key], path .. "." .. key) end
    for key in pairs(actual) do assert(expected[key] ~= nil, path .. " has the key " .. key) end
  else
    assert(expected == actual and math.type(expected) == math.type(actual),
      ("%s is %s, not %s"):format(path, actual, expected))
  end
end

local function fails(message, fn, ...)
  local has_worked, problem = pcall(fn, ...)
  assert(not has_worked and problem:find(message, 1, true),
    ("expected %q, got %s"):format(message, problem))
end

local function list(count, item_at)
  local items = {}
  for i = 1, count do items[i] = item_at(i) end
  return items
end

local function placed(values, dtype) return tl.tensor(values):astype(dtype):to(device) end

local function nested(owner)
  return {name = "of " .. owner, steps = owner, rate = owner / 4, on = owner == 1, none = {},
    [-2] = placed(owner, "int8"), ["a.b\0"] = tl.zeros {0, 3, device = device},
    layers = {{w = (tl.range(6) * owner):to(device):reshape(2, 3).T},
      {w = placed({owner}, "int64")}},
    large = tl.range(20000):to(device)["::-1"] + owner}
end

function cases.every_op_and_dtype()
  local FOLDS = {sum = function(a, b) return a + b end, prod = function(a, b) return a * b end,
    min = math.min, max = math.max}
  FOLDS.mean = FOLDS.sum
  for dtype in (device == "cpu" and DTYPES or "bool float16"):gmatch("%S+") do
    local function at(owner, i) return (owner * i + i // 2) % (dtype == "bool" and 2 or 6) end
    local is_float = dtype:find("float")
    local wide = is_float and dtype or dtype:find("^u") and "uint64" or "int64"
    for _, op in ipairs {"sum", "prod", "min", "max", "mean"} do
      local expected = list(7, function(i)
        local total = at(1, i)
        for other = 2, size do total = FOLDS[op](total, at(other, i)) end
        return op == "mean" and total / size or total
      end)
      local final = (op == "min" or op == "max") and dtype
        or op == "mean" and not is_float and "float64" or wide
      local result = mpi.allreduce(placed(list(7, function(i) return at(rank, i) end), dtype), op)
      same(placed(expected, final), result)
      assert(result.device == tl.zeros {1, device = device}.device)
    end
  end
end

function cases.sums_in_rank_order_at_every_length()
  for _, count in ipairs {0, 1, 4097, 8193, 300001} do
    local function values_of(owner) return tl.generator(owner):randn(count) * 10.0 ^ owner end
    local expected = values_of(1)
    for other = 2, size do expected = expected + values_of(other) end
    local own = values_of(rank):eval()
    same(expected, mpi.allreduce(own))
    same(values_of(rank), own)
  end
end

function cases.narrow_dtypes_do_not_overflow_on_the_way()
  local function full(value, dtype) return tl.full({70001}, value, {dtype = dtype}) end
  same(full(60000, "float16"), mpi.allreduce(full(60000, "float16"), {op = "mean"}))
  same(full(200 * size, "uint64"), mpi.allreduce(full(200, "uint8")))
end

function cases.plain_values_are_reduced()
  same(size * (size + 1) // 2, mpi.allreduce(rank))
  same((size + 1) / 2, mpi.allreduce(rank, "mean"))
  same(size - 0.5, mpi.allreduce(rank == 1 and 0.5 or 1))
  same({1, size}, mpi.allreduce {rank == 1, true})
  same({size == 1, false}, mpi.allreduce({rank == 1, false}, "min"))
  local highest = mpi.allreduce(rank == size and 0 / 0 or 1, "max")
  assert(highest ~= highest)
end

function cases.tables_are_reduced_whatever_their_order_of_keys()
  local function gradients(scale, keys)
    local value = nested(scale)
    value.name, value.on, value.large, value[-2] = nil, nil, nil, placed(scale, "float32")
    for _, key in ipairs(keys) do value["key" .. key] = tl.range(key) * scale end
    return value
  end
  local own = gradients(rank, list(300, function(i) return (i + 7 * rank) % 300 + 1 end))
  local expected = gradients(size * (size + 1) // 2, list(300, function(i) return i end))
  local result = mpi.allreduce(own)
  same(expected, result)
  same(expected, mpi.broadcast(result))
  same(tl.range(5) * rank, own.key5)
end

function cases.results_are_new_and_writable()
  for _, call in ipairs {mpi.allreduce, mpi.broadcast, mpi.gather, mpi.scatter} do
    local own = tl.ones(size, 2)
    call(own):fill(9)
    call(own.T):fill(9)
    same(tl.ones(size, 2), own)
  end
end

function cases.writes_in_place()
  local whole = tl.full({2, 3}, rank, {dtype = "int32", device = device})
  local value, earlier = {column = whole[":, 2"], count = 1}, whole + 0
  assert(rawequal(value, mpi.allreduce_(value)))
  local row = {rank, size * (size + 1) // 2, rank}
  same({placed({row, row}, "int32"), size, rank}, {whole, value.count, earlier:max()})
  local copy = {w = tl.full({3}, rank), step = rank}
  mpi.broadcast_(copy, size)
  same({w = tl.full({3}, size), step = size}, copy)
  local refused = {tl.full({2}, rank + 0.0), tl.tensor {1}}
  fails("astype", mpi.allreduce_, refused, "mean")
  same(tl.full({2}, rank + 0.0), refused[1])
  fails("value.w is read-only", mpi.allreduce_, {w = tl.ones(1):broadcast_to {2}})
end

function cases.broadcasts()
  same(nested(1), mpi.broadcast(rank == 1 and nested(1) or nil))
  same(nested(size), mpi.broadcast(nested(rank), {root = size}))
  same(false, mpi.broadcast(rank ~= 1))
  same(nil, mpi.broadcast(nil))
end

function cases.gathers_unequal_lengths()
  local rows = {}
  for other = 1, size do
    for _ = 2, other do rows[#rows + 1] = {other, -other} end
  end
  local own = {rows = placed({rank, -rank}, "int16"):broadcast_to {rank - 1, 2}, rank = rank,
    alone = tl.tensor(rank), name = "r" .. rank}
  local expected = {rows = placed(rows, "int16"):reshape(#rows, 2), rank = tl.range(size):totable(),
    alone = tl.range(size), name = list(size, function(other) return "r" .. other end)}
  same(expected, mpi.gather(own))
  same(rank == size and expected or nil, mpi.gather(own, size))
end

function cases.scatters_what_gather_restores()
  for _, rows in ipairs {0, 1, size, 2 * size + 1, 20000} do
    local whole = {t = tl.range(rows * 2):reshape(2, rows).T, label = "all"}
    local share = mpi.scatter(rank == size and whole or nil, {root = size, device = device})
    same(rows // size + (rank <= rows % size and 1 or 0), #share.t)
    same("all", share.label)
    same(whole.t, mpi.gather(share.t))
  end
end

function cases.exchanges()
  local before, after = (rank - 2) % size + 1, rank % size + 1
  same(nested(before), mpi.exchange(nested(rank), {to = after, from = before}))
  local line = {to = rank > 1 and before or nil, from = rank < size and after or nil}
  same(line.from and tl.range(after), mpi.exchange(tl.range(rank), line))
  local views = (tl.range(300 * 16384):reshape(300, -1) + rank):eval():unstack()
  same(300 * 16384 + before, mpi.exchange(views, {to = after, from = before})[300][-1])
end

function cases.refuses_bad_arguments()
  local cycle, deep, wide, freed = {}, {}, {}, tl.ones(2)
  cycle.again = {cycle}
  for _ = 1, 70 do deep = {deep} end
  for i = 1, (1 << 20) + 1 do wide[i] = true end
  freed:free()
  fails("allreduce: value.again[1] is a table that contains itself", mpi.allreduce, cycle)
  fails("deeper than the limit of 64", mpi.broadcast, deep)
  fails("limit of 1048576 items", mpi.broadcast, wide)
  fails("value.f cannot be sent: it is a function", mpi.gather, {f = print})
  fails("neither a string nor an integer: 1.5", mpi.gather, {[1.5] = 1})
  fails("has been freed", mpi.allreduce, freed)
  fails('cannot reduce the string "a"', mpi.allreduce, {"a"})
  fails("got median", mpi.allreduce, 1, "median")
  fails("got 0 (tlua counts from 1)", mpi.broadcast, 1, 0)
  fails(("'to' must be a rank from 1 to %d"):format(size), mpi.exchange, 1, {to = size + 1})
  fails("unknown option 'form' (known: to from device)", mpi.exchange, 1, {form = 1})
  fails("got nil", mpi.allreduce)
  fails("allreduce: has no derivative", tl.grad(mpi.allreduce), {w = tl.ones(2)})
  fails("cannot write to a number", mpi.allreduce_, 1)
end

function cases.names_each_disagreement_on_every_rank()
  if size == 1 then return end
  local function differ(message, call, usual, odd)
    fails(message:gsub("#", size), call, table.unpack(rank == size and odd or usual, 1, 2))
  end
  differ("value.w is float64 {2, 3} on rank 1, but float64 {3, 2} on rank #", mpi.allreduce,
    {{w = tl.ones(2, 3)}}, {{w = tl.ones(3, 2)}})
  differ("value is float64 {2} on rank 1, but float64 {200000} on", mpi.allreduce,
    {tl.ones(2)}, {tl.ones(200000)})
  differ("float64 {2} on rank 1, but int64 {2} on", mpi.gather, {tl.ones(2)}, {tl.range(2)})
  differ("{1, 2} on rank 1, but float64 {1, 3} on", mpi.gather, {tl.ones(1, 2)}, {tl.ones(1, 3)})
  differ("value.b is a number on rank 1, but nil on", mpi.allreduce, {{b = 1, c = 1}}, {{c = 1}})
  differ("value.a.x is nil on rank 1, but a number", mpi.broadcast_, {{a = {}, b = 1}},
    {{a = {x = 1}, b = 1}})
  differ("value is a number on rank 1, but int64 {} on", mpi.allreduce, {1}, {tl.tensor(1)})
  differ("calls allreduce by sum, but rank # calls allreduce by max", mpi.allreduce,
    {1}, {1, "max"})
  differ("from rank 1, but rank # calls broadcast from rank 2", mpi.broadcast, {1}, {1, 2})
  differ("rank # sends to rank 1, which receives from no rank", mpi.exchange, {1}, {1, {to = 1}})
  differ("rank # receives from rank 1, which sends to no rank", mpi.exchange, {1}, {1, {from = 1}})
  fails("calls barrier, but rank 2 calls gather to all", rank == 1 and mpi.barrier or mpi.gather,
    rank > 1 and 1 or nil)
  differ(rank == size and "allreduce: value cannot" or "rank # failed in allreduce: value cannot",
    mpi.allreduce, {tl.ones(2)}, {print})
end

function cases.fails_together_when_one_rank_has_no_room()
  if size == 1 then return end
  local large = tl.ones(1 << 20):eval()
  collectgarbage()
  if rank == size then tl.set_memory_limit(tl.memory().live + (1 << 20)) end
  fails("memory", mpi.broadcast, large)
  fails("memory", mpi.allreduce, large)
  tl.set_memory_limit(nil)
end

local names = {}
for name in pairs(cases) do names[#names + 1] = name end
table.sort(names)
for _, name in ipairs(names) do
  cases[name]()
  mpi.barrier()
end
if rank == 1 then print(("%d cases passed on %d ranks"):format(#names, size)) end
