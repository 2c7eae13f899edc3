-- What tl.grad promises beyond each derivative's value, which derivatives_spec.lua checks.

local expect = require "spec.support.expect"
local tl = require "tlua"

local function squares(w) return (w * w):sum() end

local function refused_inside(body, ...)
  expect.refused(function() tl.grad(function(w) body(w) return w:sum() end)(tl.ones(2)) end, ...)
end

describe("tl.grad", function()
  it("sums over what was broadcast", function()
    local grads = tl.grad(function(p) return (p.a * p.b):sum() end) {
      a = tl.tensor {{1.0}, {2}}, b = tl.tensor {10.0, 20, 30}}
    expect.tensor(grads.a, {{60}, {60}})
    expect.tensor(grads.b, {3, 3, 3})
  end)

  it("gives the gradients, then the results as they would be outside it", function()
    local g, loss, extra, none, text = tl.grad(function(w, scale)
      assert.is_true(tl.is_tensor(w:sum()) and w:sum().ndim == 0)
      return scale * squares(w), {twice = w * 2, mean = w:mean()}, nil, "done"
    end)(tl.tensor {1.0, 2}, 10)
    expect.tensor(g, {20, 40})
    expect.plain(loss, 50.0)
    expect.tensor(extra.twice, {2, 4})
    assert.same({1.5, nil, "done"}, {extra.mean, none, text})
  end)

  it("takes any nested table, with its numbers, other values and metatables", function()
    local Model = {__index = {run = function(self) return self.layers[1].w:sum() * self.gain end}}
    local model = setmetatable({layers = {{w = tl.ones(2)}, {w = tl.ones(3)}}, gain = 3,
      name = "m"}, Model)
    local g = tl.grad(function(m) return m.name == "m" and m:run() end)(model)
    expect.tensor(g.layers[1].w, {3, 3})
    expect.tensor(g.layers[2].w, {0, 0, 0})
    assert.same({2.0}, {g.gain, g.name})
  end)

  it("follows Lua's control flow", function()
    local function piecewise(w)
      local total = 0
      for i, value in ipairs(w) do total = total + (value > 0 and value ^ i or -value) end
      for _, value in pairs(w) do total = total + 10 * value end
      for part in w:chunks(2) do total = total + 100 * part[1] end
      return total
    end
    expect.tensor(tl.grad(piecewise)(tl.tensor {-1.0, 3, 2}), {109, 16, 122})
  end)

  it("keeps each parameter's dtype", function()
    local g = tl.grad(function(p) return (p[1] * p[2]):sum() + p[3]:astype("float64"):sum() end) {
      tl.ones {2, dtype = "float32"}, tl.full({2}, 3.0), tl.ones {1, dtype = "bfloat16"}}
    expect.tensor(g[1], {3, 3}, "float32")
    expect.tensor(g[2], {1, 1}, "float64")
    expect.tensor(g[3], {1}, "bfloat16")
  end)

  it("adds up a 16-bit gradient and loss without rounding their parts away", function()
    local ones, first = tl.ones {1, dtype = "bfloat16"}, tl.ones {300, dtype = "int64"}
    expect.tensor(tl.grad(function(w) return w:take(first):sum() end)(ones), {300}, "bfloat16")
    local g, loss = tl.grad(function(w)
      local total = 0
      for _ = 1, 300 do total = total + w:sum() end
      return total
    end)(ones)
    assert.same({300, 300}, {g[1], loss})
  end)

  it("does not overflow on the way to a float16 gradient", function()
    local w = tl.tensor {256, dtype = "float16"}
    expect.tensor(tl.grad(tl.gelu_tanh)(w), {1}, "float16")
    expect.tensor(tl.grad(tl.atan)(w), {2 ^ -16}, "float16")
  end)

  it("shares a maximum among more ties than float16 can count #cpu", function()
    local g = tl.grad(function(w) return 1024 * w:max() end)(tl.ones {2 ^ 17, dtype = "float16"})
    expect.plain(g[1], 2 ^ -7)
  end)

  it("gives a traced number the type of the tensor beside it, as a Lua number has", function()
    for _, dtype in ipairs {"float32", "bfloat16"} do
      local g, _, scaled = tl.grad(function(p) return (p.w * p.gain):sum(), p.gain * p.w end) {
        w = tl.ones {2, dtype = dtype}, gain = 3}
      expect.tensor(scaled, {3, 3}, dtype)
      expect.tensor(g.w, {3, 3}, dtype)
      expect.plain(g.gain, 2.0)
    end
  end)

  it("mixes a number among the parameters with one from a GPU", function()
    local g, loss = tl.grad(function(p) return p.w:sum() * p.gain end) {
      w = tl.ones(2):to(tl.cuda.available() and "cuda" or "cpu"), gain = 3}
    assert.same({6, 2, 3}, {loss, g.gain, g.w[1]})
  end)

  it("detaches a whole table, whatever its keys", function()
    local g = tl.grad(function(p) return (p.net.w * tl.detach(p).net.w):sum() end) {
      net = {w = tl.tensor {3.0}}}
    expect.tensor(g.net.w, {3})
  end)

  it("gives gradients that are writable and apart", function()
    for _, size in ipairs {2, 5000} do
      local g = tl.grad(function(p) return (p.a + p.b + p.c:flatten()):sum() ^ 2 end) {
        a = tl.ones(size), b = tl.ones(size), c = tl.ones(1, size)}
      g.a:fill(0)
      g.c:mul_(2)
      assert.same({0, 6 * size, 12 * size}, {g.a[2], g.b[2], g.c:get(1, 2)})
    end
  end)

  it("has finite gradients at the usual corners", function()
    local zeros = tl.zeros(2)
    for _, corner in ipairs {tl.abs, tl.relu, tl.norm, tl.std, function(w) return w ^ 2 end,
      function(w) return w ^ 0 end, function(w) return w:hypot(0) end,
      function(w) return w:atan2(w) end} do
      expect.tensor(tl.grad(function(w) return tl.sum(corner(w)) end)(zeros), {0, 0})
    end
    expect.tensor(tl.grad(function(w) return w:clip(0):sum() end)(zeros), {1, 1})
    expect.tensor(tl.grad(tl.max)(zeros), {0.5, 0.5})
    expect.tensor(tl.grad(tl.prod)(tl.tensor {0.0, 2, 3}), {6, 0, 0})
  end)
end)

