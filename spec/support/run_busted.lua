-- Runs busted inside the current interpreter: `build/tlua spec/support/run_busted.lua SPEC...`.
-- The `busted` command will not do, as it starts whichever Lua is named `lua`, often 5.1.

if require("spec.support.device").is_gpu then
  table.insert(arg, 1, "--exclude-tags=" .. require("spec.support.gpu").unfit_tags)
  table.insert(arg, 1, "--helper=spec/support/gpu_helper.lua")
end

require "busted.runner" {standalone = false}
