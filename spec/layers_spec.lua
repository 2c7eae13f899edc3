-- Checks that each layer of the C code includes only itself and the layers that it rests on.

local dir = require "pl.dir"
local path = require "pl.path"
local process = require "spec.support.process"

local PUBLIC, LUA = "include/tlua", "Lua"

-- The engine, from the bottom up. Layers on one level do not see each other.
local ENGINE = {
  {"kernels"},
  {PUBLIC},
  {"src/core/base"},
  {"src/core/tensor"},
  {"src/core/expr"},
  {"src/core/cpu", "src/core/cuda"},
  {"src/core/ops"},
  {"src/core/grad", "src/core/io"},
}

-- For each layer, the set of other layers that it may include.
local sees = {
  ["include/tlua/lua.h"] = {[PUBLIC] = true, [LUA] = true},
  ["src/lua"] = {[PUBLIC] = true, ["include/tlua/lua.h"] = true, [LUA] = true},
  ["src/lua/cli"] = {[PUBLIC] = true, ["include/tlua/lua.h"] = true, [LUA] = true},
}
for level, layers in ipairs(ENGINE) do
  local below = {}
  for lower = 1, level - 1 do
    for _, layer in ipairs(ENGINE[lower]) do below[layer] = true end
  end
  for _, layer in ipairs(layers) do sees[layer] = below end
end

local LUA_HEADERS = {["lua.h"] = true, ["lauxlib.h"] = true, ["lualib.h"] = true,
  ["luaconf.h"] = true}

local function layer_of(file)
  while file and not sees[file] do file = file:match("^(.*)/") end
  return file
end

-- The project's file that an #include names, looked for as the compiler would.
local function resolve(tree, includer, name, quoted)
  local folders = {"include", "src/core", "."}
  if quoted then table.insert(folders, 1, path.dirname(includer)) end
  for _, folder in ipairs(folders) do
    local file = path.normpath(folder .. "/" .. name)
    if tree[file] then return file end
  end
end

local function fault_of_include(tree, file, name, quoted)
  local target = resolve(tree, file, name, quoted)
  local own, other = layer_of(file), layer_of(target)
  if not target and LUA_HEADERS[path.basename(name)] then other = LUA end
  if not other then return quoted and ("%s: cannot place %s in a layer"):format(file, name) end
  if other == own or sees[own][other] then return nil end
  return ("%s: its layer may not include %s"):format(file, name)
end

-- `tree` maps each file's path to its text.
local function faults_in(tree)
  local faults = {}
  for file, text in pairs(tree) do
    if layer_of(file) then
      for opening, name in ("\n" .. text):gmatch('\n%s*#%s*include%s*([<"])([^>"]+)') do
        faults[#faults + 1] = fault_of_include(tree, file, name, opening == '"') or nil
      end
    else
      faults[#faults + 1] = file .. ": is in no layer"
    end
  end
  table.sort(faults)
  return faults
end

local function read_sources()
  local extensions = {[".c"] = true, [".h"] = true, [".def"] = true, [".cu"] = true,
    [".cuh"] = true, [".inc"] = true}
  local tree = {}
  for _, folder in ipairs {"include", "kernels", "src"} do
    for _, file in ipairs(dir.getallfiles(folder)) do
      if extensions[path.extension(file)] then tree[file] = process.read_file(file) end
    end
  end
  return tree
end

describe("the layers", function()
  it("are kept by every source file", function()
    local tree = read_sources()
    assert.is_string(tree["include/tlua/tensor.h"])
    assert.is_string(tree["src/lua/cli/main.c"])
    assert.equal("", table.concat(faults_in(tree), "\n"))
  end)
end)

describe("the layer check", function()
  local function faults_with(file, header)
    return faults_in {
      ["kernels/cpu/loops.h"] = "",
      ["include/tlua/tensor.h"] = "",
      ["include/tlua/lua.h"] = "",
      ["src/core/base/error.h"] = "",
      ["src/core/cuda/driver.h"] = "",
      ["src/core/ops/map.h"] = "",
      ["src/lua/binding.h"] = "",
      ["src/lua/cli/prompt.h"] = "",
      [file] = "#include <stdio.h>\n  # include " .. header .. "\n",
    }
  end

  for _, case in ipairs {
    {"src/core/ops/a.c", '"map.h"'},
    {"src/core/ops/a.c", '"base/error.h"'},
    {"src/core/base/a.c", '"kernels/cpu/loops.h"'},
    {"src/core/base/a.c", "<tlua/tensor.h>"},
    {"src/lua/a.c", "<lauxlib.h>"},
    {"src/lua/cli/a.c", "<tlua/lua.h>"},
  } do
    it(("lets %s include %s"):format(case[1], case[2]), function()
      assert.same({}, faults_with(case[1], case[2]))
    end)
  end

  for _, case in ipairs {
    {"kernels/cpu/a.h", "<tlua/tensor.h>"},
    {"include/tlua/a.h", '"base/error.h"'},
    {"include/tlua/a.h", '"lua.h"'},
    {"src/core/base/a.c", '"ops/map.h"'},
    {"src/core/base/a.c", "<ops/map.h>"},
    {"src/core/base/a.c", '"../ops/map.h"'},
    {"src/core/cpu/a.c", '"cuda/driver.h"'},
    {"src/core/ops/a.c", "<lua.h>"},
    {"src/core/ops/a.c", "<lua5.4/lauxlib.h>"},
    {"src/core/ops/a.c", "<tlua/lua.h>"},
    {"src/lua/a.c", '"base/error.h"'},
    {"src/lua/a.c", '"kernels/cpu/loops.h"'},
    {"src/lua/a.c", '"cli/prompt.h"'},
    {"src/lua/cli/a.c", '"../binding.h"'},
  } do
    it(("does not let %s include %s"):format(case[1], case[2]), function()
      local fault = ("%s: its layer may not include %s"):format(case[1], case[2]:sub(2, -2))
      assert.same({fault}, faults_with(case[1], case[2]))
    end)
  end

  it("reports what it cannot place", function()
    assert.same({"src/core/new/a.c: is in no layer"}, faults_with("src/core/new/a.c", "<math.h>"))
    assert.same({"src/lua/a.c: cannot place lost.h in a layer"},
      faults_with("src/lua/a.c", '"lost.h"'))
  end)
end)
