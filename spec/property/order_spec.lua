-- Holds sorting, searching, order statistics and running totals to the reference, on every dtype
-- and layout. Rows too long for the reference are held to what defines a stable sort.

local device = require "spec.support.device"
local dtypes = require "spec.support.reference.dtypes"
local generate = require "spec.support.generate"
local tl = require "tlua"
local trial = require "spec.support.trial"
local worlds = require "spec.support.worlds"
require "spec.support.reference.order"

local random, pick, chance = math.random, generate.pick, generate.chance

local COMPARED = {"mixed", "mixed", "moderate", "few", "spiked"}
local THREADED = worlds.engine {threads = 3}
local WORLDS = {worlds.reference, worlds.engine {threads = 1}}
if not device.is_gpu then WORLDS[3] = THREADED end

local function size() return generate.size(2, chance(0.12) and 4096 or 256) end

--- Sets `t`, and gives an axis of it and that axis's length.
local function draw(case, styles, dtype)
  local shape
  repeat shape = generate.shape(size()) until #shape > 0
  case:must("t = %s", generate.tensor(dtype or pick(dtypes.names), shape, pick(styles)))
  local axis = random(#shape)
  return axis - random(0, 1) * (#shape + 1), shape[axis]
end

local function agrees(name, count, body)
  it(name .. " agrees with the reference", function()
    trial.run({name = name, count = count, worlds = WORLDS}, body)
  end)
end

agrees("sorting", 100, function(case)
  local axis = draw(case, COMPARED)
  case:must("return t:%s(%d, {descending = %s})", pick {"sort", "argsort"}, axis, chance(0.5))
end)

agrees("topk", 60, function(case)
  local axis, length = draw(case, COMPARED)
  local k = pick {1, random(0, length // 16), random(0, length + 1)}
  case:run("return t:topk(%d, %d, {smallest = %s})", k, axis, chance(0.5))
end)

agrees("unique", 30, function(case)
  draw(case, COMPARED)
  case:must("return t:unique {positions = true, inverse = true, counts = true, equal_nan = %s}",
    chance(0.5))
  case:must("return (t:unique {equal_nan = true})")
end)

agrees("searching", 50, function(case)
  local dtype, style = pick(dtypes.names), pick(COMPARED)
  draw(case, {style}, dtype)
  case:must("u = %s", generate.tensor(chance(0.7) and dtype or pick(dtypes.names), {size()}, style))
  case:run("return u:sort(1, {}):searchsorted(t, {side = %q})", pick {"left", "right"})
  case:run("return t:isin(u)")
end)

-- Adding 0 leaves the sign of a zero out of it.
agrees("an order statistic", 60, function(case)
  local axis = draw(case, {"mixed", "moderate", "moderate", "few", "spiked"})
  local fraction = generate.source(pick {0, 1, 0.5, 0.25, random(), random()})
  case:must("return t:median(%d, {keepdims = true}) + 0", axis)
  case:must("return t:quantile(%s, %d, {keepdims = true}) + 0", fraction, axis)
end)

-- Small whole weights add up exactly in any order.
agrees("counting", 30, function(case)
  draw(case, COMPARED)
  local weights = chance(0.5) and generate.tensor("int8", case:variable("t").shape, "few")
  case:must("edges = %s:sort(1, {})", generate.input(pick {"int8", "float32"}, {random(2, 70)},
    pick {"moderate", "few"}))
  case:must("return (t:histogram(edges, {weights = %s}))", weights or "nil")
  case:must("positions = (t:astype('int64') %% %d + 1):astype(%q)", random(100),
    pick {"int8", "uint16", "int32", "int64", "uint64"})
  case:must("return positions:bincount {minlength = %d, weights = %s}", random(0, 99),
    weights or "nil")
end)

-- A GPU takes its steps in another order, so its floats must be ones that add up exactly.
agrees("a running total", 80, function(case)
  local name, dtype = pick {"cumsum", "cumsum", "cumprod"}, pick(dtypes.names)
  local is_exact = not (device.is_gpu and dtypes.is_float(dtype))
  local axis = draw(case, is_exact and {"mixed", "moderate", "factors"} or {"positive"}, dtype)
  if not is_exact then case:must("t = t:clip(1, 2):floor() * 2 - 3") end
  case:must("return t:%s(%d, {include_initial = %s})", name, axis, chance(0.3))
end)

agrees("diff", 20, function(case)
  case:must("return t:diff(%d, {n = %d})", draw(case, COMPARED), random(0, 3))
end)

describe("long rows #cpu", function()
  local function long(case, dtype)
    local length = generate.size(8192, 262144)
    local shape = pick {{length}, {length}, {2, length}, {length // 700, 700}, {length // 5, 5}}
    case:must("t = %s", generate.input(dtype, shape, pick(COMPARED)))
    if chance(0.5) then case:must("t = t:cumsum(-1):astype(%q)", dtype) end
    return shape[#shape]
  end

  -- Neighbours rise, or are alike and come from rising positions, so no position is there twice.
  local function assert_stably_sorted(t, descending)
    local order, values = t:argsort {descending = descending}, t:sort {descending = descending}
    assert.is_true(t:take_along_axis(order):tobytes() == values:tobytes())
    local a, b = values["..., :-2"], values["..., 2:"]
    local rises = (descending and a:gt(b) or a:lt(b)) | b:isnan() & ~a:isnan()
    local alike = a:eq(b) | a:isnan() & b:isnan()
    assert.is_true((rises | alike & order:diff():gt(0)):all())
    assert.is_true(order:min() == 1 and order:max() == t.shape[t.ndim])
  end

  it("are sorted stably, and topk and the median agree with that", function()
    trial.run({name = "long sorts", count = 39, worlds = {THREADED}}, function(case, number)
      local length = long(case, dtypes.names[number % #dtypes.names + 1])
      assert_stably_sorted(case:variable("t"), chance(0.5))
      local k = pick {1, math.min(length, 40), random(length)}
      case:must("values, positions = t:topk(%d, {smallest = true})", k)
      case:same("positions", ("t:argsort()['..., :%d']"):format(k))
      case:same("values", "t:take_along_axis(positions)")
      case:same("t:median {-1, keepdims = true}", "t:sort():median {-1, keepdims = true}")
    end)
  end)

  it("give the same bits on any number of threads", function()
    local pair = {worlds.engine {threads = 1}, THREADED}
    trial.run({name = "long totals", count = 10, worlds = pair}, function(case)
      long(case, pick {"float32", "float64", "int32", "bfloat16"})
      case:must("return t:cumsum(1), t:cumsum(-1), t:cumprod(1), t:quantile {0.1, 0.9}")
      case:must("return t:histogram(37, {range = {-3, 50}, weights = t})")
    end)
  end)
end)

it("equal bins count as their edges do", function()
  math.randomseed(require("spec.support.values").seed)
  for _ = 1, device.is_gpu and 2 or 60 do
    local low = pick {0, -1, 0.1, 1e9, 1e15, -1e-310, random()}
    local options = {range = {low, low + pick {1, 0.3, 256, 1e-309, 1e300, random()}}}
    local bins = pick {1, 2, 3, 10, 256, random(1000)}
    local edges = select(2, tl.zeros(0):histogram(bins, options))
    local values = tl.concat {edges, edges:nextafter(1 / 0), edges:nextafter(-1 / 0),
      (edges["2:"] + edges[":-2"]) / 2}
    assert.same(values:histogram(edges):totable(), values:histogram(bins, options):totable())
  end
end)
