-- What the prompt makes of its entries. terminal_spec.lua has the keys.

local process = require "spec.support.process"

-- What the entries print, without the banner or prompts.
local function enter(lines)
  local result = process.run {process.tlua, "-e", "_PROMPT, _PROMPT2 = '', ''", "-i", stdin = lines}
  assert.equal(0, result.status)
  return result.stdout:match("^.-\n(.*)\n$"), result.stderr
end

local function describe_cases(title, cases)
  describe(title, function()
    for _, case in ipairs(cases) do
      it(case[1], function() assert.same({case[3], ""}, {enter(case[2])}) end)
    end
  end)
end

describe_cases("the prompt", {
  {"prints the values of an expression", "1 + 1\nnil, 'a'\n=3\n", "2\nnil\ta\n3\n"},
  {"prints nothing for a statement", "x = 1\n\n-- remark\nprint(x)\n", "1\n"},
  {"is silenced by a final semicolon", "1 + 1;\nmath.abs(-3) ; \n_\nx = 1;\n", "3\n"},
  {"minds no remark when it looks for one", "1; -- quiet\n2 -- loud;\n", "2\n"},
  {"waits for the end of a statement", "for i = 1, 2 do -- remark\nprint(i)\nend\n", "1\n2\n"},
  {"waits for the end of an expression", "1 +\n2\nmath.max(4,\n5)\n", "3\n5\n"},
  {"keeps the newlines of a long string", "s = [[a\n\nb]]\ns\n", "a\n\nb\n"},
  {"runs a last line that has no newline", "6 * 7", "42\n"},
  {"takes a line of any length", "#'" .. ("x"):rep(1000000) .. "'\n", "1000000\n"},
  {"takes lines that end as on Windows", "x = 1\r\nx + 1;\r\n_\r\n", "2\n"},
  {"leaves the next line for io.read", "io.read()\ndata\n1\n", "data\n1\n"},
  {"works with strict globals",
    "_PROMPT = nil setmetatable(_G, {__index = error, __newindex = error})\n1\n", "> 1\n> "},
  {"works when the standard names are taken", "table, string, type, next = 1\n{1}\n", "{1}\n"},
  {"leaves coroutines as they were",
    "f = coroutine.wrap(function(a) error({coroutine.yield(a + 1)}) end)\nf(1)\npcall(f, 5)\n",
    "2\nfalse\t{5}\n"},
})

describe_cases("a local", {
  {"lasts, and is no global", "local x, y = 1\nx + 1, y, _G.x\n", "2\tnil\tnil\n"},
  {"can be assigned", "x = 'global'\nlocal x = 1\nx = nil\nx, _G.x\n", "nil\tglobal\n"},
  {"is shared with functions",
    "local n = 0; function up() n = n + 1 end\nup()\nn = n + 10\nup()\nn\n", "12\n"},
  {"that is declared again is a new one",
    "local n = 1\nfunction old() return n end\nlocal n = n + 1\nn, old()\n", "2\t1\n"},
  {"may be a function",
    "local function f(n) return n > 0 and n * f(n - 1) or 1 end\nf(5)\n", "120\n"},
  {"may be a constant", "local k <const> = 5\nk + 1\n", "6\n"},
  {"of an inner block does not last", "do local x <const> = 1 end -- local\nx = 2\n_G.x\n", "2\n"},
  {"before a return is fine", "local x = 2 return x\n", "2\n"},
})

describe("locals", function()
  it("may be many", function()
    local lines = {}
    for i = 1, 500 do lines[i] = ("local v%d = %d\n"):format(i, i) end
    assert.equal("501\n", (enter(table.concat(lines) .. "v1 + v500\n")))
  end)

  it("leave line numbers alone", function()
    local _, errors = enter("local x = 1\ndo local y = x\nerror(y .. '') end\n")
    assert.matches("^stdin:2: 1\n", errors)
  end)
end)

local LIVE = "collectgarbage() print(tl.memory().live >> 20)\n"

describe_cases("memory", {
  {"is held by the last result", "tl.zeros(1 << 17);\n" .. LIVE .. "#_\n", "1\n131072\n"},
  {"is not held by older ones", "tl.zeros(1 << 17);\n1;\n" .. LIVE, "0\n"},
  {"is not held by a local that was declared again",
    "local a, b = tl.zeros(1 << 17), 1\nlocal a\n" .. LIVE, "0\n"},
})

