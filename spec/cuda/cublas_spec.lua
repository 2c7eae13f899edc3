-- Which products go to cuBLAS, and that they keep their place among other streams' work.

local expect = require "spec.support.expect"
local gpu = require "spec.support.gpu"
local tl = require "tlua"

describe("cuBLAS", function()
  it("takes transposed, sliced and broadcast views in one call, with no copy #stand_in", function()
    local a, b = tl.rand {3, 50, 60, dtype = "float32"}, tl.rand {70, 60, dtype = "float32"}
    local product
    local work = gpu.work_of(function() product = a[":, 2:, 3:"]:matmul(b["::2, 3:"].T) end)
    assert.same({1, 0}, {work.gemms, work.launches})
    assert(product:to("cpu"):allclose(a:to("cpu")[":, 2:, 3:"]:matmul(b:to("cpu")["::2, 3:"].T)))
  end)

  it("gets a copy of a view with no dense axis #stand_in", function()
    local a = tl.rand(50, 100)
    local work = gpu.work_of(function() return a[":, ::2"]:matmul(a) end)
    assert.same({1, 1}, {work.gemms, work.launches})
  end)

  it("is not needed for tiny or integer matrices #stand_in", function()
    local tiny, whole = tl.rand(6, 6), tl.ones {50, 50, dtype = "int32"}
    local work = gpu.work_of(function() return tiny:matmul(tiny), whole:matmul(whole) end)
    assert.same({0, 2}, {work.gemms, work.launches})
  end)

  it("waits for the stream that wrote its input, and is waited for", function()
    local a = tl.cuda.stream():run(function() return (tl.ones(2, 300) * 2):eval() end)
    local product = tl.cuda.stream():run(tl.matmul, a, a.T)
    a:fill(0)
    expect.tensor(product + 1, {{1201, 1201}, {1201, 1201}})
  end)

  it("is not given tensors of two devices", function()
    expect.refused(function() return tl.ones(2):matmul(tl.ones(2):to("cpu")) end, "cuda:0", "cpu")
  end)
end)
