-- Holds tl.grad to central differences, in float64.

local tl = require "tlua"

local derivatives = {}

local STEP, TOLERANCE = 1e-5, 1e-6

local function as_number(value) return tl.is_tensor(value) and value:item() or value end

-- A sum of the values, with weights that tell them apart.
local function weighted(values)
  if type(values) == "table" then
    local total = 0
    for i, value in ipairs(values) do total = total + weighted(value) * (1 + i / 7) end
    return total
  end
  if not tl.is_tensor(values) or values.ndim == 0 then return values end
  local weights = (tl.range(values.size) * 1.7):sin():reshape(values.shape)
  return (values * weights:to(values.device)):sum()
end

local function check_loss(loss, inputs, what)
  local gradients, value = tl.grad(loss)(inputs)
  assert(as_number(value) == as_number(loss(inputs)) or math.abs(as_number(value)
    - as_number(loss(inputs))) < 1e-12, what .. ": the loss is another inside tl.grad")
  for i, input in ipairs(inputs) do
    local gradient, flat = gradients[i], input:flatten()
    assert(gradient.dtype == input.dtype and gradient.device == input.device,
      what .. ": wrong type")
    assert(table.concat(gradient.shape, " ") == table.concat(input.shape, " "),
      what .. ": wrong shape")
    for place, got in ipairs(gradient:flatten():totable()) do
      local middle = flat[place]
      flat[place] = middle + STEP
      local above = as_number(loss(inputs))
      flat[place] = middle - STEP
      local wanted = (above - as_number(loss(inputs))) / (2 * STEP)
      flat[place] = middle
      assert(math.abs(got - wanted) <= TOLERANCE * (1 + math.abs(wanted)),
        ("%s: input %d, element %d: %s, not %s"):format(what, i, place, got, wanted))
    end
  end
end

-- The sine makes even a linear function curve.
local function loss_of(fn)
  return function(values) return tl.sin(weighted(fn(table.unpack(values))) / 4) end
end

--- Checks the first derivative of `fn(inputs...)`, which gives a tensor, a number or a list of
--- those, at contiguous float64 tensors.
function derivatives.check_first(fn, ...) check_loss(loss_of(fn), {...}, "first derivative") end

--- Checks the second derivative too.
function derivatives.check(fn, ...)
  local inputs, loss = {...}, loss_of(fn)
  derivatives.check_first(fn, ...)
  check_loss(function(values) return weighted((tl.grad(loss)(values))) + 0 * values[1]:sum() end,
    inputs, "second derivative")
end

return derivatives
