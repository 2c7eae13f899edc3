-- Fills a folder with files for a fuzzer to start from: tlua spec/fuzz/write_samples.lua FOLDER

local files = require "spec.support.files"
local process = require "spec.support.process"
local samples = require "spec.fuzz.samples"

local scratch = files.folder()
for name, bytes in pairs(samples(scratch)) do process.write_file(arg[1] .. "/" .. name, bytes) end
scratch:remove()
