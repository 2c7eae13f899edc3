return [[
mpi.rank() -> integer
This process's number in the job, from 1 to mpi.size().
if mpi.rank() == 1 then print("only once") end

mpi.size() -> integer
How many ranks the job has: the N of mpirun -n N, or 1 without mpirun.
mpi.size()

mpi.barrier()
Waits until every rank has called it.
mpi.barrier()

mpi.allreduce(data, {op}) -> data
Combines the ranks' tensors, numbers or tables of them by "sum", "mean", "prod", "min" or "max".
mpi.allreduce({w = tl.ones(3), loss = 0.5}, "mean")

mpi.allreduce_(data, {op}) -> data
The same as allreduce, but writes the results into the value's own tensors and tables.
mpi.allreduce_(tl.ones(3), "max")

mpi.broadcast(data, {root, device}) -> data
Gives every rank a copy of the root's value. The root is rank 1 by default; the others may pass nil.
mpi.broadcast {seed = 7, w = tl.rand(3)}

mpi.broadcast_(data, {root}) -> data
Overwrites each rank's tensors and tables with the root's, which have the same keys and shapes.
mpi.broadcast_ {w = tl.rand(3)}

mpi.gather(data, {root}) -> data
Joins the ranks' tensors along axis 1, and their numbers in a list, on all ranks or on a root alone.
mpi.gather(tl.ones(mpi.rank(), 2), {root = 1})

mpi.scatter(data, {root, device}) -> data
Deals out the rows of the root's tensors, in runs that are as even as can be.
mpi.scatter(tl.range(10))

mpi.exchange(data, {to, from, device}) -> data
Sends the value to one rank, and gives what another sent. At an edge, leave `to` or `from` out.
mpi.exchange(tl.ones(3), {to = mpi.size() + 1 - mpi.rank(), from = mpi.size() + 1 - mpi.rank()})
]]
