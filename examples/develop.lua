-- The script that examples/darkroom.c runs. The whole of it is one pass over the frame.

local WHITE = 16383
local BALANCE = tl.tensor {2.0, 1.0, 1.6, dtype = "float32"} / WHITE

-- Each row gives one colour of the picture from the camera's three.
local MATRIX = tl.tensor({
  {1.66, -0.55, -0.11},
  {-0.18, 1.52, -0.34},
  {0.03, -0.49, 1.46},
}, {dtype = "float32"})

---@param raw tlua.Tensor uint16 {height, width, 3}
---@param picture tlua.Tensor uint8, of the same shape
function _G.develop(raw, picture)
  local linear = 0
  for colour = 1, 3 do
    local balanced = raw[{tl.ellipsis, {colour}}]:astype("float32") * BALANCE[colour]
    linear = linear + balanced * MATRIX[{{}, colour}]
  end
  picture:assign((linear:clip(0, 1) ^ (1 / 2.2) * 255 + 0.5):astype("uint8"))
end
