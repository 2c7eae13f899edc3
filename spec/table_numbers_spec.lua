-- The numbers of text tables against Lua's own conversions, and tables damaged at random.

local dir = require "pl.dir"
local expect = require "spec.support.expect"
local process = require "spec.support.process"
local text_table = require "spec.support.text_table"
local tl = require "tlua"

local load, saved = text_table.load, text_table.saved
local COUNT = 4000 * (tonumber(os.getenv("TLUA_ROUNDS")) or 1)

local function double_of(bits) return (string.unpack("d", string.pack("i8", bits))) end

local function random_double()
  local value = double_of(math.random(0, 0x7fefffffffffffff))
  return math.random(2) == 1 and value or (math.random() - 0.5) * 10.0 ^ math.random(-8, 18)
end

local function column(texts, dtype)
  return load(table.concat(texts, "\n"), {dtype = dtype}):flatten()
end

describe("the numbers of a table", function()
  before_each(function() math.randomseed(tonumber(os.getenv("TLUA_SEED")) or 1) end)

  it("are read as Lua reads them", function()
    local texts = {"9007199254740993e0", "9007199254740993.00000000000000000001", "1e23", "1e-999",
      "2.4703282292062328e-324", "2.2250738585072011e-308", "1.7976931348623157e308", "0e999999",
      "0." .. ("0"):rep(400) .. "1e401", "9007199254740993" .. ("0"):rep(900) .. "1e-901"}
    for _ = 1, COUNT do
      texts[#texts + 1] = ("%." .. math.random(3, 24) .. "e"):format(random_double() / 2)
      texts[#texts + 1] = ("%." .. math.random(1, 20) .. "f"):format(math.random() * 1000)
      texts[#texts + 1] = ("%d.5"):format(math.random(1 << 51, 1 << 53))
    end
    for i, value in ipairs(column(texts):totable()) do
      if value ~= tonumber(texts[i]) then error(("%s was read as %a"):format(texts[i], value)) end
    end
  end)

  it("are rounded once to float32", function()
    expect.tensor(column({"1.0000000596046447753906251", "1.000000059604644775390625"}, "float32"),
      {1 + 2 ^ -23, 1}, "float32")
  end)

  it("stay exact as integers", function()
    expect.tensor(column({"9007199254740993", "90071992547409930e-1"}, "int64") - (1 << 53), {1, 1})
    expect.tensor(column({"-9223372036854775808", "3.0", "1e3", "-0"}, "int64"),
      {math.mininteger, 3, 1000, 0}, "int64")
    expect.tensor(column({"18446744073709551615"}, "uint64"), {-1}, "uint64")
    expect.tensor(column({"1", "FALSE", "True"}, "bool"), {true, false, true})
  end)

  it("are refused if they do not fit", function()
    for text, dtype in pairs {
      ["9223372036854775808"] = "int64", ["18446744073709551616"] = "uint64",
      ["-1"] = "uint8", ["128"] = "int8", ["1.5"] = "int32", ["NA"] = "int32", ["2"] = "bool",
      ["1e999"] = "float64", ["1e39"] = "float32", ["70000"] = "float16",
    } do
      expect.refused(function() column({"1", text}, dtype) end, "line 2", text, "fit " .. dtype)
    end
  end)

  it("are saved with the fewest digits", function()
    local values = {1e23, 0.3, 1e15, 1e16, 1e-4, 1e-5, double_of(0x7fefffffffffffff)}
    for power = -1074, 1023 do values[#values + 1] = 2.0 ^ power end
    for _ = 1, COUNT do values[#values + 1] = random_double() end
    local next_line = saved(values):gmatch("[^\n]+")
    for _, value in ipairs(values) do
      local text = next_line()
      local digits = #text:gsub("e.*", ""):gsub("%D", ""):gsub("^0+", ""):gsub("0+$", "")
      local shorter = digits > 1 and ("%." .. digits - 2 .. "e"):format(value)
      if tonumber(text) ~= value or (shorter and tonumber(shorter) == value) then
        error(("%a was saved as %s"):format(value, text))
      end
    end
  end)

  it("come back the same in every dtype", function()
    local words = {}
    for i = 1, COUNT do words[i] = string.pack("i8", math.random(0)) end
    local every_half = tl.range(0, 65535):astype("uint16"):tobytes()
    for _, dtype in ipairs {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32",
      "uint64", "float16", "bfloat16", "float32", "float64"} do
      local bytes = dtype:find("float16") and every_half or table.concat(words)
      local t = tl.frombytes(bytes, {dtype = dtype})
      t = tl.where(t:eq(t), t, 0):reshape(-1, 4)
      assert.equal(t:tobytes(), load(saved(t), {dtype = dtype}):tobytes(), dtype)
    end
  end)

  it("ignore a locale with decimal commas", function()
    local folder = os.tmpname()
    os.remove(folder)
    dir.makepath(folder)
    finally(function() dir.rmtree(folder) end)
    process.run {"localedef", "-c", folder .. "/comma",
      stdin = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'}
    local output = expect.output([[
      if not os.setlocale("comma", "numeric") then return end
      local path = os.tmpname()
      io.open(path, "w"):write("1.5\n4.9e-324\n"):close()
      tl.save(path, tl.load(path, {format = "csv"}), {format = "csv"})
      io.write(("%.1f "):format(0.5), io.open(path):read("a"))
      os.remove(path)]], {LOCPATH = folder})
    if output == "" then return pending("localedef cannot make a locale here") end
    assert.equal("0,5 1.5\n5e-324", output)
  end)
end)

describe("a damaged table", function()
  local SAMPLES = {'Title\n\n"",a,b\nx,1.5,"2,000"\n# note\ny,,NA\nTotal,1.5,2000\n',
    "sep=;\r\na;b;\r\n1,5;2;\r\n3;4e1;\r\n", '"a" "b"\n"1" 1 2\n"2" 3 4\n', "1\t2\n3\t\n"}
  local PIECES = {"", ",", ";", "\t", " ", '"', '""', "\n", "\r", "#", ".", "-", "e", "0", "9", "a"}
  local OPTIONS = {{}, {text = true}, {columns = {"a"}}, {header = 2}, {header = false, footer = 1},
    {dtype = "int8", skip = 1}, {decimal = ",", text = {-1}}}

  local function any(list) return list[math.random(#list)] end

  it("is read whole, or refused with a place", function()
    math.randomseed(tonumber(os.getenv("TLUA_SEED")) or 1)
    for _ = 1, COUNT // 4 do
      local text = any(SAMPLES)
      for _ = 1, math.random(4) do
        local at = math.random(#text)
        text = text:sub(1, at - 1) .. any(PIECES) .. text:sub(at + math.random(0, 1))
      end
      local is_read, matrix, names, texts = pcall(load, text, any(OPTIONS))
      if is_read then
        assert.equal(matrix.shape[2], names and #names or matrix.shape[2], text)
        for _, list in pairs(texts or {}) do assert.equal(#matrix, #list, text) end
      else
        assert(matrix:find("lines? %d") or matrix:find("column"), matrix)
      end
    end
  end)
end)
