-- The prompt as a person meets it, through a real pseudo-terminal.

local dir = require "pl.dir"
local process = require "spec.support.process"

local start = assert(package.loadlib(process.module_dir .. "/spec/pty.so", "luaopen_pty"))()

local UP, LEFT, CTRL_A, CTRL_C, CTRL_D, CTRL_R = "\27[A", "\27[D", "\1", "\3", "\4", "\18"

-- The editor asks for pastes to be marked, and then shows the prompt once it has the terminal.
local READY = "\27%[%?2004h[^\n]-> "

local home

local Terminal = {}
Terminal.__index = Terminal

function Terminal:__close() self.pty:kill() end

--- Reads up to a pattern, and returns what came before it.
function Terminal:await(pattern)
  while not self.unread:find(pattern) do
    local more = assert(self.pty:read(), ("no %q in %q"):format(pattern, self.unread))
    self.unread = self.unread .. more:gsub("\r", "")
  end
  local first, last = self.unread:find(pattern)
  local before = self.unread:sub(1, first - 1)
  self.unread = self.unread:sub(last + 1)
  return before
end

function Terminal:type(keys) self.pty:type(keys) end

--- Types keys and Enter, and returns what is printed before the next prompt.
function Terminal:enter(keys)
  self:type(keys .. "\r")
  self:await("\27%[%?2004l")
  return self:await(READY)
end

local function open(settings)
  local terminal = setmetatable({unread = "", pty = start(
    ("cd %s; exec env -u TLUA_HISTORY -u EDITRC -u LUA_INIT HOME=\"$PWD\" TERM=xterm %s %s"):format(
      process.quote(home), settings or "NO_COLOR=1", process.quote(process.tlua)))}, Terminal)
  terminal.banner = terminal:await(READY)
  return terminal
end

before_each(function() home = process.run {"mktemp", "-d"}.stdout:match("[^\n]+") end)
after_each(function() dir.rmtree(home) end)

describe("the prompt", function()
  it("opens by itself, and leaves on Ctrl-D", function()
    local terminal <close> = open()
    assert.matches("^tlua %d.*Type %? for help", terminal.banner)
    assert.equal("42\n", terminal:enter("6 * 7"))
    terminal:type(CTRL_D)
    repeat until not terminal.pty:read()
    assert.equal(0, terminal.pty:kill())
  end)

  it("asks for marked pastes again when it is continued", function()
    local terminal <close> = open()
    local id = terminal:enter("io.open('/proc/self/stat'):read('n')"):match("%d+")
    terminal:type("1")
    terminal:await("1")
    process.run {"sh", "-c", "kill -CONT " .. id}
    terminal:await("\27%[%?2004h")
    assert.equal("12\n", terminal:enter("2"))
  end)

  it("edits a line, in any alphabet", function()
    local terminal <close> = open("NO_COLOR=1 LC_ALL=C")
    assert.equal("132\n", terminal:enter("12" .. LEFT .. "3"))
    assert.equal("-5\n", terminal:enter("5" .. CTRL_A .. "-"))
    assert.equal("é日\n", terminal:enter("'é日本\127'"))
  end)

  it("has colour unless it is asked not to", function()
    local terminal <close> = open("NO_COLOR=")
    assert.equal("\27[36m1\27[0m\n", terminal:enter("1"))
    assert.matches("^\27%[31mstdin:1: no\27%[0m", terminal:enter("error('no')"))
    assert.matches("{1}  \27%[2mint64 {1}", terminal:enter("tl.range(1)"))
  end)

  it("gives the time of a slow line alone", function()
    local terminal <close> = open()
    assert.matches("^%(%d+%.%d%d s%)\n$",
      terminal:enter("local t = tl.clock() while tl.clock() < t + 0.6 do end"))
  end)
end)

describe("the history", function()
  it("recalls and searches entries, a long one whole", function()
    local terminal <close> = open()
    terminal:enter("40 + 2")
    terminal:enter("for i = 1, 2 do")
    terminal:enter("print(i) end")
    assert.equal("1\n2\n", terminal:enter(UP))
    assert.equal("42\n", terminal:enter(CTRL_R .. "40"))
  end)

  it("is saved at once, privately, and by prompts side by side", function()
    local first <close>, second = open(), open()
    first:enter("'first'")
    second:enter("'second'")
    first:enter("'third'")
    second.pty:kill()
    local later <close> = open()
    assert.equal("second\n", later:enter(UP .. UP))
    assert.equal("600\n", process.run {"stat", "-c", "%a", home .. "/.tlua_history"}.stdout)
  end)

  it("never replaces a file that is something else", function()
    process.write_file(home .. "/notes", "my notes\n")
    local terminal <close> = open("NO_COLOR=1 TLUA_HISTORY=notes")
    terminal:enter("1")
    assert.equal("1\n", terminal:enter(UP))
    assert.equal("my notes\n", process.read_file(home .. "/notes"))
  end)

  it("is not saved if TLUA_HISTORY is empty", function()
    local terminal <close> = open("TLUA_HISTORY=")
    terminal:enter("1")
    assert.same({}, dir.getfiles(home))
  end)
end)

