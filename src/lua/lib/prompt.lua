-- The prompt's session: it reads entries, and shows what they give. An entry is one line, or as
-- many as it takes to finish an expression or a statement. prompt.c runs the loop.

local inspect = require "lib.inspect"
local new_scope = require "lib.scope"
local tl = require "tlua"

local clock = tl.clock

local SLOW_SECONDS = 0.5
local STYLES = {error = 31, string = 32, tensor = 35, number = 36, faint = 2}

local KEYS = [[


?name describes a function or a variable, and ?tensors lists the live tensors.
Tab completes, a final ; silences, _ is the last result, Ctrl-C stops a line,
and Ctrl-D leaves.]]

---@class System what prompt.c provides
---@field read fun(prompt: string): string|false|nil
---@field remember fun(entry: string)
---@field write fun(stream: string, text: string)
---@field terminal fun(stream: string): integer?, boolean?
---@field list fun(folder: string): string[]
---@field watch_resume fun(resume: function): function
---@field debug table

---@class Session
---@field system System
---@field scope Scope
---@field waiting string[] lines of a paste that are still to be read, the next one last
---@field is_silent? boolean
---@field started? number
local Session = {}
Session.__index = Session

---@param stream string
---@return Paint
function Session:painter(stream)
  local _, has_colour = self.system.terminal(stream)
  return function(style, text)
    return has_colour and ("\27[%dm%s\27[0m"):format(STYLES[style], text) or text
  end
end

---@param text string
function Session:say(text) self.system.write("stdout", text .. "\n") end

---@param message string
function Session:complain(message)
  local paint, split = self:painter("stderr"), message:find("\nstack traceback:", 1, true)
  local trace = split and paint("faint", message:sub(split)) or ""
  self.system.write("stderr", paint("error", message:sub(1, (split or 0) - 1)) .. trace .. "\n")
  self.waiting = {}
end

--- Lua's only sign that more text could help is the end of its message.
---@param problem string?
---@return boolean
local function is_unfinished(problem) return problem ~= nil and problem:sub(-5) == "<eof>" end

--- Text that can be an expression is read as one, so that its values show.
---@param text string
---@return function?, string?
function Session:compile(text)
  local chunk, as_expression = self.scope:load("return " .. text)
  if chunk then return chunk end
  local as_statement
  chunk, as_statement = self.scope:load(text)
  if chunk or is_unfinished(as_statement) then return chunk, as_statement end
  return nil, is_unfinished(as_expression) and as_expression or as_statement
end

--- Whether a line goes on with an expression that looked finished without it.
---@param line string
---@return boolean
local function continues(line)
  local start = line:match("^%s*(%S*)")
  return start:find("^[-+*/%%^&|~<>=,.:]") and not (start:find("^%-%-") or start:find("^::"))
    or start == "and" or start == "or"
end

--- Queues the lines of a paste as if they were typed, but joins those that continue others.
---@param text string
function Session:queue(text)
  local lines = {}
  for line in text:gmatch("[^\n]*") do
    if lines[1] and continues(line) then
      lines[#lines] = lines[#lines] .. "\n" .. line
    else
      lines[#lines + 1] = line
    end
  end
  for i = #lines, 1, -1 do self.waiting[#self.waiting + 1] = lines[i] end
end

--- The globals are read raw, as a script may have made reading an undefined one an error.
---@param is_first boolean
---@return string|false|nil
function Session:read(is_first)
  if not self.waiting[1] then
    local chosen = rawget(_G, is_first and "_PROMPT" or "_PROMPT2")
    local is_text, prompt = pcall(tostring, chosen)
    if chosen == nil or not is_text then prompt = is_first and "> " or ">> " end
    local text = self.system.read(prompt)
    if not text then return text end
    self:queue(text)
  end
  return table.remove(self.waiting)
end

---@param topic string
function Session:answer(topic)
  local help, variables = require "lib.help", self.scope:variables()
  if topic == "" then return self:say(help.about() .. KEYS) end
  if topic == "tensors" then return self:say(require "lib.census"(variables)) end
  local value = variables[topic]
  local is_known = tl.is_tensor(value) or value and type(value) ~= "string" and tl[topic] == nil
  local worked, text = pcall(help.about, is_known and value or topic)
  if worked then self:say(text) else self:complain(text) end
end

--- Reads the rest of an entry. Gives no chunk if it was cancelled or wrong.
---@param text string
---@return function?
function Session:finish_entry(text)
  text = text:gsub("^=", "return ") -- lua5.4 still takes "=expression"
  local chunk, problem = self:compile(text)
  while is_unfinished(problem) do
    local line = self:read(false)
    if line == false then self:say("") return nil end
    if not line then break end
    text = text .. "\n" .. line
    chunk, problem = self:compile(text)
  end
  if text:find("%S") then self.system.remember(text) end
  if problem then self:complain(problem) end
  -- Only one semicolon may follow a return, whatever remarks come between.
  local code = load("return " .. text) and "return " .. text or text
  self.is_silent = not load(code .. "\n;")
  return chunk
end

--- The next entry to run, or nil at the end of the input.
---@return function?
function Session:next_chunk()
  while true do
    local text = self:read(true)
    local topic = text and text:match("^%s*%?%s*([^%s(]*)")
    if not text then self:say("") end
    if text == nil then return nil end
    if topic then
      self.system.remember(text --[[@as string]])
      self:answer(topic)
    end
    local chunk = text and not topic and self:finish_entry(text)
    self.started = clock()
    if chunk then return chunk end
  end
end

function Session:show(...)
  local values = table.pack(...)
  if values.n == 0 then return end
  rawset(_G, "_", values[1])
  if self.is_silent then return end
  local width, paint = self.system.terminal("stdout") or 80, self:painter("stdout")
  for i = 1, values.n do values[i] = inspect.show(values[i], width, paint) end
  self:say(table.concat(values, "\t"))
end

---@param problem? string
function Session:finish(problem)
  if problem then self:complain(tostring(problem)) end
  local seconds = clock() - self.started
  if seconds >= SLOW_SECONDS and self.system.terminal("stdout") then
    self:say(self:painter("stdout")("faint", ("(%.2f s)"):format(seconds)))
  end
end

--- Ctrl-C has to know which coroutine is running.
---@param system System
local function watch_coroutines(system)
  if not coroutine then return end
  local create, resume = coroutine.create, system.watch_resume(coroutine.resume)
  local function pass_on(thread, resumed, ...)
    if resumed then return ... end
    local closed, problem = true, nil
    if coroutine.status(thread) == "dead" then closed, problem = coroutine.close(thread) end
    if closed then problem = ... end
    error(problem, type(problem) == "string" and 2 or 0)
  end
  rawset(coroutine, "resume", resume)
  rawset(coroutine, "wrap", function(body)
    local thread = create(body)
    return function(...) return pass_on(thread, resume(thread, ...)) end
  end)
end

---@param system System
---@return table<string, function>
return function(system)
  local session = setmetatable({system = system, waiting = {}}, Session)
  session.scope = new_scope(system.debug)
  watch_coroutines(system)
  if system.terminal("stdout") then session:say("Type ? for help.") end
  return {
    next_chunk = function() return session:next_chunk() end,
    show = function(...) return session:show(...) end,
    finish = function(problem) return session:finish(problem) end,
    complete = function(text)
      local choices, typed = require "lib.complete"(text, session.scope:variables(), system.list)
      return table.concat(choices, "\n") .. (choices[1] and "\n" or ""), typed
    end,
  }
end
