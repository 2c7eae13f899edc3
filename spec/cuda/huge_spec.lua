-- One tensor past 2^31 elements, through every family of kernel. The stand-in would take hours, so
-- there the same steps run on a small tensor; kernels_spec.lua gives it 64-bit indices.

local expect = require "spec.support.expect"
local gpu = require "spec.support.gpu"
local tl = require "tlua"

local SIDE = gpu.stand_in and 301 or 46349
local SIZE = SIDE * SIDE

it(("a tensor of %d elements is right to its end"):format(SIZE), function()
  local flat <close> = tl.ones {SIZE, dtype = "uint8"}
  local square <close> = flat:reshape(SIDE, SIDE)
  flat:add_(1):set(-2, 9)
  expect.plain(flat:sum(), 2 * SIZE + 7)
  expect.plain(flat:argmax(), SIZE - 1)
  expect.tensor(square:sum(1)["-2:"], {2 * SIDE + 7, 2 * SIDE})
  expect.tensor(square:sum(2)["-2:"], {2 * SIDE, 2 * SIDE + 7})

  local turned <close> = (square + square.T):eval()
  expect.tensor(turned["-2:, -2:"], {{4, 11}, {11, 4}})
  square:mul_(tl.range(SIDE):ge(SIDE - 1):astype("uint8"))
  expect.plain(flat:sum(), 4 * SIDE + 7)
  turned:free()

  local noise <close> = tl.rand {SIZE, dtype = "float16"}
  expect.near(noise["-50000:"]:astype("float32"):mean(), 0.5, 0.01)
end)
