-- tlua.optim: optimisers that update a table of parameters in place. All that a step depends on,
-- beside the parameters and the settings, is in `state`, as tensors and numbers that tl.save takes.

local refuse = require("lib.native").refuse
local tl = require "tlua"

local optim = {}

---@class Slot one parameter, with every place where the table has it
---@field name string
---@field tensor tlua.Tensor
---@field paths any[][]
---@field holder? table where a parameter that is a Lua number lives, under its path's last key

---@class Optimiser
---@field lr number
---@field state table<string, any> `steps`, and tensors by their kind and then by parameter
---@field package slots Slot[]
---@field package update fun(self: Optimiser, name: string, p: tlua.Tensor, g: tlua.Tensor)
---@field [string] any its other settings
local Optimiser = {__name = "optimiser"}
Optimiser.__index = Optimiser

local DEEPEST = 100
local STATE_DTYPES = {float16 = "float32", bfloat16 = "float32", float32 = "float32",
  float64 = "float64"}

---@param path any[]
---@return string
local function name_of(path)
  local name = "p"
  for _, key in ipairs(path) do
    local is_word = type(key) == "string" and key:find("^[%a_][%w_]*$")
    name = (is_word and "%s.%s" or type(key) == "string" and "%s[%q]" or "%s[%s]"):format(name, key)
  end
  return name
end

