-- tl.linalg on worked examples, at its edges, and on bad input.

local expect = require "spec.support.expect"
local process = require "spec.support.process"
local tl = require "tlua"

local linalg, NAN, INF = tl.linalg, 0 / 0, math.huge

local A = {{2, 1}, {1, 3}}
local NINE = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}

local function shapes(...)
  local list = {...}
  for i, result in ipairs(list) do list[i] = result.shape end
  return list
end

describe("solve and inv", function()
  it("take a vector or matrices on the right", function()
    expect.near(linalg.solve(A, {3, 4}), {1, 1})
    expect.near(linalg.solve(A, {{3, 2}, {4, 1}}), {{1, 1}, {1, 0}})
    expect.near(linalg.inv(A), {{0.6, -0.2}, {-0.2, 0.4}})
    expect.tensor(linalg.solve({{0, 2}, {4, 0}}, {6, 8}), {2, 3}, "float64")
  end)

  it("broadcast their batches", function()
    local a = tl.eye(2) * tl.tensor {1, 2, 4}:reshape(3, 1, 1)
    expect.tensor(linalg.solve(a, {4, 8}), {{4, 8}, {2, 4}, {1, 2}})
    local x = linalg.solve(a, tl.tensor {4, 8, 12, 16}:reshape(2, 1, 2, 1))
    expect.tensor(x:squeeze(), {{{4, 8}, {2, 4}, {1, 2}}, {{12, 16}, {6, 8}, {3, 4}}})
    for _, n in ipairs {3, 20} do
      local b = tl.range(40 * n):reshape(40, n, 1)
      assert.is_true(linalg.solve(tl.eye(n):flip(1) * 2, b) == b:flip(2) / 2)
    end
  end)

  it("refuse a singular matrix, even one that rounding hides", function()
    for _, dtype in ipairs {"float32", "float64"} do
      for _, a in ipairs {{{0}}, {{1, 2}, {2, 4}}, NINE, {{0.1, 0.7}, {0.1, 0.7}}} do
        expect.refused(function() linalg.inv(tl.tensor(a, {dtype = dtype})) end,
          "inv: the matrix is singular")
      end
    end
    tl.seed(1)
    for n = 3, 40 do
      local dependent = tl.randint(-9, 9, {17, n, n})
      dependent[{9, n}] = dependent[{9, 1}] + 3 * dependent[{9, 2}]
      dependent[":8"] = tl.eye(n, {dtype = "int64"})
      expect.refused(function() linalg.inv(dependent) end, "at {9}", "singular")
    end
    local repeated = tl.randn(70, 70)
    repeated[61] = repeated[5]
    expect.refused(function() linalg.solve(repeated, tl.ones(70)) end, "singular")
    expect.plain(linalg.det(repeated), 0.0)
  end)

  it("accept one that is only ill-conditioned", function()
    for dtype, epsilon in pairs {float32 = 2 ^ -23, float64 = 2 ^ -52} do
      for _, n in ipairs {8, 12, 13, 14, 20, 70} do
        local steps = tl.range(n)
        local hilbert = (1 / (steps[":, new"] + steps - 1)):astype(dtype)
        local b = hilbert:sum(2)
        local x = linalg.solve(hilbert, b)
        local residual = (hilbert:matmul(x) - b):abs():max()
        expect.at_most(residual, 8 * epsilon * x:abs():sum(), "the error")
      end
    end
    local close = {{1, 1}, {1, 1 + 2 ^ -52}}
    expect.tensor(linalg.solve(close, {0, 2 ^ -52}), {-1, 1})
  end)

  it("accept one that is only badly scaled", function()
    expect.tensor(linalg.solve({{2 ^ -1060, 0}, {0, 2 ^ 900}}, {2 ^ -1059, 2 ^ 900}), {2, 1})
    expect.tensor(linalg.solve({{1, 2 ^ 200}, {0, 2 ^ -200}}, {2 ^ 200, 2 ^ -200}), {0, 1})
  end)

  it("name the first matrix of a batch that fails", function()
    local batch = tl.eye(3):broadcast_to(40, 500, 3, 3):clone()
    batch[{7, 321}], batch[{33, 2}] = NINE, 0
    expect.refused(function() linalg.inv(batch) end, "at {7, 321} of the batch", "singular")
    expect.refused(function() linalg.cholesky(batch) end, "at {7, 321}", "not positive definite")
    expect.refused(function() linalg.solve_triangular(batch, {1, 1, 1}, {upper = true}) end,
      "at {33, 2}", "singular")
  end)

  it("refuse the wrong shapes", function()
    expect.refused(function() linalg.inv {1, 2} end, "two axes", "{2}")
    expect.refused(function() linalg.inv(tl.ones(2, 3)) end, "square", "{2, 3}")
    expect.refused(function() linalg.solve(A, {1, 2, 3}) end, "2 rows", "{3}")
    expect.refused(function() linalg.solve(A, 1) end, "2 rows", "{}")
    expect.refused(function() linalg.solve(A) end, "takes 2 arguments")
    expect.refused(function() linalg.solve(tl.ones(2, 1, 1), tl.ones(3, 1, 1)) end,
      "{2, 1, 1}", "{3, 1, 1}")
    expect.refused(function() linalg.solve_triangular(A, {1, 2}) end, "upper = true")
  end)
end)

