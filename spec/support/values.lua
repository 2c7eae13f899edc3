-- Seeded element values for each dtype. They are cut in short runs from pools, which is fast enough
-- to fill large tensors.

local dtypes = require "spec.support.reference.dtypes"

local values = {seed = math.tointeger(os.getenv("TLUA_SEED") or 1)}
assert(values.seed, "TLUA_SEED must be an integer")

local POOL_SIZE, LONGEST_RUN = 1024, 64

-- A generator apart from math.random, so that making values does not disturb the choice of cases.
local function stream(state)
  return function(count)
    state = state + 0x9e3779b97f4a7c15
    local bits = (state ~ state >> 30) * 0xbf58476d1ce4e5b9
    bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
    bits = bits ~ bits >> 31
    return count and (bits >> 1) % count or bits
  end
end

local function integer_edges(row)
  local edges = {0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, -1, -2, -7, -8, -32, -64,
    row.lowest, row.lowest + 1, row.highest, row.highest - 1, row.highest // 2, 1 << row.bits - 1}
  for _, bits in ipairs {7, 8, 16, 24, 31, 32, 53} do
    table.move({(1 << bits) - 1, (1 << bits) + 1, -(1 << bits) - 1}, 1, 3, #edges + 1, edges)
  end
  return edges
end

local function float_edges(row)
  local edges, tiny, epsilon = {}, row.spacing(0), row.spacing(1)
  for _, size in ipairs {0.0, 0.1, 0.5, 0.5 - epsilon / 4, 1.0, 1 - epsilon / 2, 1 + epsilon, 1.5,
    2.0, 2.5, 3.0, math.pi, 127.5, 256.0, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 1 / epsilon - 0.5,
    1 / epsilon + 1, tiny, tiny / epsilon, row.highest, math.huge, math.abs(0 / 0)} do
    table.move({size, -size}, 1, 2, #edges + 1, edges)
  end
  return edges
end

local known_edges = {}

--- The values of a dtype at which ops tend to go wrong, with zero first.
function values.edges(dtype)
  if known_edges[dtype] then return known_edges[dtype] end
  local row, edges, seen = dtypes.rows[dtype], {}, {}
  for _, x in ipairs(dtypes.is_float(dtype) and float_edges(row) or integer_edges(row)) do
    x = row.narrow(x)
    local bytes = dtypes.encode(dtype, {x})
    if not seen[bytes] then edges[#edges + 1], seen[bytes] = x, true end
  end
  known_edges[dtype] = edges
  return edges
end

local function fraction(random) return random(1 << 53) / 0x1p53 end

--- Each style draws one value, which is then narrowed to the dtype.
local styles = {}

-- Finite, and far from overflow.
function styles.moderate(random, row)
  if row.kind == dtypes.FLOAT then return fraction(random) * 8 - 4 end
  return row.kind == dtypes.BOOLEAN and random(2) or random(101) - (row.signed and 50 or 0)
end

-- Few different values, so many ties.
function styles.few(random, row)
  if row.kind == dtypes.FLOAT then return random(5) / 2 - 1 end
  return random(row.kind == dtypes.BOOLEAN and 2 or 3)
end

function styles.positive(random, row)
  return row.kind == dtypes.FLOAT and 1 + fraction(random) or 1 + random(9)
end

-- Products of any number of these are exact, and integer ones never wrap to zero.
function styles.factors(random, row)
  return row.kind == dtypes.FLOAT and random(2) * 2.0 - 1 or random() | 1
end

-- Edges, all bit patterns and ordinary values.
function styles.mixed(random, row, dtype)
  local choice, edges = random(4), values.edges(dtype)
  if choice == 0 then return edges[1 + random(#edges)] end
  if choice > 1 or dtype == "bool" then return styles.moderate(random, row) end
  local x = dtypes.decode(dtype, string.pack("i8", random()))[1]
  return x == x and x or 0 / 0
end

function styles.nonzero(random, row, dtype)
  local x = styles.mixed(random, row, dtype)
  return row.narrow(x) ~= 0 and x or x + 1
end

-- Moderate, but for a rare NaN or infinity.
function styles.spiked(random, row)
  local spikes = {0 / 0, math.huge, -math.huge}
  return row.kind == dtypes.FLOAT and spikes[1 + random(POOL_SIZE)] or styles.moderate(random, row)
end

local pools = {}

local function pool_of(dtype, style)
  local name, row = dtype .. " " .. style, dtypes.rows[dtype]
  if not pools[name] then
    local list, random = {}, stream(values.seed * 1000003 + row.bits * 64 + #name)
    for i = 1, POOL_SIZE do list[i] = row.narrow(styles[style](random, row, dtype)) end
    pools[name] = dtypes.encode(dtype, list)
  end
  return pools[name]
end

--- The bytes of `count` elements.
function values.bytes(dtype, count, style, seed)
  local pool, width = pool_of(dtype, style), dtypes.rows[dtype].bits // 8
  local random, longest, parts = stream(seed), math.min(LONGEST_RUN, 1 + count // 8), {}
  while count > 0 do
    local length = math.min(count, 1 + random(longest))
    local skipped = random(POOL_SIZE - length + 1)
    parts[#parts + 1] = pool:sub(skipped * width + 1, (skipped + length) * width)
    count = count - length
  end
  return table.concat(parts)
end

return values
