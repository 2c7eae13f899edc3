-- Runs examples/gpu_host.cu, as nvcc compiled it.

local process = require "spec.support.process"

it("a host runs its own kernel on a tensor, on its own memory and stream", function()
  assert.same({status = 0, stderr = "", stdout = [[
{{200.0, 204.0, 208.0},
 {202.0, 206.0, 210.0}}  float32 {2, 3} on cuda:0
]]}, process.run {assert(os.getenv("TLUA_GPU_HOST"))})
end)
