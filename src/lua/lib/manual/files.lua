return [[
]]
