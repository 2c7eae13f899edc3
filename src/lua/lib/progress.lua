-- tl.progress: an iterator that keeps a bar on the standard error, if that is a terminal.
--
-- Loops inside one another share one line. While it shows, a stand-in for the global `print` erases
-- it first. A loop may never be closed, as in a coroutine that fails, so nothing depends on that.

local terminal = require "lib.terminal"
local text = require "lib.text"
local tl = require "tlua"

local STANDARD_ERROR, SECONDS_BETWEEN_DRAWINGS, LONGEST_BAR, LONGEST_TEXT = 2, 0.1, 30, 400
local ERASE = "\r\27[K"
local EIGHTHS = {[0] = "", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
local OPTIONS = {label = "string", note = "function", total = "number"}

local clock = terminal.clock

---@class Loop
---@field label? string
---@field note? fun(): any
---@field total? integer
---@field done integer
---@field start number
---@field thread? thread the last to take a step

---@type table<Loop, integer> those that have begun and not ended, numbered in that order
local open_loops, begun = setmetatable({}, {__mode = "k"}), 0

---@type table<function, function> the `print` that each stand-in replaced
local replaced_by = setmetatable({}, {__mode = "k"})

local next_drawing, is_showing = 0, false

local globals = _G or {}

local function restore_print()
  local plain = replaced_by[rawget(globals, "print")]
  if plain then rawset(globals, "print", plain) end
end

--- A stand-in takes itself away when it is called, and the next drawing brings another.
local function watch_print()
  local plain = rawget(globals, "print")
  if not plain or replaced_by[plain] then return end
  local function erasing(...)
    if is_showing then terminal.write(ERASE) end
    is_showing, next_drawing = false, 0
    restore_print()
    return plain(...)
  end
  replaced_by[erasing] = plain
  rawset(globals, "print", erasing)
end

--- The loops that one runs inside, from the outermost, and then itself.
---@param loop Loop
---@return Loop[]
local function nest_of(loop)
  local nest = {}
  for other, number in pairs(open_loops) do
    local status = coroutine and coroutine.status(other.thread) or "running"
    if number < open_loops[loop] and (status == "running" or status == "normal") then
      nest[#nest + 1] = other
    end
  end
  table.sort(nest, function(a, b) return open_loops[a] < open_loops[b] end)
  nest[#nest + 1] = loop
  return nest
end

---@param seconds number
---@return string
local function duration(seconds)
  local whole = math.floor(math.min(seconds, 1e9) + 0.5)
  if whole < 3600 then return ("%d:%02d"):format(whole // 60, whole % 60) end
  return ("%d:%02d:%02d"):format(whole // 3600, whole // 60 % 60, whole % 60)
end

---@param rate number steps a second
---@return string
local function pace(rate)
  if rate < 1 then return text.number(1 / rate, "%.1f") .. " s each" end
  local unit, size = "", 1
  if rate >= 999.5e3 then unit, size = "M", 1e6 elseif rate >= 999.5 then unit, size = "k", 1e3 end
  return text.number(rate / size, "%.3g") .. unit .. "/s"
end

---@param fraction number
---@param columns integer
---@param has_unicode boolean
---@return string
local function bar(fraction, columns, has_unicode)
  local eighths = math.floor(fraction * columns * 8)
  local full, part = eighths // 8, has_unicode and EIGHTHS[eighths % 8] or ""
  local rest = (" "):rep(columns - full - (part == "" and 0 or 1))
  return "[" .. (has_unicode and "█" or "#"):rep(full) .. part .. rest .. "] "
end

---@param value any
---@return string
local function shown(value)
  if math.type(value) == "float" then return text.number(value, "%.4g") end
  return text.clean(tostring(value):sub(1, LONGEST_TEXT))
end

---@param loop Loop
---@return string
local function count_of(loop) return loop.done .. (loop.total and "/" .. loop.total or "") end

--- The count, the rate, the time left or taken, and the innermost note.
---@param nest Loop[]
---@param is_final boolean
---@return string
local function figures(nest, is_final)
  local loop = nest[#nest]
  local seconds, parts = clock() - loop.start, {count_of(loop)}
  if loop.done > 0 and seconds > 0 then
    parts[2] = pace(loop.done / seconds)
    parts[3] = (is_final or not loop.total) and "in " .. duration(seconds)
      or duration(seconds / loop.done * math.max(0, loop.total - loop.done)) .. " left"
  end
  for i = #nest, 1, -1 do
    local note = nest[i].note and nest[i].done > 0 and nest[i].note()
    if note then return table.concat(parts, "  ") .. "  " .. shown(note) end
  end
  return table.concat(parts, "  ")
end

--- The last column stays empty, so that the line never wraps.
---@param nest Loop[]
---@param is_final boolean
local function draw(nest, is_final)
  local screen, loop, before = terminal.describe(STANDARD_ERROR), nest[#nest], ""
  next_drawing = clock() + SECONDS_BETWEEN_DRAWINGS
  if not screen then return end
  for _, outer in ipairs(nest) do
    if outer.label then before = before .. shown(outer.label) .. " " end
    if outer ~= loop then before = before .. count_of(outer) .. " > " end
  end
  local after, middle = figures(nest, is_final), ""
  if loop.total then
    local fraction = loop.done < loop.total and loop.done / loop.total or 1
    local room = screen.columns - 10 - select(2, text.fit(before .. after, math.huge))
    local columns = math.min(room - room % 5, LONGEST_BAR)
    middle = ("%3d%% "):format(math.floor(fraction * 100))
      .. (columns > 0 and bar(fraction, columns, screen.has_unicode) or "")
  end
  terminal.write("\r" .. text.fit(before .. middle .. after, screen.columns - 1) .. "\27[K")
  is_showing = true
  watch_print()
end

---@param loop Loop
local function begin(loop)
  begun = begun + 1
  open_loops[loop], loop.start = begun, clock()
  if not is_showing then next_drawing = 0 end
end

--- The outermost loop leaves its last state behind.
---@param loop Loop
local function finish(loop)
  local nest = nest_of(loop)
  open_loops[loop] = nil
  if #nest > 1 then return end
  if not pcall(draw, nest, true) then
    loop.note = nil
    draw(nest, true)
  end
  terminal.write("\n")
  is_showing = false
  restore_print()
end

--- Wraps the values of a generic for. A step counts as done when the next is asked for.
---@param loop Loop
---@param step function
---@param state any
---@param control any
---@param closing any
---@return function, any, any, table
local function watched(loop, step, state, control, closing)
  local has_ended
  local function close()
    if open_loops[loop] then finish(loop) end
    has_ended = true
  end
  local function passed(first, ...)
    if first == nil then
      close()
    elseif not has_ended and clock() >= next_drawing then
      draw(nest_of(loop), false)
    end
    return first, ...
  end
  local function advance(...)
    loop.thread = coroutine and coroutine.running()
    if open_loops[loop] then loop.done = loop.done + 1 elseif not has_ended then begin(loop) end
    return passed(step(...))
  end
  return advance, state, control, setmetatable({}, {__close = function()
    local _ <close> = closing
    close()
  end})
end

---@param last integer
---@param previous integer
---@return integer?
local function count_up(last, previous) return previous < last and previous + 1 or nil end

---@param value any
---@return integer?
local function as_count(value)
  return type(value) == "number" and value >= 0 and math.tointeger(value) or nil
end

--- What is wrong with the options, if anything is.
---@param options any
---@return string?
local function fault_of(options)
  if type(options) ~= "table" then return "the options must be a table, got " .. shown(options) end
  for name, value in pairs(options) do
    if not OPTIONS[name] then
      return ("unknown option '%s' (known: label note total)"):format(shown(name))
    elseif name == "total" and not as_count(value) then
      return "total must be a whole number from 0 up, got " .. shown(value)
    elseif type(value) ~= OPTIONS[name] then
      return ("%s must be a %s, got %s"):format(name, OPTIONS[name], shown(value))
    end
  end
end

--- Gives the four values of a generic for, or else a message after them. An iterator that has a
--- state of its own takes its options first.
---@param ... any
---@return any ...
return function(...)
  local subject, options = ...
  local values, total = {subject}, nil
  if type(options) == "function" and type(subject) == "table" then
    options, values = subject, {select(2, ...)}
  elseif type(subject) == "function" and select("#", ...) > 2 then
    options, values = nil, {...}
  elseif type(subject) == "table" or tl.is_tensor(subject) and subject.ndim > 0 then
    values, total = {ipairs(subject)}, #subject
  elseif as_count(subject) then
    values, total = {count_up, as_count(subject), 0}, as_count(subject)
  end
  options = options == nil and {} or options
  local fault = fault_of(options) or type(values[1]) ~= "function"
    and "expected a whole number from 0 up, a list, a tensor or an iterator, got " .. shown(subject)
  if fault then return nil, nil, nil, nil, fault end
  if not terminal.describe(STANDARD_ERROR) then return table.unpack(values, 1, 4) end
  local loop = {label = options.label, note = options.note, done = 0, start = 0,
    total = as_count(options.total) or total}
  return watched(loop, table.unpack(values, 1, 4))
end
