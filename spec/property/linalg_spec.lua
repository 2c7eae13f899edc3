-- Holds each factorisation to the equations that define it, multiplied out in plain Lua, on any
-- layout. Threads and the place in a batch must not change a bit.

local generate = require "spec.support.generate"
local seed = require("spec.support.values").seed
local tl = require "tlua"

local linalg, random, pick, list = tl.linalg, math.random, generate.pick, generate.list

local ROUNDS = tonumber(os.getenv("TLUA_ROUNDS") or 1)
local EPSILON = {float32 = 2 ^ -23, float64 = 2 ^ -52}
local SIDES = {1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 15, 16, 17, 25, 26, 33, 41}

local function matrix(rows, columns, element)
  return list(rows, function(i) return list(columns, function(j) return element(i, j) end) end)
end

local function uniform(rows, columns)
  return matrix(rows, columns, function() return random() * 2 - 1 end)
end

local function identity(side)
  return matrix(side, side, function(i, j) return i == j and 1 or 0 end)
end

local function transpose(a) return matrix(#a[1], #a, function(i, j) return a[j][i] end) end

local function product(a, b)
  return matrix(#a, #b[1], function(i, j)
    local total, row = 0, a[i]
    for k = 1, #b do total = total + row[k] * b[k][j] end
    return total
  end)
end

local function largest(a)
  local most = 0
  for _, row in ipairs(a) do
    for _, value in ipairs(row) do most = math.max(most, math.abs(value)) end
  end
  return most
end

local function scaled_columns(a, factors)
  return matrix(#a, #factors, function(i, j) return a[i][j] * factors[j] end)
end

--- Of full rank, of lower rank, or with many zeros.
local function any_matrix(rows, columns)
  local kind, rank = random(4), random(math.min(rows, columns))
  if kind == 1 then return product(uniform(rows, rank), uniform(rank, columns)) end
  if kind == 2 then return matrix(rows, columns, function() return random(4) // 4 end) end
  return uniform(rows, columns)
end

local function definite(side)
  local a = uniform(side, side)
  local squared = product(a, transpose(a))
  for i = 1, side do squared[i][i] = squared[i][i] + 1 end
  return squared
end

local LAYOUTS = {
  function(t) return t end,
  function(t) return t.mT:clone().mT end,
  function(t) return t["::-1, ::-1"]:clone()["::-1, ::-1"] end,
  function(t) return t["..., new"]:broadcast_to(#t, t.shape[2], 3):clone()["..., 2"] end,
}

local dtype

--- A tensor in some layout, and its values once rounded.
local function given(values)
  local t = pick(LAYOUTS)(tl.tensor(values, {dtype = dtype}))
  return t, t:totable()
end

local function assert_close(got, want, scale)
  assert.same({#want, #want[1]}, {#got, #got[1]})
  local bound = 8 * (#want + #want[1]) * EPSILON[dtype] * (scale or largest(want))
  for i, row in ipairs(want) do
    for j, value in ipairs(row) do
      local within = math.abs(got[i][j] - value) <= bound
      if not within then error(("%g at {%d, %d} is not %g"):format(got[i][j], i, j, value), 2) end
    end
  end
end

local function assert_orthonormal(q)
  assert_close(product(transpose(q), q), identity(#q[1]), math.sqrt(#q))
end

local function assert_upper(r)
  for i = 2, #r do
    for j = 1, math.min(i - 1, #r[1]) do assert(r[i][j] == 0, "not triangular") end
  end
end

local function property(name, count, check)
  it(name, function()
    for case = 1, math.ceil(count * ROUNDS) do
      math.randomseed(seed, case)
      dtype = pick {"float32", "float64"}
      local rows, columns = pick(SIDES), pick(SIDES)
      local passed, problem = pcall(check, rows, columns)
      if not passed then
        error(("TLUA_SEED=%d, case %d, %s, %d and %d: %s"):format(seed, case, dtype, rows, columns,
          tostring(problem)))
      end
    end
  end)
end

describe("linear algebra", function()
  property("solves and inverts", 25, function(n, columns)
    local A, a = given(uniform(n, n))
    local B, b = given(uniform(n, columns))
    local x, inverse = linalg.solve(A, B):totable(), linalg.inv(A):totable()
    assert_close(product(a, x), b, largest(x))
    assert_close(product(a, inverse), identity(n), largest(inverse))
  end)

  property("solves with one triangle", 25, function(n, columns)
    local options = {upper = random(2) == 1, unit_diagonal = random(2) == 1}
    local A, a = given(matrix(n, n, function(i, j) return random() + (i == j and 1 or -0.5) end))
    local B, b = given(uniform(n, columns))
    local part = matrix(n, n, function(i, j)
      if i == j then return options.unit_diagonal and 1 or a[i][j] end
      return (j > i) == options.upper and a[i][j] or 0
    end)
    local x = linalg.solve_triangular(A, B, options):totable()
    assert_close(product(part, x), b, largest(x))
  end)

  property("finds the determinant of shuffled triangular factors", 25, function(n)
    local lower = matrix(n, n, function(i, j)
      return i == j and 1 or j < i and random() / n or 0
    end)
    local upper = matrix(n, n, function(i, j)
      return i == j and pick {-2, -1, 0.5, 1.5} or j > i and random() / n or 0
    end)
    local a, want = product(lower, upper), 1
    for i = 1, n do
      local other = random(i, n)
      a[i], a[other], want = a[other], a[i], want * upper[i][i] * (other == i and 1 or -1)
    end
    local A = given(a)
    local sign, logarithm = linalg.slogdet(A)
    assert_close({{linalg.det(A), sign * math.exp(logarithm)}}, {{want, want}}, n * math.abs(want))
  end)

  property("takes Cholesky factors", 20, function(n)
    local A, a = given(definite(n))
    local upper = linalg.cholesky(A:triu(), {upper = true}):totable()
    assert_upper(upper)
    assert_close(product(transpose(upper), upper), a)
    assert.same(transpose(upper), linalg.cholesky((given(A:tril():totable()))):totable())
  end)

  property("takes QR factors", 30, function(m, n)
    local A, a = given(any_matrix(m, n))
    local mode = pick {"reduced", "complete"}
    local Q, R = linalg.qr(A, {mode = mode})
    assert.equal(mode == "complete" and m or math.min(m, n), #R)
    assert_upper(R:totable())
    assert_orthonormal(Q:totable())
    assert_close(product(Q:totable(), R:totable()), a)
  end)

  property("finds eigenvalues", 25, function(n)
    local half = any_matrix(n, n)
    local A, a = given(matrix(n, n, function(i, j) return half[i][j] + half[j][i] end))
    local W, V = linalg.eigh(A:tril())
    local w, v = W:totable(), V:totable()
    for i = 2, n do assert(w[i - 1] <= w[i], "not ascending") end
    assert_orthonormal(v)
    assert_close(product(scaled_columns(v, w), transpose(v)), a, largest {w})
    assert_close({linalg.eigvalsh(A):totable()}, {w})
  end)

  property("finds singular values", 35, function(m, n)
    local A, a = given(any_matrix(m, n))
    local is_full, k = random(2) == 1, math.min(m, n)
    local U, S, Vt = linalg.svd(A, {full_matrices = is_full})
    local u, s, vt = U:totable(), S:totable(), Vt:totable()
    assert.same(is_full and {m, n} or {k, k}, {#u[1], #vt})
    for i = 1, k do assert(s[i] >= (s[i + 1] or 0), "not descending") end
    assert_orthonormal(u)
    assert_orthonormal(transpose(vt))
    assert_close(product(scaled_columns(u, s), table.move(vt, 1, k, 1, {})), a, 4 * s[1])
    assert_close({linalg.svdvals(A):totable()}, {s})
  end)

  property("fits least squares, at any rank", 25, function(m, n)
    local rank = pick {math.min(m, n), random(math.min(m, n))}
    local function columns(side) return (linalg.qr(uniform(side, rank))):totable() end
    local left, right = columns(m), columns(n)
    local sizes = list(rank, function() return 1 + random() end)
    local inverse = product(scaled_columns(right, list(rank, function(i) return 1 / sizes[i] end)),
      transpose(left))
    local A = given(product(scaled_columns(left, sizes), transpose(right)))
    local B, b = given(uniform(m, 2))
    local x, _, found = linalg.lstsq(A, B, {rtol = 1e-4})
    assert.same({rank, rank}, {found, linalg.matrix_rank(A, {rtol = 1e-4})})
    assert_close(linalg.pinv(A, {rtol = 1e-4}):totable(), inverse, 2)
    assert_close(x:totable(), product(inverse, b), 2 * m)
  end)
end)

describe("the bits of a result", function()
  local function bytes_of(call, ...)
    local results = {call(...)}
    for i, result in ipairs(results) do
      results[i] = tl.tensor(result, {dtype = dtype}):tobytes()
    end
    return results
  end

  local function squared(a) return a:matmul(a.mT) + tl.eye(a.shape[a.ndim], {dtype = dtype}) end
  local CALLS = {
    function(a, b) return linalg.solve(a, b) end,
    function(a) return linalg.inv(a) end,
    function(a) return linalg.det(a), linalg.slogdet(a) end,
    function(a) return linalg.qr(a) end,
    function(a) return linalg.eigh(a) end,
    function(a) return linalg.svd(a) end,
    function(_, _, s) return linalg.cholesky(s), linalg.cholesky(s, {upper = true}) end,
    function(_, b, s) return linalg.solve_triangular(s, b, {upper = true}) end,
    function(_, b, s)
      return linalg.solve_triangular(s, b, {upper = false, unit_diagonal = true})
    end,
  }

  property("are the same alone as in a batch", 12, function()
    local n, count = random(13), 35
    tl.seed(random(1 << 30))
    local a = tl.randn {count, n, n, dtype = dtype}
    local b = tl.randn {count, n, random(13), dtype = dtype}
    local s = squared(a)
    for _, call in ipairs(CALLS) do
      local together, alone = bytes_of(call, a, b, s), {}
      for i = 1, count do
        for j, text in ipairs(bytes_of(call, a[i], b[i], s[i])) do
          alone[j] = (alone[j] or "") .. text
        end
      end
      assert(table.concat(together) == table.concat(alone), "they differ")
    end
  end)

  property("are the same on any number of threads", 2, function()
    local n, before = random(200, 230), tl.threads()
    finally(function() tl.threads(before) end)
    tl.seed(random(1 << 30))
    local a, b = tl.randn {n, n, dtype = dtype}, tl.randn {n, 150, dtype = dtype}
    local s = squared(a)
    for _, call in ipairs(CALLS) do
      tl.threads(1)
      local alone = table.concat(bytes_of(call, a, b, s))
      tl.threads(3)
      assert(alone == table.concat(bytes_of(call, a, b, s)), "they differ")
    end
  end)
end)

describe("a matrix of several tiles", function()
  -- Each side of an equation is applied to a random vector, which keeps the reference quick.
  local function applied(x, ...)
    for i = select("#", ...), 1, -1 do x = product(select(i, ...):totable(), x) end
    return x
  end

  property("is still the product of its factors", 2, function()
    local n = random(270, 300)
    tl.seed(random(1 << 30))
    local a, x = tl.randn {n, n, dtype = dtype}, uniform(n, 1)
    local s, want = a:matmul(a.T) + tl.eye(n, {dtype = dtype}), applied(x, a)
    local inverse, lower = linalg.inv(a), linalg.cholesky(s)
    local w, v = linalg.eigh(s)
    local u, values, vt = linalg.svd(a)
    assert_close(applied(x, a, inverse), x, n * inverse:abs():max())
    assert_close(applied(x, linalg.qr(a)), want)
    assert_close(applied(x, u * values, vt), want)
    want = applied(x, s)
    assert_close(applied(x, lower, lower.T), want)
    assert_close(applied(x, v * w, v.T), want)
  end)
end)
