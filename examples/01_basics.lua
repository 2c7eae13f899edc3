-- A first tour: making tensors, broadcasting, slicing, reducing and fusion.

local tl = require "tlua"

---@param title string
---@param value any
local function show(title, value)
  print(("-- %s\n%s\n"):format(title, value))
end

local a = tl.range(12):reshape(3, 4)
show("The numbers 1 to 12, in three rows", a)

-- Operators act on each element. An operand with fewer axes is repeated to fit.
show("A row added to each of them", a + tl.tensor{10, 20, 30, 40})

-- Positions count from 1, ranges include both ends, and -1 is the last.
show("Row 2", a[2])
show("The last two columns, upside down", a["::-1, -2:"])
show("One element, as a Lua number", a[{2, 3}])

-- A slice is a view: writing to it writes to the tensor.
a["2:3, ::2"] = 0
show("After zeroing every other column of rows 2 and 3", a)

-- A reduction covers one axis, or all of them.
show("The sum of each column", a:sum(1))
show("The sum of everything", a:sum())
show("Each column, standardised", (a - a:mean(1)) / a:std(1))

-- Comparisons are methods, and give masks.
show("How many elements exceed 5", a:gt(5):sum())
show("The even elements, and -1 elsewhere", tl.where((a % 2):eq(0), a, -1))

-- A large expression waits until its values are needed, then runs in one pass, with no temporaries.
local x = tl.linspace(0, 1, 1000001)
local circle = (1 - x * x):sqrt()
show("How tlua will compute a quarter circle", tl.explain(circle))
show("Four times the area under it", ("%.5f"):format(4 * circle:mean()))
