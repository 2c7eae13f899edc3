return [[
tl.progress(steps, {label, note, total}) -> iterator
Goes over a count, list or iterator with a bar on a terminal; note() gives text to show beside it.
for i in tl.progress(3, {label = "epoch"}) do tl.ones(i) end
]]
