-- Runs each example, and checks the figures that it prints against plain Lua loops or NumPy.

local process = require "spec.support.process"

local FASHION_IMAGES = "/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz"

local function run(name, ...)
  return process.run{process.tlua, "examples/" .. name .. ".lua", ...}
end

local function output_of(name, ...)
  local result = run(name, ...)
  assert.equal("", result.stderr)
  assert.equal(0, result.status)
  return result.stdout
end

local function assert_refused(message, name, ...)
  local result = run(name, ...)
  assert.equal(1, result.status)
  assert.equal("", result.stdout)
  assert.matches(message, result.stderr, 1, true)
  assert.not_matches("traceback", result.stderr)
end

--- Checks the numbers in the text that follows `label`.
local function assert_figures(expected, tolerance, output, label)
  local _, last = output:find(label, 1, true)
  assert(last, ("no '%s' in:\n%s"):format(label, output))
  local next_figure = output:sub(last + 1):gmatch("%-?%d[%d.]*e?[-+]?%d*")
  for _, value in ipairs(expected) do assert.near(value, tonumber(next_figure()), tolerance) end
end

local function linspace(first, last, count, position)
  return first + (last - first) * (position - 1) / (count - 1)
end

describe("the basics example", function()
  it("prints the right values", function()
    local output = output_of("01_basics")
    assert_figures({7}, 0, output, "as a Lua number\n")
    assert_figures({78 - 5 - 7 - 9 - 11}, 0, output, "The sum of everything\n")
    assert_figures({4}, 0, output, "exceed 5\n")
    assert_figures({math.pi}, 1e-5, output, "area under it\n")
    assert.matches("19%D+30%D+41%D+52", output)
    assert.matches("11%D+12%D+7%D+8%D+3%D+4", output)
  end)
end)

