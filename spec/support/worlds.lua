-- The places where a trial's source runs: the reference, and the engine under chosen settings.
-- Each keeps its own variables, and offers `tl`, `nan` and these ways to make a tensor:
--
--   input(dtype, shape, style, seed)  seeded elements, in a style of values.lua
--   listed(dtype, list)               a vector of those values
--   edges(dtype)                      a vector of the dtype's edge values
--   patterns(dtype)                   a vector of all the values of a 16-bit dtype

local tl = require "tlua"
local dtypes = require "spec.support.reference.dtypes"
local tensor = require "spec.support.reference.tensor"
local values = require "spec.support.values"
local views = require "spec.support.reference.views"
require "spec.support.reference.elementwise"
require "spec.support.reference.reductions"

local worlds = {}

local THREADS, FUSION = tl.threads(), tl.fusion()

local function all_patterns()
  local parts = {}
  for bits = 0, 0xffff do parts[bits + 1] = string.pack("I2", bits) end
  return table.concat(parts)
end

local function globals(library, create)
  local function listed(dtype, list) return create(dtype, {#list}, dtypes.encode(dtype, list)) end
  return {
    tl = library, nan = math.abs(0 / 0), collectgarbage = function() end, listed = listed,
    edges = function(dtype) return listed(dtype, values.edges(dtype)) end,
    patterns = function(dtype) return create(dtype, {0x10000}, all_patterns()) end,
    input = function(dtype, shape, style, seed)
      return create(dtype, shape, values.bytes(dtype, tensor.size_of(shape), style, seed))
    end,
  }
end

local reference_library = setmetatable({newaxis = views.newaxis, ellipsis = views.ellipsis},
  {__index = tensor.methods})

worlds.reference = {name = "the reference", is_reference = true}

function worlds.reference.enter() end

function worlds.reference.globals()
  return globals(reference_library, function(dtype, shape, bytes)
    return tensor.new(dtype, shape, dtypes.decode(dtype, bytes))
  end)
end

--- The engine, with any of `{fusion =, threads =, device =}`.
function worlds.engine(settings)
  local threads, fusion = settings.threads or THREADS, settings.fusion ~= false
  local world = {name = ("tlua (%s, %d threads)"):format(fusion and "fused" or "unfused", threads)}

  -- Every tensor of every trial is made here.
  local function create(dtype, shape, bytes)
    return tl.frombytes(bytes, {dtype = dtype, shape = shape, device = settings.device})
  end

  function world.enter()
    tl.fusion(fusion)
    if tl.threads() ~= threads then tl.threads(threads) end
  end

  function world.globals()
    local variables = globals(tl, create)
    if fusion then variables.collectgarbage = collectgarbage end
    return variables
  end

  return world
end

worlds.fused = worlds.engine {}
worlds.unfused = worlds.engine {fusion = false}

--- Undoes what a trial may have changed in the process.
function worlds.leave()
  tl.fusion(FUSION)
  if tl.threads() ~= THREADS then tl.threads(THREADS) end
  collectgarbage("restart")
  collectgarbage("generational")
end

return worlds
