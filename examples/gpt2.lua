-- GPT-2 continues a prompt. FOLDER is a model from Hugging Face, such as distilbert/distilgpt2,
-- with its config.json, model.safetensors, vocab.json and merges.txt. A temperature of 0, the
-- default, always takes the likeliest token.
-- usage: tlua examples/gpt2.lua FOLDER [PROMPT [TOKENS [TEMPERATURE [DEVICE]]]]

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local load_model = require "gpt2.model"
local load_tokeniser = require "gpt2.tokeniser"
local terminal = require "terminal"
local tl = require "tlua"

local folder = arg[1] or terminal.fail("name the folder of a GPT-2 model")
local prompt = arg[2] or "The meaning of life is"
local wanted = terminal.count(3, "number of tokens", 40, 1)
local temperature = tonumber(arg[4] or 0) or -1
if temperature < 0 then terminal.fail("the temperature must be a number, 0 or more") end

local model, tokeniser = load_model(folder, arg[5]), load_tokeniser(folder)
local tokens = tokeniser:encode(prompt)
if #tokens == 0 then tokens[1] = model.config.bos_token_id + 1 end
if #tokens + wanted - 1 > model.config.n_positions then
  terminal.fail("a prompt of %d tokens and %d more do not fit the model's %d positions",
    #tokens, wanted, model.config.n_positions)
end

---@param logits tlua.Tensor
---@return integer
local function choose(logits)
  if temperature == 0 then return logits:argmax() end
  return tl.multinomial((logits / temperature):softmax(), 1):item()
end

local made, start = 0, 0
repeat
  tokens = {choose(model:feed(tokens))}
  if tokens[1] == model.config.eos_token_id + 1 then break end
  io.write(made == 0 and prompt or "", tokeniser:decode(tokens[1])):flush()
  if made == 0 then start = tl.clock() end
  made = made + 1
until made == wanted
print(made == 0 and prompt or "")
if made > 1 then
  io.stderr:write(("%.1f tokens a second\n"):format((made - 1) / (tl.clock() - start)))
end
