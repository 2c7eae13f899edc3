-- Tensors past 2^31 elements, where a count, a position or an offset would overflow 32 bits.

local expect = require "spec.support.expect"
local tl = require "tlua"

local ROWS, COLUMNS = (1 << 15) + 1, 1 << 16
local SIZE = ROWS * COLUMNS

describe("a stored tensor past 2^31 elements", function()
  it("is written, viewed and reduced to its end", function()
    local bytes <close> = tl.ones {SIZE, dtype = "uint8"}:eval()
    assert.same({SIZE, SIZE}, {#bytes, bytes.size})
    bytes[SIZE - 1] = 7
    bytes:add_(2)
    expect.tensor(bytes[{{SIZE - 2, SIZE}}], {3, 9, 3})
    expect.tensor(bytes[{{-2, 1, -(1 << 31)}}], {9, 3})
    expect.plain(bytes:argmax(), SIZE - 1)
    assert.matches("3, 9, 3}  uint8 {" .. SIZE .. "}", tostring(bytes), 1, true)

    local column = bytes:reshape(ROWS, COLUMNS).T[-2]
    column:mul_(2)
    expect.plain(column:sum(), 6 * (ROWS - 1) + 18)
    expect.plain(bytes:get(SIZE - 1), 18)
  end)
end)

describe("a broadcast view past 2^31 elements", function()
  local grid = tl.ones {COLUMNS, dtype = "uint8"}:set(-1, 5):broadcast_to(ROWS, COLUMNS)

  it("is summed in full", function() expect.plain(grid:sum(), SIZE + 4 * ROWS) end)

  it("gives its positions in errors", function()
    local vector = tl.tensor(1):broadcast_to(SIZE)
    expect.refused(function() return vector[SIZE + 2] end, tostring(SIZE + 2), tostring(SIZE))
  end)
end)
