-- Text tables as people save them: each form gives the matrix of a clean file, or a message.

local expect = require "spec.support.expect"
local process = require "spec.support.process"
local text_table = require "spec.support.text_table"
local tl = require "tlua"

local load, saved = text_table.load, text_table.saved
local nan, inf = 0 / 0, math.huge

local function reads(text, values, names, options)
  local matrix, found = load(text, options)
  expect.tensor(matrix, values)
  assert.same(names, found)
end

local function refuses(text, options, ...)
  expect.refused(function() return load(text, options) end, ...)
end

describe("a text table", function()
  local VALUES, NAMES = {{1.5, -2, 30}, {4, 5.25, 6}}, {"x", "y", "z"}

  for form, text in pairs {
    ["commas"] = "x,y,z\n1.5,-2,30\n4,5.25,6\n",
    ["no last line feed"] = "x,y,z\n1.5,-2,30\n4,5.25,6",
    ["a BOM and CRLF"] = "\u{feff}x,y,z\r\n1.5,-2,30\r\n4,5.25,6\r\n",
    ["CR"] = "x,y,z\r1.5,-2,30\r4,5.25,6\r",
    ["quotes"] = '"x","y","z"\n"1.5","-2","30"\n"4", " 5.25" ,"6"\n',
    ["stray spaces"] = " x , y,z \n1.5 ,\t-2, 30\u{a0}\n  4,5.25 , 6 \n",
    ["empty rows"] = '\n\nx,y,z\n\n1.5,-2,30\n,,\n  \n"","",""\n4,5.25,6\n\n,,\n',
    ["trailing delimiters"] = "x,y,z,\n1.5,-2,30,\n4,5.25,6,,\n",
    ["a title"] = "Results\nof run 7, on a bench\n\nx,y,z\n1.5,-2,30\n4,5.25,6\n",
    ["a padded title"] = "Results,,\nRate,100,\n,,\nx,y,z\n1.5,-2,30\n4,5.25,6\n",
    ["comments"] = "# a, b; c\nx,y,z\n1.5,-2,30\n#7,8,9\n4,5.25,6\n# end\n",
    ["a Markdown fence"] = "```csv\nx,y,z\n1.5,-2,30\n4,5.25,6\n```\n",
    ["NumPy's header"] = "# x,y,z\n1.5e+00,-2.0e+00,3.0E1\n+4,.525D+01,6.\n",
    ["tabs"] = "x\ty\tz\n1.5\t-2\t30\n4\t5.25\t6\n",
    ["aligned columns"] =
      "Three more words\n  x     y   z\n---  ----  --\n1.5 \t-2  30\n  4  5.25   6\n",
    ["bars"] = "x | y | z\n1.5 | -2 | 30\n4 | 5.25 | 6\n",
    ["R's header, with commas"] = "x,y,z\n1,1.5,-2,30\n2,4,5.25,6\n",
    ["semicolons"] = "Measured; by us; today\nx;y;z\n1.5;-2;30\n4;5.25;6\n",
    ["decimal commas"] = "x;y;z\n1,5;\u{2212}2;30\n4;5,25;6\n",
    ["decimal commas and spaces"] = "x y z\n1,5 -2 30\n4 5,25 6\n",
    ["quoted decimal commas"] = 'x,y,z\n"1,5",-2,30\n4,"5,25",6\n',
    ["Excel's sep= line"] = "sep=:\nx:y:z\n1.5:-2:30\n4:5.25:6\n",
    ["pandas' index"] = ",x,y,z\n0,1.5,-2,30\n1,4,5.25,6\n",
    ["R's write.csv"] = '"","x","y","z"\n"a",1.5,-2,30\n"b",4,5.25,6\n',
    ["R's write.table"] = '"x" "y" "z"\n"1" 1.5 -2 30\n"2" 4 5.25 6\n',
    ["R's header, unquoted"] = "x\ty\tz\na\t1.5\t-2\t30\nb\t4\t5.25\t6\n",
  } do
    it("with a header reads the same with " .. form, function() reads(text, VALUES, NAMES) end)
  end

  for form, text in pairs {
    ["commas"] = "1.5,-2,30\n4,5.25,6\n",
    ["a title"] = "My data\n1.5 -2 30\n4 5.25 6\n",
    ["remarks"] = "# three short words\n1.5 -2 30 # one more\n4 5.25 6\n",
    ["trailing delimiters"] = "1,5;-2;30;\n4;5,25;6;\n",
    ["indentation"] = "\t1.5\t-2\t30\n\t4\t5.25\t6\n",
    ["some quotes"] = '"1,5",-2,30\n4,"5,25",6\n',
  } do
    it("with no header reads the same with " .. form, function() reads(text, VALUES) end)
  end

  it("has NaN for what is missing", function()
    reads("a,b,c\n,NA,1\n#N/A,-nan,\nnull,Inf,-infinity\n",
      {{nan, nan, 1}, {nan, nan, nan}, {nan, inf, -inf}}, {"a", "b", "c"})
    reads("1\t\t3\n\t5\t\n", {{1, nan, 3}, {nan, 5, nan}})
    reads('a\n""\n\n2\n', {{nan}, {2}}, {"a"})
    reads("?,2\n3,?\n", {{nan, 2}, {3, nan}}, nil, {missing = "?"})
    reads("-99,-9\n-999,4\n", {{nan, -9}, {-999, 4}}, nil, {missing = "-99"})
    expect.tensor(load(("1,\n"):rep(500) .. "2,3\n")["-2:"], {{1, nan}, {2, 3}})
  end)

  it("may have one column, one row or none", function()
    reads("my value\n1\n2\n", {{1}, {2}}, {"my value"})
    reads("100 200\n", {{100, 200}})
    reads(",0\n0,1.5\n1,2.5\n", {{1.5}, {2.5}}, {"0"})
    assert.same({0, 2}, load("a;b\n").shape)
    assert.same({0, 0}, load("").shape)
  end)

  it("may group thousands once the decimal mark is known", function()
    reads('a,b\n"1,234",2\n"12,345,678",3\n', {{1234, 2}, {12345678, 3}}, {"a", "b"})
    reads("1.234;2\n1 000,5;3\u{202f}000\n", {{1234, 2}, {1000.5, 3000}})
    reads("1,234;2\n", {{1.234, 2}}, nil, {decimal = ","})
    reads("1,234;2\n", {{1234, 2}}, nil, {decimal = "."})
    reads("price\n1,5\n2,25\n", {{1.5}, {2.25}}, {"price"}, {decimal = ","})
  end)
end)

