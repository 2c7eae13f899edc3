"""Workloads that are small programs, with loops, writes and reductions."""

from workload import Workload

STENCIL = Workload(
    "5-point stencil, 10 steps",
    "u: positive float32[rows, columns]",
    {"rows": 1000, "columns": 1000},
    lua="""
        for _ = 1, 10 do
          u["2:-2, 2:-2"] = 0.25 * (u[":-3, 2:-2"] + u["3:, 2:-2"]
                                    + u["2:-2, :-3"] + u["2:-2, 3:"])
        end
        u""",
    numpy="""
        for _ in range(10):
            u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        u""",
    torch="""
        for _ in range(10):
            total = (u[:-2, 1:-1] + u[2:, 1:-1]).add_(u[1:-1, :-2]).add_(u[1:-1, 2:])
            xp.mul(total, 0.25, out=u[1:-1, 1:-1])
        u""",
    jax="""
        def step(_, u):
            total = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
            return u.at[1:-1, 1:-1].set(0.25 * total)
        u = jax.lax.fori_loop(0, 10, step, u)
        u""",
    numexpr="""
        for _ in range(10):
            north, south, west, east = u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]
            u[1:-1, 1:-1] = evaluate('0.25 * (north + south + west + east)')
        u""",
    updates=("u",),
)

# Positions are stored a coordinate to a row, the layout that suits every library best.
N_BODY = Workload(
    "n-body accelerations written out",
    "position: float64[3, bodies]; mass: positive float64[bodies]",
    {"bodies": 1000},
    lua="""
        local offset = position[":, new"] - position[":, :, new"]
        local squared = offset:square():sum(1) + 0.01
        (offset * (mass / (squared * squared:sqrt()))):sum(-1)""",
    numpy="""
        offset = position[:, None] - position[:, :, None]
        squared = xp.einsum('kij,kij->ij', offset, offset) + 0.01
        xp.einsum('kij,ij->ki', offset, mass / (squared * xp.sqrt(squared)))""",
    torch="""
        offset = position[:, None] - position[:, :, None]
        squared = offset.square().sum(0).add_(0.01)
        offset.mul_(mass / squared.sqrt().mul_(squared)).sum(-1)""",
    jax=(
        """
        offset = position[:, None] - position[:, :, None]
        squared = xp.square(offset).sum(0) + 0.01
        (offset * (mass / (squared * xp.sqrt(squared)))).sum(-1)""",
        """
        x, y, z = (row - row[:, None] for row in position)
        squared = x * x + y * y + z * z + 0.01
        pull = mass / (squared * xp.sqrt(squared))
        xp.stack([(offset * pull).sum(-1) for offset in (x, y, z)])""",
    ),
)

MANDELBROT = Workload(
    "Mandelbrot, 20 steps",
    "x0, y0: float64[rows, columns]",
    {"rows": 400, "columns": 600},
    lua="""
        local x, y, count = x0, y0, tl.zeros(x0.shape, {dtype = "int32"})
        for _ = 1, 20 do
          count = count + (x * x + y * y):le(4)
          x, y = x * x - y * y + x0, 2 * x * y + y0
        end
        count""",
    numpy=(
        """
        x, y, count = x0, y0, xp.zeros(x0.shape, dtype=xp.int32)
        for _ in range(20):
            xx, yy = x * x, y * y
            count += xx + yy <= 4
            x, y = xx - yy + x0, 2 * x * y + y0
        count""",
        """
        c = x0 + 1j * y0
        z, count = c.copy(), xp.zeros(x0.shape, dtype=xp.int32)
        for _ in range(20):
            count += abs(z) <= 2
            z *= z
            z += c
        count""",
    ),
    torch="""
        x, y, count = x0, y0, xp.zeros(x0.shape, dtype=xp.int32)
        for _ in range(20):
            xx, yy = x * x, y * y
            count += xx + yy <= 4
            x, y = xx.sub_(yy).add_(x0), xp.addcmul(y0, x, y, value=2)
        count""",
    jax=(
        """
        def step(_, state):
            x, y, count = state
            return x * x - y * y + x0, 2 * x * y + y0, count + (x * x + y * y <= 4)
        jax.lax.fori_loop(0, 20, step, (x0, y0, xp.zeros(x0.shape, xp.int32)))[2]""",
        """
        x, y, count = x0, y0, xp.zeros(x0.shape, xp.int32)
        for _ in range(20):
            x, y, count = x * x - y * y + x0, 2 * x * y + y0, count + (x * x + y * y <= 4)
        count""",
    ),
    numexpr="""
        x, y, count = x0, y0, xp.zeros(x0.shape, dtype=xp.int32)
        for _ in range(20):
            evaluate('count + where(x * x + y * y <= 4, 1, 0)', out=count)
            x, y = evaluate('x * x - y * y + x0'), evaluate('2 * x * y + y0')
        count""",
    ties=1e-4,
)

NEAREST_BY_PRODUCT = "(points @ (-2 * centres.T) + (centres * centres).sum(1)).argmin(1)"

K_MEANS = Workload(
    "k-means assignment",
    "points: float32[count, depth]; centres: float32[clusters, depth]",
    {"count": 50_000, "clusters": 20, "depth": 7},
    lua="(points:matmul(-2 * centres.T) + centres:square():sum(2)):argmin(2)",
    numpy=NEAREST_BY_PRODUCT,
    torch=(NEAREST_BY_PRODUCT, "xp.cdist(points, centres).min(1).indices"),
    jax=(NEAREST_BY_PRODUCT, "xp.square(points[:, None] - centres).sum(-1).argmin(-1)"),
    positions=True,
    ties=1e-4,
)

MLP = Workload(
    "MLP, forward",
    "x: float32[batch, 784]; w1: float32[784, width]; b1: float32[width]; w2: float32[width, 10]",
    {"batch": 250, "width": 250},
    lua="(x:matmul(w1) + b1):relu():matmul(w2)",
    numpy="xp.maximum(x @ w1 + b1, 0) @ w2",
    torch="xp.addmm(b1, x, w1).relu_() @ w2",
)

MATMUL = Workload(
    "matmul, float32, 1000³",
    "a: float32[m, k]; b: float32[k, n]",
    dict.fromkeys("mkn", 1000),
    lua="a:matmul(b)",
    numpy="a @ b",
)

PROGRAMS = [STENCIL, N_BODY, MANDELBROT, K_MEANS, MLP, MATMUL]
