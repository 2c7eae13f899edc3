-- Runs the Lua examples of the README and of docs/, so that they cannot go stale.
--
-- The ```lua blocks of a page form one script, run by a tlua of its own, so a block can use the
-- locals of those before it. A ```text block that directly follows one is what that block prints.
-- The page on CUDA runs when the specs run on a GPU.

local device = require "spec.support.device"
local dir = require "pl.dir"
local process = require "spec.support.process"
local stringx = require "pl.stringx"

local END_OF_BLOCK = "\f"

-- Each fenced block, as {language =, line =, lines..., adjoins =}: `line` is the opening fence's,
-- and `adjoins` says that only blank lines lie between it and the block before.
local function fenced_blocks(page)
  local blocks, open, adjoins = {}, nil, false
  for number, line in ipairs(stringx.splitlines(page)) do
    local indent, language = line:match("^(%s*)```(%S*)")
    if open and language == "" then
      blocks[#blocks + 1], open, adjoins = open, nil, true
    elseif open then
      open[#open + 1] = line:sub(open.indent + 1)
    elseif language then
      open = {language = language, line = number, indent = #indent, adjoins = adjoins}
    elseif line:find("%S") then
      adjoins = false
    end
  end
  assert(not open, "a block is never closed")
  return blocks
end

-- The Lua blocks, each with the `output` that the page promises, if it does.
local function examples_of(page)
  local blocks, examples = fenced_blocks(page), {}
  for index, block in ipairs(blocks) do
    local following = blocks[index + 1]
    if block.language == "lua" then
      examples[#examples + 1] = block
      if following and following.adjoins and following.language == "text" then
        block.output = table.concat(following, "\n")
      end
    end
  end
  return examples
end

-- Each line keeps its number, so that an error points into the page.
local function script_of(examples)
  local lines = {}
  for _, example in ipairs(examples) do
    for number = #lines + 1, example.line do lines[number] = "" end
    table.move(example, 1, #example, #lines + 1, lines)
    lines[#lines + 1] = (";_G.io.stdout:write(%q);"):format(END_OF_BLOCK)
  end
  return table.concat(lines, "\n")
end

-- Text as a terminal shows it, less the script's line numbers in error messages.
local function as_seen(text)
  local visible = stringx.expandtabs(text:gsub("stdin:%d+: ", ""), 8):gsub(" +\n", "\n")
  return stringx.rstrip(visible)
end

-- What is wrong with a page, or "" if nothing is.
local function faults_of(page)
  local examples, faults = examples_of(page), {}
  local result = process.run {process.tlua, "-", stdin = script_of(examples)}
  local outputs = stringx.split(result.stdout .. "\n", END_OF_BLOCK)
  for index, example in ipairs(examples) do
    if not outputs[index + 1] then
      faults[#faults + 1] = ("the block at line %d did not finish"):format(example.line)
      break
    elseif example.output and as_seen(example.output) ~= as_seen(outputs[index]) then
      faults[#faults + 1] = ("the block at line %d printed:\n%s"):format(example.line,
        as_seen(outputs[index]))
    end
  end
  if result.status ~= 0 then faults[#faults + 1] = "tlua failed: " .. result.stderr end
  return table.concat(faults, "\n")
end

describe("the documentation", function()
  it("has an example with its output in the README", function()
    local shown = 0
    for _, example in ipairs(examples_of(process.read_file("README.md"))) do
      if example.output then shown = shown + 1 end
    end
    assert.is_true(shown > 0)
  end)

  for _, name in ipairs {"README.md", table.unpack(dir.getfiles("docs", "*.md"))} do
    if (name == "docs/cuda.md") == device.is_gpu then
      it("has working examples in " .. name, function()
        local faults = faults_of(process.read_file(name))
        assert(faults == "", faults)
      end)
    end
  end
end)

describe("the documentation check", function()
  local function block(language, text) return ("```%s\n%s\n```\n"):format(language, text) end

  it("shares locals and `tl` between blocks, and ignores other languages", function()
    assert.equal("", faults_of(block("lua", "local kind = type(tl)") .. block("sh", "not lua")
      .. block("lua", "print(kind, 1)") .. "\n" .. block("text", "table   1")))
  end)

  it("finds output that differs", function()
    assert.equal("the block at line 1 printed:\n2",
      faults_of(block("lua", "print(1 + 1)") .. "\n" .. block("text", "3")))
  end)

  it("does not take a block after prose for output", function()
    assert.equal("", faults_of(block("lua", "print(2)") .. "Unrelated:\n" .. block("text", "3")))
  end)

  it("finds an error, at its line of the page", function()
    local faults = faults_of("Title\n\n" .. block("lua", "local a = 1\nerror('stale')"))
    assert.matches("stdin:5: stale", faults, 1, true)
  end)

  it("finds an example that hides the rest by exiting", function()
    assert.equal("the block at line 1 did not finish", faults_of(block("lua", "os.exit(0)")))
  end)
end)