describe("determinants", function()
  it("are numbers for one matrix", function()
    expect.plain(linalg.det(A), 5.0)
    expect.plain(linalg.det {{0, 1}, {1, 0}}, -1.0)
    expect.tensor(linalg.det {A, {{1, 2}, {2, 4}}}, {5, 0})
    assert.same({0, -INF}, {linalg.slogdet {{1, 2}, {2, 4}}})
  end)

  it("do not overflow on the way", function()
    expect.plain(linalg.det(tl.diag {2 ^ 900, 2 ^ 900, 2 ^ -1000, 2 ^ -799}), 2.0)
    expect.plain(linalg.det(tl.eye(401) * -10), -INF)
    expect.near({linalg.slogdet(tl.eye(401) * -10)}, {-1, 401 * math.log(10)}, 1e-10)
  end)
end)

describe("the factorisations", function()
  it("give the usual factors", function()
    expect.tensor(linalg.cholesky {{4, NAN}, {2, 10}}, {{2, 0}, {1, 3}})
    expect.tensor(linalg.cholesky({{4, 2}, {NAN, 10}}, {upper = true}), {{2, 1}, {0, 3}})
    local q, r = linalg.qr {{3, 1}, {4, 2}}
    expect.near(q, {{-0.6, -0.8}, {-0.8, 0.6}})
    expect.near(r, {{-5, -2.2}, {0, 0.4}})
    expect.near(linalg.eigvalsh {{2, NAN}, {1, 2}}, {1, 3})
    expect.near(linalg.svdvals {{3, 0}, {4, 5}}, {45 ^ 0.5, 5 ^ 0.5})
    assert.same({{5, 5}, {2}, {2, 2}}, shapes(linalg.svd(tl.ones(5, 2))))
  end)

  it("work at the ends of the range", function()
    local POWERS = {float32 = {-135, -70, 70, 124}, float64 = {-1040, -600, 600, 1020}}
    for dtype, powers in pairs(POWERS) do
      for _, power in ipairs(powers) do
        local function scaled(values) return (tl.tensor(values) * 2 ^ power):astype(dtype) end
        local function plain(t) return t:astype("float64") / 2 ^ power end
        expect.near(plain(linalg.eigvalsh(scaled {{2, 1}, {1, 2}})), {1, 3}, 1e-3)
        expect.near(plain(linalg.svdvals(scaled {{3, 0}, {4, 5}})), {45 ^ 0.5, 5 ^ 0.5}, 1e-3)
        local _, r = linalg.qr(scaled {{3, 1}, {4, 2}})
        expect.near(plain(r), {{-5, -2.2}, {0, 0.4}}, 1e-3)
      end
    end
  end)

  it("keep orthonormal vectors for a matrix of equal elements", function()
    for _, dtype in ipairs {"float32", "float64"} do
      for _, value in ipairs {0, 1} do
        local a = tl.full({90, 90}, value, {dtype = dtype})
        local u, values, vt = linalg.svd(a)
        for _, q in ipairs {u, vt, linalg.qr(a), (select(2, linalg.eigh(a)))} do
          expect.at_most((q:matmul(q.T) - tl.eye(90)):abs():max(), 1e-4, "the error")
        end
        expect.near(values[":2"], {90 * value, 0}, 1e-3)
      end
    end
  end)

  it("pass on NaN and infinity or refuse them, and never print", function()
    expect.tensor(linalg.inv {{0, 1}, {NAN, 1}}, {{NAN, NAN}, {NAN, NAN}})
    expect.plain(linalg.det {{NAN, 1}, {1, 1}}, NAN)
    expect.refused(function() linalg.cholesky {{NAN}} end, "not positive definite")
    local result = process.run {process.tlua, "-", stdin = [[
      for _, bad in ipairs {0 / 0, math.huge, -math.huge} do
        for _, n in ipairs {1, 3, 40} do
          local a = tl.eye(n) + 1
          a:set(n, 1, bad)
          for name in ("eigh eigvalsh svd svdvals pinv matrix_rank"):gmatch("%S+") do
            assert(select(2, pcall(tl.linalg[name], a)):find("NaN or infinite"), name)
          end
          assert(select(2, pcall(tl.linalg.lstsq, a, tl.ones(n))):find("NaN or infinite"))
          assert(not select(2, tl.linalg.qr(a)):isfinite():all())
        end
      end]]}
    assert.same({0, "", ""}, {result.status, result.stdout, result.stderr})
  end)

  it("refuse at once what is too large", function()
    local function huge(...) return tl.ones(1):broadcast_to(...) end
    expect.refused(function() linalg.svdvals(huge(26001, 26001)) end, "32-bit", "26000")
    expect.refused(function() linalg.eigh(huge(1 << 20, 1 << 20)) end, "32-bit")
    expect.refused(function() linalg.det(huge(1 << 29, 1 << 29)) end, "out of memory")
    expect.refused(function() linalg.svdvals(huge(1 << 58, 1)) end, "out of memory")
    expect.refused(function() linalg.svd(huge(1 << 40, 1)) end, "too large")
  end)

  it("can be interrupted", function()
    local result = process.run {process.tlua, "-e", "io.popen('sleep 0.2; kill -INT $PPID') "
      .. "tl.linalg.det(tl.rand(200, 200):broadcast_to(1 << 22, 200, 200))"}
    assert.matches("interrupted!", result.stderr)
  end)
end)

