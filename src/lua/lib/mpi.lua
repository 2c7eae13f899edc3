-- tlua.mpi: the calls that all the ranks of a job make together, on tensors, plain values and
-- nested tables of them.

local layouts = require "lib.mpi.layout"
local native = require "lib.native"
local reduce = require "lib.mpi.reduce"
local steps = require "lib.mpi.steps"
local tl = require "tlua"

local rank, size = steps.rank, steps.size
local NOTHING = layouts.take_apart(nil)

local mpi = {}

function mpi.rank() return rank end
function mpi.size() return size end

-- ---- Arguments and results ----

local function refuse(format, ...) error(format:format(...), 0) end

local function checked_rank(value, what)
  local number = math.type(value) and math.tointeger(value)
  if number and number >= 1 and number <= size then return number end
  refuse("%s must be a rank from 1 to %d, got %s%s", what, size,
    type(value) == "string" and ("%q"):format(value) or value,
    number == 0 and " (tlua counts from 1)" or "")
end

local function parts_of(value)
  if value == nil then refuse("expected a tensor, a number or a table, got nil") end
  return layouts.take_apart(value)
end

--- The tensors go to the device asked for, or else each to that of this rank's own at its place.
local function result_of(layout, tensors, plains, own, device)
  for i, t in ipairs(tensors) do
    local wanted = device or own.tensors[i] and own.tensors[i].device or "cpu"
    if wanted ~= "cpu" then tensors[i] = t:to(wanted) end
  end
  return layouts.put_together(layouts.plan(layout), tensors, plains)
end

local function writable_parts_of(value)
  local parts = parts_of(value)
  if type(value) ~= "table" and not parts.tensors[1] then
    refuse("cannot write to a %s", type(value))
  end
  for i, entry in ipairs(layouts.plan(parts.layout).tensors) do
    if parts.tensors[i].readonly then refuse("%s is read-only", entry.path) end
  end
  return parts
end

--- Whatever can be refused is tried before anything is written.
local function write_back(value, parts, tensors, plains)
  for i, target in ipairs(parts.tensors) do
    tensors[i] = tensors[i]:to(target.device)
    if tensors[i].dtype ~= target.dtype then
      tensors[i] = tl.empty_like(target):assign(tensors[i])
    end
  end
  for i, target in ipairs(parts.tensors) do target:assign(tensors[i]) end
  return layouts.put_together(layouts.plan(parts.layout), parts.tensors, plains, value)
end

-- ---- Defining a call ----

local NO_OPTIONS = {}
local is_busy = false

--- The first of the known options may also be given by itself.
local function options_of(known, given, extra)
  if extra ~= nil then refuse("got too many arguments; options go in one table") end
  if given == nil then return NO_OPTIONS end
  if type(given) ~= "table" then given = {[known[1] or 1] = given} end
  for name in pairs(given) do
    local is_known = false
    for _, option in ipairs(known) do is_known = is_known or option == name end
    if not is_known then
      refuse("unknown option '%s' (known: %s)", name,
        known[1] and table.concat(known, " ") or "none")
    end
  end
  return given
end

--- A rank that fails in a call tells the others, so that the call fails on them too.
local function define(name, known, body)
  local function run(value, ...) return body(value, options_of(known, ...)) end
  mpi[name] = function(...)
    if is_busy then native.refuse(name, "cannot be called from within another call of tlua.mpi") end
    is_busy, steps.is_awaited = true, true
    local has_worked, result = pcall(run, ...)
    is_busy = false
    if has_worked then return result end
    local message = steps.message_of(result)
    steps.report(name .. ": " .. message)
    native.refuse(name, "%s", message)
  end
end

-- ---- The calls ----

local BARRIER = steps.note("barrier", NOTHING)

define("barrier", {}, function(value)
  if value ~= nil then refuse("takes no arguments") end
  steps.pass(BARRIER, NO_OPTIONS, NO_OPTIONS)
end)

define("allreduce", {"op"}, function(value, options)
  local parts = parts_of(value)
  local tensors, plains = reduce(options.op or "sum", parts)
  return result_of(parts.layout, tensors, plains, parts)
end)

define("allreduce_", {"op"}, function(value, options)
  local parts = writable_parts_of(value)
  return write_back(value, parts, reduce(options.op or "sum", parts))
end)

local function spread(root, layout, own)
  local plan = layouts.plan(layout)
  local outgoing = {[root] = rank == root and layouts.bundle(plan, own.tensors) or nil}
  return steps.move(outgoing, {[root] = plan}, root)[root]
end

define("broadcast", {"root", "device"}, function(value, options)
  local root, own = checked_rank(options.root or 1, "the root"), layouts.take_apart(value)
  local all_layouts, all_plains =
    steps.meet(steps.note("broadcast from rank " .. root, rank == root and own or NOTHING))
  local layout = all_layouts[root]
  return result_of(layout, spread(root, layout, own), all_plains[root], own, options.device)
end)

