-- The tlua program. Wherever it should act as lua5.4 does, the real lua5.4 is the reference.

local process = require "spec.support.process"

local STOCK = "lua5.4"

-- Runs a command line, and hides what may differ: the program's name and the stack's depth.
local function run(program, command)
  local env = {LUA_INIT = false, LUA_INIT_5_4 = false, LUA_PATH_5_4 = false}
  for name, value in pairs(command.env or {}) do env[name] = value end
  local result = process.run {env = env, stdin = command.stdin, program, table.unpack(command)}
  local name = program:gsub("%p", "%%%0")
  result.stdout = result.stdout:gsub(name, "PROGRAM")
  result.stderr = result.stderr:gsub(name, "PROGRAM"):gsub("skipping %d+ levels", "skipping levels")
  return result
end

local function tlua(command) return run(process.tlua, command) end

-- The expected status keeps a case from passing because it is broken for both programs.
local function assert_agrees(command, status)
  local expected = run(STOCK, command)
  assert.equal(status or 0, expected.status, expected.stderr)
  assert.same(expected, tlua(command))
end

local function it_agrees(description, command, status)
  it(description, function() assert_agrees(command, status) end)
end

local SHOW_ARGUMENTS = [[
  for i = -9, #arg do if arg[i] then print(i, arg[i]) end end
  print(select("#", ...), ...)
]]

