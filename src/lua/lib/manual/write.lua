return [[
tl.assign(t, values) -> tensor
Writes values into t, broadcast to fit, with no temporary for an expression.
tl.zeros(2, 3):assign {1, 2, 3}

tl.fill(t, value) -> tensor
Writes one value everywhere.
tl.zeros(3):fill(7)

tl.set(t, positions, value) -> tensor
Writes one element.
tl.zeros(2, 2):set(1, 2, 7)
]]
