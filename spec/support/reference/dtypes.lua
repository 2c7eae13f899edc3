-- The 13 dtypes in plain Lua: wrapping, rounding, casts, promotion and bytes. A value is a Lua
-- float, or a Lua integer: 0 or 1 for bool, and wrapped for uint64.

local dtypes = {}

local BOOLEAN, INTEGER, FLOAT = 1, 2, 3
dtypes.BOOLEAN, dtypes.INTEGER, dtypes.FLOAT = BOOLEAN, INTEGER, FLOAT

local abs, floor, log, huge = math.abs, math.floor, math.log, math.huge
local pack, unpack = string.pack, string.unpack

local function integer_row(bits, signed)
  local shift, mask = 1 << bits - 1, (1 << bits) - 1
  return {
    kind = INTEGER, bits = bits, signed = signed, code = (signed and "i" or "I") .. bits // 8,
    lowest = signed and -shift or 0, highest = signed and shift - 1 or mask,
    narrow = signed and function(x) return (x + shift & mask) - shift end
      or function(x) return x & mask end,
  }
end

local function float_row(bits, precision, largest_exponent, code)
  local row = {
    kind = FLOAT, bits = bits, precision = precision, code = code,
    highest = (2 - 2.0 ^ (1 - precision)) * 2.0 ^ largest_exponent,
    smallest_exponent = 1 - largest_exponent,
  }
  --- The distance between neighbouring values of the size of x, which is finite.
  function row.spacing(x)
    local size = abs(x)
    local exponent = size > 0 and floor(log(size, 2)) or row.smallest_exponent
    if 2.0 ^ exponent > size then exponent = exponent - 1 end
    return 2.0 ^ (math.max(exponent, row.smallest_exponent) + 1 - precision)
  end
  -- Adding a large enough number makes Lua's own arithmetic round to a multiple of the spacing.
  function row.narrow(x)
    local size = abs(x)
    if size ~= size or size == 0 then return x end
    if size > 2 * row.highest then return x * huge end
    local large = row.spacing(size) * 0x1p52
    size = size + large - large
    if size > row.highest then size = huge end
    return x < 0 and -size or size
  end
  return row
end

local rows = {
  bool = {kind = BOOLEAN, bits = 8, code = "I1", lowest = 0, highest = 1},
  float16 = float_row(16, 11, 15, "I2"), bfloat16 = float_row(16, 8, 127, "I2"),
  float32 = float_row(32, 24, 127, "f"), float64 = float_row(64, 53, 1023, "d"),
}
for _, bits in ipairs {8, 16, 32, 64} do
  rows["int" .. bits], rows["uint" .. bits] = integer_row(bits, true), integer_row(bits, false)
end
function rows.bool.narrow(x) return x ~= 0 and 1 or 0 end
function rows.float32.narrow(x) return (unpack("f", pack("f", x))) end
function rows.float64.narrow(x) return x end

dtypes.rows = rows
dtypes.of_kind = {"bool", "int64", "float64"}

--- From the narrowest to the widest.
dtypes.names = {"bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
  "float16", "bfloat16", "float32", "float64"}

function dtypes.is_float(dtype) return rows[dtype].kind == FLOAT end

function dtypes.has_sign_bit(x) return pack(">d", x):byte() >= 128 end

local function holds(wide, narrow)
  if wide == narrow or narrow.kind == BOOLEAN or wide == rows.float64 then return true end
  return wide.kind >= narrow.kind and wide.bits > narrow.bits
    and (wide.kind == FLOAT or wide.signed or not narrow.signed)
end

--- The narrowest dtype that holds both, or nil for uint64 with a signed integer.
function dtypes.promote(a, b)
  for _, name in ipairs(dtypes.names) do
    if holds(rows[name], rows[a]) and holds(rows[name], rows[b]) then
      return (not dtypes.is_float(name) or dtypes.is_float(a) or dtypes.is_float(b)) and name or nil
    end
  end
end

local function unsigned_to_float(x) return x >= 0 and x + 0.0 or (x >> 1 | x & 1) * 2.0 end

-- The bits that a float64 would lose are gathered into one, so that only `narrow` rounds.
local function integer_to_float(from, to)
  local function convert(magnitude)
    if to ~= rows.float64 and magnitude >> 53 ~= 0 and magnitude & 0x7ff ~= 0 then
      magnitude = magnitude & ~0x7ff | 0x800
    end
    return to.narrow(unsigned_to_float(magnitude))
  end
  return function(x) return from.signed and x < 0 and -convert(-x) or convert(x) end
end

local function float_to_integer(to)
  local beyond = 2.0 ^ (to.signed and to.bits - 1 or to.bits)
  return function(x)
    if x ~= x then return 0 end
    if x >= beyond then return to.highest end
    if x <= to.lowest then return to.lowest end
    if x >= 0x1p63 then return floor(x - 0x1p64) end
    return x < 0 and math.ceil(x) or floor(x)
  end
end

--- The function that does to one value what astype does.
function dtypes.cast(from, to)
  from, to = rows[from], rows[to]
  if to.kind == FLOAT and from.kind ~= FLOAT then return integer_to_float(from, to) end
  if to.kind == INTEGER and from.kind == FLOAT then return float_to_integer(to) end
  return to.narrow
end

--- Whether the integer x, of the dtype `from`, is within the range of the dtype `to`.
function dtypes.fits(x, from, to)
  if dtypes.is_float(to) then return abs(dtypes.cast(from, to)(x)) < huge end
  if from == "uint64" and x < 0 then return to == "uint64" end
  return x >= rows[to].lowest and (to == "uint64" or x <= rows[to].highest)
end

local function half_to_float(row, bits)
  local one = 1 << row.precision - 1
  local exponent, fraction = (bits & 0x7fff) // one, bits % one
  local size = (exponent > 0 and one + fraction or fraction)
    * 2.0 ^ (math.max(exponent - 1, 0) + row.smallest_exponent) / one
  if exponent == 0x7fff // one then size = fraction == 0 and huge or abs(0 / 0) end
  return bits >= 0x8000 and -size or size
end

for _, row in ipairs {rows.float16, rows.bfloat16} do
  row.value_of = setmetatable({}, {__index = function(known, bits)
    known[bits] = half_to_float(row, bits)
    return known[bits]
  end})
end

-- Bit patterns are in the order of their magnitudes, so a search finds the right one.
local function float_to_half(row, x)
  local bits = 0
  for place = 14, 0, -1 do
    if row.value_of[bits | 1 << place] <= abs(x) then bits = bits | 1 << place end
  end
  return (x ~= x and 0x7fff or bits) | (dtypes.has_sign_bit(x) and 0x8000 or 0)
end

function dtypes.encode(dtype, values)
  local row, parts = rows[dtype], {}
  for i, x in ipairs(values) do
    parts[i] = pack(row.code, row.value_of and float_to_half(row, x) or x)
  end
  return table.concat(parts)
end

function dtypes.decode(dtype, bytes)
  local row, values = rows[dtype], {}
  local width = row.bits // 8
  local count = #bytes // width
  for done = 0, count - 1, 256 do
    local batch = math.min(256, count - done)
    table.move({unpack(row.code:rep(batch), bytes, done * width + 1)}, 1, batch, done + 1, values)
  end
  for i = 1, row.value_of and count or 0 do values[i] = row.value_of[values[i]] end
  return values
end

return dtypes
