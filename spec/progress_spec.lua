-- tl.progress, and the rest of what looks different on a terminal: plots, and completing modules.

local expect = require "spec.support.expect"
local process = require "spec.support.process"
local tl = require "tlua"

local start = assert(package.loadlib(process.module_dir .. "/spec/pty.so", "luaopen_pty"))()

local PAUSE = "local function pause() local t = tl.clock() repeat until tl.clock() > t + 0.11 end "

local function open(arguments, settings)
  return start(("exec env -u LC_CTYPE LC_ALL=C NO_COLOR= TERM=xterm TLUA_HISTORY= %s %s %s"):format(
    settings or "", process.quote(process.tlua), arguments))
end

--- All that a script writes to a terminal.
local function written(script, settings)
  local pty, parts = open("-e " .. process.quote(PAUSE .. script), settings), {}
  for part in pty.read, pty do parts[#parts + 1] = part end
  pty:kill()
  return (table.concat(parts):gsub("\r\n", "\n"))
end

--- What stays on the screen, given that whatever follows a return erases the rest of its line.
local function seen(script, settings)
  return (written(script, settings):gsub("[^\n]*\r", ""):gsub("\27%[K", ""))
end

describe("tl.progress", function()
  local LOOPS = [[
    local got = {}
    local function add(...) got[#got + 1] = table.concat({...}, ":") end
    for i in tl.progress(2.0) do add(i) end
    for i in tl.progress(0) do add(i) end
    for i, name in tl.progress({"a", "b"}, {label = "names"}) do add(i, name) end
    for i, value in tl.progress(tl.tensor {7}) do add(i, value) end
    for word in tl.progress(("x y"):gmatch("%a"), {total = 2}) do add(word) end
    for key, value in tl.progress(pairs {k = 1}) do add(key, value) end
    for key, value in tl.progress({label = "keys"}, pairs {l = 2}) do add(key, value) end
    local closing = setmetatable({}, {__close = function() add("closed") end})
    for _ in tl.progress(next, {1}, nil, closing) do break end
    print(table.concat(got, " "))]]
  local VALUES = "1 2 1:a 2:b 1:7 x y k:1 l:2 closed\n"

  it("gives the loop's values, and writes nothing to what is no terminal", function()
    assert.same({stdout = VALUES, stderr = "", status = 0}, process.run {process.tlua, "-e", LOOPS})
    assert.equal(VALUES, written(LOOPS, "TERM=dumb"))
    assert.equal(VALUES, seen(LOOPS):match("[^\n]*\n$"))
  end)

  it("shows the label, the share, the rate, the time left and the note", function()
    local output = written [[
      local loss
      local function note() return loss end
      for i in tl.progress(2, {label = "epoch", note = note}) do loss = 1 / i pause() end]]
    assert.matches("^\repoch   0%% %[ +%] 0/2\27%[K", output)
    assert.matches("\repoch  50%% %[#+ +%] 1/2  [%d.]+[^\r]*  %d:%d%d left  1\27%[K", output)
    assert.matches("\repoch 100%% %[#+%] 2/2  [^\r]*  in %d:%d%d  0.5\27%[K\n$", output)
    assert.matches("%[█", written("for _ in tl.progress(1) do end", "LC_ALL=C.UTF-8"))
  end)

  it("is drawn by the clock, and not by the step", function()
    local output = written [[
      local notes, start = 0, tl.clock()
      for _ in tl.progress(1e5, {note = function() notes = notes + 1 end}) do end
      print(notes <= (tl.clock() - start) * 10 + 2)]]
    assert.matches("100000/100000.*\ntrue\n$", output)
  end)

  it("ends its line after break or an error, and puts print back", function()
    assert.matches("^ 20%% [^\n]* 2/10 [^\n]*\ntrue\n$", seen [[
      local plain = print
      for i in tl.progress(10) do if i == 3 then break end end
      print(print == plain)]])
    assert.matches("^  0%% [^\n]*\n[^\n]*: no\n", seen "for _ in tl.progress(9) do error 'no' end")
    assert.matches("^ 50%% [^\n]*\n[^\n]*: no\n", seen [[
      for _ in tl.progress(2, {note = function() error "no" end}) do pause() end]])
  end)

  it("is not held up by a loop that never ends", function()
    for _, leave in ipairs {"error", "coroutine.yield"} do
      local left = ([[local plain = print
        local thread = coroutine.create(function() for _ in tl.progress(9) do %s() end end)
        coroutine.resume(thread) ]]):format(leave)
      assert.equal("a\ntrue\n", seen(left .. "print 'a' print(print == plain)"))
      assert.matches("^100%% [^\n>]* 2/2 [^\n]*\ntrue\n$",
        seen(left .. "for _ in tl.progress(2) do end print(print == plain)"))
    end
  end)

  it("keeps a print that the loop sets, or sets back", function()
    assert.matches("^\nmine\t1\nmine\t2\n100%% [^\n]*\nmine\ttrue\n$", seen [[
      local plain = print
      local function mine(...) plain("mine", ...) end
      for i in tl.progress(2) do
        if i == 1 then print "" print = mine end
        print(i)
      end
      print(print == mine)]])
    assert.matches("\na\ntrue\n$", seen [[
      local plain, saved = print
      for _ in tl.progress(1) do saved, print = print, error end
      print = saved
      print "a"
      print(print == plain)]])
  end)

  it("makes way for print, and shares its line with an inner loop", function()
    assert.matches("^1\na\n2\na\n100%% [^\n]*\n$",
      seen "for i in tl.progress(2) do print(i) print 'a' end")
    local output = written [[
      for _ in tl.progress(2, {label = "epoch"}) do
        for _ in tl.progress(2, {label = "batch"}) do pause() end
      end]]
    assert.matches("\repoch 1/2 > batch  50%% ", output)
    assert.matches("^[^\n]*\repoch 100%% [^\n]*\n$", output)
  end)

  it("keeps any label harmless and within the line", function()
    local line = seen [[for _ in tl.progress(1, {label = "\27[2J\n\0\a\u{9B}\xFF" .. ("日"):rep(99)})
      do end]]
    assert.equal(" [2J    \u{FFFD}" .. ("日"):rep(35) .. "\n", line)
  end)

  it("refuses what it cannot count", function()
    for _, steps in ipairs {-1, 1.5, "3", tl.tensor(1)} do
      expect.refused(function() tl.progress(steps) end, "progress: expected a whole number")
    end
    expect.refused(function() tl.progress(1, {lable = ""}) end, "'lable' (known: label note total)")
    expect.refused(function() tl.progress(1, {note = "a"}) end, "note must be a function, got a")
  end)
end)

describe("on a terminal, tlua.plot", function()
  local LINE = "require('tlua.plot').line {1, 2, 3}"

  it("uses the colours and characters that it may", function()
    assert.matches("┤.*\27%[38;5;%d+m\xE2[\xA0-\xA3].\27%[0m", written(LINE, "LC_ALL=C.UTF-8"))
    assert.matches("^[^\27]*\xE2[\xA0-\xA3][^\27]*$", written(LINE, "LC_ALL=C.UTF-8 NO_COLOR=1"))
    assert.matches("^[\27\n -~]*m%*\27[\27\n -~]*$", written(LINE))
    assert.matches("\27%[38;5;196;48;5;196m▀.*\27%[38;5;21;48;5;21m▀",
      written("require('tlua.plot').image {{{1.0, 0, 0}}, {{0, 0, 1}}}", "LC_ALL=C.UTF-8"))
  end)

  it("is completed at the prompt", function()
    local pty, output = open(""), ""
    local function await(pattern)
      while not output:find(pattern) do output = output .. assert(pty:read(), output) end
      output = ""
    end
    for _, step in ipairs {{"", "> "}, {"p = require 'tlua.p\t", "lot"}, {"'\r", "2004h.*> "},
      {"p.sca\t", "tter"}, {"\r", "2004h.*> "}, {"?plot.hi\t", "stogram"}, {"\r", "each bin"}} do
      pty:type(step[1])
      await(step[2])
    end
    pty:kill()
  end)
end)
