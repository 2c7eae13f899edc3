-- The derivatives of tl.linalg.

local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"
local trace = require "lib.grad.trace"

local as_tensor, linalg = shapes.as_tensor, tl.linalg

--- The pulls of x = a \ b. They share one solve, with the transpose.
---@param x any
---@param b any
---@param solve fun(columns: any): any
---@param used fun(matrix: any): any clears the part of a that the solve does not read
---@return Pull, Pull
local function solution(x, b, solve, used)
  local is_vector = as_tensor(b, x).ndim == 1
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
  return solution(x, b, function(g) return linalg.solve(as_tensor(a, x).mT, g) end, tl.positive)
end)

rules.define("linalg.solve_triangular", function(x, a, b, ...)
  local options = shapes.options(...)
  local turned = {upper = not options.upper, unit_diagonal = options.unit_diagonal}
  local offset = options.unit_diagonal and 1 or 0
  return solution(x, b,
    function(g) return linalg.solve_triangular(as_tensor(a, x).mT, g, turned) end,
    function(g) return options.upper and g:triu(offset) or g:tril(-offset) end)
end)

rules.define("linalg.inv", function(y)
  return function(g) return -y.mT:matmul(g):matmul(y.mT) end
end)

-- This holds while the rank stays what it is, and the values that rtol leaves out are negligible.
rules.define("linalg.pinv", function(y, a)
  return function(g)
    local left, right = g.mT:matmul(y):matmul(y.mT), y.mT:matmul(y):matmul(g.mT)
    return -y.mT:matmul(g):matmul(y.mT) + left - a:matmul(y):matmul(left)
      + right - right:matmul(y):matmul(a)
  end
end)

rules.rewrite("linalg.lstsq", function(fn, a, b, ...)
  local plain, _, rank = rules.on_values(fn, a, b, ...)
  a, b = shapes.cast(as_tensor(a, plain), plain.dtype), as_tensor(b, plain)
  local x = linalg.pinv(a, ...):matmul(b)
  local misfit = b.ndim == 1 and a:matmul(x:expand_dims(-1)):squeeze(-1) - b or a:matmul(x) - b
  return x, misfit:square():sum(b.ndim == 1 and -1 or -2), rank, linalg.svdvals(a)
end)

---@param g any one number for each matrix
---@param a any
---@return any
local function times_inverse(g, a) return g["..., new, new"] * linalg.inv(a).mT end

rules.define("linalg.det", function(y, a) return function(g) return times_inverse(g * y, a) end end)

local log_determinant = trace.primitive("slogdet",
  function(a) return (select(2, linalg.slogdet(a))) end,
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

-- These read one triangle, and so that triangle gets all the gradient.
rules.define("linalg.cholesky", function(y, _, ...)
  local is_upper = shapes.options(...).upper
  local function lower(m) return is_upper and m.mT or m end
  return function(g)
    local function solved(m) return linalg.solve_triangular(lower(y).mT, m, {upper = true}) end
    local s = solved(solved(lower_half(lower(y).mT:matmul(lower(g)))).mT)
    return lower(lower_half(s + s.mT))
  end
end)

--- The gradient of a symmetric matrix, from that in the basis of its eigenvectors.
---@param vectors any
---@param scaled any the eigenvectors times the gradient in their basis
---@return any
local function from_eigenbasis(vectors, scaled)
  local s = scaled:matmul(vectors.mT)
  return lower_half(s + s.mT)
end

rules.define("linalg.eigvalsh", function(_, a)
  return function(g)
    local _, vectors = linalg.eigh(a)
    return from_eigenbasis(vectors, vectors * g:expand_dims(-2))
  end
end)

-- Equal eigenvalues leave their vectors undecided, and so without a finite derivative.
local eigenvectors = trace.primitive("eigh", function(a) return (select(2, linalg.eigh(a))) end,
  function(y, a)
    return function(g)
      local values = linalg.eigvalsh(a)
      local same = tl.eye(y.shape[y.ndim], {dtype = "bool", device = y.device})
      local gaps = tl.where(same, 1, values:expand_dims(-2) - values:expand_dims(-1))
      return from_eigenbasis(y, y:matmul(tl.where(same, 0, y.mT:matmul(g) / gaps)))
    end
  end)

rules.rewrite("linalg.eigh", function(_, ...) return linalg.eigvalsh(...), eigenvectors((...)) end)

rules.define("linalg.svdvals", function(_, a)
  return function(g)
    local u, _, vt = linalg.svd(a, {full_matrices = false})
    return (u * g:expand_dims(-2)):matmul(vt)
  end
end)

rules.rewrite("linalg.matrix_norm", function(fn, a, ...)
  local plain, order = rules.on_values(fn, a, ...), shapes.options(...).ord or "fro"
  local y
  if order == "fro" then
    y = tl.norm(a, -2, -1)
  elseif order == "nuc" then
    y = linalg.svdvals(a):sum(-1)
  else
    local sizes = math.abs(order) == 2 and linalg.svdvals(a)
      or tl.abs(a):sum(math.abs(order) == 1 and -2 or -1)
    y = order > 0 and sizes:max(-1) or sizes:min(-1)
  end
  return tl.is_tensor(plain) and shapes.cast(y, plain.dtype):reshape(plain.shape) or y
end)

rules.rewrite("linalg.matrix_power", function(fn, a, n, ...)
  local y = rules.on_values(fn, a, n, ...)
  if n == 0 then return y end
  local square, rest, product = n < 0 and linalg.inv(a) or tl.tensor(a), math.abs(n), nil
  while rest ~= 0 do
    if rest & 1 == 1 then product = product and product:matmul(square) or square end
    rest = rest >> 1
    if rest ~= 0 then square = square:matmul(square) end
  end
  return product
end)

rules.define("linalg.cross", function(y, a, b, ...)
  local axis = shapes.axis(y.ndim, -1, ...) - y.ndim - 1
  return function(g) return linalg.cross(b, g, axis) end,
    function(g) return linalg.cross(g, a, axis) end
end)
