-- The module tlua.nn: layers as plain functions of tensors, a loss, and initial weights.

local classes = require "lib.nn.classes"
local define = require("lib.nn.arguments").define
local images = require "lib.nn.images"
local initialisers = require "lib.nn.initialisers"
local layers = require "lib.nn.layers"
local with_derivative = require "lib.nn.derivatives"

local DRAWN, MOST_AXES = "distribution gain dtype device generator", 16

-- Each function's file, the most arguments that it takes, and its options.
local FUNCTIONS = {
  linear = {layers, 3, ""},
  layer_norm = {layers, 3, "eps"},
  attention = {layers, 3, "mask causal scale"},
  dropout = {layers, 2, "training generator"},
  conv2d = {images, 3, "stride padding dilation groups"},
  max_pool2d = {images, 2, "stride padding"},
  avg_pool2d = {images, 2, "stride padding"},
  embedding = {classes, 2, ""},
  one_hot = {classes, 2, "dtype"},
  cross_entropy = {classes, 2, "reduction"},
  he = {initialisers, MOST_AXES, DRAWN},
  xavier = {initialisers, MOST_AXES, DRAWN},
  init_linear = {initialisers, 2, "init bias " .. DRAWN},
  init_conv2d = {initialisers, 3, "init bias groups " .. DRAWN},
}

local nn = {}
for name, row in pairs(FUNCTIONS) do
  nn[name] = define(name, row[2], row[3], with_derivative(name, row[1][name]))
end
return nn
