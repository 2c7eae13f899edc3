-- The bytes of .npy, .npz, .safetensors and IDX files, good and bad.

local expect = require "spec.support.expect"
local files = require "spec.support.files"
local tl = require "tlua"

local DTYPES = [[bool int8 int16 int32 int64 uint8 uint16 uint32 uint64
  float16 bfloat16 float32 float64]]

local folder
setup(function() folder = files.folder() end)
teardown(function() folder:remove() end)

--- Each case is the bytes and then what the message says. None may get as far as making a tensor.
local function assert_refused(name, cases)
  for _, case in ipairs(cases) do
    local before = tl.memory().peak
    expect.refused(function() folder:load(name, case[1]) end, name, table.unpack(case, 2))
    expect.at_most(tl.memory().peak - before, 1 << 20, "bytes taken")
  end
end

describe("every array format", function()
  it("keeps each dtype, shape and view", function()
    local function views(dtype)
      local base = (tl.range(24) % 5):astype(dtype):reshape(2, 3, 4)
      local deep = tl.ones {1, dtype = dtype}
      for _ = 2, 16 do deep = deep:expand_dims(1) end
      return {base, base[2], base:permute(3, 1, 2), base["::-1, 2:, ::3"], base[":, 3:2"], deep,
        base[1][1]:broadcast_to(2, 4), base["1:1, 1, 2"]:reshape {}}
    end
    for dtype in DTYPES:gmatch("%S+") do
      local all = views(dtype)
      files.assert_same(all, folder:round_trip("a.npz", all, {compress = #dtype % 2 == 0}))
      files.assert_same(all, folder:round_trip("a.safetensors", all))
      for _, view in ipairs(all) do files.assert_same(view, folder:round_trip("a.npy", view)) end
    end
    for dtype in ("uint8 int8 int16 int32 float32 float64"):gmatch("%S+") do
      for i, view in ipairs(views(dtype)) do
        files.assert_same(view, folder:round_trip(i % 2 == 0 and "a.idx" or "a.idx.gz", view))
      end
    end
  end)

  it("saves a transposed view in logical order", function()
    for _, name in ipairs {"a.npz", "a.safetensors"} do
      expect.tensor(folder:round_trip(name, {w = tl.range(6):reshape(2, 3).T}).w,
        {{1, 4}, {2, 5}, {3, 6}})
    end
  end)

  it("computes what is pending, and reads large arrays beside small ones", function()
    local value = {a = tl.range(700001) * 2, b = tl.range(3), c = tl.range(300001):astype("int32")}
    for _, name in ipairs {"a.npz", "a.safetensors"} do
      local loaded = folder:round_trip(name, value)
      for key, tensor in pairs(value) do assert.is_true(loaded[key] == tensor) end
    end
  end)
end)

describe(".npy", function()
  it("is written as NumPy defines it", function()
    local header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }"
    assert.equal("\x93NUMPY\1\0\118\0" .. header .. (" "):rep(117 - #header) .. "\n\1\0\254\255",
      folder:save("a.npy", tl.tensor {1, -2, dtype = "int16"}))
  end)

  it("is read in each version, byte order and axis order", function()
    for version = 1, 3 do
      for code, item in pairs {i2 = "i2", u4 = "I4", f4 = "f", f8 = "d"} do
        for order in ("<>"):gmatch(".") do
          local data = (order .. item:rep(6)):pack(1, 2, 3, 4, 5, 6)
          local function read(is_fortran)
            return folder:load("a.npy", files.npy("'" .. order .. code .. "'", "(2, 3)", data,
              {version = version, order = is_fortran}))
          end
          expect.tensor(read("False"), {{1, 2, 3}, {4, 5, 6}})
          expect.tensor(read("True"), {{1, 3, 5}, {2, 4, 6}})
        end
      end
    end
  end)

  it("takes other writers' headers, and any byte but 0 for true", function()
    local header = [[{"shape":(3L,),"fortran_order":False,"descr":"|b1"}]]
    local loaded = folder:load("a.npy", "\x93NUMPY\1\0" .. ("<s2"):pack(header) .. "\0\2\255")
    assert.equal("\0\1\1", loaded:tobytes())
  end)

  it("refuses what it cannot hold, and what lies", function()
    assert_refused("a.npy", {
      {"PK\3\4 and so on", "not a .npy file"},
      {files.npy("'|O'", "(1,)", "\x80\4N."), "pickled"},
      {files.npy("'<c8'", "(1,)", "12345678"), "no dtype", "<c8"},
      {files.npy("[('x', '<f4')]", "(1,)", "1234"), "records"},
      {files.npy("'<f4'", "(1,)", "1234", {version = 4}), "version 4.0"},
      {files.npy("'<f4'", "(100000000,)", "1234"), "{100000000}", "400000000 bytes, but 4"},
      {files.npy("'<f4'", "(1,)", "12345"), "4 bytes, but 5"},
      {files.npy("'<f4'", "(4294967296, 4294967296)", ""), "too large"},
      {files.npy("'<f4'", "(99999999999999999999,)", ""), "malformed"},
      {files.npy("'<f4'", "(-1,)", ""), "malformed"},
      {files.npy("'<f4'", "(" .. ("1,"):rep(17) .. ")", "1234"), "16 axes"},
      {files.npy("'<f4'", "(1,), 'shape': (1,)", "1234"), "malformed"},
      {"\x93NUMPY\2\0\255\255\255\255{", "4294967295 bytes"},
      {"\x93NUMPY\1\0\255\255{", "cut short"},
      {"\x93NUMPY\1\0\2\0{}", "lacks"},
    })
  end)
end)

describe(".npz", function()
  local pair = files.npy("'|u1'", "(2,)", "\1\2")

  it("is read with ZIP64, deflate and folders, and its names stay flat", function()
    local loaded = folder:load("a.npz",
      files.zip {{"h.0.w.npy", pair}, {"d/", ""}, {"d/1.npy", pair, deflated = true}})
    local tensor = tl.tensor {1, 2, dtype = "uint8"}
    files.assert_same({["h.0.w"] = tensor, ["d/1"] = tensor}, loaded)
  end)

  it("is compressed on request", function()
    local value = {zeros = tl.zeros(100000)}
    assert.is_true(#folder:save("a.npz", value) > 800000)
    assert.is_true(#folder:save("a.npz", value, {compress = true}) < 8000)
    assert.is_true(tl.load(folder / "a.npz").zeros == value.zeros)
  end)

  it("refuses damage and lies", function()
    local huge = files.npy("'|u1'", "(1000000000,)", "")
    local long = files.npy("'|u1'", "(900,)", ("x"):rep(900))
    assert_refused("a.npz", {
      {files.zip {{"a.npy", pair}}:sub(1, -9), "not a whole zip archive"},
      {files.zip {{"a.npy", pair}}:gsub("\n\1\2", "\n\1\3", 1), "'a.npy'", "CRC"},
      {files.zip {{"a.npy", pair}, {"a", pair}}, "two arrays have the name 'a'"},
      {files.zip {{"notes.txt", "some words of mine"}}, "'notes.txt'", "not a .npy file"},
      {files.zip {{"a.npy", pair, method = 12}}, "method 12"},
      {files.zip {{"a.npy", huge, size = #huge + 1000000000, deflated = true}}, "cannot unpack"},
      {files.zip {{"a.npy", long}, {"b.npy", long, offset = 0}}, "more bytes than the archive"},
    })
  end)

  it("refuses to unpack more than the memory limit", function()
    tl.save(folder / "a.npz", {tl.zeros(1000000), tl.zeros(1000000)}, {compress = true})
    finally(function() tl.set_memory_limit(nil) end)
    tl.set_memory_limit(12 << 20)
    expect.refused(function() tl.load(folder / "a.npz") end, "need 15.26 MB", "limit of 12 MB")
  end)
end)

describe(".safetensors", function()
  local function entry(name, dtype, shape, from, to)
    return ('"%s":{"dtype":"%s","shape":[%s],"data_offsets":[%d,%d]}')
      :format(name, dtype, shape, from, to)
  end

  local function file(data, ...)
    return files.safetensors("{" .. table.concat({...}, ",") .. "}", data)
  end

  it("is written with every array aligned", function()
    local header = '{"__metadata__":{"k":"v"},' .. entry("b", "F32", "", 0, 4) .. ","
      .. entry("a", "U8", "1", 4, 5) .. "}"
    local value = {a = tl.tensor {7, dtype = "uint8"}, b = tl.tensor(1.5):astype("float32")}
    assert.equal(files.safetensors(header .. (" "):rep(-#header % 8), ("<fB"):pack(1.5, 7)),
      folder:save("a.safetensors", value, {metadata = {k = "v"}}))
  end)

  it("is read unaligned and out of order, with flat names and metadata", function()
    local loaded, metadata = folder:load("a.safetensors", file("\5\xC0\x3F" .. ("<d"):pack(0.1),
      entry("h.0.w", "F64", "1,1", 3, 11), entry("none", "I8", "0", 3, 3),
      entry("1", "BOOL", "", 0, 1), '"__metadata__":{"format":"pt"}',
      entry("b", "BF16", "1", 1, 3)))
    files.assert_same({["h.0.w"] = tl.tensor {{0.1}}, none = tl.zeros {0, dtype = "int8"},
      ["1"] = tl.tensor(true), b = tl.tensor {1.5, dtype = "bfloat16"}}, loaded)
    assert.same({format = "pt"}, metadata)
  end)

  it("keeps metadata apart from the layout", function()
    local metadata = {A = "1", z = "é\n"}
    assert.same({{n = 1}, metadata},
      {folder:round_trip("a.safetensors", {n = 1}, {metadata = metadata})})
    assert.equal(1, select("#", folder:round_trip("a.safetensors", {n = 1})))
    for _, wrong in ipairs {{n = 1}, {"a"}, "a", {__tlua__ = "a"}} do
      expect.refused(function() tl.save(folder / "a.safetensors", {}, {metadata = wrong}) end,
        "metadata")
    end
  end)

  it("refuses damage and lies", function()
    assert_refused("a.safetensors", {
      {"version https://git-lfs", "not a whole safetensors file"},
      {files.safetensors("[]", ""), "not a JSON object"},
      {file("", '"a":1'), "'a'", "no dtype"},
      {file("", '"__metadata__":{"a":1}'), "strings to strings"},
      {file("x", entry("a", "F8_E4M3", "1", 0, 1)), "'a'", "F8_E4M3"},
      {file("x", entry("a", "U8", "-1", 0, 1)), "shape"},
      {file("x", entry("a", "U8", "2", 0, 1)), "2 bytes, but the header gives it 1"},
      {file("x", entry("a", "U8", "1000000000", 0, 1000000000)), "1000000000 bytes, but 1 follow"},
      {file("xy", entry("a", "U8", "1", 0, 1)), "1 bytes, but 2 follow"},
      {file("xy", entry("a", "U8", "1", 1, 2)), "gap"},
      {file("x", entry("a", "U8", "1", 0, 1), entry("b", "U8", "1", 0, 1)), "overlaps"},
      {file("xy", entry("a", "U8", "1", 0, 1), entry("a", "U8", "1", 1, 2)), "duplicate"},
    })
  end)
end)

describe("IDX", function()
  local bytes = (">I2BB I4I4 i2i2"):pack(0, 0x0B, 2, 1, 2, 258, -3)

  it("is big-endian, and known by MNIST's names whether gzipped or not", function()
    assert.equal(bytes, folder:save("a.idx", tl.tensor {{258, -3}, dtype = "int16"}))
    assert.matches("^\x1F\x8B", folder:save("a-idx1-ubyte.gz", tl.ones {1, dtype = "uint8"}))
    for _, name in ipairs {"train-images-idx3-ubyte.gz", "t10k-labels.idx1-ubyte", "a.IDX"} do
      expect.tensor(folder:load(name, bytes), {{258, -3}}, "int16")
      expect.tensor(folder:load(name, files.gzip(bytes)), {{258, -3}}, "int16")
    end
  end)

  it("refuses damage, lies and dtypes that it lacks", function()
    local packed = files.gzip(bytes)
    assert_refused("a.idx", {
      {"\0\0\7\0\0", "not an IDX file"},
      {"\0\0\8\17", "17 axes"},
      {bytes:sub(1, -2), "4 bytes, but 3"},
      {files.gzip(bytes .. "x"), "more data"},
      {files.gzip((">I4I4"):pack(0x801, 1000000000)), "1000000000 bytes, but at most"},
      {packed:sub(1, -2), "cut short"},
      {packed:sub(1, -9) .. "1234" .. packed:sub(-4), "damaged"},
    })
    expect.refused(function() tl.save(folder / "a.idx", {1}) end, "not int64", "astype")
  end)
end)
