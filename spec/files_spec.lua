-- tl.save and tl.load as a whole: formats, options, and what becomes of the file that is replaced.

local expect = require "spec.support.expect"
local files = require "spec.support.files"
local process = require "spec.support.process"
local tl = require "tlua"

local EXTENSIONS = {"npy", "npz", "safetensors", "json", "idx", "idx.gz", "png", "jpg"}

local folder
before_each(function() folder = files.folder() end)
after_each(function() folder:remove() end)

local function shell(script, ...)
  return process.run {"sh", "-c", script, "sh", process.tlua, ...}
end

describe("the format", function()
  it("comes from the extension in any case, or from the option", function()
    assert.matches("^\x93NUMPY", folder:save("a.b.NpY", {1, 2}))
    assert.equal("[1,2]\n", folder:save("a.npy", {1, 2}, {format = "JSON"}))
    assert.same({1, 2}, tl.load(folder / "a.npy", {format = "json"}))
    expect.refused(function() tl.save(folder / "a.pt", 1) end, "save:", "a.pt", "option format")
    expect.refused(function() tl.load("a.npy", {format = "pt"}) end, "'pt'", "npy npz")
  end)

  it("decides which options are known", function()
    expect.refused(function() tl.save(folder / "a.npy", 1, {compress = true}) end,
      "unknown option 'compress' for npy")
    expect.refused(function() tl.load("a.json", {flat = true}) end, "known: format null")
    expect.refused(function() tl.load("a.npz", {flat = 1}) end, "true or false")
    expect.refused(function() tl.load("a.npz", {"flat"}) end, "option's name")
    expect.refused(function() tl.load("a.npz", "flat") end, "a table")
    expect.refused(function() tl.save(folder / "a.jpg", 1, {quality = 0}) end, "1 to 100, got 0")
    assert.equal("", folder:list())
  end)

  it("never takes options from the data", function()
    local data = {format = "npy", compress = 1}
    assert.same(data, folder:round_trip("a.npz", data))
  end)

  it("may be a text table", function()
    local matrix, names = folder:round_trip("a.csv", {{1.5, 2}}, {columns = {"x", "y"}})
    expect.tensor(matrix, {{1.5, 2}})
    assert.same({"x", "y"}, names)
  end)

  it("of one tensor refuses a table with names", function()
    for _, value in ipairs {{w = tl.ones(1)}, {1, 2, unit = 3}} do
      expect.refused(function() tl.save(folder / "a.npy", value) end, "holds one tensor")
    end
  end)
end)

describe("load", function()
  it("names the file and the reason", function()
    expect.refused(function() tl.load(folder / "a.npy") end, "load:", "a.npy", "No such file")
    expect.refused(function() tl.load(folder.path, {format = "npy"}) end, "Is a directory")
    expect.refused(function() tl.load("/dev/null", {format = "npy"}) end, "neither a file")
    expect.refused(function() folder:load("a.json", "") end, "the file is empty")
    expect.refused(function() tl.load("a.npy\0.json") end, "0 byte")
  end)

  it("gives a writable tensor that outlives changes to the file", function()
    local values = tl.range(1500000)
    for _, name in ipairs {"a.npy", "a.safetensors"} do
      local loaded = folder:round_trip(name, values)
      process.write_file(folder / name, "gone")
      assert.is_true(loaded == values)
      loaded[1] = 5
      assert.equal(5, loaded[1])
    end
  end)
end)

describe("save", function()
  it("leaves the old file and nothing else when it is refused", function()
    local old = folder:save("a.json", {1})
    expect.refused(function() tl.save(folder / "a.json", {1, 0 / 0}) end, "NaN")
    expect.refused(function() tl.save(folder / "no/a.json", 1) end, "cannot write", "No such file")
    expect.refused(function() tl.save(folder / "a.json") end, "got nil")
    assert.equal(old, process.read_file(folder / "a.json"))
    assert.equal("a.json\n", folder:list())
  end)

  for _, extension in ipairs(EXTENSIONS) do
    it("keeps the old ." .. extension .. " when room runs out, or the process is killed", function()
      local name = "a." .. extension
      local old = folder:save(name, tl.ones {1, 1, dtype = "uint8"})
      local script = ("tl.save(%q, (tl.rand(300, 300) * 255):astype 'uint8')"):format(folder / name)
      local full = shell([[trap '' XFSZ; ulimit -f 8; exec "$1" -e "$2"]], script)
      assert.matches("cannot write '.*': File too large", full.stderr)
      assert.equal(name .. "\n", folder:list())
      assert.is_true(shell([[ulimit -c 0; ulimit -f 8; exec "$1" -e "$2"]], script).status > 128)
      assert.equal(old, process.read_file(folder / name))
    end)

    it("sends ." .. extension .. " down a pipe, and load reads it from one", function()
      local options = ("{format = %q, compress = %s}"):format(extension:match("%a+"),
        extension == "idx.gz" or nil)
      local result = shell([["$1" -e "$2" | "$1" -e "$3"]],
        ("tl.save('/dev/stdout', tl.full({1, 2}, 128):astype 'uint8', %s)"):format(options),
        ("print(tl.load('/dev/stdin', {format = %q})[1][2])"):format(extension:match("%a+")))
      assert.same({stdout = "128\n", stderr = "", status = 0}, result)
    end)
  end

  it("takes its turn among what else goes to a redirected stdout", function()
    assert.equal("a[1]\nb", expect.output [[
      io.write "a"; tl.save("/dev/stdout", {1}, {format = "json"}); io.write "b"]])
  end)

  it("writes through links, even to a file that does not exist yet", function()
    shell([[cd "$2" && mkdir in && ln -s ../real in/middle && ln -s in/middle a.json]], folder.path)
    for value = 1, 2 do
      tl.save(folder / "a.json", value)
      assert.equal(value .. "\n", process.read_file(folder / "real"))
    end
    assert.equal("in/middle\n", process.run {"readlink", folder / "a.json"}.stdout)
    process.run {"ln", "-s", "loop.json", folder / "loop.json"}
    expect.refused(function() tl.save(folder / "loop.json", 1) end, "symbolic links")
  end)

  it("keeps a file's permissions, and gives a new one the umask's", function()
    local result = shell([[umask 027; "$1" -e "$2"; stat -c %a "$3"; chmod 604 "$3"
      "$1" -e "$2"; stat -c %a "$3"]],
      ("tl.save(%q, 1)"):format(folder / "a.json"), folder / "a.json")
    assert.equal("640\n604\n", result.stdout)
  end)

  it("takes the longest name that a file can have", function()
    assert.equal(1, folder:round_trip(("n"):rep(250) .. ".json", 1))
  end)
end)
