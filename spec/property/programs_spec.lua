-- Runs generated programs fused, unfused and on the reference, and finds no difference. The
-- reference is slow, so the larger and longer programs compare the engine with itself.

local generate = require "spec.support.generate"
local programs = require "spec.support.programs"
local trial = require "spec.support.trial"
local worlds = require "spec.support.worlds"

local function check(name, count, lowest, highest, exact)
  local places = {worlds.unfused, worlds.fused}
  if exact then table.insert(places, 1, worlds.reference) end
  trial.run({name = name, count = count, worlds = places}, function(case)
    local length = math.random(5, exact and 25 or 60)
    programs.write(case, {size = generate.size(lowest, highest), length = length, exact = exact})
  end)
end

describe("a program agrees with the reference, fused and unfused,", function()
  it("on tensors too small to defer", function() check("small programs", 150, 2, 512, true) end)
  it("around the size that is deferred", function() check("programs", 30, 4096, 8192, true) end)
  it("where threads share the work", function() check("large programs", 2, 32768, 32768, true) end)
end)

describe("a program with any op gives the same bits fused and unfused,", function()
  it("around the size that is deferred", function() check("any programs", 200, 4096, 16384) end)
  it("where threads share the work", function() check("any large programs", 30, 20000, 131072) end)
end)
