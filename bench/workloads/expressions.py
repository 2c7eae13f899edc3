"""Workloads of several ops, as they appear in one line or a few of a user's program."""

from workload import Workload

from .single import K, M, formula, sized

GELU = "0.5 * x * (1 + {tanh}(0.7978845608 * (x + 0.044715 * x * x * x)))"

# The peers' fastest distances come from a matrix product.
DISTANCES_BY_PRODUCT = """
    squares = x @ (-2 * y.T)
    squares += (x * x).sum(1)[:, None]
    squares += (y * y).sum(1)
    xp.sqrt(xp.maximum(squares, 0))"""

# fmt: off
EXPRESSIONS = [
    *formula("a*b + c*d", "a, b, c, d: T[n]", {"float32": [100 * K, 10 * M], "float64": [2 * M]},
             "a * b + c * d"),
    *formula("polynomial", "x: T[n]", {"float32": [2 * M], "float64": [100 * K]},
             "((0.3 * x - 1.2) * x + 0.7) * x + 2.5"),
    *sized("GELU written out", "x: T[n]", {"float32": [2 * M]},
           GELU.format(tanh="tl.tanh"), GELU.format(tanh="xp.tanh"),
           numexpr=f"evaluate({GELU.format(tanh='tanh')!r})"),
    Workload(
        "normalise a uint8 image",
        "image: uint8[height, width, 3]; mean, deviation: positive float32[3]",
        {"height": 800, "width": 1200},
        '(image:astype("float32") / 255 - mean) / deviation',
        "(image.astype(xp.float32) / 255 - mean) / deviation",
        torch="image.float().div_(255).sub_(mean).div_(deviation)",
        numexpr="evaluate('(image / 255.0 - mean) / deviation')",
    ),
    Workload(
        "standardise columns", "x: float64[rows, columns]", {"rows": 40 * K, "columns": 50},
        "(x - x:mean(1)) / x:std(1)",
        "(x - x.mean(0)) / x.std(0)",
        torch=("(x - x.mean(0)).div_(x.std(0, correction=0))", """
            centred = x - x.mean(0)
            centred.div_(centred.square().mean(0).sqrt())"""),
        numexpr="""
            mean, deviation = x.mean(0), x.std(0)
            evaluate('(x - mean) / deviation')""",
    ),
    Workload(
        "pairwise distances", "x: float32[rows, depth]; y: float32[columns, depth]",
        {"rows": 1500, "columns": 700, "depth": 14},
        """
            local lengths = x:square():sum(2)[":, new"] + y:square():sum(2)
            (lengths - 2 * x:matmul(y.T)):relu():sqrt()""",
        DISTANCES_BY_PRODUCT,
        torch="xp.cdist(x, y)",
        jax=(DISTANCES_BY_PRODUCT, "xp.sqrt(xp.square(x[:, None] - y).sum(-1))"),
    ),
    *sized(
        "softmax", "x: T[rows, columns]", {"float32": [2 * M]},
        "x:softmax()",
        """
            weights = xp.exp(x - x.max(-1, keepdims=True))
            weights /= weights.sum(-1, keepdims=True)
            weights""",
        torch="xp.softmax(x, -1)",
        jax="jax.nn.softmax(x)",
    ),
    Workload(
        "layer norm", "x: float32[rows, columns]; gain, bias: float32[columns]",
        {"rows": 2600, "columns": 770},
        """
            local mean, variance = x:mean{-1, keepdims = true}, x:var{-1, keepdims = true}
            (x - mean) * (variance + 1e-5):rsqrt() * gain + bias""",
        """
            centred = x - x.mean(-1, keepdims=True)
            variance = (centred * centred).mean(-1, keepdims=True)
            centred * (variance + 1e-5) ** -0.5 * gain + bias""",
        torch="xp.nn.functional.layer_norm(x, gain.shape, gain, bias)",
        numexpr="""
            mean, scale = x.mean(-1, keepdims=True), (x.var(-1, keepdims=True) + 1e-5) ** -0.5
            evaluate('(x - mean) * scale * gain + bias')""",
    ),
    *sized(
        "Adam update written out", "weights, gradient, first: T[n]; second: positive T[n]",
        {"float32": [2 * M]},
        """
            first:assign(0.9 * first + 0.1 * gradient)
            second:assign(0.999 * second + 0.001 * gradient * gradient)
            weights:sub_(0.01 * first / (second:sqrt() + 1e-8))""",
        """
            first *= 0.9
            first += 0.1 * gradient
            second *= 0.999
            second += 0.001 * gradient * gradient
            weights -= 0.01 * first / (xp.sqrt(second) + 1e-8)
            weights""",
        torch="""
            first.lerp_(gradient, 0.1)
            second.mul_(0.999).addcmul_(gradient, gradient, value=0.001)
            weights.addcdiv_(first, second.sqrt().add_(1e-8), value=-0.01)""",
        numexpr="""
            evaluate('0.9 * first + 0.1 * gradient', out=first)
            evaluate('0.999 * second + 0.001 * gradient * gradient', out=second)
            evaluate('weights - 0.01 * first / (sqrt(second) + 1.0e-8)', out=weights)""",
        updates=("weights", "first", "second"),
    ),
]
# fmt: on
