-- Holds the products to sums written out in plain Lua, or where that would be slow to broadcasting
-- and summing. The elements are small whole numbers, so every order of summation is exact.

local cases = require "spec.support.cases"
local device = require "spec.support.device"
local generate = require "spec.support.generate"
local seed = require("spec.support.values").seed
local tl = require "tlua"

local random, pick, chance = math.random, generate.pick, generate.chance
local DTYPES = {"float32", "float32", "float64", "float64", "int32", "int64", "int16"}

-- Whole numbers from -2 to 2, in a view with its axes in any order, some stepped or reversed.
local function whole(shape, dtype)
  local order = generate.shuffled(#shape)
  if chance(0.5) then table.sort(order) end
  local stored, back, key = {}, {}, {}
  for place, axis in ipairs(order) do
    local step = pick {1, 1, 1, 1, 1, 2, -1}
    stored[place], back[axis], key[place] = shape[axis] * math.abs(step), place, "::" .. step
  end
  local values = (tl.rand(stored) * 5 - 2):floor():astype(dtype)
  return #shape == 0 and values or values[table.concat(key, ",")]:permute(back)
end

local function each_position(lengths, visit)
  local at = {}
  local function from(axis)
    if axis > #lengths then return visit(at) end
    for position = 1, lengths[axis] do
      at[axis] = position
      from(axis + 1)
    end
  end
  from(1)
end

local function reader(tensor)
  if not tl.is_tensor(tensor) then return function() return tensor end end
  local values = tensor:totable()
  return function(at)
    local value = values
    for _, position in ipairs(at) do value = value and value[position] end
    return value or 0
  end
end

describe("matmul", function()
  local SIDES = device.is_gpu and {1, 2, 3, 17, 40, 70} or
    {1, 1, 2, 3, 4, 5, 6, 7, 13, 16, 17, 31, 48, 64, 65, 100, 131, 259}

  it("agrees with broadcasting and summing", function()
    cases(400, function(name)
      local dtype, rows, depth, columns = pick(DTYPES), pick(SIDES), pick(SIDES), pick(SIDES)
      if chance(0.05) then rows, depth, columns = random(5), random(8000, 13000), random(3) end
      local a, b = {rows, depth}, {depth, columns}
      for _ = 1, rows * depth * columns < 20000 and random(0, 2) or 0 do
        local length = random(2, 3)
        table.insert(a, 1, pick {length, length, 1})
        table.insert(b, 1, pick {length, length, 1})
      end
      a, b = whole(a, dtype), whole(b, dtype)
      local product = a:matmul(b)
      assert.equal(dtype, product.dtype, name)
      local plain = a:to("cpu")["..., new"] * b:to("cpu")["..., new, :, :"]
      assert(product:to("cpu") == plain:sum(-2):astype(dtype), name)
    end)
  end)

  -- (a b) v = a (b v) for a random v only if a b is right.
  it("is right at the sizes that go in blocks, and to BLAS #cpu", function()
    local sides = {403, 530, 777}
    if tl.info().isa == "avx512" and not os.getenv("TLUA_SANITIZED") then sides[4] = 2050 end
    for _, side in ipairs(sides) do
      for _, dtype in ipairs {"float32", "float64"} do
        math.randomseed(seed, side)
        local a = (tl.rand(side + 9, side + 20) * 5 - 2):floor():astype(dtype)["3:, 2:-9"]
        local b = (tl.rand(side + 11, side + 11) * 5 - 2):floor():astype(dtype)
        a, b = chance(0.5) and a or a.T:clone().T, chance(0.5) and b or b.T
        local v = (tl.rand(side + 11) * 1000):floor()
        assert((a:matmul(b) * v):sum(-1) == (a * (b * v):sum(-1)):sum(-1), side .. " " .. dtype)
      end
    end
  end)

  it("gives the same bits on any number of threads #cpu", function()
    local threads = tl.threads()
    finally(function() tl.threads(threads) end)
    for _, sides in ipairs {{150, 300, 170}, {1, 700, 900}, {900, 700, 1}, {9, 20000, 5},
      {20, 300, 500}, {450, 450, 450}} do
      local a, b = tl.randn {sides[1], sides[2]}, tl.randn {sides[2], sides[3]}
      for _, second in ipairs {b, b.T:clone().T} do
        tl.threads(1)
        local alone = a:matmul(second)
        for _, count in ipairs {2, 3, 7} do
          tl.threads(count)
          assert(a:matmul(second) == alone, table.concat(sides, " "))
        end
      end
    end
  end)
end)

describe("einsum", function()
  local LETTERS = {"a", "b", "c", "D", "e"}

  it("agrees with a loop over every subscript", function()
    cases(300, function(name)
      local lengths = generate.list(#LETTERS, function() return pick {1, 2, 2, 3, 4} end)
      local dtype, terms, texts, factors, used = pick(DTYPES), {}, {}, {}, {}
      for i = 1, random(4) do
        terms[i] = generate.list(random(0, 3), function() return random(#LETTERS) end)
        local shape = {}
        texts[i] = ""
        for axis, letter in ipairs(terms[i]) do
          shape[axis], texts[i], used[letter] = lengths[letter], texts[i] .. LETTERS[letter], true
        end
        factors[i] = #shape > 0 and whole(shape, dtype) or tl.tensor(random(-2, 2)):astype(dtype)
      end
      local kept, text = {}, table.concat(texts, ",") .. "->"
      for _, letter in ipairs(generate.shuffled(#LETTERS)) do
        if not used[letter] then lengths[letter] = 1 end
        if used[letter] and chance(0.5) then
          kept[#kept + 1], text = letter, text .. LETTERS[letter]
        end
      end
      local function positions(letters, at)
        return generate.list(#letters, function(axis) return at[letters[axis]] end)
      end
      local readers, sums = generate.list(#factors, function(i) return reader(factors[i]) end), {}
      each_position(lengths, function(at)
        local product, key = 1, table.concat(positions(kept, at), ",")
        for i, read in ipairs(readers) do product = product * read(positions(terms[i], at)) end
        sums[key] = (sums[key] or 0) + product
      end)
      local result = tl.einsum(text, table.unpack(factors))
      assert.same(positions(kept, lengths), #kept > 0 and result.shape or {}, name .. ": " .. text)
      local read = reader(result)
      each_position(positions(kept, lengths), function(at)
        assert(read(at) == sums[table.concat(at, ",")], name .. ": " .. text)
      end)
    end)
  end)
end)

describe("convolve", function()
  it("agrees with a loop over the kernel", function()
    cases(120, function(name)
      local ndim, dtype, mode = random(3), pick(DTYPES), pick {"full", "same", "valid"}
      local sizes = generate.list(ndim, function() return random(ndim == 1 and 40 or 3) end)
      local shape = generate.list(ndim, function(axis)
        return sizes[axis] + random(0, axis == ndim and 80 // ndim ^ 2 or 3)
      end)
      local signal, kernel = whole(shape, dtype), whole(sizes, dtype)
      local result = signal:convolve(kernel, mode)
      local read_signal, read_kernel, read_result = reader(signal), reader(kernel), reader(result)
      local wanted = generate.list(ndim, function(axis)
        return shape[axis] + ({full = 1, same = 0, valid = -1})[mode] * (sizes[axis] - 1)
      end)
      assert.same(wanted, result.shape, name)
      each_position(wanted, function(at)
        local sum, source = 0, {}
        each_position(sizes, function(tap)
          for axis = 1, ndim do
            local skipped = (shape[axis] + sizes[axis] - 1 - wanted[axis]) // 2
            source[axis] = at[axis] + skipped - tap[axis] + 1
          end
          sum = sum + read_signal(source) * read_kernel(tap)
        end)
        assert(read_result(at) == sum, name)
      end)
    end)
  end)
end)