describe("the Fashion-MNIST example", function()
  local function compress(bytes)
    return process.run{"gzip", "-c", stdin = bytes}.stdout
  end

  local function idx(count, pixels, tag, side)
    return (">I4 I4 I4 I4"):pack(tag or 0x803, count, side or 28, side or 28) .. pixels
  end

  local black_and_white = idx(2, ("\0"):rep(784) .. ("\255"):rep(784))

  it("agrees with NumPy in float64 on the 60,000 images", function()
    local file <close> = io.open(FASHION_IMAGES)
    if not file then return pending("needs Debian's dataset-fashion-mnist") end
    local output = output_of("02_fashion")
    assert.matches("\n60000 images in", output)
    assert_figures({0.3570395, 0.3018307}, 1e-5, output, "blended: ")
    assert_figures({0.999996, -3.019982, 31.522734, -0.133417}, 2e-4, output, "normalised: ")
  end)

  it("reads a path that holds the shell's special characters", function()
    local unique <close> = process.temporary_file()
    local path = unique.path .. [[ it's "$HOME" & *.gz]]
    process.write_file(path, compress(black_and_white))
    finally(function() os.remove(path) end)
    local output = output_of("02_fashion", path)
    assert_figures({0.5, 0.25}, 0, output, "blended: ")
    assert_figures({1, -1, 1, -1}, 0, output, "normalised: ")
  end)

  it("says where to get a missing file", function()
    assert_refused("Install Debian's dataset-fashion-mnist", "02_fashion", "examples/missing.gz")
  end)

  for _, case in ipairs{
    {"is of another kind", "some text", "not an IDX file"},
    {"is a cut archive", compress(black_and_white):sub(1, -10), "cut short"},
    {"ends in its header", compress("\0\0\8\3"), "cut short"},
    {"holds labels", compress((">I4 I4 B B"):pack(0x801, 2, 9, 0)),
      "not an IDX file of 28 x 28 images"},
    {"holds other images", compress(idx(1, "abcd", 0x803, 2)), "not an IDX file"},
    {"holds no images", compress(idx(0, "")), "not an IDX file"},
    {"lacks pixels", idx(2, "abc"), "is 1568 bytes, but 3 follow"},
  } do
    local problem, bytes, message = table.unpack(case)
    it("refuses a file that " .. problem, function()
      local file <close> = process.temporary_file(bytes)
      assert_refused(message, "02_fashion", file.path)
    end)
  end
end)

describe("the heat example", function()
  local ROWS, COLUMNS, STEPS = 60, 150, 40

  local function grid(value_at)
    local cells = {}
    for row = 1, ROWS do
      cells[row] = {}
      for column = 1, COLUMNS do cells[row][column] = value_at(row, column) end
    end
    return cells
  end

  local function starting_heat(row, column)
    local x, y = linspace(-2.5, 2.5, COLUMNS, column), linspace(-1, 1, ROWS, row)
    local ring = math.abs(math.sqrt((x + 1) ^ 2 + y ^ 2) - 0.55) < 0.13
    local bar = math.abs(x - 1.2) < 0.7 and math.abs(y - 0.5 * (x - 1.2)) < 0.21
    return (ring or bar) and 100 or 0
  end

  local function diffused(old)
    return grid(function(i, j)
      if i == 1 or i == ROWS or j == 1 or j == COLUMNS then return 0 end
      return (old[i][j] + old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 5
    end)
  end

  it("agrees with a loop over the cells", function()
    local plate, hottest, total = grid(starting_heat), 0, 0
    for _ = 1, STEPS do plate = diffused(plate) end
    for _, row in ipairs(plate) do
      for _, heat in ipairs(row) do hottest, total = math.max(hottest, heat), total + heat end
    end
    local output = output_of("03_heat", ROWS, STEPS)
    assert_figures({hottest, total / (ROWS * COLUMNS)}, 2e-4, output, STEPS .. " steps: ")
  end)

  it("refuses a size that is too small, or no number", function()
    assert_refused("the number of rows must be a whole number from 8 up, not '2'", "03_heat", 2)
    assert_refused("the number of steps must be a whole number", "03_heat", 20, "many")
  end)
end)

describe("the Mandelbrot example", function()
  local ROWS, COLUMNS, STEPS = 72, 96, 30

  local function stays(real, imaginary)
    local x, y = 0, 0
    for _ = 1, STEPS do
      x, y = x * x - y * y + real, 2 * x * y + imaginary
      if x * x + y * y > 4 then return false end
    end
    return true
  end

  it("agrees with a loop over the points, and draws them", function()
    local inside = 0
    for row = 1, ROWS do
      for column = 1, COLUMNS do
        local real, imaginary = linspace(-2.2, 1, COLUMNS, column), linspace(1.2, -1.2, ROWS, row)
        if stays(real, imaginary) then inside = inside + 1 end
      end
    end
    local output = output_of("04_mandelbrot", COLUMNS, STEPS)
    assert.matches(("\n%d of %d points"):format(inside, ROWS * COLUMNS), output)
    assert.matches(("@"):rep(40), output)
    assert.not_matches("\27", output)
  end)
end)

describe("the n-body example", function()
  it("agrees with NumPy on the energy and its drift", function()
    local output = output_of("05_nbody", 70, 100)
    assert_figures({-0.04692252430, -0.04692252616}, 1e-10, output, "energy from ")
    assert_figures({3.97e-8}, 1e-10, output, "a drift of ")
  end)
end)

describe("the example host", function()
  local function host(name, ...)
    return process.run {process.module_dir .. "/examples/" .. name, ...}
  end

  it("that is smallest has its array scaled", function()
    assert.same({status = 0, stdout = "0.25 -1 0.5\n", stderr = ""}, host("smallest_host"))
  end)

  it("that lends a frame gets the picture that a plain loop gives", function()
    local WIDTH, HEIGHT, WHITE = 301, 77, 16383
    local MATRIX = {{1.66, -0.55, -0.11}, {-0.18, 1.52, -0.34}, {0.03, -0.49, 1.46}}
    local file <close> = process.temporary_file()
    assert.equal(0, host("darkroom", "examples/develop.lua", file.path, WIDTH, HEIGHT).status)
    local pixels = process.read_file(file.path):match("^P6\n301 77\n255\n(.*)")
    assert.equal(WIDTH * HEIGHT * 3, #pixels)
    for index = 0, #pixels - 1 do
      local x, y, row = index // 3 % WIDTH, index // 3 // WIDTH, MATRIX[index % 3 + 1]
      local linear = (row[1] * 2.0 * (8191 * x // WIDTH) + row[2] * (WHITE * y // HEIGHT)
        + row[3] * 1.6 * (8191 * (WIDTH - x) // WIDTH)) / WHITE
      local wanted = math.max(0, math.min(1, linear)) ^ (1 / 2.2) * 255
      assert(math.abs(pixels:byte(index + 1) - wanted) <= 0.6, index)
    end
  end)

  it("that lends a frame survives a script that misbehaves", function()
    local script <close> = process.temporary_file("function develop(raw) raw:fill(0) end")
    local result = host("darkroom", script.path, script.path, 10, 10)
    assert.equal(1, result.status)
    assert.matches("read-only", result.stderr, 1, true)
  end)
end)
