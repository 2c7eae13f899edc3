-- The optimisers against their formulas on Lua numbers, and runs resumed from a file.

local expect = require "spec.support.expect"
local optim = require "tlua.optim"
local tl = require "tlua"

-- Each takes a number's own state, its value, its gradient and the step's number.
local function plain_sgd(options)
  return function(state, p, g)
    g = g + (options.weight_decay or 0) * p
    state.v = (options.momentum or 0) * (state.v or 0) + g
    return p - options.lr * (options.nesterov and g + options.momentum * state.v or state.v)
  end
end

local function plain_adam(options, is_decoupled)
  local decay, beta1 = options.weight_decay or 0, options.beta1 or 0.9
  return function(state, p, g, step)
    if is_decoupled then p = p * (1 - options.lr * decay) else g = g + decay * p end
    state.m = beta1 * (state.m or 0) + (1 - beta1) * g
    state.v = 0.999 * (state.v or 0) + 0.001 * g * g
    return p - options.lr * state.m / (1 - beta1 ^ step)
      / (math.sqrt(state.v / (1 - 0.999 ^ step)) + (options.eps or 1e-8))
  end
end

local CASES = {
  {"sgd", {lr = 0.1}}, {"sgd", {lr = 0.1, momentum = 0.9, weight_decay = 0.1}},
  {"sgd", {lr = 0.1, momentum = 0.5, nesterov = true, weight_decay = 0.2}},
  {"adam", {lr = 0.1}}, {"adam", {lr = 0.1, beta1 = 0.5, eps = 0.1, weight_decay = 0.3}},
  {"adamw", {lr = 0.1, weight_decay = 0.3}},
}

for number, case in ipairs(CASES) do
  local name, options = table.unpack(case)

  describe(("%s, case %d"):format(name, number), function()
    it("follows its formula, in place, for tensors of any size and for numbers", function()
      local plain = name == "sgd" and plain_sgd(options) or plain_adam(options, name == "adamw")
      local large = tl.full({5000}, 2.0)
      local parameters = {layers = {{w = large}, {w = tl.tensor {2.0}}}, b = 2.0, label = "net"}
      local optimiser, state, p = optim[name](parameters, options), {}, 2.0
      for step = 1, 4 do
        local g = p * p - step
        optimiser:step {layers = {{w = large:square() - step}, {w = tl.tensor {g}}}, b = g}
        p = plain(state, p, g, step)
        expect.near({large[1], large[5000], parameters.layers[2].w[1], parameters.b}, {p, p, p, p})
      end
    end)

    it("goes on bit for bit from a checkpoint", function()
      local function train(parameters, optimiser, steps)
        for _ = 1, steps do
          local x = tl.randn {6, 4, dtype = "float32"}
          local function loss(p) return (x:matmul(p.w) + p.b):tanh():var() end
          optimiser:step((tl.grad(loss)(parameters)))
        end
      end
      tl.seed(1)
      local first = {w = tl.randn {4, 3, dtype = "float32"}, b = tl.zeros {3, dtype = "float32"}}
      local optimiser, path = optim[name](first, options), os.tmpname()
      finally(function() os.remove(path) end)
      train(first, optimiser, 3)
      tl.save(path, {parameters = first, optimiser = optimiser.state, random = {tl.random_state()}},
        {format = "safetensors"})
      train(first, optimiser, 3)
      local saved = tl.load(path, {format = "safetensors", device = first.w.device})
      tl.seed(table.unpack(saved.random))
      train(saved.parameters, optim[name](saved.parameters, options):restore(saved.optimiser), 3)
      assert.equal(first.w:tobytes() .. first.b:tobytes(),
        saved.parameters.w:tobytes() .. saved.parameters.b:tobytes())
    end)
  end)
end

