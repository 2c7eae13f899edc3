-- Turning tensors into Lua values, bytes and other tensors, and bytes into tensors.

local expect = require "spec.support.expect"
local tl = require "tlua"

local matrix
before_each(function() matrix = tl.range(6):reshape(2, 3) end)

describe("totable and item", function()
  it("give Lua values of the dtype's kind", function()
    expect.plain(tl.ones {1, dtype = "uint8"}:totable()[1], 1)
    expect.plain(tl.ones {1, 1, dtype = "float16"}:item(), 1.0)
    expect.plain(tl.tensor(false):item(), false)
    expect.plain(tl.tensor(2.5):totable(), 2.5)
    assert.same({{}, {}}, tl.ones(2, 0):totable())
  end)

  it("wrap uint64 as string.unpack does", function()
    expect.plain((tl.zeros {1, dtype = "uint64"} - 1):item(), -1)
    expect.tensor(tl.tensor {-1, dtype = "uint64"}:astype("float64"), {2.0 ^ 64})
  end)

  it("item needs exactly one element", function()
    expect.refused(function() return matrix:item() end, "item:", "{2, 3}")
    expect.refused(function() return tl.ones(0):item() end, "item:", "{0}")
  end)
end)

describe("astype", function()
  it("wraps between integers", function()
    expect.tensor(tl.astype({-1, 256, 200}, "uint8"), {255, 0, 200}, "uint8")
    expect.tensor(tl.astype({200}, {dtype = "int8"}), {-56}, "int8")
  end)

  it("finds all but zero true", function()
    expect.tensor(tl.astype({0, -0.0, 0.1, 0 / 0, 256}, "bool"), {false, false, true, true, true})
    expect.tensor(tl.astype({true, false}, "float32"), {1, 0})
  end)

  it("rounds once to the 16-bit floats", function()
    -- By way of float32 these would become ties, and round down to 1.
    expect.tensor(tl.astype({1 + 2 ^ -11 + 2 ^ -40}, "float16"), {1 + 2 ^ -10})
    expect.tensor(tl.astype({1 + 2 ^ -8 + 2 ^ -40}, "bfloat16"), {1 + 2 ^ -7})
    expect.tensor(tl.astype({65519, 65520}, "float16"), {65504, math.huge})
  end)

  it("lists the dtypes when it does not know one", function()
    expect.refused(function() return matrix:astype("double") end, "astype:", "double", "float64")
  end)
end)

describe("a copy", function()
  for name, copy in pairs {
    clone = tl.clone,
    tensor = tl.tensor,
    astype = function(t) return t:astype(t.dtype) end,
  } do
    it("by " .. name .. " is writable and apart from its source, at any size", function()
      for _, length in ipairs {3, 10000} do
        local source = tl.range(length)
        local first, second = copy(source), copy(source:broadcast_to(2, length))
        first[1], second[{1, 2}], source[3] = -1, -2, -3
        expect.tensor(source[":3"], {1, 2, -3})
        expect.tensor(first[":3"], {-1, 2, 3})
        expect.tensor(second[":, :3"], {{1, -2, 3}, {1, 2, 3}})
      end
    end)
  end

  it("by clone or contiguous is row-major", function()
    assert.same({2, 1}, matrix.T:clone().strides)
    assert.same({2, 1}, matrix.T:contiguous().strides)
    expect.tensor(matrix.T:contiguous(), {{1, 4}, {2, 5}, {3, 6}})
  end)

  it("is not made by contiguous or to without need", function()
    matrix:contiguous():set(1, 1, 0)
    matrix:to(matrix.device):set(1, 2, 0)
    expect.tensor(matrix[1], {0, 0, 3})
    expect.refused(function() return matrix:to("moon") end, "to:", "moon")
  end)
end)

describe("the questions", function()
  it("is_contiguous ignores axes of length 1, and empty tensors", function()
    for _, t in ipairs {matrix, matrix[2], matrix["1:1"].T, matrix[":, 2:1"], tl.tensor(1)} do
      assert.is_true(t:is_contiguous())
    end
    for _, t in ipairs {matrix.T, matrix[":, :2"], matrix:flip(), matrix[1]:broadcast_to(2, 3)} do
      assert.is_false(t:is_contiguous())
    end
  end)

  it("is_tensor takes anything", function()
    assert.is_true(tl.is_tensor(matrix))
    assert.is_false(tl.is_tensor(nil))
    for _, other in ipairs {1, "a", {1}, {x = 1}, io.stdout} do
      assert.is_false(tl.is_tensor(other))
    end
  end)
end)

describe("tobytes", function()
  it("packs the elements in row-major order, in either byte order", function()
    local columns = matrix:astype("int16").T
    assert.equal(string.pack("=hhhhhh", 1, 4, 2, 5, 3, 6), columns:tobytes())
    assert.equal(string.pack(">hhhhhh", 1, 4, 2, 5, 3, 6), columns:tobytes {endian = "big"})
    assert.equal(string.pack("<d", 0.1), tl.tobytes(0.1, {endian = "little"}))
    assert.equal("\1\0", tl.tobytes {true, false})
    assert.equal("", tl.ones(0, 2):tobytes())
  end)
end)

describe("frombytes", function()
  it("reads a vector of uint8 by default, into a tensor of its own", function()
    local text = "AB"
    expect.tensor(tl.frombytes(text):add_(1), {66, 67}, "uint8")
    assert.equal(65, text:byte())
    expect.tensor(tl.frombytes(""), {})
  end)

  it("takes a dtype, a shape, an offset and a byte order", function()
    local bytes = "hdr" .. string.pack(">ffff", 1, 2, 3, 4.5)
    local options = {dtype = "float32", shape = {2, -1}, offset = 3, endian = "big"}
    expect.tensor(tl.frombytes(bytes, options), {{1, 2}, {3, 4.5}}, "float32")
    expect.tensor(tl.frombytes("\1\2\3\4", {shape = {2}, offset = 1}), {2, 3})
    expect.tensor(tl.frombytes("\1\2", {dtype = "uint16", endian = "little", shape = {}}), 513)
  end)

  it("reads any byte but zero as one and the same true", function()
    local flags = tl.frombytes("\0\1\2\255", {dtype = "bool"})
    expect.plain(flags:sum(), 3)
    expect.tensor(~flags, {true, false, false, false})
  end)

  it("refuses bytes that do not fit", function()
    expect.refused(function() return tl.frombytes("abc", {dtype = "int16"}) end, "3 bytes", "int16")
    expect.refused(function() return tl.frombytes("abc", {shape = {2}}) end, "3 bytes", "{2}")
    expect.refused(function() return tl.frombytes("abc", {shape = {4}, offset = 0}) end, "{4}")
    expect.refused(function() return tl.frombytes("abc", {offset = 4}) end, "frombytes:", "4")
    expect.refused(function() return tl.frombytes("abc", {endian = ">"}) end, '"big"')
  end)
end)
