-- Starts jobs of several ranks on this machine.

local process = require "spec.support.process"

local mpi = {}

-- The ranks talk through shared memory. Open MPI leaks by itself, so only the run without it is
-- checked for leaks.
mpi.environment = {OMPI_ALLOW_RUN_AS_ROOT = 1, OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1,
  OMPI_MCA_rmaps_base_oversubscribe = 1, OMPI_MCA_plm = "isolated", OMPI_MCA_pml = "ob1",
  OMPI_MCA_btl = "self,vader", OMPI_MCA_oob_tcp_if_include = "lo", OMPI_MCA_mpi_yield_when_idle = 1,
  OMPI_MCA_odls_base_sigkill_timeout = 0, TLUA_THREADS = false,
  ASAN_OPTIONS = "detect_leaks=0:allocator_may_return_null=1"}

function mpi.launch(ranks, ...)
  return process.run {env = mpi.environment, "mpirun", "--timeout", 120, "-n", ranks, ...}
end

return mpi
