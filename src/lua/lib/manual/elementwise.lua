return [[
tl.isclose(a, b, {rtol, atol, equal_nan}) -> tensor
A mask of where |a - b| <= atol + rtol * |b|; the defaults are 1e-8 and 1e-5.
tl.isclose({0.1 + 0.2, 1}, 0.3)
]]
