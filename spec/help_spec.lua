-- tl.help covers every function, and each of its examples runs.

local expect = require "spec.support.expect"
local tl = require "tlua"

local names = {}
local tables, preamble = {[""] = tl, ["cuda."] = tl.cuda, ["linalg."] = tl.linalg}, ""
for module in pairs(package.preload) do
  local name = module:match("^tlua%.(.*)")
  if name then
    tables[name .. "."] = require(module)
    preamble = preamble .. ("local %s = require %q\n"):format(name, module)
  end
end
for prefix, functions in pairs(tables) do
  for name, value in pairs(functions) do
    if type(value) == "function" then names[#names + 1] = prefix .. name end
  end
end
for name in ("shape strides ndim size dtype device readonly T mT"):gmatch("%S+") do
  names[#names + 1] = name
end

describe("help", function()
  it("has a signature, a sentence and a working example for every name", function()
    local script = {}
    for i, name in ipairs(names) do
      local text = tl.help(name)
      local shown, example = text:gsub("^tl?%.", "")
        :match("^([%w_.]+)[^\n]*\n  %S.*\n  Example: ([^\n]*)$")
      assert.equal(name, shown, text)
      assert.matches("[.:]" .. name:match("[%w_]+$") .. "%f[^%w_]", example .. " ")
      script[i] = load("return " .. example) and "do local _ = " .. example .. " end" or example
    end
    expect.output(preamble .. table.concat(script, "\n"))
  end)

  it("lists every name that is not an in-place form, and no other", function()
    local listed, count = {}, 0
    for name in tl.help():match("^(.-)\n\n"):gsub("%f[^\n%z]%u%a+", ""):gmatch("%S+") do
      listed[name], count = true, count + 1
    end
    for _, name in ipairs(names) do
      if name:sub(-1) ~= "_" or not tl[name:sub(1, -2)] then
        assert(listed[name], name)
        count = count - 1
      end
    end
    assert.equal(0, count)
  end)

  it("lists the options that each function takes", function()
    for _, name in ipairs(names) do
      local owner = tables[name:match("^%w+%.") or ""]
      local fn = owner ~= tl.cuda and owner[name:match("[%w_]+$")]
      local options = fn and tl.help(name):match("^[^\n]*{(.-)}") or ""
      for option in options:gmatch("[%w_]+") do
        local _, problem = pcall(fn, tl.ones(1), {unheard_of = 1})
        assert.matches("known:.* " .. option .. "%f[^%w_]", problem)
      end
    end
  end)

  it("takes a function for its name", function()
    assert.equal(tl.help("exp"), tl.help(tl.exp))
    assert.equal(tl.help("tl.cuda.stream"), tl.help(tl.cuda.stream))
    assert.equal("There is no help for this function.", tl.help(print))
  end)

  it("knows a module and its functions, by name and by value", function()
    local plot = require "tlua.plot"
    assert.matches('^local plot = require "tlua.plot"\n  plot.line, plot.scatter', tl.help(plot))
    assert.equal(tl.help(plot), expect.output("print(tl.help('tlua.plot'))"))
    assert.equal(tl.help("tlua.plot.histogram"), tl.help(plot.histogram))
    assert.matches("^plot.histogram%(", tl.help(plot.histogram))
  end)
end)
