return [[
tl.elements(t) -> iterator
Gives each value and then its positions, in row-major order.
for value, i, j in tl.eye(2):elements() do print(i, j, value) end

tl.chunks(t, size, [axis]) -> iterator
Gives views of so many positions at a time; the last may be shorter.
for part in tl.range(5):chunks(2) do print(part) end

tl.map(t, fn, {dtype}) -> tensor
The results of a Lua function on each element. Ops are far faster.
tl.range(3):map(function(x) return x * x end)
]]
