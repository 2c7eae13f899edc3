-- The GPT-2 example, on a tiny model with random weights, against a forward pass in plain Lua.

local expect = require "spec.support.expect"
local process = require "spec.support.process"
local tl = require "tlua"

package.path = "examples/?.lua;" .. package.path
local load_model, load_tokeniser = require "gpt2.model", require "gpt2.tokeniser"

local WIDTH, HEADS, LAYERS = 8, 2, 2
local PIECES = {"a", "b", "s", "'", "1", "!", "Ġ", "Ċ", "Ã", "©", "ab", "Ġab", "'s", "ĠĠ", "Ã©",
  "a1", "<|endoftext|>"}
local MERGES = "#version: 0.2\na 1\na b\nĠ ab\n' s\nĠ Ġ\nÃ ©\n"

local folder, weights = os.tmpname(), {}

local function write_model()
  local function add(name, shape) weights[name] = tl.randn(shape) * 0.5 end
  local function add_pair(name, shape)
    add(name .. ".weight", shape)
    add(name .. ".bias", {shape[#shape]})
  end
  tl.seed(7)
  add("wte.weight", {#PIECES, WIDTH})
  add("wpe.weight", {16, WIDTH})
  add_pair("ln_f", {WIDTH})
  for layer = 0, LAYERS - 1 do
    for _, part in ipairs {{"ln_1", {WIDTH}}, {"ln_2", {WIDTH}},
      {"attn.c_attn", {WIDTH, 3 * WIDTH}}, {"attn.c_proj", {WIDTH, WIDTH}},
      {"mlp.c_fc", {WIDTH, 12}}, {"mlp.c_proj", {12, WIDTH}}} do
      add_pair(("h.%d.%s"):format(layer, part[1]), part[2])
    end
  end
  local named, ids = {}, {}
  for name, weight in pairs(weights) do named["transformer." .. name] = weight end
  for token, piece in ipairs(PIECES) do ids[piece] = token - 1 end
  tl.save(folder .. "/model.safetensors", named)
  tl.save(folder .. "/vocab.json", ids)
  tl.save(folder .. "/config.json", {model_type = "gpt2", n_embd = WIDTH, n_head = HEADS,
    n_layer = LAYERS, n_positions = 16, layer_norm_epsilon = 1e-5, bos_token_id = #PIECES - 1,
    eos_token_id = #PIECES - 1})
  process.write_file(folder .. "/merges.txt", MERGES)
end

local function list(count, make)
  local made = {}
  for i = 1, count do made[i] = make(i) end
  return made
end

local function sum(count, term)
  local total = 0
  for i = 1, count do total = total + term(i) end
  return total
end

local function linear(x, name)
  local weight, bias = weights[name .. ".weight"], weights[name .. ".bias"]
  return list(#bias, function(j)
    return bias[j] + sum(#x, function(i) return x[i] * weight:get(i, j) end)
  end)
end

local function normalised(x, name)
  local mean = sum(WIDTH, function(i) return x[i] end) / WIDTH
  local spread = math.sqrt(sum(WIDTH, function(i) return (x[i] - mean) ^ 2 end) / WIDTH + 1e-5)
  return list(WIDTH, function(i)
    return (x[i] - mean) / spread * weights[name .. ".weight"][i] + weights[name .. ".bias"][i]
  end)
end

local function attended(rows, place)
  local size = WIDTH // HEADS
  return list(WIDTH, function(feature)
    local first = (feature - 1) // size * size
    local shares = list(place, function(other)
      return math.exp(sum(size, function(i)
        return rows[place][first + i] * rows[other][WIDTH + first + i]
      end) / math.sqrt(size))
    end)
    return sum(place, function(other) return shares[other] * rows[other][2 * WIDTH + feature] end)
      / sum(place, function(other) return shares[other] end)
  end)
end

local function plain_logits(tokens)
  local function plus(a, b) return list(WIDTH, function(i) return a[i] + b[i] end) end
  local xs = list(#tokens, function(place)
    return plus(weights["wte.weight"][tokens[place]], weights["wpe.weight"][place])
  end)
  for layer = 0, LAYERS - 1 do
    local name = ("h.%d."):format(layer)
    local rows = list(#xs, function(place)
      return linear(normalised(xs[place], name .. "ln_1"), name .. "attn.c_attn")
    end)
    for place, x in ipairs(xs) do
      x = plus(x, linear(attended(rows, place), name .. "attn.c_proj"))
      local hidden = linear(normalised(x, name .. "ln_2"), name .. "mlp.c_fc")
      for i, h in ipairs(hidden) do
        hidden[i] = h / (1 + math.exp(-2 * math.sqrt(2 / math.pi) * (h + 0.044715 * h ^ 3)))
      end
      xs[place] = plus(x, linear(hidden, name .. "mlp.c_proj"))
    end
  end
  local last = normalised(xs[#xs], "ln_f")
  return list(#PIECES, function(token)
    return sum(WIDTH, function(i) return last[i] * weights["wte.weight"]:get(token, i) end)
  end)
end

describe("the GPT-2 example", function()
  setup(function()
    os.remove(folder)
    assert(require("lfs").mkdir(folder))
    write_model()
  end)
  teardown(function() require("pl.dir").rmtree(folder) end)

  it("cuts text into GPT-2's words before it merges", function()
    local tokeniser = load_tokeniser(folder)
    for text, pieces in pairs {
      ["ab ab's"] = "ab|Ġab|'s", ["a1!"] = "a|1|!", ["a   ab  "] = "a|ĠĠ|Ġab|ĠĠ",
      ["é\n\nb<|endoftext|>a"] = "Ã©|Ċ|Ċ|b|<|endoftext|>|a", [""] = "",
    } do
      local tokens = tokeniser:encode(text)
      local function each(spell) return list(#tokens, function(i) return spell(tokens[i]) end) end
      assert.equal(pieces, table.concat(each(function(token) return PIECES[token] end), "|"))
      assert.equal(text, table.concat(each(function(token) return tokeniser:decode(token) end)))
    end
  end)

  it("parts letters from the marks and digits of other scripts", function()
    local tokeniser, words = load_tokeniser(folder), {}
    function tokeniser.merged(_, word)
      words[#words + 1] = word
      return {}
    end
    tokeniser:encode "\u{628}\u{650}\u{633} \u{915}\u{93F}\u{967}x\u{2082}"
    assert.same({"\u{628}", "\u{650}", "\u{633}", " \u{915}", "\u{93F}", "\u{967}", "x",
      "\u{2082}"}, words)
  end)

  it("gives the logits of a plain forward pass, however the tokens are fed", function()
    local model = load_model(folder)
    expect.near(model:feed {3, 1, 4}, plain_logits {3, 1, 4}, 1e-10)
    expect.near(model:feed {9}, plain_logits {3, 1, 4, 9}, 1e-10)
    expect.near(model:feed {2, 6}, plain_logits {3, 1, 4, 9, 2, 6}, 1e-10)
  end)

  it("continues a prompt with the likeliest tokens", function()
    local tokeniser, tokens, text = load_tokeniser(folder), {11, 12}, "ab ab"
    for _ = 1, 4 do
      local token = tl.argmax(plain_logits(tokens))
      if token == #PIECES then break end
      tokens[#tokens + 1], text = token, text .. tokeniser:decode(token)
    end
    assert.is_true(#tokens > 2)
    local result = process.run {process.tlua, "examples/gpt2.lua", folder, "ab ab", "4"}
    assert.same({0, text .. "\n"}, {result.status, result.stdout})
  end)

  it("samples at a temperature", function()
    local result = process.run {process.tlua, "examples/gpt2.lua", folder, "ab", "5", "0.8"}
    assert.equal(0, result.status, result.stderr)
    assert.matches("^ab", result.stdout)
  end)

  it("refuses more tokens than the model has positions", function()
    local result = process.run {process.tlua, "examples/gpt2.lua", folder, "ab", "17"}
    assert.equal(1, result.status)
    assert.matches("do not fit the model's 16 positions", result.stderr, 1, true)
  end)
end)
