-- Runs other programs from a spec and captures what they do.

local process = {}

--- The tlua program under test.
process.tlua = os.getenv("TLUA_PROGRAM") or "build/tlua"

--- The folder that holds tlua.so.
process.module_dir = os.getenv("TLUA_MODULE_DIR") or "build"

--- Makes any text one word for the shell.
function process.quote(text)
  return "'" .. tostring(text):gsub("'", [['\'']]) .. "'"
end

function process.read_file(path)
  local file <close> = assert(io.open(path, "rb"))
  return assert(file:read("a"))
end

function process.write_file(path, text)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(text))
end

--- A file holding `text` at `file.path`, removed when `file` is closed:
--- `local file <close> = process.temporary_file("print(1)")`.
function process.temporary_file(text)
  local path = os.tmpname()
  process.write_file(path, text or "")
  return setmetatable({path = path}, {__close = function() os.remove(path) end})
end

local function shell_command(command)
  local words = {}
  if command.directory then words[1] = "cd " .. process.quote(command.directory) .. " &&" end
  for name, value in pairs(command.env or {}) do
    assert(name:match("^[%a_][%w_]*$"), "not a variable name: " .. name)
    local setting = value and "export " .. name .. "=" .. process.quote(value) or "unset " .. name
    words[#words + 1] = setting .. " &&"
  end
  words[#words + 1] = "exec"
  for _, word in ipairs(command) do words[#words + 1] = process.quote(word) end
  return table.concat(words, " ")
end

--- Runs `{program, arguments..., env = {NAME = value}, stdin = text, directory = path}` to its end.
--- `env` adds to this process's variables, and `false` there removes one. Returns
--- `{stdout =, stderr =, status =}`; a program killed by signal n has the status 128 + n.
function process.run(command)
  local stdin <close> = process.temporary_file(command.stdin)
  local stdout <close> = process.temporary_file()
  local stderr <close> = process.temporary_file()
  local _, how, code = os.execute(("{ %s; } <%s >%s 2>%s"):format(shell_command(command),
    process.quote(stdin.path), process.quote(stdout.path), process.quote(stderr.path)))
  return {
    stdout = process.read_file(stdout.path),
    stderr = process.read_file(stderr.path),
    status = how == "signal" and 128 + code or code,
  }
end

return process
