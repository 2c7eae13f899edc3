-- What tl.linalg does with tensors on a GPU.

local expect = require "spec.support.expect"
local tl = require "tlua"

local linalg = tl.linalg

describe("linear algebra on a GPU", function()
  local a = tl.tensor({{3, 0}, {-4, 5}}, {dtype = "float32"})

  it("says that the factorisations need the CPU", function()
    local names = "inv pinv det slogdet cholesky qr eigh eigvalsh svd svdvals matrix_rank"
    for name in names:gmatch("%S+") do
      expect.refused(function() linalg[name](a) end, name .. ": runs on the CPU only", "cuda:0")
    end
    expect.refused(function() linalg.solve(a, {1, 2}) end, "CPU only")
    expect.refused(function() linalg.lstsq(a, a) end, "CPU only")
    expect.refused(function() linalg.solve(a:to("cpu"), a) end, "cpu and cuda:0")
  end)

  it("runs the rest there", function()
    expect.plain(linalg.trace(a), 8.0)
    expect.plain(linalg.matrix_norm(a, {ord = 1}), 7.0)
    expect.tensor(linalg.matrix_power(a, 0), {{1, 0}, {0, 1}})
    local product = linalg.cross(tl.tensor {1, 2, 3}, {4, 3, 2})
    assert.equal("cuda:0", product.device)
    expect.tensor(product, {-5, 10, -5})
  end)
end)
