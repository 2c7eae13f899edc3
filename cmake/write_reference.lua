-- Writes the help of every function as one page of Markdown: tlua write_reference.lua FILE

local help = require "read_help"

--- Markdown that shows the text as it is, but for what it has between backquotes.
---@param text string
---@return string
local function escaped(text)
  return (text:gsub("\n", " "):gsub("([^`]*)(`?[^`]*`?)", function(prose, code)
    return prose:gsub("[\\*_<>~$[%]]", "\\%0") .. code
  end))
end

local groups, notes = help.groups()
local contents, sections = {}, {}
for _, group in ipairs(groups) do
  local title = group.module or group.title
  sections[#sections + 1] = "## " .. title
  for _, name in ipairs(group.names) do
    local signature, sentence, example = help.entry(name)
    sections[#sections + 1] = ("### `%s`\n\n%s\n\n```lua\n%s\n```"):format(signature,
      escaped(sentence), example)
  end
  contents[#contents + 1] = ("| [%s](#%s) | `%s` |"):format(title, title:lower():gsub("%.", ""),
    table.concat(group.names, "` `"))
end

local file <close> = assert(io.open(arg[1], "w"))
assert(file:write(([[
# Reference

What `tl.help(name)` says of each function. In a signature, `[]` marks what may be left out, and
`{}` lists the options.

%s

| Group | Names |
|---|---|
%s

%s
]]):format(escaped(notes), table.concat(contents, "\n"), table.concat(sections, "\n\n"))))
