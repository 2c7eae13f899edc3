-- Takes a value apart and puts it together again. Its parts are its tensors, its plain values, and
-- its layout: a string that names every key, dtype and shape. Keys are sorted, so that equal values
-- have equal layouts on every rank. Tables are read raw.

local native = require "lib.mpi_native"
local tl = require "tlua"

local layouts = {}

local ENTRY = "<Bs4s2" -- a depth, a key and a kind
local MOST_DEPTH, MOST_ENTRIES = 64, 1 << 20
local KINDS = {number = "a number", boolean = "a boolean", string = "a string", table = "a table"}
local SMALL = 1 << 14 -- elements; tensors with fewer share a message

---@class tlua.mpi.Parts
---@field layout string
---@field tensors any[]
---@field plains any[] numbers, booleans and strings

local function refuse(format, ...) error(format:format(...), 0) end

local function key_text(key)
  return type(key) == "string" and "." .. key or "[" .. key .. "]"
end

local function path_of(keys, depth) return "value" .. table.concat(keys, "", 1, depth) end

local function is_before(a, b)
  if type(a) ~= type(b) then return type(a) == "number" end
  if type(a) == "number" then return a < b end
  for i = 1, math.min(#a, #b) do -- Lua's own order of strings depends on the locale
    local difference = a:byte(i) - b:byte(i)
    if difference ~= 0 then return difference < 0 end
  end
  return #a < #b
end

local visit

local function visit_table(walk, value, depth)
  if walk[value] then refuse("%s is a table that contains itself", path_of(walk.keys, depth)) end
  if depth == MOST_DEPTH then refuse("tables are nested deeper than the limit of %d", depth) end
  local keys, is_list = {}, true
  for key in next, value do
    if math.type(key) ~= "integer" and type(key) ~= "string" then
      refuse("%s has a key that is neither a string nor an integer: %s",
        path_of(walk.keys, depth), key)
    end
    keys[#keys + 1] = key
    is_list = is_list and key == #keys
    if #keys > MOST_ENTRIES then break end
  end
  walk.count = walk.count + #keys
  if walk.count > MOST_ENTRIES then
    refuse("the tables have more than the limit of %d items; use tensors", MOST_ENTRIES)
  end
  if not is_list then table.sort(keys, is_before) end
  walk[value] = true
  for i = 1, #keys do
    walk.keys[depth + 1] = key_text(keys[i])
    visit(walk, rawget(value, keys[i]), depth + 1)
  end
  walk[value] = nil
end

function visit(walk, value, depth)
  local sort = type(value)
  local kind = KINDS[sort] or native.kind_of(value)
  if not kind then
    refuse("%s cannot be sent: it is a %s", path_of(walk.keys, depth), sort)
  elseif sort == "userdata" then
    walk.tensors[#walk.tensors + 1] = value
  elseif kind ~= KINDS.table then
    walk.plains[#walk.plains + 1] = value
  end
  walk[#walk + 1] = ENTRY:pack(depth, walk.keys[depth] or "", kind)
  if kind == KINDS.table then visit_table(walk, value, depth) end
end

--- Nil has no parts, and the empty layout.
---@return tlua.mpi.Parts
function layouts.take_apart(value)
  local walk = {tensors = {}, plains = {}, keys = {}, count = 0, layout = ""}
  if value ~= nil then visit(walk, value, 0) end
  walk.layout = table.concat(walk)
  return walk
end

---@class tlua.mpi.Entry
---@field depth integer
---@field key any
---@field path string
---@field kind string
---@field dtype string? of a tensor, as are the rest
---@field shape integer[]
---@field size integer
---@field index integer among the tensors
---@field first integer its place in its bundle

--- A layout, read: its entries in order, and its tensors in bundles, each of which is one message.
---@class tlua.mpi.Plan
---@field [integer] tlua.mpi.Entry
---@field tensors tlua.mpi.Entry[]
---@field bundles {[integer]: tlua.mpi.Entry, dtype: string, size: integer}[]

local function add_tensor(plan, entry, open_bundles)
  entry.shape, entry.size, entry.index = {}, 1, #plan.tensors + 1
  for length in entry.kind:match("{.*"):gmatch("%d+") do
    entry.shape[#entry.shape + 1] = tonumber(length)
    entry.size = entry.size * tonumber(length)
  end
  plan.tensors[entry.index] = entry
  local bundle = entry.size < SMALL and open_bundles[entry.dtype] or nil
  if not bundle then
    bundle = {dtype = entry.dtype, size = 0}
    plan.bundles[#plan.bundles + 1] = bundle
    if entry.size < SMALL then open_bundles[entry.dtype] = bundle end
  end
  entry.first, bundle.size, bundle[#bundle + 1] = bundle.size + 1, bundle.size + entry.size, entry
end

local function read_plan(layout)
  local plan, paths, open_bundles, at = {tensors = {}, bundles = {}}, {[-1] = "value"}, {}, 1
  while at <= #layout do
    local depth, key, kind
    depth, key, kind, at = ENTRY:unpack(layout, at)
    paths[depth] = paths[depth - 1] .. key
    local entry = {depth = depth, path = paths[depth], kind = kind, dtype = kind:match("^(%w+) {"),
      key = key:match("^%.(.*)") or tonumber(key:sub(2, -2))}
    plan[#plan + 1] = entry
    if entry.dtype then add_tensor(plan, entry, open_bundles) end
  end
  return plan
end

-- A program sends the same few layouts at every step.
local MOST_KEPT_BYTES = 1 << 16
local plans, kept_bytes = {}, 0

---@param layout string
---@return tlua.mpi.Plan
function layouts.plan(layout)
  if plans[layout] then return plans[layout] end
  local plan = read_plan(layout)
  if kept_bytes + #layout > MOST_KEPT_BYTES then plans, kept_bytes = {}, 0 end
  if #layout <= MOST_KEPT_BYTES then plans[layout], kept_bytes = plan, kept_bytes + #layout end
  return plan
end

--- Makes a value of that layout. Given a table of the same layout, it fills that instead.
---@param plan tlua.mpi.Plan
---@param tensors any[]
---@param plains any[]
---@param target any?
---@return any
function layouts.put_together(plan, tensors, plains, target)
  local holders, plain_count = {[-1] = {target}}, 0
  for _, entry in ipairs(plan) do
    local holder, key = holders[entry.depth - 1], entry.key or 1
    if entry.dtype then
      rawset(holder, key, tensors[entry.index])
    elseif entry.kind == KINDS.table then
      holders[entry.depth] = rawget(holder, key) or {}
      rawset(holder, key, holders[entry.depth])
    else
      plain_count = plain_count + 1
      rawset(holder, key, plains[plain_count])
    end
  end
  return holders[-1][1]
end

local function kind_of(entry) return entry.kind end

--- The entries of two plans at the first place where they differ. One is nil if it lacks the key.
local function first_difference(ours, theirs, essence)
  for i = 1, math.max(#ours, #theirs) do
    local a, b = ours[i], theirs[i]
    if not (a and b) then return a, b end
    if a.depth ~= b.depth or a.key ~= b.key then
      if a.depth > b.depth or a.depth == b.depth and is_before(a.key, b.key) then return a, nil end
      return nil, b
    end
    if essence(a) ~= essence(b) then return a, b end
  end
end

--- Raises an error that names the first difference between two ranks' layouts, if there is one.
---@param by_rank string[]
---@param essence (fun(entry: tlua.mpi.Entry): string)? what must match; by default the whole kind
function layouts.check_alike(by_rank, essence)
  for rank, layout in ipairs(by_rank) do
    if layout ~= by_rank[1] then
      local a, b =
        first_difference(layouts.plan(by_rank[1]), layouts.plan(layout), essence or kind_of)
      local entry = a or b
      if entry then
        refuse("the ranks disagree: %s is %s on rank 1, but %s on rank %d", entry.path,
          a and a.kind or "nil", b and b.kind or "nil", rank)
      end
    end
  end
end

-- ---- Bundles ----

local function flattened(t, size)
  if t.device ~= "cpu" then t = t:to("cpu") end
  if not t:is_contiguous() then t = t:contiguous() end
  return t.ndim == 1 and t or t:reshape(size)
end

--- One contiguous vector on the CPU for each bundle. It may be one of the tensors, or a view.
---@param plan tlua.mpi.Plan
---@param tensors any[]
---@return any[]
function layouts.bundle(plan, tensors)
  local vectors = {}
  for i, bundle in ipairs(plan.bundles) do
    local pieces = {}
    for j, entry in ipairs(bundle) do pieces[j] = flattened(tensors[entry.index], entry.size) end
    vectors[i] = #pieces == 1 and pieces[1] or tl.concat(pieces)
  end
  return vectors
end

--- The tensors again, as views of the vectors.
---@param plan tlua.mpi.Plan
---@param vectors any[]
---@return any[]
function layouts.unbundle(plan, vectors)
  local tensors = {}
  for i, bundle in ipairs(plan.bundles) do
    for _, entry in ipairs(bundle) do
      local t = vectors[i]
      if #bundle > 1 then t = t[{{entry.first, entry.first + entry.size - 1}}] end
      tensors[entry.index] = #entry.shape == 1 and t or t:reshape(entry.shape)
    end
  end
  return tensors
end

return layouts
