/* Shares out a machine's cores among the ranks that run on it. */
#include "library.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_bound_by_default(void) {
  static const char *const choices[] = {"OMPI_MCA_hwloc_base_binding_policy",
                                        "OMPI_MCA_hwloc_base_cpu_list",
                                        "OMPI_MCA_hwloc_base_cpu_set",
                                        "OMPI_MCA_rmaps_base_mapping_policy",
                                        "OMPI_MCA_orte_rankfile",
                                        "OMPI_MCA_rmaps_rank_file_path"};
  for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
    if (getenv(choices[i])) return false;
  return getenv("OMPI_MCA_orte_bound_at_launch");
}

/* Unless told otherwise, mpirun binds each of one or two ranks to a single core, and the others
 * would lie idle. Such a rank takes the cores that the launcher has. */
static void unbind(cpu_set_t *own, int neighbours) {
  cpu_set_t all;
  if (!is_bound_by_default() || sched_getaffinity(getppid(), sizeof all, &all) != 0) return;
  if (CPU_COUNT(&all) <= neighbours * CPU_COUNT(own)) return;
  if (sched_setaffinity(0, sizeof all, &all) == 0) *own = all;
}

/* Each core counts equally for the ranks that may run on it. */
static double share_of(const cpu_set_t *own, MPI_Comm machine) {
  int uses[CPU_SETSIZE], users[CPU_SETSIZE];
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; core++) uses[core] = CPU_ISSET(core, own) != 0;
  tlua_mpi.Allreduce(uses, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (uses[core]) share += 1.0 / users[core];
  return share;
}

void tlua_share_cores(bool may_unbind) {
  const double rounding = 1e-6;
  MPI_Comm machine;
  int neighbours;
  cpu_set_t own;
  tlua_mpi.Comm_split_type(tlua_mpi.ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  tlua_mpi.Comm_size(machine, &neighbours);
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  if (may_unbind) unbind(&own, neighbours);
  int threads = (int)(share_of(&own, machine) + rounding), allowed = tl_threads();
  tlua_mpi.Comm_free(&machine);
  const char *chosen = getenv("TLUA_THREADS");
  if (chosen && chosen[0]) return;
  /* Fewer threads than cores mean a container's quota, which its ranks share too. */
  if (allowed < CPU_COUNT(&own) && allowed / neighbours < threads) threads = allowed / neighbours;
  tl_set_threads(threads > 1 ? threads : 1);
}