describe("tlua, like lua5.4,", function()
  describe("given options,", function()
    it_agrees("runs each -e in order", {"-e", "x = 1", "-eprint(x + 1)", "-e", ""})
    it_agrees("requires with -l", {"-l", "pl.stringx", "-e", "print(type(_G['pl.stringx']))"})
    it_agrees("names a global with -l", {"-ls=string", "-l", "m=math", "-eprint(s.rep(m.pi, 2))"})
    it_agrees("loads C modules", {"-l", "lfs", "-e", "print(lfs.attributes('spec', 'mode'))"})
    it_agrees("stops at a missing module", {"-l", "absent", "-e", "print(1)"}, 1)
    it_agrees("warns from -W on", {"-e", "warn('a')", "-W", "-e", "warn('b', 'c') warn('d')"})
    it_agrees("obeys only whole control warnings", {"-e", [[
      warn("@on") warn("@unknown") warn("@off", "!") warn("!", "@off") warn("shown")
      warn("@off") warn("hidden")]]})
    it_agrees("warns of an error in a finalizer",
      {"-W", "-e", "setmetatable({}, {__gc = function() error('late') end})"})
    it_agrees("puts the options in arg when there is no script", {"-W", "-e", SHOW_ARGUMENTS})
    it_agrees("takes -- with nothing after it", {"-e", SHOW_ARGUMENTS, "--"})
    it_agrees("uses the generational collector",
      {"-e", "print(collectgarbage('isrunning'), collectgarbage('incremental'))"})

    for _, mistake in ipairs {"-x", "-ix", "-Ex", "-vv", "--x", "-e", "-l", "-e -v", "-v -l -"} do
      it("refuses " .. mistake .. " before running anything", function()
        local command = {"-eprint(1)"}
        for word in mistake:gmatch("%S+") do command[#command + 1] = word end
        local result = tlua(command)
        assert.equal(run(STOCK, command).stderr:match("^.-\n"), result.stderr:match("^.-\n"))
        assert.matches("\nusage: PROGRAM", result.stderr)
        assert.same({1, ""}, {result.status, result.stdout})
      end)
    end
  end)

  describe("given a script,", function()
    it("passes it arguments, options among them", function()
      local script <close> = process.temporary_file(SHOW_ARGUMENTS)
      assert_agrees {script.path}
      assert_agrees {"-W", "-e", "x = 1", script.path, "-v", "", "two words", "--help"}
      assert_agrees {"--", script.path, "--", "-"}
    end)

    it("passes thousands of arguments", function()
      local command = {"-", stdin = "print(select('#', ...), (select(-1, ...)))"}
      for index = 1, 5000 do command[#command + 1] = index end
      assert_agrees(command)
    end)

    it("skips its shebang line and keeps its line numbers", function()
      local script <close> = process.temporary_file("#!/usr/bin/env tlua\nerror('second')")
      assert_agrees({script.path}, 1)
    end)

    it("can be named in a shebang line", function()
      local script <close> = process.temporary_file("#!/usr/bin/env tlua\nprint(type(tl), ...)")
      process.run {"chmod", "+x", script.path}
      local search_path = process.tlua:match("^(.*)/") .. ":" .. os.getenv("PATH")
      assert.equal("table\ta\n", process.run {script.path, "a", env = {PATH = search_path}}.stdout)
    end)

    it("runs it precompiled", function()
      local script <close> = process.temporary_file(string.dump(load("print('compiled', ...)")))
      assert_agrees {script.path, "a"}
    end)

    it("leaves it the standard input", function()
      local script <close> = process.temporary_file("print(io.read('a'))")
      assert_agrees {script.path, stdin = "data"}
    end)

    it_agrees("reads - from the standard input", {"-", "a", "b", stdin = SHOW_ARGUMENTS})
    it_agrees("takes - after -- for a file", {"--", "-", stdin = "print(1)"}, 1)
    it_agrees("fails if it is missing", {"absent.lua"}, 1)
    it_agrees("lets -e change its `...`", {"-e", "arg[2] = 'b'", "-", "a", stdin = "print(...)"})
    it_agrees("fails if arg is gone", {"-e", "arg = nil", "-", stdin = "print(1)"}, 1)
  end)

  describe("given no script,", function()
    it_agrees("runs piped input", {stdin = "print(1)\nprint(2)"})
    it_agrees("runs piped input after -l", {"-l", "s=string", stdin = "print(s.upper('a'))"})
    it_agrees("leaves the input alone after -e", {"-e", "print(1)", stdin = "print(2)"})
  end)

  describe("given an environment,", function()
    it_agrees("runs LUA_INIT first", {"-e", "print(x)", env = {LUA_INIT = "x = #arg"}})
    it_agrees("prefers LUA_INIT_5_4",
      {"-e", "", env = {LUA_INIT = "print(1)", LUA_INIT_5_4 = "print(2)"}})
    it_agrees("stops if LUA_INIT fails", {"-e", "print(1)", env = {LUA_INIT = "error('no')"}}, 1)
    it_agrees("reads LUA_PATH", {"-e", "print(package.path)", env = {LUA_PATH = "here/?.lua"}})
    it_agrees("ignores it with -E", {"-E", "-e", "print(package.path, package.cpath)",
      env = {LUA_INIT = "print(1)", LUA_PATH = "here/?.lua", LUA_CPATH = "here/?.so"}})

    it("runs the file that LUA_INIT names with @", function()
      local init <close> = process.temporary_file("x = 7")
      assert_agrees {"-e", "print(x)", env = {LUA_INIT = "@" .. init.path}}
      assert_agrees({"-e", "print(x)", env = {LUA_INIT = "@absent.lua"}}, 1)
    end)
  end)

  describe("when a chunk ends,", function()
    for _, code in ipairs {
      "local function f() error('deep') end f()",
      "x = = 1",
      "error()",
      "error(42)",
      "error({})",
      "error(setmetatable({}, {__tostring = function() return 'custom' end}))",
      "error(setmetatable({}, {__tostring = function() return {} end}))",
      "local function f() return 1 + f() end f()",
      "os.exit(false)",
    } do
      it_agrees("fails on " .. code, {"-e", code, "-e", "print('not reached')"}, 1)
    end

    it_agrees("exits with the status asked for", {"-e", "os.exit(7, true)"}, 7)
    it_agrees("runs finalizers, even after an error",
      {"-e", "kept = setmetatable({}, {__gc = function() print('closed') end}) error('x')"}, 1)
  end)
end)

describe("tlua, unlike lua5.4,", function()
  local VERSION = "^tlua %d+%.%d+%.%d+ %(Lua 5%.4%.%d+%)\n"

  it("has the library loaded, once", function()
    assert.equal("true\ttrue\n", tlua {"-e", [[
      local loaded = package.loaded.tlua
      package.loaded.tlua, package.cpath = nil, ""
      print(rawequal(tl, loaded), rawequal(tl, (require "tlua")))]]}.stdout)
  end)

  it("shows its version with -v and goes on", function()
    assert.matches(VERSION .. "1\n$", tlua {"-v", "-e", "print(1)"}.stdout)
    assert.matches(VERSION .. "$", tlua {"-v", stdin = "print(1)"}.stdout)
  end)

  it("only answers --version and --help", function()
    local version, help = tlua {"-eprint(1)", "--version"}, tlua {"-eprint(1)", "--help"}
    assert.matches(VERSION .. "$", version.stdout)
    assert.matches("^usage: PROGRAM .*%-l g=mod.*TLUA_THREADS", help.stdout)
    assert.same({0, "", 0, ""}, {version.status, version.stderr, help.status, help.stderr})
  end)

  -- Lua's manual says that this acts as `lua -`, but lua5.4 exits with 0.
  it("fails when piped input does", function()
    assert.same(run(STOCK, {"-", stdin = "error('x')"}), tlua {stdin = "error('x')"})
  end)

  it("says so when the library cannot start", function()
    local result = tlua {"-e", "tl.zeros(1)", env = {TLUA_ISA = "abacus"}}
    assert.equal(1, result.status)
    assert.matches("^PROGRAM: [^\n]*abacus", result.stderr)
  end)
end)

describe("the prompt", function()
  it("shows _PROMPT and _PROMPT2, or > and >>", function()
    local result = tlua {"-i", stdin = "do\nend\n_PROMPT, _PROMPT2 = 1, 'more '\ndo\nend\n"}
    assert.equal("> >> > 1more 1\n", result.stdout:match("\n(.*)"))
  end)

  it("opens after the script with -i, unless the script fails", function()
    local good <close> = process.temporary_file("x = 5")
    local bad <close> = process.temporary_file("error('x')")
    assert.matches("\n> 5\n", tlua {"-i", good.path, stdin = "x\n"}.stdout)
    local failed = tlua {"-i", bad.path, stdin = "1\n"}
    assert.equal(1, failed.status)
    assert.not_matches(">", failed.stdout)
  end)
end)

describe("SIGINT", function()
  -- io.popen, as os.execute would ignore the signal while it waits.
  local INTERRUPT = "io.popen('kill -INT $PPID'):close() "

  it("stops a running chunk with an error", function()
    local result = tlua {"-e", INTERRUPT .. "while true do end"}
    assert.equal(1, result.status)
    assert.matches("^PROGRAM: [^\n]*interrupted!\nstack traceback:", result.stderr)
  end)

  it("stops a long tensor op", function()
    local result = tlua {"-e", "io.popen('sleep 0.1; kill -INT $PPID') "
      .. "tl.ones(1):broadcast_to(1 << 55):sum()"}
    assert.equal(1, result.status)
    assert.matches("interrupted!", result.stderr)
  end)

  it("returns to the prompt, every time", function()
    local result = tlua {"-i", stdin = (INTERRUPT .. "while true do end\n"):rep(2) .. "6 * 7\n"}
    assert.equal(0, result.status)
    assert.equal(2, select(2, result.stderr:gsub("interrupted!", "")))
    assert.matches("> 42\n", result.stdout)
  end)

  it("kills a chunk that ignored the first one", function()
    local ignore = "pcall(function() " .. INTERRUPT .. "while true do end end) "
    assert.equal(128 + 2, tlua {"-e", ignore:rep(2)}.status)
  end)
end)

describe("the allocator", function()
  it_agrees("keeps objects intact as they grow, shrink and are collected", {"-e", [[
    math.randomseed(1)
    local slots, total = {}, 0
    for step = 1, 50000 do
      local place, length = math.random(3000), math.random(0, 40)
      local old, new = slots[place], {text = ("%d,"):format(step):rep(length), step = step}
      for i = 1, length do new[i] = step + i end
      for i = length // 3 + 1, length do new[i] = nil end
      new.a, new.b, new.c = 1, 2, 3
      slots[place] = new
      if old then
        assert(old.text:gsub(old.step .. ",", "") == "")
        for i, value in ipairs(old) do total = total + assert(value == old.step + i and i) end
      end
    end
    print(total)]]})

  it("reuses the memory of one size of object for the next", function()
    if os.getenv("TLUA_SANITIZED") then return pending("sanitizers hold on to freed memory") end
    local result = tlua {"-e", [[
      for length = 48, 400, 16 do
        local kept = {}
        for i = 1, (8 << 20) // length do kept[i] = ("x"):rep(length) end
        kept = nil
        collectgarbage()
      end
      print(io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+) kB"))]]}
    local megabytes = tonumber(result.stdout) / 1024
    assert.is_true(megabytes < 48, "23 sizes of 8 MB each peaked at " .. megabytes)
  end)
end)
