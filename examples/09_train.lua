-- Trains a classifier of Fashion-MNIST, and plots its loss. Under mpirun, the ranks share out each
-- batch. With a checkpoint, it saves each epoch there, and goes on from it when run again.
-- usage: tlua examples/09_train.lua [--model mlp|cnn] [--epochs N] [--device cuda] [--images N]
--                                   [--data FOLDER] [--checkpoint FILE.npz] [--plot FILE.png]
-- needs: dataset-fashion-mnist

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local models = require "train.models"
local nn = require "tlua.nn"
local optim = require "tlua.optim"
local plot = require "tlua.plot"
local terminal = require "terminal"
local tl = require "tlua"

local BATCH, RATE = 128, 0.003

local given = terminal.flags("model epochs device images data checkpoint plot")
local model = models[arg[given.model] or "mlp"] or terminal.fail("the model is mlp or cnn")
local epochs = terminal.count(given.epochs, "number of epochs", model.epochs, 1)
local most = terminal.count(given.images, "number of images", math.maxinteger, BATCH)
local folder = arg[given.data] or "/usr/share/datasets/fashion-mnist"
local device, checkpoint = arg[given.device] or "cpu", arg[given.checkpoint]

local has_mpi, mpi = pcall(require, "tlua.mpi")
local rank, ranks = has_mpi and mpi.rank() or 1, has_mpi and mpi.size() or 1
if BATCH % ranks ~= 0 then terminal.fail("%d ranks cannot share a batch of %d", ranks, BATCH) end

---@param name string
---@return tlua.Tensor images of bytes
---@return tlua.Tensor labels counted from 1
local function read(name)
  local images = tl.load(("%s/%s-images-idx3-ubyte.gz"):format(folder, name))
  local labels = tl.load(("%s/%s-labels-idx1-ubyte.gz"):format(folder, name))
  local first = {{1, math.min(most, #images)}}
  return images[first]:to(device), labels[first]:to(device) + 1
end

local images, labels = read("train")
local test_images, test_labels = read("t10k")

---@param p table
---@param batch tlua.Tensor
---@return tlua.Tensor
local function logits(p, batch) return model.logits(p, (batch:astype("float32") - 73) / 90) end

local gradient = tl.grad(function(p, chosen)
  return nn.cross_entropy(logits(p, images[chosen]), labels[chosen])
end)

---@param p table
---@return number
local function accuracy(p)
  local guesses = {}
  for batch in test_images:chunks(BATCH) do guesses[#guesses + 1] = logits(p, batch):argmax(2) end
  return tl.concat(guesses):eq(test_labels):mean()
end

tl.seed(1)
local run = {epoch = 0, losses = {}, p = model.init {dtype = "float32", device = device}}
if checkpoint and io.open(checkpoint) then run = tl.load(checkpoint, {device = device}) end
local optimiser = optim.adam(run.p)
run.optimiser = run.optimiser and optimiser:restore(run.optimiser).state or optimiser.state

---@param epoch integer
---@return number seconds
local function train(epoch)
  local start, steps, losses = tl.clock(), #images // BATCH, {}
  local order = tl.generator(epoch):randperm(#images, {device = device})[{{1, steps * BATCH}}]
  local mine = order:reshape(steps, ranks, -1)[{{}, rank}]
  local function note() return ("loss %.3f"):format(losses[#losses] or 0) end
  for step in tl.progress(steps, {label = "epoch " .. epoch, note = note}) do
    local gradients, loss = gradient(run.p, mine[step])
    if ranks > 1 then gradients, loss = table.unpack(mpi.allreduce({gradients, loss}, "mean")) end
    optimiser.lr = RATE * (1 - optimiser.state.steps / (steps * epochs))
    optimiser:step(gradients)
    losses[step] = loss
  end
  run.epoch, run.losses[epoch] = epoch, tl.tensor(losses, {device = device})
  return tl.clock() - start
end

for epoch = run.epoch + 1, epochs do
  local seconds = train(epoch)
  if rank == 1 then
    print(("epoch %d: %.3f s, loss %.4f, test accuracy %.2f%%"):format(epoch, seconds,
      run.losses[epoch]:mean(), 100 * accuracy(run.p)))
    if checkpoint then tl.save(checkpoint, run) end
  end
end
if rank == 1 then
  plot.line(tl.concat(run.losses),
    {title = "loss", xlabel = "step", ylog = true, file = arg[given.plot]})
end
