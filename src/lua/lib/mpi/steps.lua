-- The steps in which the ranks show each other notes and pass tensors; src/lua/mpi/job.h has the
-- rules. A note is a call's heading, then a layout and plain values. One that has no heading is a
-- rank's report of its own error, and an empty one says that the rank has finished.
--
-- native.step(note, sends, receives, root) gives nothing if the notes are the same and the messages
-- have passed, or else every rank's note. In its lists, each message is four items in a row: the
-- peer, a contiguous tensor on the CPU, the first element, and their count.

local layouts = require "lib.mpi.layout"
local native = require "lib.mpi_native"
local tl = require "tlua"

local steps = {}

--- An error's message, less the line that it blames and the name of a native function.
---@param problem any
---@return string
function steps.message_of(problem)
  local message = tostring(problem):gsub("^[^\n]-:%d+: ([%w_]+: )", "%1")
  local name, rest = message:match("^([%w_]+): (.*)")
  return native[name] and rest or message
end

local has_joined, rank, size = pcall(native.join)
if not has_joined then error("tlua.mpi: " .. steps.message_of(rank), 0) end
steps.rank, steps.size = rank, size

--- Whether the other ranks may still be counting on this one in the present call.
steps.is_awaited = false

local NOTE, NONE = "<s4s4", {}
local GOING_ON = NOTE:pack("the rest of an earlier call", "")
local PLAIN_FORMATS = {i = "<c1j", f = "<c1n", s = "<c1s", b = "<c1B"}

---@param heading string the call, with whatever its ranks must agree on
---@param parts tlua.mpi.Parts
---@return string
function steps.note(heading, parts)
  local note = NOTE:pack(heading, parts.layout)
  if parts.plains[1] == nil then return note end
  local pieces = {note}
  for i, value in ipairs(parts.plains) do
    local tag = (math.type(value) or type(value)):sub(1, 1)
    pieces[i + 1] = PLAIN_FORMATS[tag]:pack(tag, value == true and 1 or value or 0)
  end
  return table.concat(pieces)
end

local function read_plains(note, at)
  local plains = {}
  while at <= #note do
    local tag, value
    tag, value, at = PLAIN_FORMATS[note:sub(at, at)]:unpack(note, at)
    if tag == "b" then value = value == 1 end
    plains[#plains + 1] = value
  end
  return plains
end

--- Raises an error that every rank is raising too.
function steps.refuse_together(format, ...)
  steps.is_awaited = false
  error(format:format(...), 0)
end

local function read_notes(notes)
  local headings, all_layouts, all_plains = {}, {}, {}
  for other, note in ipairs(notes) do
    if note == "" then
      steps.refuse_together("rank %d has ended without making this call", other)
    end
    local heading, layout, at = NOTE:unpack(note)
    if heading == "" then steps.refuse_together("rank %d failed in %s", other, layout) end
    headings[other], all_layouts[other], all_plains[other] = heading, layout, read_plains(note, at)
  end
  for other, heading in ipairs(headings) do
    if heading ~= headings[1] then
      steps.refuse_together("the ranks disagree: rank 1 calls %s, but rank %d calls %s",
        headings[1], other, heading)
    end
  end
  return all_layouts, all_plains
end

--- Shows a note, and gives every rank's layout and plain values. The headings must be the same.
---@param note string
---@return string[], any[][]
function steps.meet(note)
  local notes = native.step(note, NONE, NONE)
  if not notes then
    notes = {}
    for other = 1, size do notes[other] = note end
  end
  return read_notes(notes)
end

--- layouts.check_alike, on what every rank has seen.
function steps.check_alike(all_layouts, essence)
  steps.is_awaited = false
  layouts.check_alike(all_layouts, essence)
  steps.is_awaited = true
end

--- Passes messages, if every rank shows the same note. Nil stands for the rest of the call.
---@param note string?
---@param sends any[]
---@param receives any[]
---@param root integer?
function steps.pass(note, sends, receives, root)
  local notes = native.step(note or GOING_ON, sends, receives, root)
  if not notes then return end
  steps.check_alike((read_notes(notes)))
  steps.refuse_together("the ranks are out of step")
end

--- Tells the other ranks that this one has failed, unless it is too late for them to care.
---@param message string
function steps.report(message)
  if steps.is_awaited then pcall(native.step, NOTE:pack("", message), NONE, NONE) end
end

---@param list any[] of messages
function steps.add_message(list, peer, vector, first, count)
  local used = #list
  list[used + 1], list[used + 2], list[used + 3], list[used + 4] = peer, vector, first, count
end

--- Sends each peer its vectors and receives a value's tensors from others, all at once. With a
--- root, the only peer that is named is the root.
---@param outgoing table<integer, any[]> by peer
---@param incoming table<integer, tlua.mpi.Plan> by peer
---@param root integer?
---@return table<integer, any[]> tensors by peer
function steps.move(outgoing, incoming, root)
  local sends, receives, arrived = {}, {}, {}
  for peer, vectors in pairs(outgoing) do
    for _, vector in ipairs((peer ~= rank or root) and vectors or NONE) do
      steps.add_message(sends, peer, vector, 1, vector.size)
    end
  end
  for peer, plan in pairs(incoming) do
    local vectors = {}
    for i, bundle in ipairs(plan.bundles) do
      vectors[i] = peer == rank and outgoing[rank][i]:clone()
        or tl.empty {bundle.size, dtype = bundle.dtype}
      if peer ~= rank then steps.add_message(receives, peer, vectors[i], 1, bundle.size) end
    end
    arrived[peer] = vectors
  end
  steps.pass(nil, sends, receives, root)
  steps.is_awaited = false
  for peer, plan in pairs(incoming) do arrived[peer] = layouts.unbundle(plan, arrived[peer]) end
  return arrived
end

return steps