describe("a doubtful table", function()
  it("is refused for a number with two readings", function()
    refuses("a;b\n7;1,234\n", nil, 'line 2, column 2 ("b")', '"1,234"', "decimal=")
    refuses("1.234;2\n", nil, "line 1, column 1", "decimal=")
    refuses("1,5;2\n3;4.5\n", nil, "line 2, column 2", '"4.5"', "decimal=")
    refuses("price\n1,5\n2,25\n", nil, "line 2", "one number or two")
    refuses("amount\n1 000\n2 500\n", nil, "line 2", "one number or two")
    reads("amount\n1 000\n2 500\n", {{1000}, {2500}}, {"amount"}, {delimiter = ";"})
    refuses("x,y\n1,234.5,6\n2,345.5,7\n", nil, "line 1", "one cell shorter")
    refuses("1,000\n2,500\n", nil, "line 1", "one number or two")
  end)

  it("is refused for a first row that may be data", function()
    for _, first in ipairs {"x,1,2", "0,1,2", "2019,2020,2021", "1O,2O,3O"} do
      local text = first .. "\n0.5,1.5,2.5\n"
      refuses(text, nil, "line 1", "header=true")
      expect.tensor(load(text, {header = true}), {{0.5, 1.5, 2.5}})
    end
    reads("0,1,2\n0.5,1.5,2.5\n", {{0, 1, 2}, {0.5, 1.5, 2.5}}, nil, {header = false})
    refuses("t,v\ns,m\n1,2\n", nil, "lines 1 and 2", "header=1 and skip=2")
    reads("t,v\ns,m\n1,2\n", {{1, 2}}, {"t", "v"}, {header = 1, skip = 2})
    refuses(",a\n0.5,1\n1.5,2\n", nil, "line 1, column 1", "columns=")
  end)

  it("never passes over a bad first row as a title", function()
    refuses("a,b\noops,2\n3,4\n", nil, 'line 2, column 1 ("a")', '"oops"', "missing=")
    refuses("a,b\noops,\n3,4\n", nil, "line 2, column 1")
    refuses("a,b,c\noops\n3,4,5\n", nil, "line 2")
    refuses("1,2\n3,4,5\n6,7,8\n", nil, "line 1", "skip=1")
    refuses("a,b,c\n1,2\n3,4\n", nil, "line 1")
    refuses("a,b\n1,2\n", {header = false}, "line 1, column 1")
    refuses("colour,n\n#ff0000,1\n", nil, "line 2", "text={1}")
  end)

  it("is refused for a ragged row or a loose quote", function()
    refuses("1,2,3\n4,5\n6,7,8\n", nil, "line 2", "column 2", "has 3")
    refuses("1,2\r\n\r\n3,4\r\n5,6,7\r\n8,9\r\n", nil, "line 4", "column 3")
    refuses("a\tb\tc\n1\t\t3\n1\t2\n", nil, "line 1")
    refuses("1\n2\n3,5\n", nil, "line 3")
    refuses('n,a\n1,x\n2,"y\n3,z\n', {columns = "n"}, "line 3, column 2", "quote")
  end)

  it("is refused for totals and notes at the end", function()
    local rows, values = "k,a,b\n1,10,5\n2,20,6\n3,30,7\n", {{10, 5}, {20, 6}, {30, 7}}
    for _, last in ipairs {"Total,60,18\n", ",60,18\n", "Source: us\n", "Source: us,,\n"} do
      refuses(rows .. last, nil, "line 5", "footer=1")
      refuses(rows .. last, {columns = {2, 3}}, "line 5", "footer=1")
      reads(rows .. last .. ",,\n", values, {"a", "b"}, {columns = {2, 3}, footer = 1})
    end
    refuses(rows .. "Grand total,60,18\n\nby us,,\n", {text = 1}, "line 5", "footer=2")
    refuses(rows .. "6,60,18\n", nil, "line 5", "footer=0")
    assert.equal(4, #load(rows .. ",60,18\n", {footer = 0}))
    assert.equal(3, #load("average,1\ngood,2\naverage,5\n", {text = 1}))
  end)

  it("is refused if it is not UTF-8 text", function()
    refuses("\xff\xfe1\0,\0002\0", nil, "UTF-16")
    refuses("1\0,\0002\0", nil, "UTF-16")
    refuses("PK\3\4", nil, "Excel")
  end)

  it("is refused for wrong options", function()
    refuses("1\n", {delimiter = "ab"}, "one character")
    refuses("1\n", {delimiter = "1"}, "cannot be a delimiter")
    refuses("1\n", {decimal = ";"}, "decimal")
    refuses("1\n", {skip = -1}, "skip")
    refuses("1\n", {header = 5}, "line 5")
    refuses("\n\n\n", {header = 2}, "line 2", "empty")
    refuses("1\n", {columns = {0}}, "counting from 1")
  end)
end)

describe("the columns of a table", function()
  local PEOPLE = 'name,age,note,height\nAnn,31,"a, ""b""\nc",1.7\n#2,45,5" tall,1.8\n'

  it("are refused if they hold text", function()
    refuses(PEOPLE, nil, 'line 2, column 1 ("name")', '"Ann"', 'text={"name"}', "columns=")
    refuses("1,a\n2,b\n", nil, "line 1, column 2", "text={2}")
    refuses("a,b\n$1,$2\n", nil, "line 2, column 1")
    refuses("a,b\n1,2\n3,(4)\n", nil, "line 3, column 2", "mend it")
  end)

  it("are picked by name or position, in order", function()
    reads(PEOPLE, {{1.7, 31}, {1.8, 45}}, {"height", "age"}, {columns = {"height", 2}})
    reads(PEOPLE, {{1.7}, {1.8}}, {"height"}, {columns = -1})
    reads("# a b\n1 2\n", {{2}}, {"b"}, {columns = "b"})
    refuses(PEOPLE, {columns = "Age"}, 'no column is named "Age"', '"name", "age"')
    refuses(PEOPLE, {columns = 5}, "4 columns", "5")
    refuses(PEOPLE, {columns = {2, "age"}}, "twice")
    refuses("a,a\n1,2\n", {columns = "a"}, "several")
  end)

  it("come back as lists of text", function()
    local names, notes = {"Ann", "#2"}, {'a, "b"\nc', '5" tall'}
    local matrix, found, texts = load(PEOPLE, {text = true})
    expect.tensor(matrix, {{31, 1.7}, {45, 1.8}})
    assert.same({{"age", "height"}, {name = names, note = notes}}, {found, texts})
    matrix, found, texts = load(PEOPLE, {columns = {"age", "name"}, text = {3, "name"}})
    expect.tensor(matrix, {{31}, {45}})
    assert.same({{"age"}, {name = names, [3] = notes}}, {found, texts})
    assert.same({{"007"}}, select(3, load("007,1\n", {text = 1})))
  end)

  it("are cut at the delimiter, whatever their text holds", function()
    for _, text in ipairs {"Ann;Rome;1,5\n", "Room 12\tA\t1.5\n", "a;b,Flat 12 B,1.5\n"} do
      expect.tensor(load(text:rep(3), {text = true}), {{1.5}, {1.5}, {1.5}})
    end
  end)
end)

describe("a large table", function()
  local ROWS = 40000
  local function rows_of(format)
    local lines = {}
    for i = 1, ROWS do lines[i] = format:format(i, i) .. (i % 1000 == 0 and "\r\n# gap\n" or "") end
    return lines
  end

  it("keeps its rows in order, and its line numbers", function()
    local lines = rows_of("%d,%d.5\n")
    local counts = tl.range(ROWS)[":, new"]
    assert.is_true(load(table.concat(lines)) == counts + tl.tensor {0, 0.5})
    lines[30001], lines[39000] = "1,x\n", "y,1\n"
    refuses(table.concat(lines), nil, "line 30061, column 2")
  end)

  it("is not misled by rows inside quotes", function()
    local text = table.concat(rows_of('%d,"a\n7,b\n8,%d"\n'))
    assert.is_true(load(text, {columns = 1}) == tl.range(ROWS)[":, new"])
  end)

  it("takes no memory for its empty lines", function()
    local text = ("1,"):rep(50000) .. ("\n"):rep(200000)
    local before = tl.memory().live
    local matrix <close> = load(text)
    assert.same({1, 50000}, matrix.shape)
    expect.at_most(tl.memory().live - before, 16 * #text, "bytes")
  end)
end)

describe("loading a table", function()
  it("names the file in a message", function()
    refuses("1,2\n3,x\n", nil, "load: '/", "': line 2")
  end)

  it("does not take the rest of a pipe for the whole, after running out of memory", function()
    local script = [[tl.set_memory_limit(3e7)
      local garbage, options = tl.ones(3500000):eval(), {format = "csv"}
      garbage = nil
      print(#tl.load("/dev/stdin", options))]]
    local result = process.run {"sh", "-c", 'seq 700000 | "$0" -e "$1"', process.tlua, script}
    assert.is_true(result.stdout == "700000\n" or result.stderr:find("out of memory") ~= nil)
  end)
end)

describe("saving a table", function()
  it("writes each format", function()
    local m = tl.tensor {{1, 0.1}, {-2.5e-7, 1e22}}
    assert.equal("a,b\n1.0,0.1\n-2.5e-07,1e+22\n", saved(m, {columns = {"a", "b"}}))
    assert.equal("1.0\t-2.5e-07\n0.1\t1e+22\n", saved(m.T, {format = "tsv"}))
    assert.equal("1,0;0,1\n", saved(m["1:1"], {decimal = ","}))
    assert.equal("1 2\n", saved({{1, 2}}, {format = "txt"}))
    assert.equal("nan\n-inf\n-0.0\n", saved(tl.tensor {-0.0, -inf, nan}:flip(1)))
    assert.equal("1\n0\n", saved {true, false})
    assert.equal("0.1\n", saved(tl.tensor({0.1}, {dtype = "float32"})))
  end)

  it("keeps names as text in a spreadsheet", function()
    local text = saved({{1, 2, 3}}, {columns = {"=1+1", "@a", "b"}})
    assert.equal('"\'=1+1","\'@a","b"\n1,2,3\n', text)
  end)

  it("gives any names back", function()
    local names = {"=A1", "+", "-1", "@", "'=", "'a", "", " a ", "2020", "nan", "#", 'a"b',
      "a,b;c\td", "a\nb", "sep=;", "größe", "Total", " =1"}
    for _, format in ipairs {"csv", "tsv", "txt"} do
      for _, name in ipairs(names) do
        reads(saved({1, 2}, {columns = {name}, format = format}), {{1}, {2}}, {name})
        reads(saved({{1, 2}}, {columns = {name, name}, format = format}), {{1, 2}}, {name, name})
      end
    end
  end)

  it("refuses what is not a table", function()
    expect.refused(function() saved(tl.zeros(2, 2, 2)) end, "{2, 2, 2}")
    expect.refused(function() saved(tl.zeros(2, 2), {columns = {"a"}}) end, "names")
    expect.refused(function() saved({1}, {delimiter = ",", decimal = ","}) end, "both")
  end)
end)
