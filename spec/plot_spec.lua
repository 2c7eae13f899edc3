-- tlua.plot: what it draws, what it refuses, and that a user's text stays text.

local dir = require "pl.dir"
local expect = require "spec.support.expect"
local path = require "pl.path"
local plot = require "tlua.plot"
local process = require "spec.support.process"
local tl = require "tlua"

local NAN, SVG, TEXT = 0 / 0, {format = "svg"}, {format = "text", size = {40, 12}}
local BLUE, ORANGE = "rgb%( 33, 113, 181%)", "rgb%(242, 129,  24%)"

local folder

before_each(function() folder = process.run {"mktemp", "-d"}.stdout:match("[^\n]+") end)
after_each(function() dir.rmtree(folder) end)

local function with(options, more)
  local both = {}
  for _, each in ipairs {options, more} do
    for name, value in pairs(each) do both[name] = value end
  end
  return both
end

--- The unbroken stretches of line in a colour, each a list of {x, y} in pixels from the top left.
local function strokes(svg, colour)
  local found = {}
  for outline in svg:gmatch("<path stroke='" .. colour .. "'%s+d='([^']*)'") do
    for move, x, y in outline:gmatch("([ML])([%d.]+),([%d.]+)") do
      if move == "M" then found[#found + 1] = {} end
      table.insert(found[#found], {tonumber(x), tonumber(y)})
    end
  end
  return found
end

local function count(text, pattern) return select(2, text:gsub(pattern, "")) end

--- The contents of the text elements, as a reader sees them. It checks that all is escaped.
local function texts(svg)
  local found, entities = {}, {amp = "&", lt = "<", gt = ">"}
  assert.truthy(utf8.len(svg))
  assert.falsy(svg:find("[\0-\8\11\12\14-\31]") or svg:find("]]>", 1, true))
  assert.equal(count(svg, "&"), count(svg, "&amp;") + count(svg, "&[lg]t;"))
  assert.equal(count(svg, "<text"), count(svg, "<text>[^<>]*</text>"))
  for text in svg:gmatch("<text>(.-)</text>") do found[(text:gsub("&(%a+);", entities))] = true end
  return found
end

--- How many marks each column of a plain chart has.
local function heights(text)
  local columns = {}
  for line in text:gmatch("[^\n]+") do
    for place in line:gmatch("()%*") do columns[place] = (columns[place] or 0) + 1 end
  end
  return columns
end

local function run(script, env)
  return process.run {path.abspath(process.tlua), "-e", "plot = require 'tlua.plot' " .. script,
    env = env, directory = folder}
end

describe("a line", function()
  it("passes through its points", function()
    local line = strokes(plot.line({0, 1, 4}, {10, 30, 20}, SVG), BLUE)
    assert.equal(1, #line)
    local a, b, c = table.unpack(line[1])
    expect.near((b[1] - a[1]) / (c[1] - a[1]), 0.25, 1e-3)
    expect.near((a[2] - c[2]) / (a[2] - b[2]), 0.5, 1e-3)
    assert.is_true(a[1] < b[1] and b[2] < a[2])
  end)

  it("is the same from any dtype or layout, and from a list with options in it", function()
    local want = plot.line({1, 0, 1}, SVG)
    for dtype in ("bool int8 uint16 int64 uint64 float16 bfloat16 float32"):gmatch("%S+") do
      local grid = tl.tensor {{1, 1}, {1, 0}, {0, 1}}:astype(dtype)
      assert.equal(want, plot.line(grid["::-1, 2"], SVG))
    end
    assert.equal(want, plot.line {1, 0, 1, format = "svg"})
  end)

  it("has a gap at NaN, at an infinity, and below a log axis", function()
    for _, gap in ipairs {NAN, math.huge, -1} do
      local line = strokes(plot.line({1, 2, gap, 4, 5}, with(SVG, {ylog = gap == -1})), BLUE)
      assert.same({2, 2, 2}, {#line, #line[1], #line[2]})
    end
  end)

  it("marks a point that has a gap on both sides", function()
    local svg = plot.line({1, NAN, 2, NAN, 3, 4}, SVG)
    assert.equal(2, count(svg, "<use xlink:href='#gpPt6' transform"))
  end)

  it("has a label cut short only if it is wider than the picture", function()
    local shown = texts(plot.line({{1, 2}}, with(SVG, {label = {("a"):rep(70), ("b"):rep(99)}})))
    assert.is_true(shown[("a"):rep(70)] and shown[("b"):rep(76) .. "…"])
  end)

  it("is straight on a log axis if it is exponential, and follows a range", function()
    local svg = plot.line({1, 10, 100}, with(SVG, {ylog = true}))
    local a, b, c = table.unpack(strokes(svg, BLUE)[1])
    expect.near(a[2] - b[2], b[2] - c[2], 0.05)
    a, b = table.unpack(strokes(plot.line({1, 2}, with(SVG, {xrange = {3, 0}})), BLUE)[1])
    assert.is_true(a[1] > b[1])
    assert.is_true(texts(plot.line({0.3, 0.8}, with(SVG, {ylog = true})))["0.5"])
  end)

  it("is one for each column, or each layer, with its label", function()
    local svg = plot.line({{1, 2}, {2, 1}}, with(SVG, {label = {"up", "down"}}))
    assert.is_true(texts(svg).up and texts(svg).down and #strokes(svg, ORANGE) > 0)
    assert.equal(svg, plot.figure {{"line", {1, 2}, label = "up"}, {"line", {2, 1}, label = "down"},
      format = "svg"})
  end)

  it("keeps the spikes and the gap of a million points, in a small file", function()
    local y = tl.zeros(1000000)
    y[250000], y[750001], y[500000] = 1, -1, NAN
    local svg = plot.line(y, SVG)
    local top, bottom, level = math.huge, 0, strokes(svg, BLUE)[1][1][2]
    for _, stroke in ipairs(strokes(svg, BLUE)) do
      for _, point in ipairs(stroke) do
        top, bottom = math.min(top, point[2]), math.max(bottom, point[2])
      end
    end
    assert.is_true(level - top > 150 and bottom - level > 150 and #svg < 200000)
    assert.equal(2, #strokes(svg, BLUE))
  end)

  it("leaves out what it has drawn already, if it goes back and forth", function()
    local corners = tl.generator(1):randint(0, 1, {2, 100000}):astype("float64")
    corners[":, 70000"] = {0.5, 3}
    local svg, peaks, points = plot.line(corners[1], corners[2], SVG), 0, 0
    for _, stroke in ipairs(strokes(svg, BLUE)) do
      points = points + #stroke
      for _, point in ipairs(stroke) do peaks = peaks + (point[2] < 100 and 1 or 0) end
    end
    assert.equal(1, peaks)
    assert.is_true(points >= 8 and points < 60)
  end)

  it("can be constant, one point, huge, tiny or nearly flat", function()
    for _, y in ipairs {{0, 0}, {-5, -5}, {7}, {-1e300, 1e300}, {1e-200, 2e-200}, {0, 5e-324},
      {1e15, 1e15 + 1}, {math.maxinteger, math.mininteger}} do
      assert.matches("*", plot.line(y, TEXT), 1, true)
      assert.matches("*", plot.histogram(y, TEXT), 1, true)
    end
    assert.is_true(texts(plot.line({1e9, 1e9 + 1}, SVG))["1000000000.2"])
    assert.falsy(plot.line({1e9, 1e9 + 1}, TEXT):find(("[^\n]"):rep(41)))
  end)
end)

describe("a scatter", function()
  it("has a series for each class", function()
    local options = with(TEXT, {color = {"cat", "dog", "cat"}})
    local text = plot.scatter({1, 2, 3}, {1, 3, 2}, options)
    assert.matches("* cat   o dog\n", text, 1, true)
    assert.same({3, 3}, {count(text, "%*"), count(text, "o")})
    options.color, options.label = tl.tensor {5, 9, 5}, {"cat", "dog"}
    assert.equal(text, plot.scatter({1, 2, 3}, {1, 3, 2}, options))
  end)

  it("shades other values", function()
    local text = plot.scatter({1, 2}, with(TEXT, {color = {0.5, 8}}))
    assert.matches("^ *2 %+ +@\n.*\n *1 %+ %.\n.*0.5 %[.*%] 8\n$", text)
  end)

  it("keeps the outlier among many points", function()
    local y = tl.zeros(100000)
    y[777] = 1
    assert.equal(2, count(plot.scatter(y, y, SVG), "<use xlink:href='#gpPt6' transform"))
  end)
end)

describe("a histogram", function()
  it("has bars as high as the counts of the finite values", function()
    local columns = heights(plot.histogram({0, 0, 0.2, 0.4, 0.4, 0.5, 0.6, 0.9, 1, NAN, math.huge},
      with(TEXT, {bins = 2, yrange = {0, 5}})))
    assert.same({10, 8}, {columns[14], columns[30]})
  end)

  it("gives integers a bin each, and a log axis equal bins", function()
    assert.equal(plot.histogram({1, 2, 2, 3}, with(SVG, {bins = 3, range = {0.5, 3.5}})),
      plot.histogram({1, 2, 2, 3}, SVG))
    local columns = heights(plot.histogram({1, 2, 20, 100}, with(TEXT, {bins = 2, xlog = true})))
    assert.same({10, 10}, {columns[14], columns[30]})
  end)
end)

describe("an image", function()
  it("has its first row at the top, and nothing for NaN", function()
    local text = plot.image({{0, 1}, {0.5, NAN}}, {format = "text", size = {20, 5}})
    assert.equal("     @@@@@\n     @@@@@\n:::::\n+++++\n+++++\n0 [ .:-=+*#%@] 1\n", text)
  end)

  it("may be RGB, one row, constant or large", function()
    local red = tl.tensor {255, 0, 0}:astype("uint8"):broadcast_to(4, 4, 3)
    assert.equal(plot.image(red, SVG), plot.image(red / 255, SVG))
    for _, image in ipairs {{{1, 2}}, tl.ones(1, 1), tl.range(3000):broadcast_to(3, 3000)} do
      assert.matches("<image ", plot.image(image, SVG))
    end
  end)
end)

describe("a file", function()
  it("is a PNG of the size that was asked for", function()
    plot.line({1, 2}, {file = folder .. "/a.PNG", size = {320, 200}})
    local png = process.read_file(folder .. "/a.PNG")
    assert.same({"\x89PNG", 320, 200}, {png:sub(1, 4), (">I4"):unpack(png, 17),
      ((">I4"):unpack(png, 21))})
  end)

  it("has the very name that was given", function()
    local names = {"|touch x.svg", "<touch x.svg", "~.svg", "`touch x`$(touch x)'\"\\\n@a.svg"}
    for _, name in ipairs(names) do
      assert.equal(0, run(("plot.line({1, 2}, {file = %q})"):format(name)).status)
      assert.matches("</svg>", process.read_file(folder .. "/" .. name))
    end
    assert.equal(#names, #dir.getfiles(folder))
  end)
end)

describe("text", function()
  it("is shown as it is written", function()
    local touch = "touch " .. folder .. "/x"
    for _, text in ipairs {"`" .. touch .. "`", "\"; system('" .. touch .. "'); \"", "'", "a\\nb\\",
      "@x $1 a_b^{c} %s%n ~a \\U+221E", "@COLUMNHEAD0001@", "<script>&amp; ]]> &#1; é日本"} do
      for _, name in ipairs {"title", "xlabel", "ylabel", "label"} do
        assert.is_true(texts(plot.line({1, 2}, with(SVG, {[name] = text})))[text], text)
      end
      assert.matches(text, plot.line({1, 2}, with(TEXT, {label = text})), 1, true)
      assert.matches("^\x89PNG", plot.line({1, 2}, {title = text, label = text, format = "png"}))
    end
    assert.same({}, dir.getfiles(folder))
  end)

  it("loses its control characters and stray bytes, and keeps its lines", function()
    local options = {title = "a\0b\27[1m\u{9B}\xFF\u{FDD1}z\nexit"}
    local shown = texts(plot.line({1, 2}, with(SVG, options)))
    assert.is_true(shown["a b [1m \u{FFFD} z"] and shown.exit)
    assert.matches("^ *a b %[1m \u{FFFD} z\n *exit\n", plot.line({1, 2}, with(TEXT, options)))
  end)
end)

describe("a plot that fails", function()
  for _, case in ipairs {
    {"line", "y is empty", {}},
    {"line", "no finite point", {NAN}},
    {"line", "needs values above 0", {-1, 0, ylog = true}},
    {"line", "x has 2 values and y has 3", {1, 2}, {1, 2, 3}},
    {"line", "got the shape {2, 2, 2}", tl.ones(2, 2, 2)},
    {"line", "the limit is 256", tl.ones(1, 300)},
    {"line", "within 1e300", {1e308}},
    {"line", "must be a tensor or a list, got 'a'", "a"},
    {"line", "unknown option 'colour' (known: title", {1, colour = "red"}},
    {"line", "color must be", {1, color = "red'; !ls"}},
    {"line", "xrange must be two different finite numbers, got {1, 1}", {1, xrange = {1, 1}}},
    {"line", "label has 2 entries for 1 series", {1, label = {"a", "b"}}},
    {"line", "the limit is 1000", {1, title = ("a"):rep(1001)}},
    {"line", "the width in characters", {1, size = {800, 600}}},
    {"line", "no NUL", {1, file = "a\0.png"}},
    {"line", "ends in .png or .svg", {1, file = "a.pdf"}},
    {"line", "No such file", {1, file = "no/such/folder.svg"}},
    {"scatter", "a value for each of 2 points", {1, 2, color = {1}}},
    {"histogram", "bins must be a whole number from 1", {1, bins = 0}},
    {"histogram", "no finite value", {}},
    {"image", "got the shape {2, 2, 2}", tl.ones(2, 2, 2)},
    {"figure", "a layer must be", {{1, 2}}},
  } do
    it("says: " .. case[2], function()
      expect.refused(function() plot[case[1]](table.unpack(case, 3)) end, "plot_spec.lua:",
        "plot." .. case[1] .. ": ", case[2])
    end)
  end

  for script, message in pairs {
    ["echo '\"/dev/fd/0\" line 3: no luck' >&2; exit 1"] = "failed with status 1: no luck\n",
    ["echo '<svg>'"] = "gnuplot failed to finish the picture",
    ["kill -9 $$"] = "gnuplot failed with status 137",
    [false] = "apt install gnuplot-nox",
  } do
    it("leaves the old file, and says: " .. message, function()
      process.write_file(folder .. "/old.svg", "old")
      if script then
        process.write_file(folder .. "/gnuplot", "#!/bin/sh\n" .. script)
        process.run {"chmod", "+x", folder .. "/gnuplot"}
      end
      local result = run("plot.scatter(tl.rand(100000), {file = 'old.svg'})", {PATH = folder})
      assert.equal(1, result.status)
      assert.matches(message, result.stderr, 1, true)
      assert.equal("old", process.read_file(folder .. "/old.svg"))
    end)
  end
end)

describe("the module", function()
  it("prints plain text to what is no terminal, and reads no start-up file", function()
    process.write_file(folder .. "/.gnuplot", "exit")
    local result = run("plot.line {1, 2, 3}", {HOME = folder, LANG = "C.UTF-8"})
    assert.equal(plot.line {1, 2, 3, format = "text"}, result.stdout)
    assert.matches("^[\n -~]+$", result.stdout)
  end)

  it("loads in stock Lua, before tlua or after it", function()
    for _, before in ipairs {"", "require 'tlua' package.cpath = ''"} do
      local result = process.run {"lua5.4", "-e", before .. [[
        local plot = require "tlua.plot"
        io.write(plot.line(require("tlua").range(3), {format = "text"}))]],
        env = {LUA_CPATH_5_4 = process.module_dir .. "/?.so",
          LD_PRELOAD = os.getenv("TLUA_PRELOAD"),
          ASAN_OPTIONS = "detect_leaks=0"}} -- gnuplot inherits the sanitizer, and leaks
      assert.equal(plot.line {1, 2, 3, format = "text"}, result.stdout, result.stderr)
    end
  end)
end)
