return [[
tl.linalg.solve(a, b) -> x
Solves a x = b, where b is a vector or a stack of matrices. A singular a is an error.
tl.linalg.solve({{2, 1}, {1, 3}}, {3, 5})

tl.linalg.solve_triangular(a, b, {upper, unit_diagonal}) -> x
Solves a x = b, reading only the triangle of a that `upper` names.
tl.linalg.solve_triangular({{2, 0}, {1, 3}}, {2, 7}, {upper = false})

tl.linalg.lstsq(a, b, {rtol}) -> x, residuals, rank, values
The shortest least-squares x, its sums of squared residuals, and a's rank and singular values.
tl.linalg.lstsq({{1, 1}, {1, 2}, {1, 3}}, {1, 2, 2})

tl.linalg.inv(a) -> tensor
The inverse. A singular matrix is an error.
tl.linalg.inv{{2, 1}, {1, 3}}

tl.linalg.pinv(a, {rtol}) -> tensor
The pseudo-inverse, leaving out singular values up to rtol times the largest.
tl.linalg.pinv{{1, 2}, {2, 4}, {3, 6}}

tl.linalg.det(a) -> number or tensor
The determinant.
tl.linalg.det{{2, 1}, {1, 3}}

tl.linalg.slogdet(a) -> sign, logarithm
The determinant's sign and the logarithm of its magnitude, which cannot overflow.
tl.linalg.slogdet(tl.eye(400) * 10)

tl.linalg.cholesky(a, {upper}) -> tensor
The lower or upper Cholesky factor of a positive definite matrix, from that triangle.
tl.linalg.cholesky{{4, 2}, {2, 10}}

tl.linalg.qr(a, {mode}) -> q, r
Orthonormal columns and an upper triangle. The mode is "reduced", or "complete" for a square q.
tl.linalg.qr{{3, 1}, {4, 2}, {0, 5}}

tl.linalg.eigh(a) -> values, vectors
A symmetric matrix's eigenvalues, ascending, and eigenvectors as columns, from its lower triangle.
tl.linalg.eigh{{2, 1}, {1, 2}}

tl.linalg.eigvalsh(a) -> tensor
A symmetric matrix's eigenvalues, ascending, from its lower triangle.
tl.linalg.eigvalsh{{2, 1}, {1, 2}}

tl.linalg.svd(a, {full_matrices}) -> u, values, vt
The singular value decomposition. u and vt are square unless full_matrices is false.
tl.linalg.svd(tl.rand(5, 2), {full_matrices = false})

tl.linalg.svdvals(a) -> tensor
The singular values, descending.
tl.linalg.svdvals{{3, 0}, {4, 5}}

tl.linalg.matrix_rank(a, {rtol}) -> number or tensor
How many singular values exceed rtol times the largest.
tl.linalg.matrix_rank{{1, 2}, {2, 4}}

tl.linalg.matrix_norm(a, {ord, keepdims}) -> number or tensor
The norm of order "fro" (the default), "nuc", or plus or minus 1, 2 or math.huge.
tl.linalg.matrix_norm({{1, 2}, {3, 4}}, {ord = 1})

tl.linalg.vector_norm(t, {ord, axis, keepdims}) -> number or tensor
The same as tl.norm.
tl.linalg.vector_norm{3, 4}

tl.linalg.matrix_power(a, n) -> tensor
The product of n copies of a matrix, or of its inverse if n is negative.
tl.linalg.matrix_power({{1, 1}, {1, 0}}, 10)

tl.linalg.matrix_transpose(a) -> tensor
A view with the last two axes swapped, as a.mT is.
tl.linalg.matrix_transpose{{1, 2}, {3, 4}}

tl.linalg.diagonal(a, {offset}) -> tensor
A view of each matrix's diagonal, or of one above or below it.
tl.linalg.diagonal({{1, 2}, {3, 4}}, {offset = 1})

tl.linalg.trace(a, {offset, dtype}) -> number or tensor
The sum of each matrix's diagonal.
tl.linalg.trace{{1, 2}, {3, 4}}

tl.linalg.cross(a, b, {axis}) -> tensor
The cross product of vectors of three, along the last axis by default.
tl.linalg.cross({1, 0, 0}, {0, 1, 0})
]]
