-- The functions of labels and other positions, which count from 1 and never from the end.

local arguments = require "lib.nn.arguments"
local tl = require "tlua"

local refuse, text = arguments.refuse, arguments.text

local classes = {}

local REDUCTIONS = {"mean", "sum", "none"}

--- Refuses a tensor that is not of integers from 1 to count.
---@param positions any
---@param count integer
---@param one string what one of them is called
---@param things string what they pick from
local function check_positions(positions, count, one, things)
  local dtype = positions.dtype
  if not dtype:find("int", 1, true) then
    refuse("the %ss must be integers, got %s; use astype", one, dtype)
  end
  if positions.size == 0 then return end
  local lowest, highest = positions:min(), positions:max()
  if lowest >= 1 and highest >= 1 and highest <= count then return end
  local wrong = lowest < 1 and lowest or highest
  refuse("%s %s is out of range for %d %s%s", one,
    wrong < 0 and dtype == "uint64" and "above 2^63" or wrong, count, things,
    wrong == 0 and ("; %s count from 1, so add 1 to %ss that start at 0"):format(things, one) or "")
end

---@param _ table
---@param weight any
---@param positions any
---@return any
function classes.embedding(_, weight, positions)
  weight = arguments.tensor(weight, "the weight", positions)
  positions = arguments.tensor(positions, "the positions", weight)
  if weight.ndim ~= 2 then arguments.expected("the weight", "{rows, width}", weight) end
  check_positions(positions, #weight, "position", "rows")
  return weight:take(positions, 1)
end

---@param options table
---@param labels any
---@param count any
---@return any
function classes.one_hot(options, labels, count)
  labels = arguments.tensor(labels, "the labels")
  count = arguments.count(count, "the number of classes", 1, math.maxinteger)
  check_positions(labels, count, "label", "classes")
  local each = tl.range(count, {device = labels.device})
  return labels:astype("int64"):expand_dims(-1):eq(each):astype(options.dtype or "float64")
end

--- The logarithm of the probability that each sample is given, with a last axis of length 1.
---@param logits any
---@param labels any
---@return any
local function likelihoods(logits, labels)
  local shape, given = logits.shape, labels.shape
  local are_weights = #given == #shape and arguments.is_float(labels.dtype)
  if not (are_weights or #given == #shape - 1) or not arguments.matches(given, shape, 0) then
    refuse("the logits %s need integer labels %s or probabilities %s, got %s %s", text(shape),
      text {table.unpack(shape, 1, #shape - 1)}, text(shape), labels.dtype, text(given))
  end
  if not are_weights then
    check_positions(labels, shape[#shape], "label", "classes")
    return logits:log_softmax():take_along_axis(labels:expand_dims(-1))
  end
  local logs = logits:log_softmax()
  local is_ruled_out = labels:eq(0) & logs:eq(-math.huge)
  return (labels * tl.where(is_ruled_out, 0, logs)):sum {-1, keepdims = true}
end

---@param options table
---@param logits any
---@param labels any
---@return any
function classes.cross_entropy(options, logits, labels)
  local reduction = arguments.choice(options.reduction, "reduction", REDUCTIONS)
  logits = arguments.values(logits, "the logits", labels)
  if logits.ndim == 0 then arguments.expected("the logits", "{..., classes}", logits) end
  if not tl.is_tensor(labels) then
    local tensor = arguments.tensor(labels, "the labels", logits)
    local dtype = arguments.is_float(logits.dtype) and logits.dtype or "float64"
    labels = tensor.ndim == logits.ndim and tensor:astype(dtype) or tensor
  end
  local losses = 0 - likelihoods(logits, labels)
  if reduction == "mean" then return losses:mean() end
  return reduction == "sum" and losses:sum() or losses:sum(-1)
end

return classes
