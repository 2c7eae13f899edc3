-- The training example runs on a GPU as it does on the CPU.

local process = require "spec.support.process"

describe("the training example", function()
  it("has the CPU's loss and accuracy with --device cuda", function()
    local figures = {}
    for i, device in ipairs {"cpu", "cuda"} do
      local result = process.run {process.tlua, "examples/09_train.lua", "--device", device,
        "--images", 128, "--epochs", 1}
      assert.equal(0, result.status, result.stderr)
      figures[i] = result.stdout:match("loss %d.-%%")
    end
    assert.is_string(figures[1])
    assert.equal(figures[1], figures[2])
  end)
end)
