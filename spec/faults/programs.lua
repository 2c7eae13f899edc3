-- Work that is large enough to be deferred, shared among threads and given scratch memory, for each
-- family of functions.

local tl = require "tlua"

local programs = {}

--- The programs know these as m, v, p and image.
function programs.inputs()
  local random = tl.generator(1)
  return table.pack(random:randn(72, 72), random:randn(40000), random:randint(1, 72, {5000}),
    random:randint(0, 255, {40, 50, 3}, {dtype = "uint8"}))
end

programs.large = {
  -- Deferral, and writes that pass the gate
  "local a = v * 2 + 1; local b = a:exp(); v:add_(1); return a, b, (a - b):sum()",
  "local a = v; for i = 1, 70 do a = a * 0.5 + v[i] end; return a",
  "v['2:'] = v[':-2']", "m:assign(m.T + m)", "p:idiv_(p:flip())",
  "return m.T:reshape(-1), v:astype('float16'), tl.tensor(m[':9']:totable()), tostring(v + 1)",
  "return tl.frombytes(v:tobytes(), {dtype = 'float64'}), m[1]:map(math.abs)",
  "return m:var(1), m:argmax(2), (m + 1):softmax(1), v:logsumexp(), v:norm(), v:allclose(v + 0)",
  -- Selection and arranging
  "return v[v:gt(0)], m[{p, p}], m:take(p[':99'], 2), m:gt(0):nonzero()",
  "v[v:gt(0)] = 0", "m[{p, p}] = v[':5000'] + 1", "v:index_add_(p, v[':5000'])",
  "m:put_along_axis_(m:argsort(), m.T)",
  "return tl.concat {v, p, v + 1}, tl.stack({m, m.T}, 3), m:tile(2, 2), m:roll({1, 2}, {1, 2})",
  "return m:pad(80, {mode = 'reflect'}), p[':200']:repeat_each(p[':200'])",
  -- Order
  "return v:sort(), m:sort(1), p:argsort()", "return v:topk(9)", "return v:median(), m:median(1)",
  "return p:unique {positions = true, inverse = true, counts = true}",
  "return m:quantile({0.1, 0.9}, 2), p:isin(p[':9']), m[1]:sort():searchsorted(v)",
  "return v:histogram(9, {weights = v}), p:bincount(), v:cumsum(), m:diff(1, {n = 2, prepend = 0})",
  -- Products and linear algebra
  "return m:matmul(m.T + 1), m:astype('float16'):matmul(m:astype('float16')), p:dot(p)",
  "return tl.einsum('ij,jk,kl->li', m, m, m), m:tensordot(m)",
  "return v:convolve(m[1]), m:convolve(m[':3, :3']), m:convolve {{1, math.huge}}",
  "return tl.linalg.solve(m, m.T), tl.linalg.inv(v:reshape(-1, 4, 4)), tl.linalg.slogdet(m)",
  "return tl.linalg.cholesky(m:matmul(m.T)), tl.linalg.matrix_power(m, -3), tl.linalg.qr(m)",
  "return tl.linalg.eigh(m)", "return tl.linalg.svd(m[':40'])",
  "return tl.linalg.pinv(m[':20']), tl.linalg.lstsq(m[':, :20'], m[1])",
  -- Random numbers
  "return tl.randn(9000), tl.randperm(9000), tl.multinomial(m:abs(), 9, {replace = false})",
  -- Files
  "tl.save('b.npy', m.T + 1); return tl.load('b.npy')",
  "tl.save('b.npz', {m.T, {p = p, 'text', 2}}, {compress = true}); return tl.load('b.npz')",
  [[tl.save('b.safetensors', {m.T, {p = p}}, {metadata = {k = 'v'}})
    return tl.load('b.safetensors')]],
  "tl.save('b.json', {m = m[':3'], list = {1, 'text', {}}}); return tl.load('b.json')",
  "tl.save('b.idx.gz', image); return tl.load('b.idx.gz')",
  "tl.save('b.png', image:flip(2)); return tl.load('b.png')",
  "tl.save('b.jpeg', image:flip(2)); return tl.load('b.jpeg')",
  "tl.save('b.tsv', m); return tl.load('b.tsv')",
  [[tl.save('b.csv', m[':, :3'], {columns = {'a', 'b', 'c'}, decimal = ','})
    return tl.load('b.csv', {columns = {'c', 'a'}, text = 'b'})]],
  -- Learning
  "return tl.grad(function(w) return (w:matmul(m):tanh()[p[':9']]:sort() ^ 2):mean() end)(m)",
  "return tl.grad(function(w) return tl.linalg.solve(w[1], w.b):cumsum():max() end) {m, b = m[1]}",
  [[return tl.grad(function(w)
      local x = nn.conv2d(v[':3200']:reshape(2, 4, 20, 20), w, {padding = 1})
      return nn.cross_entropy(nn.max_pool2d(x:relu(), 2):reshape(2, -1), {3, 1})
    end)(m[':8, :36']:reshape(8, 4, 3, 3))]],
  [[return tl.grad(function(w)
      local x = nn.layer_norm(nn.embedding(w, p[':80']), w[1], w[2])
      return nn.dropout(nn.attention(nn.linear(x, w, w[3]), x, x, {causal = true}), 0.5):sum()
    end)(m)]],
  -- A step is many writes, so a failure may come between two.
  "local w = {m + 0, v + 0}; return w, optim.adamw(w):step {m * 2, v}.state",
  "local w = m + 0; return w, optim.sgd(w, {momentum = 0.9}):step(m.T).state",
}

--- Each is true, and loads a part of the library that is written in Lua.
programs.first_uses = {
  "tl.grad(function(w) return (w * w):sum() end)(tl.ones(2))[1] == 2",
  "require('tlua.nn').linear({{1.0, 2}}, {{3.0}, {4}}):sum() == 11",
  "require('tlua.optim').sgd({tl.ones(2)}, {lr = 1}).lr == 1",
  "tl.help('sum'):find('The sum') ~= nil",
}

return programs
