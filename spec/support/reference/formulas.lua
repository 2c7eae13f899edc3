-- What each elementwise op means for one element. A row has:
--
--   rule      how the dtype that it works in, and the one that it gives, follow from its operands
--   integer   its formula for integers and bool, and `float` that for floats; `both` serves as
--             either. They take the operands and then the dtype's row, and the caller narrows.
--   ulps      how far the result may stray, in ulps of its own size or of `scale` if that is larger
--   any_zero  set where the sign of a zero result is left open

local dtypes = require "spec.support.reference.dtypes"
local maths = require "spec.support.reference.maths"

local huge, ult = math.huge, math.ult

local function flag(condition) return condition and 1 or 0 end
local function same(a) return a end

local function less(a, b, row)
  if row.signed == false then return ult(a, b) end
  return a < b
end

local function minimum(a, b, row) return (b ~= b or less(b, a, row)) and b or a end
local function maximum(a, b, row) return (b ~= b or less(a, b, row)) and b or a end

local function integer_quotient(a, b, row)
  if row.signed then return a // b end
  if b < 0 then return flag(not ult(a, b)) end
  local estimate = (a >> 1) // b << 1
  return estimate + flag(not ult(a - estimate * b, b))
end

-- The quotient is rounded before its floor is taken, and the 16-bit floats divide in float32.
local function float_quotient(a, b, row)
  return (row.bits == 64 and a / b or dtypes.rows.float32.narrow(a / b)) // 1
end

local function shift_left(a, count, row) return (a & (1 << row.bits) - 1) << count end

local function next_after(a, b, row)
  if a ~= a or b ~= b then return a + b end
  if a == b then return b end
  if a == 0 then return maths.copysign(row.spacing(0), b) end
  local size = math.abs(a)
  if (a < b) == (a > 0) then return maths.copysign(size + row.spacing(size), a) end
  if size == huge then return maths.copysign(row.highest, a) end
  return maths.copysign(size - row.spacing(size * (1 - 2.0 ^ -row.precision)), a)
end

local formulas = {}

local function define(rule, arity, rows)
  for name, row in pairs(rows) do
    row = type(row) == "function" and {both = row} or row
    row.rule, row.arity = rule, arity
    row.integer, row.float = row.integer or row.both, row.float or row.both
    formulas[name] = row
  end
end

local function rounded(formula, ulps, scale)
  return {float = formula, ulps = ulps or 4, scale = scale or 0}
end

define("arithmetic", 1, {neg = function(a) return -a end, square = function(a) return a * a end})
define("arithmetic", 2, {
  add = function(a, b) return a + b end,
  sub = function(a, b) return a - b end,
  mul = function(a, b) return a * b end,
})

define("division", 2, {
  idiv = {integer = integer_quotient, float = float_quotient},
  mod = {
    integer = function(a, b, row) return a - integer_quotient(a, b, row) * b end,
    float = function(a, b) return a % b end,
  },
})

define("keep", 1, {
  positive = same,
  abs = {integer = function(a, row) return row.signed and math.abs(a) or a end, float = math.abs},
  sign = {
    integer = function(a, row) return less(a, 0, row) and -1 or flag(a ~= 0) end,
    float = function(a) return a > 0 and 1.0 or a < 0 and -1.0 or math.abs(a) end,
  },
  relu = {
    integer = function(a, row) return maximum(a, 0, row) end,
    float = function(a) return a <= 0 and 0.0 or a end,
  },
  floor = {integer = same, float = function(a) return a // 1 end},
  ceil = {integer = same, float = function(a) return -(-a // 1) end},
  trunc = {integer = same, float = maths.trunc},
  round = {integer = same, float = maths.round},
})
define("keep", 2, {
  minimum = {both = minimum, any_zero = true},
  maximum = {both = maximum, any_zero = true},
})
define("keep", 3, {
  clip = {
    both = function(a, low, high, row) return minimum(maximum(a, low, row), high, row) end,
    any_zero = true,
  },
})

define("float", 1, {
  reciprocal = function(a) return 1 / a end,
  sqrt = math.sqrt,
  rsqrt = rounded(function(a) return 1 / math.sqrt(a) end),
  log = rounded(function(a) return math.log(a) end),
  log2 = rounded(function(a) return math.log(a, 2) end),
  log10 = rounded(function(a) return math.log(a, 10) end),
  atan = rounded(function(a) return math.atan(a) end),
  gelu = rounded(maths.gelu, 12, 0.5),
  gelu_tanh = rounded(maths.gelu_tanh, 4, 0.5),
})
for name in ("exp sin cos tan asin acos"):gmatch("%S+") do
  define("float", 1, {[name] = rounded(math[name])})
end
for name in ("expm1 log1p sinh cosh tanh asinh acosh atanh erf sigmoid"):gmatch("%S+") do
  define("float", 1, {[name] = rounded(maths[name])})
end
define("float", 2, {
  div = function(a, b) return a / b end,
  copysign = maths.copysign,
  nextafter = next_after,
  pow = rounded(function(a, b) return a ^ b end),
  atan2 = rounded(math.atan),
  hypot = rounded(maths.hypot),
  logaddexp = rounded(maths.logaddexp, 4, 1),
})

define("float", 3, {
  lerp = function(a, b, share, row)
    local narrow = row.bits == 64 and same or dtypes.rows.float32.narrow
    return narrow(a + narrow(narrow(b - a) * share))
  end,
})

define("bitwise", 1, {
  bnot = function(a, row) return row.kind == dtypes.BOOLEAN and 1 - a or ~a end,
})
define("bitwise", 2, {
  band = function(a, b) return a & b end,
  bor = function(a, b) return a | b end,
  bxor = function(a, b) return a ~ b end,
})
define("shift", 2, {
  shl = shift_left,
  shr = function(a, count, row) return shift_left(a, -count, row) end,
})

define("test", 1, {
  isnan = function(a) return flag(a ~= a) end,
  isinf = function(a) return flag(a == huge or a == -huge) end,
  isfinite = function(a) return flag(a > -huge and a < huge) end,
  signbit = {
    integer = function(a, row) return flag(less(a, 0, row)) end,
    float = function(a) return flag(dtypes.has_sign_bit(a)) end,
  },
})
define("test", 2, {
  eq = function(a, b) return flag(a == b) end,
  ne = function(a, b) return flag(a ~= b) end,
  lt = function(a, b, row) return flag(less(a, b, row)) end,
  le = function(a, b, row) return flag(less(a, b, row) or a == b) end,
  gt = function(a, b, row) return flag(less(b, a, row)) end,
  ge = function(a, b, row) return flag(less(b, a, row) or a == b) end,
})

define("logical", 1, {logical_not = function(a) return flag(a == 0) end})
define("logical", 2, {
  logical_and = function(a, b) return flag(a == 1 and b == 1) end,
  logical_or = function(a, b) return flag(a == 1 or b == 1) end,
  logical_xor = function(a, b) return flag(a ~= b) end,
})

define("select", 3, {where = function(condition, a, b) return condition == 1 and a or b end})

return formulas