describe_cases("a table", {
  {"shows its list, then its keys in order",
    "{3, 'a\\n', z = true, b = {}, [10] = 1.5, ['end'] = 1}\n",
    '{3, "a\\n", [10] = 1.5, b = {}, ["end"] = 1, z = true}\n'},
  {"takes a line for each field when it is long",
    "{name = ('x'):rep(50), inner = {1, 2}, other = ('y'):rep(20)}\n",
    '{\n  inner = {1, 2},\n  name = "' .. ("x"):rep(50)
      .. '",\n  other = "' .. ("y"):rep(20) .. '",\n}\n'},
  {"sums up the tensors in it", "{tl.range(2), tl.zeros(3, 4)}\n",
    "{<{1, 2} int64 {2}>, <float64 {3, 4}>}\n"},
  {"may hold itself", "t = {} t.own = t\nt\n", "{own = <cycle>}\n"},
  {"may choose its own text", "{setmetatable({}, {__tostring = function() return 'mine' end})}\n",
    "{mine}\n"},
})

describe("a large table", function()
  it("fills lines, and stops after a hundred items", function()
    local text = enter("tl.range(100000):totable()\n")
    assert.matches("^{\n  1, 2, 3, .* 100, ... 99900 more,\n}\n$", text)
    for line in text:gmatch("[^\n]+") do assert.is_true(#line <= 80) end
  end)

  it("stays short however its parts are shared", function()
    local text = enter("t = {} for _ = 1, 30 do "
      .. "local u = {} for i = 1, 90 do u[i] = t end t = u end\nt\n")
    assert.is_true(#text < 100000)
  end)
end)

describe("a question", function()
  it("about a name gives its signature, a sentence and an example", function()
    local answer = enter("?sum\n")
    assert.matches("^tl.sum%(t, %[axes%], {keepdims}%).*\n  The sum.*\n  Example: tl.sum", answer)
    assert.equal(answer:rep(3), (enter("? tl.sum\n?t:sum()\ntotal = tl.sum\n?total\n")))
  end)

  it("about a tensor explains it", function()
    assert.matches("^int64 {3}, strides {1}\nevaluated", (enter("local t = tl.range(3)\n?t\n")))
  end)

  it("about nothing lists everything", function()
    assert.matches("Reduce +sum prod .*%?tensors", (enter("?\n")))
  end)

  it("about an unknown name suggests others", function()
    assert.equal("There is no help for 'arange'. Similar: range.\n", (enter("?arange\n")))
  end)

  it("about tensors lists them by size, and computes none", function()
    assert.equal([[
model.layers[1]  float64 {512, 512}       2 MB
later            float32 {5000}       19.53 KB  pending
small            bool {3}                  3 B
3 tensors; 2.038 MB of the CPU's memory in use, as views share theirs
]], (enter([[
model = {layers = {tl.zeros(512, 512)}} model.own = model
local small, gone = tl.ones {3, dtype = "bool"}, tl.ones(2)
later = tl.ones(5000):astype("float32") gone:free()
small;
?tensors
]])))
  end)
end)

describe("an error", function()
  it("is reported as lua5.4 does, and the prompt goes on", function()
    local lines = "error('x')\nx = = 1\nerror({})\n1 2\n'alive'\n"
    assert.same({"alive\n", process.run {"lua5.4", "-i", stdin = lines}.stderr}, {enter(lines)})
  end)

  it("is reported for an entry that the end of the input cuts short", function()
    assert.same({"", "stdin:1: 'end' expected near <eof>\n"}, {enter("if true then\n")})
  end)

  it("in the prompt's own code is survived", function()
    local output, errors = enter("tl.clock, string.format = nil\n?\n1\n")
    assert.equal("1\n", output)
    assert.matches("format", errors)
  end)

  it("in printing a value is survived", function()
    local output, errors = enter("setmetatable({}, {__tostring = function() error('no') end})\n1\n")
    assert.equal("1\n", output)
    assert.matches("^stdin:1: no\n", errors)
  end)
end)
