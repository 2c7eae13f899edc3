return [[
plot.line([x], y, {title, xlabel, ylabel, file, format, size, xrange, yrange, xlog, ylog, label, color}) -> picture
Draws a line, or one for each column of y, in the terminal or to a .png or .svg file. NaN leaves a gap.
plot.line({3, 1, 4, 1, 5}, {title = "loss"})

plot.scatter([x], y, {title, xlabel, ylabel, file, format, size, xrange, yrange, xlog, ylog, label, color, colormap, colorrange}) -> picture
Draws points. color may give each a class, or a value on a colour scale.
plot.scatter({1, 2, 3}, {2, 1, 3}, {color = {"cat", "dog", "cat"}})

plot.histogram(t, {title, xlabel, ylabel, file, format, size, xrange, yrange, xlog, ylog, label, color, bins, range}) -> picture
Draws how many of the finite values fall in each bin.
plot.histogram(tl.randn(1000), {bins = 20})

plot.image(t, {title, xlabel, ylabel, file, format, size, colormap, colorrange}) -> picture
Draws a matrix on a colour scale, or a {rows, columns, 3 or 4} image.
plot.image(tl.eye(8), {colormap = "gray"})

plot.figure(layers, {title, xlabel, ylabel, file, format, size, xrange, yrange, xlog, ylog, colormap, colorrange}) -> picture
Draws lines, scatters and histograms on one pair of axes. A layer is a kind, its data, and its label, color, bins or range.
plot.figure {{"scatter", {1, 3, 2}, label = "data"}, {"line", {1.5, 2, 2.5}, label = "fit"}}
]]
