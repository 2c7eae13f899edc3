-- The derivatives of the products. Each is another product.

local rules = require "lib.grad.rules"
local shapes = require "lib.grad.shapes"
local tl = require "tlua"

local as_tensor = shapes.as_tensor

---@type Rule
local function matmul(y, a, b)
  a, b = as_tensor(a, y), as_tensor(b, y)
  local is_row, is_column = a.ndim == 1, b.ndim == 1
  if is_row and is_column then return function(g) return g * b end, function(g) return g * a end end
  local is_shared = b.ndim == 2 and a.ndim > 2
  return function(g)
    if is_column then return g:expand_dims(-1) * b end
    return is_row and tl.matmul(b, g:expand_dims(-1)):squeeze(-1) or tl.matmul(g, b.mT)
  end, function(g)
    if is_row then return a:expand_dims(-1) * g:expand_dims(-2) end
    if is_column then return tl.matmul(g:expand_dims(-2), a):squeeze(-2) end
    if is_shared then return tl.matmul(a:flatten(1, -2).T, g:flatten(1, -2)) end
    return tl.matmul(a.mT, g)
  end
end

rules.define("matmul", matmul)

rules.define("vecdot", function(y, a, b, ...)
  a, b = as_tensor(a, y), as_tensor(b, y)
  local ndim = math.max(a.ndim, b.ndim)
  local axis = shapes.axis(ndim, -1, ...) - ndim - 1
  return function(g) return g:expand_dims(axis) * b end,
    function(g) return g:expand_dims(axis) * a end
end)

local LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

--- The pull to one factor of a sum whose terms have a letter for each axis. Where its term repeats
--- a letter, an identity matrix ties the second axis to a letter of its own.
---@param terms string[]
---@param output string
---@param factors any[]
---@param index integer
---@return Pull
local function pull_to_factor(terms, output, factors, index)
  local shape = factors[index].shape
  return function(g)
    local subscripts, operands, own = {output}, {g}, ""
    for i, term in ipairs(terms) do
      if i ~= index then subscripts[#subscripts + 1], operands[#operands + 1] = term, factors[i] end
    end
    for axis, letter in terms[index]:gmatch("()(.)") do
      if own:find(letter) then
        local fresh = LETTERS:match(("[^%s]"):format(table.concat(terms) .. own))
        subscripts[#subscripts + 1] = letter .. fresh
        operands[#operands + 1] = tl.eye(shape[axis], {dtype = g.dtype, device = g.device})
        letter = fresh
      end
      own = own .. letter
    end
    local known, present, key = table.concat(subscripts, ","), "", {}
    for axis, letter in own:gmatch("()(.)") do
      key[axis] = known:find(letter) and ":" or "new"
      if key[axis] == ":" then present = present .. letter end
    end
    local part = tl.einsum(known .. "->" .. present, table.unpack(operands))
    return #present > 0 and part[key] or part
  end
end

---@param terms string[]
---@param output string
---@param factors any[]
---@return Pull ...
local function pulls_to_factors(terms, output, factors)
  local pulls = {}
  for index in ipairs(factors) do pulls[index] = pull_to_factor(terms, output, factors, index) end
  return table.unpack(pulls)
end

--- The letters that come once, in einsum's order.
---@param terms string
---@return string
local function implicit_output(terms)
  return "..." .. (LETTERS:sub(27) .. LETTERS:sub(1, 26)):gsub(".", function(letter)
    return select(2, terms:gsub(letter, "")) ~= 1 and "" or nil
  end)
end

rules.define("einsum", function(y, subscripts, ...)
  subscripts = subscripts:gsub(" ", "")
  local spare = LETTERS:gsub(".", function(letter) return subscripts:find(letter) and "" end)
  local function spelt_out(term, ndim)
    return (term:gsub("%.%.%.", spare:sub(1, ndim - #term + 3):reverse()))
  end
  local listed, output = subscripts:match("^(.*)%->(.*)$")
  local terms, factors = {}, {...}
  for term in ((listed or subscripts) .. ","):gmatch("(.-),") do
    factors[#terms + 1] = as_tensor(factors[#terms + 1], y)
    terms[#terms + 1] = spelt_out(term, factors[#terms + 1].ndim)
  end
  output = spelt_out(output or implicit_output(subscripts), y.ndim)
  return nil, pulls_to_factors(terms, output, factors)
end)

--- The pulls of a sum over pairs of axes.
---@param a any
---@param b any
---@param of_a integer[]
---@param of_b integer[]
---@return Pull ...
local function contraction(a, b, of_a, of_b)
  local first, second = LETTERS:sub(1, a.ndim), LETTERS:sub(27, 26 + b.ndim)
  local output = first .. second
  for i, axis in ipairs(of_a) do
    local kept, dropped = LETTERS:sub(axis, axis), LETTERS:sub(26 + of_b[i], 26 + of_b[i])
    second, output = second:gsub(dropped, kept), output:gsub("[" .. kept .. dropped .. "]", "")
  end
  return pulls_to_factors({first, second}, output, {a, b})
end

rules.define("outer", function(y, a, b)
  return contraction(as_tensor(a, y), as_tensor(b, y), {}, {})
end)

rules.define("dot", function(y, a, b)
  a, b = as_tensor(a, y), as_tensor(b, y)
  if a.ndim == 0 or b.ndim == 0 then return contraction(a, b, {}, {}) end
  if b.ndim <= 2 then return matmul(y, a, b) end
  return contraction(a, b, {a.ndim}, {b.ndim - 1})
end)

rules.define("tensordot", function(y, a, b, axes, options)
  a, b = as_tensor(a, y), as_tensor(b, y)
  local is_positional = type(axes) == "number" or axes and #axes > 0
  axes = is_positional and axes or shapes.options(axes, options).axes or 2
  if type(axes) == "table" then
    return contraction(a, b, shapes.axes(a.ndim, axes[1]), shapes.axes(b.ndim, axes[2]))
  end
  local of_a, of_b = {}, {}
  for i = 1, math.floor(axes) do of_a[i], of_b[i] = a.ndim - math.floor(axes) + i, i end
  return contraction(a, b, of_a, of_b)
end)

-- The gradient is padded to that of the full convolution, which is centred on it or half a step on.
rules.define("convolve", function(y, a, b)
  a, b = as_tensor(a, y), as_tensor(b, y)
  local widths, axes = {}, {}
  for axis, length in ipairs(y.shape) do
    local missing = a.shape[axis] + b.shape[axis] - 1 - length
    widths[axis], axes[axis] = {missing // 2, missing - missing // 2}, axis
  end
  local function against(other)
    return function(g) return g:pad(widths):convolve(other:flip(axes), "valid") end
  end
  return against(b), against(a)
end)
