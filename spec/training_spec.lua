-- Whole training steps: against PyTorch's figures, and in the example.

local expect = require "spec.support.expect"
local mpi = require "spec.support.mpi"
local nn = require "tlua.nn"
local optim = require "tlua.optim"
local process = require "spec.support.process"
local tl = require "tlua"

describe("a step of AdamW on a small CNN", function()
  local function wave(pace, shape)
    return (tl.range(tl.empty(shape).size) * pace):sin():reshape(shape)
  end

  local function digests(tensors)
    local sums = {}
    for i, tensor in ipairs(tensors) do sums[i] = (tensor * wave(1.7, tensor.shape)):sum() end
    return sums
  end

  -- The loss, and the digests of the gradients and of the new parameters, from PyTorch 2.10.
  local STEPS = {
    {1.6288510562244134,
      {-0.104457143656, -0.575953255157, 0.081788356885, -0.180636869300, -0.060190179692},
      {0.097667288935, 0.123859331076, -0.407411531501, 0.029625163830, 0.084480771108}},
    {1.287349070955226,
      {-0.027643828842, -0.369684425489, 0.077970848082, 0.416577281039, -0.031361553981},
      {0.104707429310, 0.133517015880, -0.435077439369, 0.051761157225, 0.090459053393}},
  }

  it("is PyTorch's", function()
    local images = wave(0.37, {3, 2, 6, 6})
    local parameters = {wave(0.91, {4, 2, 3, 3}) * 0.3, wave(1.3, {4}) * 0.1, wave(0.53, {36}) + 1,
      wave(0.71, {36, 5}) * 0.2, wave(2.1, {5}) * 0.1}
    local optimiser = optim.adamw(parameters, {lr = 0.01, weight_decay = 0.1})
    for _, wanted in ipairs(STEPS) do
      local gradients, loss = tl.grad(function(p)
        local x = nn.max_pool2d(nn.conv2d(images, p[1], p[2], {padding = 1}), 2):relu():flatten(2)
        return nn.cross_entropy(nn.linear(nn.layer_norm(x, p[3]):gelu(), p[4], p[5]), {5, 1, 3})
      end)(parameters)
      optimiser:step(gradients)
      expect.near({loss, digests(gradients), digests(parameters)}, wanted, 1e-10)
    end
  end)
end)

describe("the training example", function()
  local folder = os.tmpname()
  local EXAMPLE = "examples/09_train.lua"

  -- Each class is a bright row of its own, in noise.
  setup(function()
    os.remove(folder)
    assert(require("lfs").mkdir(folder))
    for _, name in ipairs {"train", "t10k"} do
      tl.seed(#name)
      local labels = tl.randint(0, 9, {256}, {dtype = "uint8"})
      local rows = tl.range(28)[":, new"]:eq(2 * labels[":, new, new"] + 3)
      tl.save(("%s/%s-images-idx3-ubyte.gz"):format(folder, name),
        (tl.rand(256, 28, 28) * 100 + rows * 150):astype("uint8"))
      tl.save(("%s/%s-labels-idx1-ubyte.gz"):format(folder, name), labels)
    end
  end)
  teardown(function() require("pl.dir").rmtree(folder) end)

  local function finished(result)
    assert.equal(0, result.status, result.stderr)
    return result.stdout
  end

  local function train(...)
    return finished(process.run {process.tlua, EXAMPLE, "--data", folder, ...})
  end

  for _, model in ipairs {"mlp", "cnn"} do
    it("teaches the " .. model .. " easy classes, and plots the loss", function()
      local output = train("--model", model, "--epochs", 6, "--plot", folder .. "/loss.svg")
      assert.is_true(tonumber(output:match("epoch 6:.-accuracy ([%d.]+)")) > 95, output)
      assert.matches("</svg>", process.read_file(folder .. "/loss.svg"))
    end)
  end

  it("gives two ranks the parameters of one, to rounding", function()
    local alone, shared = folder .. "/alone.npz", folder .. "/shared.npz"
    train("--epochs", 2, "--checkpoint", alone)
    finished(mpi.launch(2, process.tlua, EXAMPLE, "--data", folder, "--epochs", 2,
      "--checkpoint", shared))
    alone, shared = tl.load(alone).p, tl.load(shared).p
    for _, layer in ipairs {"hidden", "out"} do
      expect.at_most((alone[layer].weight - shared[layer].weight):abs():mean(), 1e-7, layer)
    end
  end)

  it("goes on bit for bit from its checkpoint", function()
    local whole, cut = folder .. "/whole.npz", folder .. "/cut.npz"
    local STOP = "local save = tl.save function tl.save(...) save(...) os.exit(0) end"
    train("--epochs", 2, "--checkpoint", whole)
    finished(process.run {process.tlua, "-e", STOP, EXAMPLE, "--data", folder, "--epochs", 2,
      "--checkpoint", cut})
    assert.not_matches("epoch 1", train("--epochs", 2, "--checkpoint", cut))
    assert(tl.load(whole).p.hidden.weight == tl.load(cut).p.hidden.weight)
  end)

  it("names a flag that it does not know", function()
    local result = process.run {process.tlua, EXAMPLE, "--rate", 1}
    assert.equal(1, result.status)
    assert.matches("cannot read '--rate'", result.stderr, 1, true)
  end)
end)