describe("tl.grad of tl.grad", function()
  it("gives derivatives of any order", function()
    local function derivative(f) return function(x) return (tl.grad(f)(x)) end end
    expect.plain(derivative(derivative(derivative(function(x) return x ^ 4 end)))(2), 48.0)
  end)

  it("keeps the inner and the outer variable apart", function()
    local g = tl.grad(function(x)
      return x * tl.grad(function(y) return x * y * y + x end)(x)
    end)(3.0)
    expect.plain(g, 54.0)
  end)
end)

describe("a gradient is not changed by", function()
  for _, size in ipairs {2, 6000} do
    it("a later write to a constant of size " .. size, function()
      local c, positions, matrix = tl.full({size}, 3.0), tl.tensor {1, 1}, tl.ones(size, 2)
      local list, key = {5, 7}, {{2, 2}}
      local g = tl.grad(function(w)
        local loss = (w * c):sum() + w[positions]:sum() + w:matmul(matrix):sum()
          + (w[":2"] * list):sum() + w[key]:sum()
        c[1], positions[1], matrix[1], list[1], key[1][1] = 0, 2, 0, 0, 1
        c:free()
        return loss
      end)(tl.ones(size))
      assert.same({12, 13}, {g[1], g[2]})
    end)

    it("a write to the parameter's own tensor, or to a detached value, of size " .. size, function()
      local original = tl.full({size, 1}, 2.0)
      local g = tl.grad(function(w)
        local before, y = w.T:matmul(w):sum(), w:exp()
        original:fill(0)
        y:detach():fill(0)
        return before + y:log():sum() + squares(w)
      end)(original)
      expect.near(g[1], {9})
    end)
  end
end)

