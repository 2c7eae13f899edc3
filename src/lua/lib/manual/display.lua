return [[
tl.progress(steps, {label, note, total}) -> iterator
Counts from 1 to a number, or goes over a list, tensor or iterator, with a bar on the standard error if that is a terminal. note is a function that gives text to show.
for i in tl.progress(3, {label = "epoch"}) do tl.ones(i) end
]]