describe("Tab", function()
  local function completed(terminal, keys, shown, rest)
    terminal:type(keys .. "\t")
    terminal:await(shown)
    return terminal:enter(rest or "")
  end

  it("completes globals, locals, fields, methods and properties", function()
    local terminal <close> = open()
    terminal:enter("local weights = {layers = {tl.ones(2, 3)}}; answer_to_all = 42")
    assert.equal("42\n", completed(terminal, "answ", "er_to_all"))
    assert.equal("1\n", completed(terminal, "#wei", "ghts", ".layers"))
    assert.equal("3\n", completed(terminal, "#tl.lins", "pace", "(0, 1, 3)"))
    assert.equal("6\n", completed(terminal, "weights.layers[1]:count_n", "onzero", "()"))
    assert.equal("float64\n", completed(terminal, "weights.layers[1].dt", "ype"))
    assert.equal("true\n", completed(terminal, "(tl.ones(2) + 1):is_con", "tiguous", "()"))
    assert.equal("A\n", completed(terminal, "string.upp", "er", "'a'"))
  end)

  it("lists the choices when there are several", function()
    local terminal <close> = open()
    terminal:type("tl.argm\t")
    terminal:await("\nargmax +argmin *\n")
    assert.equal("2\n", terminal:enter("ax{1, 2}"))
  end)

  it("completes file names inside a string", function()
    dir.makepath(home .. "/my data")
    process.write_file(home .. "/my data/Größe.lua", "return 7")
    local terminal <close> = open()
    terminal:type("dofile('my\t")
    terminal:await("data/")
    assert.equal("7\n", completed(terminal, "", "%.lua", "')"))
  end)

  it("runs none of the user's code", function()
    local terminal <close> = open()
    terminal:enter("trap = setmetatable({}, {__index = function() sprung = true end})")
    terminal:type("trap.a.b\t")
    terminal:await("\a")
    assert.equal("nil\n", terminal:enter(CTRL_A .. "sprung --"))
  end)
end)

describe("a paste", function()
  local function marked(text) return "\27[200~" .. text:gsub("\n", "\r") .. "\27[201~" end

  it("keeps its tabs, and its continued lines whole", function()
    local terminal <close> = open()
    local text = "local x =\ttl.range(3)\n\t:sum()\n  + 1\nprint(x)\n"
    assert.equal("7\n", terminal:enter(marked(text)))
  end)

  it("runs entry by entry, until one fails", function()
    local terminal <close> = open()
    assert.equal("1\n2\n", terminal:enter(marked("x = 1\nx\nif x then\n  x = 2\nend\nx")))
    assert.matches("^2\nstdin:1: no\n", terminal:enter(marked("x\nerror('no')\nx = 3")))
    assert.equal("2\n", terminal:enter("x"))
    terminal:enter(marked("?clip\nlocal a = 5\nlocal b = nope()"))
    assert.equal("5\n", terminal:enter("a"))
  end)

  it("that is not marked keeps its tabs from completing", function()
    local terminal <close> = open()
    terminal:type("do\r\tlocal pri\t= 5\r\tprint(pri + 1)\rend\r")
    terminal:await("6\n")
  end)
end)

describe("Ctrl-C", function()
  local function interrupt(terminal, line)
    terminal:type(line:format("print('st' .. 'arted')") .. "\r")
    terminal:await("started")
    terminal:type(CTRL_C)
    return terminal:await(READY)
  end

  it("drops what is being typed", function()
    local terminal <close> = open()
    terminal:enter("if true then")
    terminal:type("x = 1")
    terminal:await("x = 1")
    terminal:type(CTRL_C)
    terminal:await(READY)
    assert.equal("nil\n", terminal:enter("x"))
  end)

  for name, line in pairs {
    ["a loop"] = "%s while true do end",
    ["a loop in coroutines"] = "coroutine.wrap(function() coroutine.wrap(function() "
      .. "%s while true do end end)() end)()",
    ["a loop that resumes a coroutine"] = "while true do coroutine.resume(coroutine.create("
      .. "function() %s while true do end end)) end",
    ["a reduction that would take years"] = "local huge = kept[':1']:broadcast_to(1 << 55) "
      .. "%s huge:exp():sum()",
    ["a reduction along an axis"] = "local huge = kept:broadcast_to(1 << 50, 3) %s huge:var(1)",
    ["a read"] = "%s io.read() while true do end",
  } do
    it("stops " .. name .. ", and all is usable", function()
      local terminal <close> = open()
      terminal:enter("local kept = tl.range(3)")
      for _ = 1, 2 do assert.matches("interrupted!", interrupt(terminal, line)) end
      assert.equal("15000\n", terminal:enter("(kept + tl.zeros(2500, 1, {dtype = 'int8'})):sum()"))
    end)
  end

  it("a second time gets past pcall", function()
    local terminal <close> = open()
    terminal:type("while true do pcall(function() "
      .. "print('st' .. 'arted') while true do end end) end\r")
    for _ = 1, 2 do
      terminal:await("started")
      terminal:type(CTRL_C)
    end
    assert.matches("interrupted!", terminal:await(READY))
    assert.equal("1\n", terminal:enter("1"))
  end)
end)