describe("an optimiser", function()
  it("takes a single tensor, and a new learning rate", function()
    local w = tl.ones(2)
    local optimiser = optim.sgd(w, {lr = 1}):step(tl.tensor {1.0, 2})
    optimiser.lr = 0.5
    optimiser:step(tl.tensor {1.0, 2})
    expect.tensor(w, {-0.5, -2})
  end)

  it("updates a tensor that is in two places once, by the sum of its gradients", function()
    local w = tl.zeros(1)
    optim.adam({a = w, b = w}, {lr = 1}):step {a = tl.tensor {3.0}, b = tl.tensor {-1.0}}
    expect.near(w, {-1}, 1e-6)
  end)

  it("keeps the averages of 16-bit floats in float32", function()
    local w = tl.ones {2, dtype = "float16"}
    optim.adam(w, {lr = 0.25}):step(tl.tensor {1e-4, 0, dtype = "float16"})
    expect.tensor(w, {0.75, 1}, "float16")
  end)

  it("lets an average whose gradients have stopped reach 0 #cpu", function()
    local w = tl.ones {1, dtype = "float32"}
    local optimiser = optim.adam(w):step(w)
    for _ = 1, 1100 do optimiser:step(w * 0) end
    assert.equal(0, optimiser.state.mean.p[1])
  end)

  it("needs no new memory for a step #cpu", function()
    local w, before = tl.ones(300, 300), nil
    local optimiser = optim.adamw(w)
    for _ = 1, 3 do
      local g = tl.grad(function(p) return tl.ones(2, 300):matmul(p):sum() end)(w)
      before = tl.counters().allocations
      optimiser:step(g)
    end
    assert.equal(before, tl.counters().allocations)
  end)

  it("changes nothing unless every gradient is right", function()
    local parameters = {a = tl.ones(2), z = {tl.ones(2, 3)}}
    local optimiser = optim.adam(parameters)
    expect.refused(function() optimiser:step {a = tl.ones(2)} end, "p.z[1]", "got nil")
    expect.refused(function() optimiser:step {a = tl.ones(2), z = {tl.ones(3)}} end, "{2, 3}",
      "{3}")
    expect.refused(function() tl.grad(function(g) optimiser:step(g) end)(parameters) end, "traced")
    expect.tensor(parameters.a, {1, 1})
    assert.equal(0, optimiser.state.steps)
  end)

  it("refuses another's state", function()
    local w = tl.ones(2)
    expect.refused(function() optim.sgd(w):restore(optim.adam(w).state) end, "keeps no")
    expect.refused(function() optim.adam(w):restore(optim.adam(tl.ones(3)).state) end, "shape")
    expect.refused(function() optim.adam(w):restore {} end, "state")
  end)

  it("refuses wrong parameters and options, at the caller's line", function()
    expect.refused(function() optim.sgd {n = tl.range(3)} end, "optim_spec.lua", "p.n", "floats")
    expect.refused(function() optim.sgd {} end, "holds some")
    expect.refused(function() optim.adam(tl.ones(1), {rate = 1}) end, "'rate'",
      "beta1 beta2 eps lr")
    expect.refused(function() optim.adam(tl.ones(1), {beta1 = 1}) end, "beta1 must be")
    expect.refused(function() optim.sgd(tl.ones(1), 0.1) end, "{lr = 0.1}")
    local loop = {}
    loop[1], loop[2] = loop, loop
    expect.refused(function() optim.sgd(loop) end, "contains itself")
  end)
end)

describe("an optimiser's step", function()
  it("moves a number once, though its table is in two places", function()
    local shared = {gain = 1.0}
    optim.adam({shared, shared}, {lr = 0.25, eps = 0}):step {{gain = 1}, {gain = 1}}
    expect.near(shared.gain, 0.75)
  end)

  it("refuses momentum that it has no velocity for", function()
    local optimiser = optim.sgd(tl.ones(1))
    optimiser.momentum = 0.9
    expect.refused(function() optimiser:step(tl.ones(1)) end, "made without momentum")
  end)
end)
