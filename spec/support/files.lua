-- What the specs of files share: a scratch folder, an exact comparison, and files built byte by
-- byte from each format's definition.

local process = require "spec.support.process"
local tl = require "tlua"

local files = {}

--- A new folder: `folder.path`, `folder / name`, `folder:list()` and `folder:remove()`.
function files.folder()
  local folder = {path = process.run {"mktemp", "-d"}.stdout:match("[^\n]+")}
  function folder:list() return process.run {"ls", "-A", self.path}.stdout end
  function folder:remove() process.run {"rm", "-r", self.path} end

  function folder:load(name, bytes, options)
    process.write_file(self / name, bytes)
    return tl.load(self / name, options)
  end

  function folder:save(name, value, options)
    tl.save(self / name, value, options)
    return process.read_file(self / name)
  end

  function folder:round_trip(name, value, options)
    tl.save(self / name, value, options)
    return tl.load(self / name)
  end

  return setmetatable(folder, {__div = function(self, name) return self.path .. "/" .. name end})
end

local function exactly(value)
  if tl.is_tensor(value) then
    return ("%s {%s} %q"):format(value.dtype, table.concat(value.shape, ","), value:tobytes())
  end
  if type(value) ~= "table" then return ("%q"):format(value) end
  local fields = {}
  for key, item in pairs(value) do fields[#fields + 1] = exactly(key) .. "=" .. exactly(item) end
  table.sort(fields)
  return "{" .. table.concat(fields, ", ") .. "}"
end

--- Tells integers from floats, 0.0 from -0.0, and tensors by dtype, shape and bits.
function files.assert_same(expected, got)
  expected, got = exactly(expected), exactly(got)
  if expected ~= got then error(("expected %.2000s\ngot %.2000s"):format(expected, got), 2) end
end

function files.npy(descr, shape, data, options)
  local version, order = options and options.version or 1, options and options.order or "False"
  local header = ("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n"):format(descr, order, shape)
  return "\x93NUMPY" .. (version == 1 and "<BBs2" or "<BBs4"):pack(version, 0, header) .. data
end

function files.safetensors(header, data) return ("<s8"):pack(header) .. data end

function files.gzip(bytes) return process.run {"gzip", "-cn", stdin = bytes}.stdout end

local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for i = 1, #bytes do
    crc = crc ~ bytes:byte(i)
    for _ = 1, 8 do crc = crc >> 1 ~ (crc & 1) * 0xEDB88320 end
  end
  return crc ~ 0xFFFFFFFF
end

--- A ZIP64 archive of members {name, bytes}. `deflated`, `size`, `method` and `offset` override.
function files.zip(members)
  local body, directory, IN_EXTRA = "", "", 0xFFFFFFFF
  for _, member in ipairs(members) do
    local name, bytes = table.unpack(member)
    local stored = member.deflated and files.gzip(bytes):sub(11, -9) or bytes
    local sizes = ("<I8I8"):pack(member.size or #bytes, #stored)
    local common = ("<I2I2I2I2I2I4I4I4I2"):pack(45, 0, member.method or member.deflated and 8 or 0,
      0, 33, crc32(bytes), IN_EXTRA, IN_EXTRA, #name)
    local extra = ("<I2s2"):pack(1, sizes)
    directory = directory .. "PK\1\2\45\0" .. common
      .. ("<I2I2I2I2I4I4"):pack(#extra, 0, 0, 0, 0, member.offset or #body) .. name .. extra
    if not member.offset then
      body = body .. "PK\3\4" .. common .. ("<I2"):pack(#extra) .. name .. extra .. stored
    end
  end
  return body .. directory
    .. "PK\6\6" .. ("<I8I2I2I4I4I8I8I8I8"):pack(44, 45, 45, 0, 0,
      #members, #members, #directory, #body)
    .. "PK\6\7" .. ("<I4I8I4"):pack(0, #body + #directory, 1)
    .. "PK\5\6" .. ("<I2I2I2I2I4I4I2"):pack(0, 0, 0xFFFF, 0xFFFF, IN_EXTRA, IN_EXTRA, 0)
end

local function zlib(bytes)
  local low, high = 1, 0
  for i = 1, #bytes do
    low = (low + bytes:byte(i)) % 65521
    high = (high + low) % 65521
  end
  return "\x78\1\1" .. ("<I2I2"):pack(#bytes, ~#bytes & 0xFFFF) .. bytes
    .. (">I2I2"):pack(high, low)
end

--- Takes {rows..., width =, height =, depth =, colour =, interlace =, PLTE =, tRNS =}.
function files.png(image)
  local function chunk(name, data)
    return data and (">I4"):pack(#data) .. name .. data .. (">I4"):pack(crc32(name .. data)) or ""
  end
  local header = (">I4I4BBBBB"):pack(image.width, image.height or #image, image.depth or 8,
    image.colour, 0, 0, image.interlace or 0)
  return "\x89PNG\r\n\x1A\n" .. chunk("IHDR", header) .. chunk("PLTE", image.PLTE)
    .. chunk("tRNS", image.tRNS) .. chunk("IDAT", zlib("\0" .. table.concat(image, "\0")))
    .. chunk("IEND", "")
end

--- Adds an EXIF segment to a JPEG, in the byte order "<" or ">".
function files.oriented(jpeg, orientation, order)
  local tiff = (order == "<" and "II" or "MM") .. (order .. "I2I4I2 I2I2I4I4 I2I2I4I2I2 I4"):pack(
    42, 8, 2, 0x100, 4, 1, 16, 0x112, 3, 1, orientation, 0, 0)
  return jpeg:sub(1, 2) .. "\xFF\xE1" .. (">I2"):pack(#tiff + 8) .. "Exif\0\0" .. tiff
    .. jpeg:sub(3)
end

--- What the files in spec/fixtures/ hold. Neither they nor this may ever change.
function files.checkpoint()
  return {
    layers = {
      {w = tl.range(6):reshape(2, 3):astype("float32"), b = tl.tensor {0.5, dtype = "bfloat16"}},
      {},
    },
    ["layers.1"] = {w = tl.tensor(true)},
    step = 12, rate = 3.0, best = math.huge, is_done = false, name = "é", state = "\xFF\0",
    losses = {0.5, 0.25}, mixed = {1, 2.0, "three"}, [0] = "zero", ["0"] = tl.zeros(0, 2),
  }
end

return files
