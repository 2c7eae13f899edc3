-- Takes the text of tl.help apart, for the scripts that write files from it.

local help = {}

--- The groups of the overview, in its order, and the notes that follow them.
---@return {title: string, names: string[], module: string?}[] groups, string notes
function help.groups()
  local listing, notes = tl.help():match("^(.-)\n\n(.*)$")
  local groups = {}
  for title, listed in listing:gsub("\n +", " "):gmatch("(%S+)([^\n]*)") do
    local names = {}
    for name in listed:gmatch("%S+") do names[#names + 1] = name end
    local module = package.preload["tlua." .. title:lower()] and "tlua." .. title:lower()
    groups[#groups + 1] = {title = title, names = names, module = module}
  end
  return groups, notes
end

--- The sentence keeps its line breaks, but not its indent.
---@param name string
---@return string signature, string sentence, string example
function help.entry(name)
  local signature, sentence, example = tl.help(name):match("^([^\n]*)\n  (.*)\n  Example: (.*)$")
  assert(signature, "there is no help with an example for " .. name)
  return signature, sentence:gsub("\n  ", "\n"), example
end

return help
