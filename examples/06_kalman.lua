-- A Kalman filter follows a drifting object through space, from noisy readings of its position.
-- usage: tlua examples/06_kalman.lua [STEPS]

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local terminal = require "terminal"
local tl = require "tlua"

local steps = terminal.count(1, "number of steps", 20000, 1)

local TIME_STEP = 0.1
local GUST = 0.01 -- how much the velocity changes in a step, typically
local BLUR = 2 -- and how far a reading is out, along each axis

-- The state is a position and a velocity: x, y, z, then their rates.
local F = tl.eye(6) + TIME_STEP * tl.eye(6, {k = 3}) -- one step of motion
local Q = tl.diag {0, 0, 0, 1, 1, 1} * GUST ^ 2 -- the uncertainty that a step adds
local H = tl.eye(3, 6) -- what the sensor sees
local R = tl.eye(3) * BLUR ^ 2 -- the uncertainty of a reading

tl.seed(1)
local velocities = {3, -1, 2} + GUST * tl.randn(steps, 3):cumsum(1)
local path = TIME_STEP * velocities:cumsum(1)
local readings = path + BLUR * tl.randn(steps, 3)

local x, P = tl.zeros(6), 100 * tl.eye(6) -- the estimate, and its covariance
local Ft, Ht, track = F.T, H.T, tl.zeros(steps, 6)

local start = tl.clock()
for step = 1, steps do
  x, P = F:matmul(x), F:matmul(P):matmul(Ft) + Q -- predict
  local HP = H:matmul(P)
  local K = tl.linalg.solve(HP:matmul(Ht) + R, HP).T -- how far to trust the reading
  x, P = x + K:matmul(readings[step] - H:matmul(x)), P - K:matmul(HP) -- correct
  track[step] = x
end
local seconds = tl.clock() - start

--- The root mean square of the differences from the true path.
---@param positions any a row for each step
---@return number
local function error_of(positions) return math.sqrt((positions - path):square():mean()) end

print(("%d steps, %.2f µs a step"):format(steps, 1e6 * seconds / steps))
print(("error of the readings: %.4f"):format(error_of(readings)))
print(("error of the filter:   %.4f"):format(error_of(track[":, :3"])))
print(("error that it expects: %.4f"):format(math.sqrt(P:get(1, 1))))
