return [[
plot.line([x], y, {title, xlabel, ylabel, label, color, yrange, ylog, size, file, ...}) -> picture
Draws a line, or one for each column of y, in the terminal or to a .png or .svg. NaN leaves a gap.
plot.line({3, 1, 4, 1, 5}, {title = "loss"})

plot.scatter([x], y, {title, label, color, colormap, xrange, yrange, size, file, ...}) -> picture
Draws points. color may give each a class, or a value on a colour scale.
plot.scatter({1, 2, 3}, {2, 1, 3}, {color = {"cat", "dog", "cat"}})

plot.histogram(t, {bins, range, title, label, color, xlog, ylog, size, file, ...}) -> picture
Draws how many of the finite values fall in each bin.
plot.histogram(tl.randn(1000), {bins = 20})

plot.image(t, {title, xlabel, ylabel, colormap, colorrange, size, file, format}) -> picture
Draws a matrix on a colour scale, or a {rows, columns, 3 or 4} image.
plot.image(tl.eye(8), {colormap = "gray"})

plot.figure(layers, {title, xlabel, ylabel, xrange, yrange, xlog, ylog, size, file, ...}) -> picture
Draws lines, scatters and histograms together. A layer is a kind, its data, and its label or color.
plot.figure {{"scatter", {1, 3, 2}, label = "data"}, {"line", {1.5, 2, 2.5}, label = "fit"}}
]]