define("broadcast_", {"root"}, function(value, options)
  local root, own = checked_rank(options.root or 1, "the root"), writable_parts_of(value)
  local all_layouts, all_plains = steps.meet(steps.note("broadcast_ from rank " .. root, own))
  steps.check_alike(all_layouts)
  return write_back(value, own, spread(root, own.layout, own), all_plains[root])
end)

local function kind_but_for_rows(entry) return (entry.kind:gsub("{%d+", "{any")) end

--- Each place in the ranks' lists becomes a list of what they have there.
local function transposed(lists)
  local places = {}
  for place = 1, #lists[1] do
    places[place] = {}
    for other = 1, size do places[place][other] = lists[other][place] end
  end
  return places
end

define("gather", {"root"}, function(value, options)
  local root, own = options.root and checked_rank(options.root, "the root"), parts_of(value)
  local all_layouts, all_plains =
    steps.meet(steps.note(root and "gather to rank " .. root or "gather to all", own))
  steps.check_alike(all_layouts, kind_but_for_rows)
  local vectors, outgoing, incoming = layouts.bundle(layouts.plan(own.layout), own.tensors), {}, {}
  for peer = root or 1, root or size do outgoing[peer] = vectors end
  for peer = 1, outgoing[rank] and size or 0 do incoming[peer] = layouts.plan(all_layouts[peer]) end
  local arrived = steps.move(outgoing, incoming)
  if not outgoing[rank] then return nil end
  local tensors = transposed(arrived)
  for i, pieces in ipairs(tensors) do
    tensors[i] = pieces[1].ndim == 0 and tl.stack(pieces) or tl.concat(pieces)
  end
  return result_of(own.layout, tensors, transposed(all_plains), own)
end)

--- The first row of a rank's share, and the last. Earlier ranks take the rows that are left over.
local function rows_of(owner, rows)
  local function taken_by(ranks) return rows // size * ranks + math.min(ranks, rows % size) end
  return taken_by(owner - 1) + 1, taken_by(owner)
end

local function share_of(owner, parts)
  local tensors = {}
  for i, t in ipairs(parts.tensors) do
    tensors[i] = t.ndim == 0 and t or t[{{rows_of(owner, #t)}}]
  end
  return layouts.take_apart(layouts.put_together(layouts.plan(parts.layout), tensors, parts.plains))
end

--- The same layout with stand-ins for its tensors, which have the shapes and no memory.
local function outline_of(layout, plains)
  local tensors = {}
  for i, entry in ipairs(layouts.plan(layout).tensors) do
    tensors[i] = tl.zeros({}, {dtype = entry.dtype}):broadcast_to(entry.shape)
  end
  return {layout = layout, tensors = tensors, plains = plains}
end

define("scatter", {"root", "device"}, function(value, options)
  local root = checked_rank(options.root or 1, "the root")
  local own, outgoing = (rank == root and parts_of or layouts.take_apart)(value), {}
  for peer = 1, rank == root and size or 0 do
    local share = share_of(peer, own)
    outgoing[peer] = layouts.bundle(layouts.plan(share.layout), share.tensors)
  end
  local all_layouts, all_plains =
    steps.meet(steps.note("scatter from rank " .. root, rank == root and own or NOTHING))
  local share = share_of(rank, outline_of(all_layouts[root], all_plains[root]))
  local tensors = steps.move(outgoing, {[root] = layouts.plan(share.layout)})[root]
  return result_of(share.layout, tensors, share.plains, own, options.device)
end)

local function name_of(peer) return peer and "rank " .. peer or "no rank" end

local function check_routes(targets, sources)
  for other = 1, size do
    local to, from = targets[other], sources[other]
    if to and sources[to] ~= other then
      steps.refuse_together("the ranks disagree: rank %d sends to rank %d, which receives from %s",
        other, to, name_of(sources[to]))
    elseif from and targets[from] ~= other then
      steps.refuse_together("the ranks disagree: rank %d receives from rank %d, which sends to %s",
        other, from, name_of(targets[from]))
    end
  end
end

define("exchange", {"to", "from", "device"}, function(value, options)
  local to = options.to and checked_rank(options.to, "'to'") or false
  local from = options.from and checked_rank(options.from, "'from'") or false
  local own = layouts.take_apart(value)
  own.plains[#own.plains + 1] = to
  own.plains[#own.plains + 1] = from
  local all_layouts, all_plains = steps.meet(steps.note("exchange", own))
  local targets, sources, outgoing, incoming = {}, {}, {}, {}
  for other, plains in ipairs(all_plains) do
    targets[other], sources[other] = plains[#plains - 1], plains[#plains]
  end
  check_routes(targets, sources)
  if to then outgoing[to] = layouts.bundle(layouts.plan(own.layout), own.tensors) end
  if from then incoming[from] = layouts.plan(all_layouts[from]) end
  local arrived = steps.move(outgoing, incoming)
  if not from then return nil end
  return result_of(all_layouts[from], arrived[from], all_plains[from], own, options.device)
end)

return mpi
