-- Finds clusters in a table with k-means, and plots them on its two principal components.
-- usage: tlua examples/07_clusters.lua [TABLE [CLUSTERS [PLOT.png]]]
-- With no table, or with "", it makes one up.

package.path = (arg[0]:match(".*/") or "") .. "?.lua;" .. package.path
local plot = require "tlua.plot"
local terminal = require "terminal"
local tl = require "tlua"

local STARTS, MOST_STEPS = 8, 200

local clusters = terminal.count(2, "number of clusters", 3, 1)
tl.seed(1)

--- Saves the measurements of three kinds of seed, 60 of each.
---@return string path
local function made_up_table()
  local kinds = tl.tensor {{5, 2, 30, 11}, {7, 4, 55, 12}, {10, 3, 40, 15}}
  local seeds = kinds:repeat_each(60, 1) + tl.randn(180, 4) * {0.4, 0.2, 3, 0.4}
  local path = os.tmpname()
  tl.save(path, seeds, {format = "csv", columns = {"length", "width", "mass", "water"}})
  return path
end

--- The table's complete rows, and its names. Columns of text are left out.
---@param path string
---@return any rows
---@return string[]? names
local function read(path)
  local is_read, rows, names = pcall(tl.load, path, {format = "csv", text = true})
  if not is_read then terminal.fail("%s", rows) end
  if rows.shape[2] < 2 then terminal.fail("%s needs two columns of numbers or more", path) end
  local complete = rows[rows:isfinite():all(2)]
  if #complete < #rows then print(("left out %d incomplete rows"):format(#rows - #complete)) end
  if #complete < math.max(clusters, 2) then terminal.fail("%s has too few complete rows", path) end
  return complete, names
end

--- The mean of each cluster's rows, and how many it has.
local function means_of(rows, labels)
  local sums = tl.zeros(clusters, rows.shape[2]):index_add_(labels, rows, 1)
  local counts = tl.zeros(clusters):index_add_(labels, tl.ones(#rows), 1)
  return sums / counts:maximum(1)[":, new"], counts
end

--- Starts from centres that lie far apart (k-means++), and moves each to its points' mean.
---@param points any a tensor with a row for each
---@return any labels
---@return number spread the sum of squared distances to the centres
local function k_means(points)
  local centres, distances = tl.zeros(clusters, points.shape[2]), tl.ones(#points)
  for i = 1, clusters do
    centres[i] = points[tl.multinomial(distances + 1e-12, 1):item()]
    local to_newest = (points - centres[i]):square():sum(2)
    distances = i == 1 and to_newest or distances:minimum(to_newest)
  end
  local labels
  for _ = 1, MOST_STEPS do
    local nearest = (centres:square():sum(2) - 2 * points:matmul(centres.T)):argmin(2)
    if nearest == labels then break end
    labels, centres = nearest, means_of(points, nearest)
  end
  return labels, (points - centres[labels]):square():sum()
end

local path = arg[1] ~= "" and arg[1] or made_up_table()
local rows, names = read(path)
if path ~= arg[1] then os.remove(path) end

-- Each column is scaled to the same spread, so that its unit does not matter.
local deviations = rows:std(1)
local points = (rows - rows:mean(1)) / tl.where(deviations:gt(0), deviations, 1)

local labels, least = nil, math.huge
for _ = 1, STARTS do
  local found, spread = k_means(points)
  if spread < least then labels, least = found, spread end
end

local means, counts = means_of(rows, labels)
print(("%d rows of %s"):format(#rows, names and table.concat(names, ", ") or "numbers"))
for i = 1, clusters do
  local figures = {}
  for value in means[i]:elements() do figures[#figures + 1] = ("%.4g"):format(value) end
  local place = counts[i] > 0 and " around " .. table.concat(figures, ", ") or ""
  print(("cluster %d: %d rows%s"):format(i, counts[i], place))
end

-- The principal components are the eigenvectors of the covariance, which come smallest first.
local variances, directions = tl.linalg.eigh(points.T:matmul(points) / #points)
local projected = points:matmul(directions[":, -1:-2:-1"])
local shares = 100 * variances / math.max(variances:sum(), 1e-300)
print(("the components explain %.1f%% and %.1f%% of the variance"):format(shares[-1], shares[-2]))

local is_drawn, problem = pcall(plot.scatter, projected[":, 1"], projected[":, 2"], {
  color = labels, xlabel = "first component", ylabel = "second component", file = arg[3],
})
if not is_drawn then terminal.fail("%s", problem) end
