-- Plants faults in a copy of the tlua program, and shows that the stand-in catches each. It
-- holds its kernels' source and the names of the driver's functions as text, which is easy to edit.

local process = require "spec.support.process"

local FAULTS = {
  {
    "a read past the end", from = "index < size ? index : first", to = "index",
    script = "assert((t + 1)[1] == 2)", report = "out of bounds",
  },
  {
    "a misaligned vector", from = "(uint32_t)p.bundled_blocks", to = "1",
    script = "assert((t['2:'] + 1)[1] == 3)", report = "MISALIGNED_ADDRESS",
  },
  {
    "a missing barrier in a tile", from = "__syncthreads();\n\n", to = "",
    script = "local m = t:reshape(40, 40); assert((m + m.T):get(1, 2) == 43)", report = "shared",
  },
  {
    "a missing barrier in a reduction", from = "__syncthreads();\n    if", to = "if",
    script = "assert(t:sum() == 800 * 1601)", report = "shared",
  },
  {
    "a missing synchronise", from = "cuStreamSynchronize\0", to = "stand_in_nothing\0",
    script = "assert(t[7] == 7, 'a stale value')", report = "a stale value",
  },
  {
    "a missing wait between streams", from = "cuStreamWaitEvent\0", to = "stand_in_nothing\0",
    script = "tl.sync(); t:add_(1); tl.cuda.stream():run(t.add_, t, 1); tl.sync()",
    report = "races",
  },
}

local function planted(program, fault)
  local replacement = fault.to .. (" "):rep(#fault.from - #fault.to)
  local edited, count = program:gsub(fault.from:gsub("%p", "%%%0"), {[fault.from] = replacement})
  assert(count > 0, "the text to replace is not in the program")
  return edited
end

-- The cache cannot tell an edited kernel from the real one, so it is turned off.
local function run(program, fault)
  return process.run {program, "-e", "t = tl.range(1600, {device = 'cuda'}); " .. fault.script,
    env = {TLUA_CACHE_DIR = "/dev/null", TLUA_CUDA_REUSE = "0"}}
end

describe("the stand-in #stand_in", function()
  for _, fault in ipairs(FAULTS) do
    it("catches " .. fault[1], function()
      assert.same({status = 0, stdout = "", stderr = ""}, run(process.tlua, fault))
      local copy <close> = process.temporary_file(planted(process.read_file(process.tlua), fault))
      process.run {"chmod", "u+x", copy.path}
      local result = run(copy.path, fault)
      assert.equal(1, result.status)
      assert.matches(fault.report, result.stderr, 1, true)
    end)
  end
end)

it("a fault is an error from then on, and the CPU still works #stand_in", function()
  local fault = {from = FAULTS[1].from, to = FAULTS[1].to, script = [[
    local pending = (t + 1):eval()
    for _, use in ipairs {tl.sync, function() return t[1] end, function() t:fill(0) end} do
      print(select(2, pcall(use)):find("cuda:0 has faulted") ~= nil)
    end
    t, pending = nil
    collectgarbage()
    print(tl.range(3):sum(), tl.range(3, {device = "cuda:1"}):sum())]]}
  local copy <close> = process.temporary_file(planted(process.read_file(process.tlua), fault))
  process.run {"chmod", "u+x", copy.path}
  assert.equal("true\ntrue\ntrue\n6\t6\n", run(copy.path, fault).stdout)
end)