describe("nothing drops a gradient unseen:", function()
  it("reading a traced value points to detach", function()
    refused_inside(function(w) return w:sum():item() end, "grad_spec.lua", "item:", "detach")
    refused_inside(tl.totable, "totable:", "detach")
    refused_inside(function(w) return w:map(math.sin) end, "map:", "detach")
    refused_inside(function(w) return w:elements() end, "detach")
    refused_inside(function(w) return w:tobytes() end, "detach")
    refused_inside(function(w) return tl.save("never.npz", {w = w}) end, "detach")
    refused_inside(function(w) return tl.ones(2):pad(1, {value = w:sum()}) end, "detach")
  end)

  it("a function with no derivative raises", function()
    refused_inside(tl.unique, "unique: has no derivative")
    refused_inside(function(w) return w:as_strided({1}, {1}) end, "no derivative")
  end)

  it("a write to or from a traced value is refused", function()
    refused_inside(function(w) w[1] = 0 end, "cannot follow a write")
    refused_inside(function(w) (w * 2):add_(1) end, "add_:", "cannot follow a write")
    refused_inside(function(w) tl.zeros(2):assign(w) end, "cannot follow a write")
    refused_inside(function(w) tl.zeros(2)[":"] = {w[1], 0} end, "cannot follow a write")
  end)

  it("a loss that does not depend on the parameters raises", function()
    local outside = tl.ones(2)
    for _, fn in ipairs {function() return outside:sum() end, tl.detach} do
      expect.refused(function() tl.grad(fn)(outside) end, "not depend")
    end
    expect.refused(function() tl.grad(function() end)(outside) end, "return a loss, got nil")
    expect.refused(function() tl.grad(tl.exp)(outside) end, "one number", "{2}")
  end)

  it("wrong parameters are named", function()
    expect.refused(function() tl.grad(squares) {net = {tl.range(2)}} end, "p.net[1] is int64")
    expect.refused(function() tl.grad(squares)("w") end, "must be a tensor")
    local loop = {}
    loop.left, loop.right = loop, loop
    expect.refused(function() tl.grad(squares)(loop) end, "contains itself")
    expect.refused(function() tl.grad(tl.ones(1)) end, "a function")
  end)
end)

describe("tl.grad leaves nothing behind", function()
  local function failing(keep)
    return tl.grad(function(w)
      keep[1] = w * 2
      return w + tl.ones(3)
    end)
  end

  it("after an error, which names the script's line", function()
    local kept = {}
    expect.refused(function() failing(kept)(tl.ones(2)) end, "grad_spec.lua",
      "add: cannot broadcast")
    expect.plain(kept[1]:add_(1):sum(), 6.0)
    expect.tensor(tl.grad(squares)(kept[1]), {6, 6})
  end)

  it("after an error that ends a coroutine", function()
    local kept = {}
    assert.is_false((coroutine.resume(coroutine.create(failing(kept)), tl.ones(2))))
    expect.plain(kept[1]:sum(), 4.0)
  end)

  it("when coroutines take turns inside it, or are dropped", function()
    local kept
    local function start(power)
      local run = coroutine.wrap(tl.grad(function(w)
        kept = w ^ power
        return coroutine.yield(kept):sum()
      end))
      return run, run(tl.tensor {2.0})
    end
    local first, square = start(2)
    local second, cube = start(3)
    expect.tensor(first(square), {4})
    expect.tensor(second(cube), {12})
    start(4)
    expect.plain(kept:sum():detach():item(), 16.0)
  end)
end)

describe("the cost of tl.grad #cpu", function()
  it("is linear in a loop over rows", function()
    local rows, before = tl.ones(300, 100), tl.counters().elements
    tl.grad(function(w)
      local total = 0
      for _, row in ipairs(w) do total = total + row:sum() end
      return total
    end)(rows)
    expect.at_most(tl.counters().elements - before, 8 * rows.size, "elements")
  end)

  it("includes no copy of a large weight or input", function()
    local x, w = tl.ones(400, 500), tl.ones(500, 300)
    local before = tl.counters().elements
    tl.grad(function(p) return x:matmul(p):square():sum() end)(w)
    expect.at_most(tl.counters().elements - before, 3.1 * 400 * 300 + w.size, "elements")
  end)

  it("lets a tape be long", function()
    expect.near(tl.grad(function(x)
      for _ = 1, 20000 do x = x + 1 end
      return x
    end)(0), 1)
  end)
end)