---@param what string the function's name
---@param value any
---@param path any[]
---@param holder? table
---@param found Slot[]
local function find_parameters(what, value, path, holder, found)
  if type(value) == "table" then
    if #path >= DEEPEST then refuse(what, "a table contains itself, or is nested too deep") end
    for key, item in next, value do
      local inner = {table.unpack(path)}
      inner[#inner + 1] = key
      find_parameters(what, item, inner, value, found)
    end
  elseif tl.is_tensor(value) then
    if not STATE_DTYPES[value.dtype] or value.readonly then
      refuse(what, "the parameter %s must be a writable tensor of floats", name_of(path))
    end
    found[#found + 1] = {name = name_of(path), tensor = value, paths = {path}}
  elseif type(value) == "number" and holder then
    found[#found + 1] =
      {name = name_of(path), tensor = tl.tensor(0.0), paths = {path}, holder = holder}
  end
end

--- In the order of their names, which is the same in every process. A tensor that is in several
--- places is one parameter, as is a number in a table that is.
---@param what string
---@param parameters any
---@return Slot[]
local function slots_of(what, parameters)
  local found, slots, slot_of = {}, {}, {}
  find_parameters(what, parameters, {}, nil, found)
  if #found == 0 then
    refuse(what, "the parameters must be a tensor, or a table that holds some")
  end
  table.sort(found, function(a, b) return a.name < b.name end)
  for _, slot in ipairs(found) do
    ---@type any, any[]
    local identity, path = slot.tensor, slot.paths[1]
    if slot.holder then identity = ("%p %s"):format(slot.holder, name_of {path[#path]}) end
    local first = slot_of[identity]
    if first then
      table.insert(first.paths, path)
    else
      slots[#slots + 1], slot_of[identity] = slot, slot
    end
  end
  return slots
end

---@param value any
---@param model tlua.Tensor
---@return boolean
local function is_shaped_like(value, model)
  return tl.is_tensor(value) and value.size == model.size
    and table.concat(value.shape, " ") == table.concat(model.shape, " ")
end

--- The sum of a parameter's gradients, in the dtype of its state.
---@param slot Slot
---@param gradients any
---@return tlua.Tensor
local function gradient_for(slot, gradients)
  local p, sum = slot.tensor, nil
  for _, path in ipairs(slot.paths) do
    local g = gradients
    for _, key in ipairs(path) do g = type(g) == "table" and g[key] or nil end
    if type(g) == "number" then g = tl.tensor(g, {device = p.device}) end
    if not is_shaped_like(g, p) or g.device ~= p.device then
      refuse("step", "the gradient of %s must be a tensor of the shape {%s} on %s, got %s",
        name_of(path), table.concat(p.shape, ", "), p.device, tl.is_tensor(g)
        and ("{%s} on %s"):format(table.concat(g.shape, ", "), g.device) or type(g))
    end
    if not rawequal(g:detach(), g) then refuse("step", "a gradient is being traced; detach it") end
    if g.dtype ~= STATE_DTYPES[p.dtype] then g = g:astype(STATE_DTYPES[p.dtype]) end
    sum = sum and sum + g or g
  end
  return sum --[[@as tlua.Tensor]]
end

---@param what string
---@param self any
local function check_receiver(what, self)
  if getmetatable(self) == Optimiser then return end
  refuse(what, "needs an optimiser, got %s; call it with a colon, as in optimiser:%s(...)",
    type(self), what)
end

--- Checks every gradient, and then updates every parameter.
---@param gradients any shaped like the parameters
---@return Optimiser self
function Optimiser:step(gradients)
  check_receiver("step", self)
  local checked = {}
  if type(self.lr) ~= "number" then refuse("step", "lr must be a number, got %s", type(self.lr)) end
  if self.momentum and self.momentum ~= 0 and not self.state.velocity then
    refuse("step", "this optimiser was made without momentum, and so keeps no velocity")
  end
  for i, slot in ipairs(self.slots) do checked[i] = gradient_for(slot, gradients) end
  self.state.steps = self.state.steps + 1
  for i, slot in ipairs(self.slots) do
    local holder, path = slot.holder, slot.paths[1]
    if holder then slot.tensor:fill(holder[path[#path]]) end
    self:update(slot.name, slot.tensor, checked[i])
    if holder then holder[path[#path]] = slot.tensor:item() end
  end
  return self
end

--- Takes the values of a state that was saved, from any device.
---@param saved table
---@return Optimiser self
function Optimiser:restore(saved)
  check_receiver("restore", self)
  if type(saved) ~= "table" or math.type(saved.steps) ~= "integer" or saved.steps < 0 then
    refuse("restore", "the argument must be an optimiser's state")
  end
  local writes = {}
  for kind in pairs(saved) do
    if not self.state[kind] then refuse("restore", "this optimiser keeps no '%s'", kind) end
  end
  for kind, tensors in pairs(self.state) do
    for name, tensor in pairs(kind == "steps" and {} or tensors) do
      ---@type any
      local source = type(saved[kind]) == "table" and saved[kind][name]
      if not is_shaped_like(source, tensor) then
        refuse("restore", "the state has no '%s' of the right shape for %s", kind, name)
      end
      writes[tensor] = source:to(tensor.device)
    end
  end
  for tensor, source in pairs(writes) do tensor:assign(source) end
  self.state.steps = saved.steps
  return self
end

---@param what string
---@param defaults table
---@param options any
---@return table
local function settings_from(what, defaults, options)
  if options ~= nil and type(options) ~= "table" then
    refuse(what, "the options must be a table, such as {lr = 0.1}, got %s", type(options))
  end
  local settings, known = {}, {}
  for name, default in pairs(defaults) do settings[name], known[#known + 1] = default, name end
  table.sort(known)
  for name, value in pairs(options or {}) do
    if defaults[name] == nil then
      refuse(what, "unknown option '%s' (known: %s)", name, table.concat(known, " "))
    end
    local is_share = name:find("^beta") or name == "momentum"
    local limit = is_share and 1 or math.huge
    if type(value) ~= type(defaults[name])
      or type(value) == "number" and not (value >= 0 and value < limit) then
      refuse(what, "%s must be %s, got %s", name, type(defaults[name]) == "boolean" and "a boolean"
        or is_share and "a number from 0 up to 1" or "a number, 0 or more", value)
    end
    settings[name] = value
  end
  return settings
end

---@param what string
---@param parameters any
---@param settings table
---@param kinds string[] the tensors that it keeps for each parameter
---@param update function
---@return Optimiser
local function optimiser(what, parameters, settings, kinds, update)
  ---@type table<string, any>
  local state = {steps = 0}
  settings.slots, settings.update, settings.state = slots_of(what, parameters), update, state
  for _, kind in ipairs(kinds) do
    state[kind] = {}
    for _, slot in ipairs(settings.slots) do
      local p = slot.tensor
      state[kind][slot.name] = p:zeros_like {dtype = STATE_DTYPES[p.dtype]}
    end
  end
  return setmetatable(settings, Optimiser)
end

--- An average whose gradients have stopped would sink into the subnormal numbers, which are slow,
--- and stay there. Adding and taking away a small number rounds it to 0 first.
---@param self Optimiser
---@param average tlua.Tensor
local function flush(self, average)
  local small = average.dtype == "float32" and 2 ^ -80 or 2 ^ -900
  if self.state.steps % 64 == 0 then average:add_(small):sub_(small) end
end

---@param self Optimiser
---@param name string
---@param p tlua.Tensor
---@param g tlua.Tensor
local function sgd_update(self, name, p, g)
  if self.weight_decay ~= 0 then g = g + self.weight_decay * p end
  local velocity = self.state.velocity and self.state.velocity[name]
  if velocity then
    flush(self, velocity:mul_(self.momentum):add_(g))
    g = self.nesterov and g + self.momentum * velocity or velocity
  end
  local step <close> = self.lr * g
  p:sub_(step)
end

---@param parameters any
---@param options? {lr?: number, momentum?: number, nesterov?: boolean, weight_decay?: number}
---@return Optimiser
function optim.sgd(parameters, options)
  local defaults = {lr = 0.01, momentum = 0, nesterov = false, weight_decay = 0}
  local settings = settings_from("sgd", defaults, options)
  return optimiser("sgd", parameters, settings, {settings.momentum > 0 and "velocity" or nil},
    sgd_update)
end

--- Moves the two averages, and takes the step with their bias towards 0 taken out. Each temporary
--- is closed, as one that waited for the collector would need its own copy of what the next step
--- writes.
---@param self Optimiser
---@param name string
---@param p tlua.Tensor
---@param g tlua.Tensor
---@param kept number the share of p that weight decay leaves
local function adam_update(self, name, p, g, kept)
  local mean, square, steps = self.state.mean[name], self.state.square[name], self.state.steps
  local unbias = math.sqrt(1 - self.beta2 ^ steps)
  local squared <close> = g:square()
  flush(self, mean:lerp_(g, 1 - self.beta1))
  local root <close> = square:lerp_(squared, 1 - self.beta2):sqrt()
  local spread <close> = root + self.eps * unbias
  local direction <close> = mean / spread
  local step <close> = direction * (self.lr * unbias / (1 - self.beta1 ^ steps))
  if kept ~= 1 then p:mul_(kept) end
  p:sub_(step)
end

---@param what string
---@param weight_decay number by default
---@param update function
---@return fun(parameters: any, options?: table): Optimiser
local function adam_maker(what, weight_decay, update)
  local defaults = {lr = 0.001, beta1 = 0.9, beta2 = 0.999, eps = 1e-8, weight_decay = weight_decay}
  return function(parameters, options)
    local settings = settings_from(what, defaults, options)
    return optimiser(what, parameters, settings, {"mean", "square"}, update)
  end
end

optim.adam = adam_maker("adam", 0, function(self, name, p, g)
  adam_update(self, name, p, self.weight_decay ~= 0 and (g + self.weight_decay * p):eval() or g, 1)
end)

optim.adamw = adam_maker("adamw", 0.01, function(self, name, p, g)
  adam_update(self, name, p, g, 1 - self.lr * self.weight_decay)
end)

return optim
