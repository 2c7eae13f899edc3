// Runs a launch block by block, and the warps of a block in turn from one barrier to the next.
#include "ptx/machine.h"

#include <fenv.h>

enum { MAX_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

// The registers and local memory of one warp. Like a GPU's, they hold whatever was left in them.
static void *workspace(size_t index, size_t size) {
  static struct {
    void *memory;
    size_t size;
  } workspaces[MAX_WARPS];
  if (workspaces[index].size < size) {
    free(workspaces[index].memory);
    workspaces[index].memory = zeroed(size);
    workspaces[index].size = size;
  }
  return workspaces[index].memory;
}

static void start_warp(Warp *warp, Block *block, uint32_t index, size_t workspace_index) {
  const Launch *launch = block->launch;
  const Program *program = launch->program;
  size_t register_bytes = program->register_count * sizeof(Lanes);
  uint32_t threads = launch->threads - index * WARP_SIZE;
  memset(warp, 0, offsetof(Warp, calls));
  warp->block = block;
  warp->index = index;
  warp->present = threads < WARP_SIZE ? (1U << threads) - 1 : UINT32_MAX;
  warp->constants = program->constants;
  warp->registers = workspace(workspace_index, register_bytes + program->local_bytes * WARP_SIZE);
  warp->local = (uint8_t *)warp->registers + register_bytes;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    warp->position[lane] = launch->kernel->entry;
    warp->registers[REGISTER_THREAD][lane] = index * WARP_SIZE + lane;
    warp->registers[REGISTER_THREAD_COUNT][lane] = launch->threads;
    warp->registers[REGISTER_BLOCK][lane] = block->index;
    warp->registers[REGISTER_BLOCK_COUNT][lane] = launch->blocks;
    warp->registers[REGISTER_LANE][lane] = lane;
    warp->registers[REGISTER_WARP][lane] = index;
  }
}

static void tally(const Instruction *barrier, Warp *warps, uint32_t count) {
  uint32_t ayes = 0, threads = warps->block->launch->threads;
  for (Warp *warp = warps; warp < warps + count; warp++)
    FOR_LANES(lane, warp->present) ayes += predicate(warp, barrier, 2, lane);
  uint32_t result = barrier->variant == TALLY_COUNT ? ayes
                    : barrier->variant == TALLY_ALL ? ayes == threads
                                                    : ayes > 0;
  for (Warp *warp = warps; warp < warps + count; warp++)
    FOR_LANES(lane, warp->present) operand_lanes(warp, barrier, 0)[lane] = result;
}

// Lets the block through if all its threads wait at one barrier. Returns false when it is over.
static bool pass_barrier(Block *block, Warp *warps, uint32_t count) {
  const Warp *first = warps;
  while (first < warps + count && !first->at_barrier) first++;
  if (first == warps + count) return false;
  uint32_t position = first->position[__builtin_ctz(first->at_barrier)];
  const Instruction *barrier = &block->launch->program->code[position - 1];
  for (Warp *warp = warps; warp < warps + count; warp++) {
    FOR_LANES(lane, warp->present) {
      bool has_exited = warp->exited >> lane & 1;
      if (!has_exited && warp->position[lane] == position) continue;
      warp_fault(warp, barrier, lane, CUDA_ERROR_LAUNCH_FAILED,
                 "a divergent barrier: this thread %s",
                 has_exited ? "has exited" : "is at another");
      return false;
    }
    warp->at_barrier = 0;
  }
  if (barrier->variant != TALLY_NONE) tally(barrier, warps, count);
  block->barrier_at = shared_time_advance();
  return true;
}

static void run_block(Block *block) {
  static Warp warps[MAX_WARPS];
  uint32_t count = (block->launch->threads + WARP_SIZE - 1) / WARP_SIZE;
  block->started_at = block->barrier_at = shared_time_advance();
  // A warp that finishes hands its workspace, still in the cache, to the next.
  size_t workspaces_taken = 0;
  for (uint32_t index = 0; index < count && !block->status; index++) {
    start_warp(&warps[index], block, index, workspaces_taken);
    warp_run(&warps[index]);
    workspaces_taken += warps[index].at_barrier != 0;
  }
  while (!block->status && pass_barrier(block, warps, count))
    for (uint32_t index = 0; index < count; index++) warp_run(&warps[index]);
}

uint32_t parameter_offset(const Variable *parameter) {
  return (uint32_t)(parameter->address - PARAMETER_WINDOW);
}

CUresult launch_run(const Launch *launch, const Actor *actor) {
  fenv_t host_environment;
  fegetenv(&host_environment);
  fesetenv(FE_DFL_ENV);
  static Block block;
  block = (Block){.launch = launch, .actor = actor};
  for (; block.index < launch->blocks && !block.status; block.index++) run_block(&block);
  fesetenv(&host_environment);
  return block.status;
}
