-- Runs busted inside the current interpreter: `build/tlua spec/support/run_busted.lua SPEC...`.
-- The `busted` command will not do, as it starts whichever Lua is named `lua`, often 5.1.

require "busted.runner" {standalone = false}
