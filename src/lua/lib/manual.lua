-- The help for everything but the elementwise ops, whose rows carry their own. Each group has a
-- file in manual/. An entry is a signature, a sentence and an example, a line each. In a signature,
-- [] marks what may be left out and {} lists the options. Type definitions are made from these too.
-- A module such as tlua.plot is a group, whose signatures and examples call it `plot`.

local GROUPS = [[
Properties Create Random Convert Dtypes Views Write Select Arrange Reduce Order Products
Linalg Learning Iterate Files Display Control CUDA Elementwise]]

---@type [string, string, string?][] each group's name and entries, and its module if it is one
local manual = {}
for group in GROUPS:gmatch("%S+") do
  manual[#manual + 1] = {group, require("lib.manual." .. group:lower())}
end
for _, name in ipairs(require("lib.native").modules) do
  manual[#manual + 1] = {name:gsub("^.", string.upper), require("lib.manual." .. name), name}
end
return manual
