-- The derivatives of tl.linalg.

local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

local linalg = tl.linalg

--- The pulls of x = a \ b. They share one solve, with the transpose.
---@param x any
---@param b any
---@param solve fun(columns: any): any
---@param used fun(matrix: any): any clears the part of a that the solve does not read
---@return Pull, Pull
local function solution(x, b, solve, used)
  local is_vector = type(b) == "table" and type(b[1]) == "number" or tl.is_tensor(b) and b.ndim == 1
  local function columns(t) return is_vector and t:expand_dims(-1) or t end
  local solved
  local function back(g)
    solved = solved or solve(columns(g))
    return solved
  end
  return function(g) return used(-back(g):matmul(columns(x).mT)) end,
    function(g) return is_vector and back(g):squeeze(-1) or back(g) end
end

rules.define("linalg.solve", function(x, a, b)
  return solution(x, b, function(g) return linalg.solve(tl.tensor(a).mT, g) end, tl.positive)
end)

rules.define("linalg.solve_triangular", function(x, a, b, ...)
  local options = shapes.options(a, b, ...)
  local turned = {upper = not options.upper, unit_diagonal = options.unit_diagonal}
  local offset = options.unit_diagonal and 1 or 0
  return solution(x, b, function(g) return linalg.solve_triangular(tl.tensor(a).mT, g, turned) end,
    function(g) return options.upper and g:triu(offset) or g:tril(-offset) end)
end)

rules.define("linalg.inv", function(y) return function(g) return -y.mT:matmul(g):matmul(y.mT) end end)

---@param g any one number for each matrix
---@param a any
---@return any
local function times_inverse(g, a) return g["..., new, new"] * linalg.inv(a).mT end

rules.define("linalg.det", function(y, a) return function(g) return times_inverse(g * y, a) end end)

local log_determinant = trace.primitive("slogdet", function(a) return (select(2, linalg.slogdet(a))) end,
  function(_, a) return function(g) return times_inverse(g, a) end end)

rules.rewrite("linalg.slogdet", function(fn, a, ...)
  return rules.on_values(fn, a, ...), log_determinant(a)
end)

rules.define("linalg.trace", function(_, a, ...)
  local offset = type((...)) == "number" and ... or shapes.options(...).offset
  local shape = a.shape
  return function(g)
    return g["..., new, new"]
      * tl.eye(shape[#shape - 1], shape[#shape], {k = offset, dtype = g.dtype, device = g.device})
  end
end)

--- The lower triangle, with the diagonal halved.
---@param m any
---@return any
local function lower_half(m) return (m:tril() + m:tril(-1)) / 2 end

-- The factorisation reads one triangle, and so that triangle gets all the gradient.
rules.define("linalg.cholesky", function(y, _, ...)
  local is_upper = shapes.options(...).upper
  local function lower(m) return is_upper and m.mT or m end
  return function(g)
    local function solved(m) return linalg.solve_triangular(lower(y).mT, m, {upper = true}) end
    local s = solved(solved(lower_half(lower(y).mT:matmul(lower(g)))).mT)
    return lower(lower_half(s + s.mT))
  end
end)
