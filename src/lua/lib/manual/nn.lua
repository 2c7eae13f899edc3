return [[
nn.linear(x, weight, [bias]) -> tensor
The product of x {..., inputs} and a weight {inputs, outputs}, plus a bias {outputs}.
nn.linear(tl.ones(2, 3), tl.ones(3, 4), tl.zeros(4))

nn.conv2d(x, weight, [bias], {stride, padding, dilation, groups}) -> tensor
Slides filters {outputs, channels, height, width} over images {batch, channels, height, width}.
nn.conv2d(tl.ones(1, 2, 4, 4), tl.ones(3, 2, 3, 3), {padding = 1})

nn.max_pool2d(x, size, {stride, padding}) -> tensor
The largest value in each window of each image's channels. The stride defaults to the size.
nn.max_pool2d(tl.range(16):reshape(1, 1, 4, 4), 2)

nn.avg_pool2d(x, size, {stride, padding}) -> tensor
The mean of each window, in which the padding counts as zeros.
nn.avg_pool2d(tl.range(16):reshape(1, 1, 4, 4), 2)

nn.layer_norm(x, [weight], [bias], {eps}) -> tensor
Gives the last axis, or the weight's axes, mean 0 and variance 1; then scales and shifts.
nn.layer_norm(tl.tensor {1.0, 2, 6}, tl.ones(3), tl.zeros(3))

nn.embedding(weight, positions) -> tensor
The weight's row at each position, counted from 1.
nn.embedding(tl.eye(3), {3, 1})

nn.attention(q, k, v, {mask, causal, scale}) -> tensor
For each query, the values averaged by the softmax of its scaled products with the keys.
nn.attention(tl.randn(3, 4), tl.randn(3, 4), tl.eye(3), {causal = true})

nn.dropout(x, p, {training, generator}) -> tensor
Zeroes each element with probability p, and scales up the rest. With training = false, gives x.
nn.dropout(tl.ones(8), 0.5)

nn.one_hot(labels, classes, {dtype}) -> tensor
Adds an axis of classes, with a 1 at each label. Classes count from 1.
nn.one_hot({3, 1}, 3)

nn.cross_entropy(logits, labels, {reduction}) -> any
The mean loss of logits {..., classes}, for labels counted from 1 or for probabilities.
nn.cross_entropy({{2.0, 0, 0}, {0, 0, 5.0}}, {1, 3})

nn.he(shape, {distribution, gain, dtype, device, generator}) -> tensor
Random weights of variance 2 / inputs, for a layer that relu follows.
nn.he {3, 4, dtype = "float32"}

nn.xavier(shape, {distribution, gain, dtype, device, generator}) -> tensor
Random weights of variance 2 / (inputs + outputs), also known as Glorot's.
nn.xavier {3, 4, distribution = "uniform"}

nn.init_linear(inputs, outputs, {init, bias, gain, dtype, device, generator, ...}) -> table
A weight and a zero bias for linear. init is "he" or "xavier".
nn.init_linear(3, 2, {dtype = "float32"}).weight

nn.init_conv2d(channels, outputs, size, {init, bias, groups, dtype, device, ...}) -> table
A weight and a zero bias for conv2d.
nn.init_conv2d(1, 2, 3).weight
]]