describe("least squares", function()
  it("fits a line", function()
    local x, residual, rank, values = linalg.lstsq({{1, 1}, {1, 2}, {1, 3}}, {1, 2, 2})
    expect.near(x, {2 / 3, 1 / 2})
    expect.near(residual, 1 / 6)
    expect.plain(rank, 2)
    expect.near(values:prod(), 6 ^ 0.5)
  end)

  it("gives the shortest answer when there are many", function()
    expect.near(linalg.lstsq({{1, 1}}, {2}), {1, 1})
    expect.near((linalg.lstsq({{1, 1}, {1, 1}, {1, 1}}, {1, 2, 3})), {1, 1})
    expect.near(linalg.pinv {{1, 2}, {2, 4}}, {{0.04, 0.08}, {0.08, 0.16}})
    expect.tensor(linalg.pinv(tl.zeros(1, 2)), {{0}, {0}})
  end)

  it("solves a system of subnormal numbers", function()
    expect.near(linalg.lstsq({{3 * 2 ^ -1030, 4 * 2 ^ -1030}}, {25 * 2 ^ -1030}), {3, 4}, 1e-9)
  end)

  it("loses no digits to the number of rows", function()
    local a = (tl.linspace(10, 11, 1 << 20)[":, new"] ^ {0, 1}):astype "float32"
    local x, _, rank = linalg.lstsq(a, a:matmul {3, 2})
    expect.plain(rank, 2)
    expect.at_most((x - {3, 2}):abs():max(), 1e-3, "the error")
    local ones = tl.ones(2, 1 << 20, 2, {dtype = "float32"})
    x, _, rank = linalg.lstsq(ones, ones[{1, {}, 1}] * 1.1)
    expect.tensor(rank, {1, 1})
    expect.at_most((x - 0.55):abs():max(), 1e-5, "the error")
  end)

  it("fits many rows in little memory", function()
    local t = tl.linspace(-1, 1, 100001)[":, new"]
    local a, b = (t ^ {0, 1}):eval(), (t:square() + 3 * t):eval()
    local x, residual = linalg.lstsq(a, b)
    local mean = (1 + 2 / 100000) / 3 -- of the squares
    expect.near(x, {{mean}, {3}})
    expect.near(residual, {(t:square() - mean):square():sum()}, 1e-7)
    collectgarbage()
    tl.reset_peak()
    local before = tl.memory().live
    linalg.lstsq(a, b)
    expect.at_most(tl.memory().peak - before, 3 * 8 * #b, "the bytes")
  end)

  it("is batched", function()
    local sides = tl.tensor {{{1}, {2}, {2}}, {{3}, {5}, {7}}}
    expect.near(linalg.lstsq({{1, 1}, {1, 2}, {1, 3}}, sides):squeeze(), {{2 / 3, 1 / 2}, {1, 2}})
    assert.same({{4, 3, 2}, {4, 2}, {4}, {4, 3}},
      shapes(linalg.lstsq(tl.rand(5, 3), tl.rand(4, 5, 2))))
    assert.same({{4, 3}, {4}, {4}, {4, 3}}, shapes(linalg.lstsq(tl.rand(4, 5, 3), tl.rand(5))))
  end)

  it("takes a tolerance, or one for each matrix", function()
    local a = tl.diag {1, 1e-3, 1e-20}
    expect.plain(linalg.matrix_rank(a), 2)
    expect.plain(linalg.matrix_rank(a, {rtol = 0}), 3)
    expect.tensor(linalg.matrix_rank({a, a}, {rtol = {0.1, 1e-5}}), {1, 2}, "int64")
    expect.near(linalg.pinv(a, {rtol = 0.1}):diagonal(), {1, 0, 0})
    expect.refused(function() linalg.pinv(a, {rtol = -1}) end, "negative")
    expect.refused(function() linalg.pinv(a, {rtol = {1, 2}}) end, "rtol", "{2}")
  end)
end)

describe("the other functions", function()
  it("take every matrix norm", function()
    local a = {{3, 0}, {-4, 5}}
    for ord, want in pairs {fro = 50 ^ 0.5, nuc = 80 ^ 0.5, [2] = 45 ^ 0.5, [-2] = 5 ^ 0.5, [1] = 7,
      [-1] = 5, [INF] = 9, [-INF] = 3} do
      expect.near(linalg.matrix_norm(a, {ord = ord}), want)
      expect.near(linalg.matrix_norm({a}, {ord = ord, keepdims = true}), {{{want}}})
    end
    expect.refused(function() linalg.matrix_norm(a, {ord = 3}) end, "ord", "nuc")
    expect.plain(linalg.vector_norm {3, 4}, 5.0)
    expect.tensor(linalg.vector_norm(a, {axis = 1, ord = 1}), {7, 5})
  end)

  it("raise to any power", function()
    local step = {{1, 1}, {1, 0}}
    expect.tensor(linalg.matrix_power(step, 90)[1],
      {4660046610375530309, 2880067194370816120}, "int64")
    expect.tensor(linalg.matrix_power({step}, 0), {{{1, 0}, {0, 1}}}, "int64")
    expect.tensor(linalg.matrix_power(step, 1), step)
    expect.tensor(linalg.matrix_power(step, -3), {{-1, 2}, {2, -3}}, "float64")
    expect.tensor(linalg.matrix_power({{-1}}, math.mininteger), {{1}})
    expect.refused(function() linalg.matrix_power(NINE, -2) end, "singular")
    expect.refused(function() linalg.matrix_power(step, 0.5) end, "power")
  end)

  it("read diagonals of the last two axes", function()
    expect.plain(linalg.trace(NINE), 15)
    expect.plain(linalg.trace(NINE, {offset = -1, dtype = "float32"}), 12.0)
    expect.tensor(linalg.trace({NINE, NINE}, {offset = 5}), {0, 0})
    expect.tensor(linalg.diagonal({NINE}, {offset = 1}), {{2, 6}})
    expect.tensor(linalg.matrix_transpose {{{1, 2}}}, {{{1}, {2}}})
    expect.refused(function() linalg.diagonal {1, 2} end, "two axes")
  end)

  it("cross vectors along any axis", function()
    for _, dtype in ipairs {"int32", "float16", "float32", "float64"} do
      local rows = tl.tensor(NINE, {dtype = dtype})
      local want = {}
      for i, row in ipairs(NINE) do
        want[i] = {row[2] * 2 - row[3] * 3, row[3] * 4 - row[1] * 2, row[1] * 3 - row[2] * 4}
      end
      local other = tl.tensor({4, 3, 2}, {dtype = dtype})
      expect.tensor(linalg.cross(rows, {4, 3, 2}), want, dtype)
      expect.tensor(linalg.cross(rows, other), want, dtype)
      expect.tensor(-linalg.cross(other, rows), want, dtype)
      expect.tensor(linalg.cross(rows.T, other[":, new"], {axis = 1}).T, want, dtype)
    end
    expect.refused(function() linalg.cross({1, 2}, {3, 4}) end, "vectors of 3", "{2}")
  end)
end)

describe("every function", function()
  it("gives floats of the dtype that it was given, and float64 for the rest", function()
    for given, want in pairs {bool = "float64", uint8 = "float64", int64 = "float64",
      float16 = "float16", bfloat16 = "bfloat16", float32 = "float32"} do
      local a = tl.eye(2, {dtype = given})
      for name in ("inv pinv cholesky"):gmatch("%S+") do
        expect.tensor(linalg[name](a), {{1, 0}, {0, 1}}, want)
      end
      for name in ("qr eigh svd svdvals det slogdet matrix_norm"):gmatch("%S+") do
        for _, result in ipairs {linalg[name](a["new"])} do assert.equal(want, result.dtype) end
      end
      expect.tensor(linalg.solve(a, {0.5, 2}), {0.5, 2}, want)
      expect.tensor(linalg.lstsq(a, {0.5, 2}), {0.5, 2}, want)
    end
    assert.equal("float64", linalg.solve(tl.eye(2, {dtype = "float32"}), tl.ones(2)).dtype)
  end)

  it("takes empty matrices and batches", function()
    local none = tl.zeros(0, 0)
    assert.same({1, 1, 0}, {linalg.det(none), linalg.slogdet(none)})
    assert.same({{0, 0}, {0, 0}, {0}, {0, 0}},
      shapes(linalg.inv(none), linalg.cholesky(none), linalg.eigh(none)))
    assert.same({{0, 3, 3}, {2, 0}, {0, 3}}, shapes(linalg.inv(tl.zeros(0, 3, 3)),
      linalg.solve(A, tl.zeros(2, 0)), linalg.pinv(tl.zeros(3, 0))))
    expect.tensor((linalg.qr(tl.zeros(2, 0), {mode = "complete"})), {{1, 0}, {0, 1}})
    expect.tensor(select(3, linalg.svd(tl.zeros(0, 2))), {{1, 0}, {0, 1}})
    expect.tensor((linalg.lstsq(tl.zeros(0, 2), tl.zeros(0))), {0, 0})
    expect.plain((select(2, linalg.lstsq(tl.zeros(2, 0), {3, 4}))), 25.0)
    expect.plain((select(3, linalg.lstsq(A, tl.zeros(2, 0)))), 2)
    expect.plain(linalg.matrix_rank(none), 0)
    expect.plain(linalg.matrix_norm(none, {ord = 2}), 0.0)
  end)

  it("evaluates pending input, and keeps no memory after a failure", function()
    expect.near(linalg.inv(tl.eye(100) * 4):sum(), 25)
    local singular = tl.ones(100, 100):eval()
    collectgarbage()
    collectgarbage()
    local before = tl.memory().live
    for _ = 1, 5 do expect.refused(function() linalg.matrix_power(singular, -2) end, "singular") end
    assert.equal(before, tl.memory().live)
  end)
end)

describe("a tall, narrow matrix", function()
  local function expect_factors(a, q, rest, tolerance)
    q, rest = q:astype "float64", rest:astype "float64"
    expect.at_most((q:matmul(rest) - a):abs():max(), tolerance, "the product's error")
    expect.at_most((q.mT:matmul(q) - tl.eye(a.shape[a.ndim])):abs():max(), tolerance, "the overlap")
  end

  it("is factorised as accurately as a short one", function()
    tl.seed(3)
    for dtype, tolerance in pairs {float32 = 1e-4, float64 = 1e-12} do
      for _, shape in ipairs {{1024, 1}, {2, 1279, 3}, {70001, 2}, {2500, 19}} do
        local a = (tl.rand(shape) + 1):astype(dtype)
        local q, r = linalg.qr(a)
        expect_factors(a, q, r, tolerance)
        assert.is_true(r == r:triu())
        local u, s, vt = linalg.svd(a, {full_matrices = false})
        expect_factors(a, u, s["..., new"] * vt, tolerance)
        expect.at_most((linalg.svdvals(a.mT) / s - 1):abs():max(), tolerance, "the difference")
        u, s, vt = linalg.svd(a.mT, {full_matrices = false})
        expect_factors(a, vt.mT, s["..., new"] * u.mT, tolerance)
      end
    end
  end)

  it("takes little more memory than its factors", function()
    local a = tl.rand(100000, 2)
    local function wide_svd() linalg.svd(a.T, {full_matrices = false}) end
    for _, factorise in ipairs {linalg.qr, wide_svd} do
      collectgarbage()
      tl.reset_peak()
      local before = tl.memory().live
      factorise(a)
      expect.at_most(tl.memory().peak - before, 1.5 * 8 * a.size, "the bytes")
    end
  end)

  it("has no singular values if an element is not finite", function()
    for _, value in ipairs {NAN, INF} do
      local a = tl.zeros(2000, 2)
      a:set(700, 2, value)
      expect.refused(function() linalg.svdvals(a) end, "NaN or infinite")
    end
  end)
end)
