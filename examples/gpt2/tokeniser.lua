-- GPT-2's byte-pair encoding: text is cut into words, and each word's bytes are merged in pairs, in
-- the order that merges.txt lists them.

local tl = require "tlua"

---@class Tokeniser
---@field ids table<string, integer> counted from 0, as in vocab.json
---@field ranks table<string, integer> by the two halves of a pair, with a space between
---@field pieces string[] by token
local Tokeniser = {}
Tokeniser.__index = Tokeniser

local END_OF_TEXT = "<|endoftext|>"

-- The files spell each byte as a visible character.
local symbol_of, byte_of, spare = {}, {}, 256
for byte = 0, 255 do
  local code = byte
  if byte <= 32 or byte >= 127 and byte <= 160 or byte == 173 then
    code, spare = spare, spare + 1
  end
  symbol_of[byte], byte_of[utf8.char(code)] = utf8.char(code), string.char(byte)
end

-- Lua has no Unicode tables. Past ASCII, these ranges hold the spaces and the common digits and
-- signs, the first match winning, and any other character counts as a letter.
local RANGES = {
  {" ", 0x85, 0x85, 0xA0, 0xA0, 0x2000, 0x200A, 0x2028, 0x2029, 0x202F, 0x202F, 0x205F, 0x205F,
    0x3000, 0x3000},
  {"a", 0xAA, 0xAA, 0xB5, 0xB5, 0xBA, 0xBA, 0x93D, 0x93D, 0x3005, 0x3006},
  {"0", 0xB2, 0xB3, 0xB9, 0xB9, 0xBC, 0xBE, 0x660, 0x669, 0x6F0, 0x6F9, 0x966, 0x96F,
    0x2074, 0x2079, 0x2080, 0x2089, 0x2150, 0x2182, 0x2460, 0x249B, 0xFF10, 0xFF19},
  {"!", 0x80, 0xBF, 0xD7, 0xD7, 0xF7, 0xF7, 0x2D2, 0x2DF, 0x300, 0x36F, 0x591, 0x5C7, 0x600, 0x61F,
    0x64B, 0x66D, 0x900, 0x903, 0x93A, 0x94F, 0x964, 0x965, 0x2000, 0x2BFF, 0x3000, 0x303F,
    0x30FB, 0x30FB, 0xE000, 0xF8FF, 0xFE00, 0xFE6F, 0xFEFF, 0xFF20, 0xFF3B, 0xFF40, 0xFF5B, 0xFF65,
    0xFFE0, 0xFFFF, 0x1F000, 0x1FAFF},
}

--- An ASCII character of the same class, once for each of the character's bytes.
---@param character string
---@return string
local function stand_in(character)
  local code = utf8.len(character) == 1 and utf8.codepoint(character) or 0x80
  for _, ranges in ipairs(RANGES) do
    for i = 2, #ranges, 2 do
      if code >= ranges[i] and code <= ranges[i + 1] then
        return (ranges[1] == " " and "\t" or ranges[1]):rep(#character)
      end
    end
  end
  return ("a"):rep(#character)
end

local WORDS = {"^'[stmd]", "^'re", "^'ve", "^'ll", "^ ?[A-Za-z]+", "^ ?%d+", "^ ?[^%sA-Za-z%d]+"}

--- Where the word that starts at `first` ends. A run of spaces leaves its last for the next word.
---@param text string
---@param classes string the text, with stand-ins
---@param first integer
---@return integer
local function word_end(text, classes, first)
  for _, pattern in ipairs(WORDS) do
    local _, last = classes:find(pattern, first)
    if last then return last end
  end
  local _, last = assert(classes:find("^%s+", first))
  local before = utf8.offset(text, 0, last) - 1
  return last < #text and before >= first and before or last
end

---@param word string
---@return string[]
function Tokeniser:merged(word)
  local parts = {}
  for i = 1, #word do parts[i] = symbol_of[word:byte(i)] end
  while true do
    local best, place = math.huge, nil
    for i = 1, #parts - 1 do
      local rank = self.ranks[parts[i] .. " " .. parts[i + 1]]
      if rank and rank < best then best, place = rank, i end
    end
    if not place then return parts end
    parts[place] = parts[place] .. table.remove(parts, place + 1)
  end
end

---@param text string
---@return integer[] tokens counted from 1
function Tokeniser:encode(text)
  local tokens = {}
  for passage in (text .. END_OF_TEXT):gmatch("(.-)" .. END_OF_TEXT) do
    local classes, first = passage:gsub("[\x80-\xFF][\x80-\xBF]*", stand_in), 1
    while first <= #passage do
      local last = word_end(passage, classes, first)
      for _, piece in ipairs(self:merged(passage:sub(first, last))) do
        tokens[#tokens + 1] = assert(self.ids[piece], "vocab.json lacks a piece of merges.txt") + 1
      end
      first = last + 1
    end
    tokens[#tokens + 1] = self.ids[END_OF_TEXT] + 1
  end
  tokens[#tokens] = nil
  return tokens
end

---@param token integer
---@return string bytes which may be part of a character
function Tokeniser:decode(token) return (self.pieces[token]:gsub(utf8.charpattern, byte_of)) end

---@param folder string
---@return Tokeniser
return function(folder)
  local self = setmetatable({ids = tl.load(folder .. "/vocab.json"), ranks = {}, pieces = {}},
    Tokeniser)
  for piece, id in pairs(self.ids) do self.pieces[id + 1] = piece end
  local file <close> = assert(io.open(folder .. "/merges.txt"))
  local rank = 0
  for pair in file:read("a"):gmatch("[^\r\n]+") do self.ranks[pair], rank = rank, rank + 1 end
  return self
end
