-- Masks and positions, as keys and through take and its kin.

local device = require "spec.support.device"
local expect = require "spec.support.expect"
local process = require "spec.support.process"
local tl = require "tlua"

local function matrix() return tl.range(12):reshape(3, 4) end

describe("a mask as a key", function()
  it("copies the true elements, or whole rows, in row-major order", function()
    local a = matrix()
    expect.tensor(a[a:gt(9)], {10, 11, 12}, "int64")
    expect.tensor(a.T[a.T:gt(7)], {9, 10, 11, 8, 12})
    expect.tensor(a[tl.tensor {false, true, false}], {{5, 6, 7, 8}})
    expect.tensor(a[{"::-1", tl.tensor {true, false, false, true}}], {{9, 12}, {5, 8}, {1, 4}})
    a[a:gt(0)]:fill(0)
    assert.equal(matrix(), a)
  end)

  it("may choose nothing, be empty, or have no axes", function()
    assert.same({0}, matrix()[matrix():gt(99)].shape)
    assert.same({0, 3}, tl.zeros(0, 3)[tl.zeros {0, dtype = "bool"}].shape)
    assert.same({1, 3, 4}, matrix()[tl.tensor(true)].shape)
    assert.same({0, 3, 4}, matrix()[tl.tensor(false)].shape)
  end)

  it("must match the axes that it takes", function()
    expect.refused(function() return matrix()[tl.tensor {true, false}] end,
      "{2}", "{3, 4}", "axis 1")
    expect.refused(function() return matrix()[{1, matrix():gt(1)}] end, "3 axes", "{3, 4}")
    expect.refused(function() return matrix()[tl.tensor {1.0}] end, "float64")
  end)

  it("is assigned a number, a value for each element, or a row", function()
    local a = matrix()
    a[a:gt(10)] = 0.0
    a[a:eq(1) | a:eq(2)] = {-1, -2}
    a[tl.tensor {false, true, false}] = {4, 3, 2, 1}
    expect.tensor(a, {{-1, -2, 3, 4}, {4, 3, 2, 1}, {9, 10, 0, 0}})
    expect.refused(function() a[a:eq(0)] = {1, 2, 3} end, "{3}", "{2}")
    expect.refused(function() a[a:eq(0)] = 0.5 end, "0.5")
    expect.refused(function() a[a:eq(0)] = tl.tensor(1.0) end, "astype")
  end)

  it("may be pending on its target, or be that target", function()
    local a = tl.range(5000)
    local before, mask = a + 0, a:gt(2)
    a[mask] = 0
    assert.same({3, 5000 * 5001 // 2, 4998}, {a:sum(), before:sum(), mask:sum()})
    mask[mask] = false
    assert.is_false(mask:any())
  end)
end)

describe("positions as a key", function()
  it("count from 1, or from the end, and give their own shape", function()
    local v = tl.tensor {10, 20, 30}
    expect.tensor(v[tl.tensor {{3, 1}, {-1, -3}}], {{30, 10}, {30, 10}})
    expect.plain(v[tl.tensor(2)], 20)
    expect.plain(matrix()[{2, tl.tensor(-1)}], 8)
  end)

  it("pair up, and come first if something parts them", function()
    local cube, i = tl.range(24):reshape(2, 3, 4), tl.tensor {1, 2, 2, 1, 1}
    expect.tensor(matrix()[{tl.tensor {1, 3}, tl.tensor {2, 4}}], {2, 12})
    assert.same({2, 5}, cube[{{}, i, i}].shape)
    assert.same({5, 3}, cube[{i, {}, i}].shape)
    assert.same({5, 3}, cube[{1, {}, i}].shape)
    assert.same({5, 2}, cube[{{}, i, tl.ellipsis, i}].shape)
    assert.same({5, 2, 1}, cube[{{}, i, tl.newaxis, i}].shape)
    expect.refused(function() return cube[{i, tl.tensor {1, 2}}] end, "{5}", "{2}")
  end)

  it("are all checked at the call, even one bad among many", function()
    local count = device.is_gpu and 10000 or 1000000
    local positions = tl.ones {count, dtype = "int64"}:set(count * 777777 // 1000000, 4)
    local a = tl.tensor {1, 2, 3}
    expect.refused(function() return a[positions] end, "position 4", "axis 1 of length 3")
    expect.refused(function() a[positions] = 0 end, "position 4")
    expect.refused(function() a:index_add_(positions, 1) end, "position 4")
    expect.plain(a[positions:set(count * 777777 // 1000000, 3)]:sum(), count + 2)
  end)

  it("are refused at 0, past either end, and when nothing would be read", function()
    local a = matrix()
    expect.refused(function() return a[tl.tensor {1, 0}] end, "position 0", "counts from 1")
    expect.refused(function() return a[{1, tl.tensor {-5}}] end,
      "position -5", "axis 2 of length 4")
    expect.refused(function() return a[{tl.tensor {1}, tl.tensor {5}}] end, "position 5", "axis 2")
    for _, extreme in ipairs {math.mininteger, math.maxinteger} do
      expect.refused(function() return a[tl.full({20}, extreme)] end, "position " .. extreme)
    end
    expect.refused(function() return a[tl.tensor {-1, dtype = "uint64"}] end,
      "18446744073709551615")
    expect.refused(function() return tl.zeros(2, 0)[tl.tensor {3}] end, "position 3")
    expect.refused(function() return tl.zeros(0)[tl.tensor {1}] end, "length 0")
  end)

  it("let the last duplicate win, and read everything before writing", function()
    local v = tl.zeros {3, dtype = "int64"}
    v[tl.tensor {1, 3, 1, -3}] = {1, 2, 3, 4}
    expect.tensor(v, {4, 0, 2})
    v = tl.tensor {2, 3, 1}
    v[v] = v
    expect.tensor(v, {1, 2, 3})
    v[tl.tensor {3, 2, 1}] = v
    expect.tensor(v, {3, 2, 1})
  end)

  it("leave pending results their old values, and read-only views alone", function()
    local a = tl.zeros(5000)
    local pending = a + 1
    a[tl.tensor {7}] = 9
    assert.same({5000.0, 9.0}, {pending:sum(), a:sum()})
    expect.refused(function() a:broadcast_to(2, 5000)[tl.tensor {1}] = 0 end, "read-only")
    expect.refused(function() a:broadcast_to(1, 5000)[tl.tensor {true}] = 0 end, "read-only")
  end)

  it("cannot make more than 16 axes, or come from a freed tensor", function()
    local deep = tl.ones({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, {dtype = "int64"})
    assert.equal(16, tl.range(2)[deep].ndim)
    expect.refused(function() return matrix()[deep] end, "17 axes")
    expect.refused(function() return matrix()[{{}, deep}] end, "17 axes")
    deep:free()
    expect.refused(function() return matrix()[{deep}] end, "freed")
  end)
end)

describe("take", function()
  it("takes a list, whole floats, a number, or nothing", function()
    expect.tensor(matrix():take {3, 1}, {{9, 10, 11, 12}, {1, 2, 3, 4}})
    expect.tensor(matrix():take {4 / 2, axis = -1}, {{2}, {6}, {10}})
    expect.plain(tl.take({10, 20}, tl.tensor(2)), 20)
    assert.same({0, 4}, matrix():take {}.shape)
    expect.refused(function() return matrix():take {1.5} end, "1.5")
    expect.refused(function() return matrix():take {true} end, "bool")
    expect.refused(function() return matrix():take({1}, 3) end, "axis 3")
  end)

  it("along an axis needs positions that match the other axes", function()
    expect.tensor(matrix():take_along_axis {{1}, {2}, {-1}}, {{1}, {6}, {12}})
    expect.tensor(matrix():take_along_axis({{3, 1, 1, 2}}, 1), {{9, 2, 3, 8}})
    expect.tensor(tl.tensor {{5, 6}}:take_along_axis {{1}, {2}}, {{5}, {6}})
    expect.refused(function() return matrix():take_along_axis {1, 2, 3} end, "{3}", "{3, 4}")
    expect.refused(function() return matrix():take_along_axis {{1}, {2}} end, "{2, 1}", "but 2")
  end)
end)

describe("adding at positions", function()
  it("returns its target, wraps integers, and refuses what a write would", function()
    local counts = tl.zeros {2, dtype = "uint8"}
    assert.is_true(rawequal(counts, counts:index_add_({1, 1, 2}, 200)))
    expect.tensor(counts, {144, 200})
    expect.refused(function() counts:index_add_({1}, 300) end, "300")
    expect.refused(function() counts:index_add_({1}, tl.tensor {0.5}) end, "astype")
    expect.refused(function() counts:index_add_({1, 2}, {1, 2, 3}) end, "{3}", "{2}")
    expect.refused(function() counts:gt(0):index_add_({1}, true) end, "bool")
  end)

  it("adds in order, so that rounding is the same everywhere", function()
    expect.tensor(tl.zeros(1):index_add_({1, 1, 1}, {1e16, 1, -1e16}), {0})
    expect.tensor(tl.zeros(1):index_add_({1, 1, 1}, {1e16, -1e16, 1}), {1})
    expect.tensor(tl.tensor {256, dtype = "bfloat16"}:index_add_({1, 1, 1}, {1, 1, 2}), {258})
  end)
end)

describe("nonzero", function()
  it("gives a list that serves as a key", function()
    local a = tl.tensor {{0, 0 / 0}, {-0.0, 3}}
    local found = a:nonzero()
    expect.tensor(found[1], {1, 2}, "int64")
    expect.tensor(found[2], {2, 2})
    expect.tensor(a[found], {0 / 0, 3})
    assert.same({0}, tl.zeros(2, 0):nonzero()[2].shape)
    expect.refused(function() return tl.tensor(1):nonzero() end, "axis")
  end)
end)

describe("many threads #cpu", function()
  it("give what one does", function()
    local threads, random = tl.threads(), tl.generator(1)
    finally(function() tl.threads(threads) end)
    local rows, values = random:randint(1, 300, 5000), random:randn(5000, 41)
    local columns, mask = random:randint(1, 7, 5000, 41), values:gt(0)
    local spots = random:randint(1, 600000, 50000)
    local function results(count)
      tl.threads(count)
      local written, filled, masked = tl.zeros(300, 41), tl.zeros(600000), values:clone()
      written["::-1"][rows] = values
      filled[spots] = 1
      masked[mask] = values[mask] * 2
      return {written, filled, masked, tl.zeros(300, 41):index_add_(rows, values),
        tl.zeros(41, 300):index_add_(rows, values.T, 2),
        tl.zeros(5000, 7):put_along_axis_(columns, values),
        tl.zeros(7, 41):add_along_axis_(columns, values, 1), values:take_along_axis(columns),
        values:take({3, 1, 2}, 2), values[rows], mask:nonzero()[2], values:roll(5, 2),
        tl.stack({values, values + 0, values}, 3), values:tile(2, 2)}
    end
    local alone = results(1)
    for _, count in ipairs {2, 5} do
      for i, result in ipairs(results(count)) do assert.is_true(alone[i] == result, i) end
    end
  end)
end)

if device.is_gpu then
  describe("on a GPU", function()
    it("tensors from another device are refused", function()
      local here = device.plain.tensor {1}
      expect.refused(function() return matrix()[here] end, "cpu", device.name)
      expect.refused(function() return here[tl.tensor {true}] end, "cpu", device.name)
      expect.refused(function() matrix()[tl.tensor {1}] = here end, "cpu", device.name)
      expect.refused(function() return tl.concat {tl.range(1), here} end, "cpu", device.name)
    end)
  end)
end

describe("a write by positions that memory does not bound", function()
  it("is undone if it is interrupted", function()
    local result = process.run {process.tlua, "-e", [[
      local t, rows = tl.zeros(2, 1 << 16):eval(), tl.ones(1 << 24, {dtype = "uint8"}):eval()
      local signal <close> = io.popen "sleep 0.3; kill -INT $PPID"
      local report <close> = setmetatable({}, {__close = function() print(t:count_nonzero()) end})
      t[rows] = 1
    ]]}
    assert.matches("interrupted!", result.stderr)
    assert.equal("0\n", result.stdout)
  end)
end)
