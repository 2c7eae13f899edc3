-- The maths functions that Lua's library lacks, on float64 and within a few ulp.

local has_sign_bit = require("spec.support.reference.dtypes").has_sign_bit

local abs, exp, log, sqrt, huge = math.abs, math.exp, math.log, math.sqrt, math.huge

local maths = {}

function maths.copysign(a, b) return has_sign_bit(a) == has_sign_bit(b) and a or -a end

local function odd(of_magnitude)
  return function(x) return maths.copysign(of_magnitude(abs(x)), x) end
end

maths.trunc = odd(function(x) return x // 1 end)
maths.round = odd(function(x) return x < 0x1p52 and x + 0x1p52 - 0x1p52 or x end)

-- In these two, the rounding error of the plain formula is measured and divided out.
function maths.log1p(x)
  local sum = 1 + x
  return (sum == 1 or sum == huge) and x or log(sum) * (x / (sum - 1))
end

function maths.expm1(x)
  local power = exp(x)
  if abs(x) > 1 then return power - 1 end
  return power == 1 and x or (power - 1) * (x / log(power))
end

function maths.cosh(x)
  local root = exp(abs(x) / 2)
  return root / 2 * root + exp(-abs(x)) / 2
end

maths.sinh = odd(function(x)
  return x > 20 and maths.cosh(x) or (maths.expm1(x) - maths.expm1(-x)) / 2
end)

maths.tanh = odd(function(x)
  return x > 20 and 1.0 or maths.expm1(2 * x) / (maths.expm1(2 * x) + 2)
end)

maths.asinh = odd(function(x)
  return x > 1e9 and log(x) + log(2) or maths.log1p(x + x * x / (1 + sqrt(1 + x * x)))
end)

function maths.acosh(x)
  if x < 1 then return 0 / 0 end
  return x > 1e9 and log(x) + log(2) or maths.log1p(x - 1 + sqrt((x - 1) * (x + 1)))
end

maths.atanh = odd(function(x) return x > 1 and 0 / 0 or maths.log1p(2 * x / (1 - x)) / 2 end)

function maths.hypot(a, b)
  if abs(a) == huge or abs(b) == huge then return huge end
  if a ~= a or b ~= b then return a + b end
  local large, small = math.max(abs(a), abs(b)), math.min(abs(a), abs(b))
  return large == 0 and 0.0 or large * sqrt(1 + (small / large) ^ 2)
end

function maths.logaddexp(a, b)
  if a ~= a or b ~= b then return a + b end
  return math.max(a, b) + (a == b and log(2) or maths.log1p(exp(-abs(a - b))))
end

function maths.sigmoid(x) return x < 0 and exp(x) / (1 + exp(x)) or 1 / (1 + exp(-x)) end

-- 1 - erf(x) for x of 2 or more, by Laplace's continued fraction.
local function erf_tail(x)
  local fraction = x
  for depth = 60, 1, -1 do fraction = x + depth / 2 / fraction end
  return exp(-x * x) / sqrt(math.pi) / fraction
end

maths.erf = odd(function(x)
  if x >= 2 then return 1 - erf_tail(x) end
  local series = 1.0
  for depth = 32, 1, -1 do series = 1 + series * 2 * x * x / (2 * depth + 1) end
  return x * (2 / sqrt(math.pi) * exp(-x * x) * series)
end)

function maths.gelu(x)
  if x == -huge then return -0.0 end
  local scaled = x / sqrt(2)
  return x * ((scaled <= -2 and erf_tail(-scaled) or 1 + maths.erf(scaled)) / 2)
end

function maths.gelu_tanh(x)
  if x == -huge then return -0.0 end
  return x * maths.sigmoid(sqrt(8 / math.pi) * (x + 0.044715 * x * x * x))
end

return maths
