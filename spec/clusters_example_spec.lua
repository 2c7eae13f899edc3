-- Runs the k-means example on tables whose clusters and components are known.

local process = require "spec.support.process"

local function run(...) return process.run {process.tlua, "examples/07_clusters.lua", ...} end

local function run_on(text, ...)
  local path = os.tmpname()
  assert(assert(io.open(path, "w")):write(text)):close()
  local result = run(path, ...)
  os.remove(path)
  return result
end

describe("the clusters example", function()
  it("finds the three kinds that it made up", function()
    local result = run()
    assert.same({0, ""}, {result.status, result.stderr})
    local lengths = {}
    for length in result.stdout:gmatch(": 60 rows around ([%d.]+)") do
      lengths[#lengths + 1] = math.floor(tonumber(length) + 0.5)
    end
    table.sort(lengths)
    assert.same({5, 7, 10}, lengths)
    assert.matches("first component", result.stdout)
  end)

  it("reads the user's table, and saves the plot", function()
    local name = os.tmpname()
    local result = run_on("kind;a;b\nx;0;1\nx;1;0\nx;;3\ny;10;11,0\ny;11;10\n", "2", name .. ".svg")
    local is_saved = os.remove(name .. ".svg")
    os.remove(name)
    assert.same({0, "", true}, {result.status, result.stderr, is_saved})
    -- The correlation is 99/101, and the components of two columns explain (1 ± it) / 2.
    for _, text in ipairs {"left out 1", "4 rows of a, b", "2 rows around 0.5, 0.5",
      "2 rows around 10.5, 10.5", "99.0% and 1.0%"} do
      assert.matches(text, result.stdout, 1, true)
    end
  end)

  it("says what is wrong with a table", function()
    for text, message in pairs {["a,b\n1,2\n3\n4,5\n"] = "line 3", ["1\n2\n"] = "two columns",
      ["1,2\n"] = "too few"} do
      local result = run_on(text)
      assert.equal(1, result.status)
      assert.matches(message, result.stderr, 1, true)
      assert.not_matches("traceback", result.stderr)
    end
  end)
end)
