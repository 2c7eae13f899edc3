-- Every derivative against finite differences, to the second order. A function that takes a traced
-- float and is not listed here has to raise an error.

local derivatives = require "spec.support.derivatives"
local tl = require "tlua"

-- Inputs by their names. Those of `p` and `q` lie between 0.1 and 0.9.
local SHAPES = {a = {2, 3}, b = {2, 3}, c = {3, 2, 4}, d = {2, 1, 3, 2}, m = {3, 3}, s = {},
  u = {3}, v = {3}, w = {5}, r = {2, 1}, k = {2, 3, 3}, p = {2, 3}, q = {3}, e = {0, 3}}

local function check(source, order)
  local names, inputs = {}, {}
  tl.seed(#source)
  for name in source:gsub("'.-'", ""):gmatch("%f[%w_.]%l%f[^%w_]") do
    if not names[name] then
      local shape = SHAPES[name]
      local values = name:find("[pq]") and tl.rand(shape) * 0.8 + 0.1 or tl.randn(shape)
      if name:find("[mk]") then values = values + 3 * tl.eye(3) end
      names[name], names[#names + 1], inputs[#inputs + 1] = true, name, values
    end
  end
  local text = ("local tl, %s = ... return %s"):format(table.concat(names, ", "), source)
  local fn = assert(load(text))
  local compare = order == 1 and derivatives.check_first or derivatives.check
  compare(function(...) return (fn(tl, ...)) end, table.unpack(inputs))
end

local CALLS = [[
a + u | a - r | r * u | a / (q + 1) | -a | a % q | a // q + a | 2 - a | 2 / p | a * {1, 2, 3}
s * a | a ^ 2 | a ^ 3 | p ^ 0.5 | 2 ^ a | p ^ u | a ^ 0 + a | a ^ 1 | a * tl.range(3) | a * a:gt(0)
e * u + 1 | a:maximum(0) | tl.minimum(0.1, a) | a:clip(-0.5, 0.5) | a:clip(nil, u) | a:clip{min = 0}
a:clip(u) | a:gelu{approximate = 'tanh'} | tl.where(a:gt(0), a, u)
tl.where({true, false, true}, 0, a) | (p + 1):acosh() | a + {s, 1, s * s} | a:astype('float64')
a:to(a.device) | a:clone() | a:eval()

a.T:contiguous() | tl.tensor(a) | tl.tensor{{s, 1}, {2, s * s}} | tl.tensor{u, v}
tl.full({2}, s:sum()) | a:full_like(s:sum()) | a.T | c.mT | c:reshape(4, -1) | a.T:reshape(6)
c:flatten(2) | r:squeeze() | a:expand_dims(2) | c:transpose() | c:transpose(1, 3)
c:permute(3, 1, -2) | c:permute{2, 3, 1} | c:moveaxis(1, -1) | c:moveaxis({1, 2}, {3, 1}) | c:flip()
c:flip(2, 3) | r:broadcast_to(4, 2, 3) | m:tril() | m:triu(1) | u:diag(1) | m:diag()
c:diagonal{axis1 = 3, axis2 = 1} | w:windows(3) | c:windows(2, 3, 2) | w:split{2, 3} | c:split(2, 3)
c:split{1, 3, axis = -1} | a:unstack() | u:unstack() | c:unstack(-1)

a[2] | u[2] | a[{2, -1}] | a['::-1, 2:'] | c['..., new, ::2'] | a:get(1, 2) | a:get{2, 3} | s['...']
a[a:gt(0)] | w[tl.tensor{1, 5, 5, -1}] | c[{{}, tl.tensor{2, 2, 1}, tl.tensor{4, 4, 1}}]
a[1] * a[2][3] | a:take({3, 1, 3}, 2) | a:take{2, 2} | a:take{3, 3, axis = 2}
w:take(tl.tensor{{1, 2}, {2, 2} }) | w:take(2) | a:take_along_axis({{1, 1}, {3, 2}})
u['new']:take_along_axis({{1}, {1}}, 2) | a:take_along_axis({{2, 1, 1}}, 1)

tl.concat{a, m, a} | tl.concat({a, r, tl.ones(2, 2)}, 2) | tl.concat{u, {1, s}} | tl.concat{a, e}
tl.stack{u, v} | tl.stack({a, b, a}, -1) | tl.stack{s, s * s} | tl.stack{a, b, axis = 2}
a:tile(2, 2) | a:repeat_each(2, 2) | u:repeat_each{2, 0, 1} | a:roll(1, 2) | a:pad(1, {value = 7})
w:pad({2, 3}, {mode = 'reflect'}) | a:pad{1, 2, mode = 'edge'} | tl.broadcast_arrays(r, u)
tl.meshgrid(u, w) | tl.meshgrid{u, w, indexing = 'ij'} | a:sort() | a:sort(1, {descending = true})
c:topk(2) | c:topk(2, 1)

c:sum() | c:sum(2) | c:sum{1, -1, keepdims = true} | c:sum{axis = 3} | s:sum() | e:sum(1) + u
c:mean() | c:mean(1, 3) | c:var(1) | c:var{correction = 1} | c:std{-1, keepdims = true} | c:min()
c:max(2) | c:logsumexp(3, 1) | a:logsumexp() | a:prod() | c:prod(3, 1) | (a * {0, 1, 1}):prod(2)
(w * {0, 1, 0, 1, 1}):prod() | a:norm() | c:norm{axis = 2, ord = 1} | a:norm{ord = 3}
a:norm{1, ord = 1 / 0} | a:norm{ord = 0} + s | c:softmax() | c:softmax(1, 2) | c:log_softmax(1)
c:cumsum() | c:cumsum(3, {include_initial = true}) | w:cumprod()
c:cumprod(-1, {include_initial = true}) | w:diff() | c:diff(1, {n = 2})
a:diff{prepend = 0, append = tl.ones(2, 2)}

a:matmul(m) | a:matmul(u) | u:matmul(m) | u:matmul(v) | k:matmul(m) | a:matmul(k) | d:matmul(c)
k:matmul(u) | u:matmul(k) | tl.matmul({1, 2}, a) | a:dot(m) | r.T:dot(c) | a:dot(s) | u:outer(w)
a:outer(u) | a:vecdot(u) | a:vecdot(b, 1) | k:tensordot(m) | c:tensordot(a, {{1, 2}, {2, 1}})
a:tensordot(m, 1) | a:tensordot(b, {axes = {1, 1}}) | tl.einsum('ij,jk', a, m) | tl.einsum('ii', m)
tl.einsum('bii->bi', k) | tl.einsum('ij->', a) | tl.einsum('ij,k->j', a, w)
tl.einsum('...j,...j->...', k, u) | tl.einsum('ij,ij->i', a, r) | tl.einsum('i,ij,j', u, m, v)
tl.einsum('...a,B', c, u) | w:convolve(u) | u:convolve(w, 'same') | w:convolve(r[':, 1'], 'same')
u:convolve(w, 'valid') | m:convolve(a, 'same')

tl.linalg.solve(m, u) | tl.linalg.solve(k, a.T) | tl.linalg.solve(k, u)
tl.linalg.solve(m, {1, 2, 3}) | tl.linalg.solve_triangular(m, u, {upper = false})
tl.linalg.solve_triangular(k, m, {upper = true, unit_diagonal = true}) | tl.linalg.inv(k)
tl.linalg.det(m) / 9 | tl.linalg.det(k) / 9 | {tl.linalg.slogdet(k)} | {tl.linalg.slogdet(m)}
tl.linalg.cholesky(k + 3 * tl.eye(3)) | tl.linalg.cholesky(m + 3 * tl.eye(3), {upper = true})
tl.linalg.trace(m) | tl.linalg.trace(c, {offset = 1}) | tl.linalg.diagonal(c)
tl.linalg.matrix_transpose(c) | tl.linalg.vector_norm(c, {axis = 1})

tl.meshgrid(u, {s, 1}) | tl.meshgrid({1, 2}, u) | tl.meshgrid{{s, 1}, u}
tl.broadcast_arrays({1, 2, 3}, r) | tl.broadcast_arrays{r, {s, 1, 2}} | tl.sum{u, v, axis = 2}
tl.sort{s, 0.1, descending = true} | w:convolve{1, 2, mode = 'same'}
tl.stack({u, v, axis = 2}, {}) | a:clip{0, 0, 0, max = 0.5} | a:gelu{approximate = 'none'}
tl.full({2, dtype = 'float64'}, s:sum()) | e:diff(1, {prepend = 1, append = s})
tl.linalg.solve_triangular(m, {1, 2, 3, upper = true}) | tl.linalg.solve(m, {s:sum(), 2, 3})
a:median() | c:median{1, 3, keepdims = true} | w:quantile(0.3) | c:quantile({0, 0.3, 1}, -1)
e:median(2) | tl.linalg.cross(a, u) | tl.linalg.cross(m, k, 2) | tl.linalg.matrix_power(m / 3, 5)
tl.linalg.matrix_power(k / 3, -2) | tl.linalg.matrix_norm(a) | tl.linalg.matrix_norm(c, {ord = 1})
tl.linalg.matrix_norm(a, {ord = -1 / 0, keepdims = true}) | tl.linalg.eigvalsh(k)
select(2, tl.linalg.eigh(m)) ^ 2 | tl.linalg.pinv(a) | tl.linalg.pinv(a.T) | tl.linalg.lstsq(a.T, u)
select(2, tl.linalg.lstsq(a.T, m))
]]

describe("the derivative of", function()
  for source in CALLS:gmatch("[^|\n]+") do
    it(source, function() check(source) end)
  end

  for _, source in ipairs {"tl.linalg.svdvals(c)", "tl.linalg.matrix_norm(a, {ord = 'nuc'})",
    "tl.linalg.matrix_norm(c, {ord = -2})"} do
    it(source .. ", to the first order", function() check(source, 1) end)
  end

  -- An op is left out only if it gives no floats.
  for _, name in ipairs(tl.info().ops) do
    local operands = tl.help(name):match("%((.-)%)"):gsub("%a", {a = "p", b = "q", c = "(r + 3)"})
    local fine, result = pcall(load(("local p, q, r = tl.ones(1), tl.ones(1), 1 return tl.%s(%s)")
      :format(name, operands), name, "t", {tl = tl}))
    if fine and result.dtype == "float64" and name ~= "acosh" then
      it("the op " .. name, function() check(("tl.%s(%s) * p"):format(name, operands)) end)
    end
  end
end)
