// Runs one warp. Lanes at the same instruction run as a group. The group deepest in calls, and then
// earliest in the code, goes first, which brings lanes together again after they diverge.
#include "ptx/machine.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
  Mask mask;
  uint32_t position;
  uint32_t meeting; // The next position at which other lanes wait.
} Group;

void warp_fault(Warp *warp, const Instruction *instruction, Mask lane, CUresult status,
                const char *format, ...) {
  Block *block = warp->block;
  if (block->status) return;
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  record_fault("kernel %.200s, PTX line %u, block %u, thread %u: %s", block->launch->kernel->name,
               instruction->line, block->index, warp->index * WARP_SIZE + lane, message);
  block->status = status;
}

static Mask runnable(const Warp *warp) {
  return warp->present & ~(warp->exited | warp->at_barrier | warp->at_collective);
}

static uint64_t rank_of(const Warp *warp, Mask lane) {
  return (uint64_t)(MAX_CALL_DEPTH - warp->depth[lane]) << 32 | warp->position[lane];
}

// Lanes that wait at a collective join the group that reaches them, and try again.
static Group next_group(Warp *warp) {
  uint64_t best = UINT64_MAX;
  FOR_LANES(lane, runnable(warp)) {
    if (rank_of(warp, lane) < best) best = rank_of(warp, lane);
  }
  Group group = {.position = (uint32_t)best, .meeting = UINT32_MAX};
  FOR_LANES(lane, runnable(warp) | warp->at_collective) {
    uint32_t position = warp->position[lane];
    if (position == group.position) group.mask |= 1U << lane;
    if (position > group.position && position < group.meeting) group.meeting = position;
  }
  warp->at_collective &= ~group.mask;
  return group;
}

static void move_lanes(Warp *warp, Mask mask, uint32_t position) {
  FOR_LANES(lane, mask) warp->position[lane] = position;
}

static Mask guarded(const Warp *warp, const Instruction *instruction, Mask mask) {
  if (instruction->guard == REGISTER_SINK) return mask;
  const uint64_t *guards = lanes_of(warp, instruction->guard);
  Mask set = 0;
  for (int lane = WARP_SIZE - 1; lane >= 0; lane--) set = set << 1 | (guards[lane] & 1);
  return mask & (instruction->guard_negated ? ~set : set);
}

static void call(Warp *warp, const Instruction *code, uint32_t position, Mask lane) {
  bool refused = warp->depth[lane] == MAX_CALL_DEPTH;
  for (int level = 0; level < warp->depth[lane]; level++)
    refused |= code[warp->calls[lane][level]].target == code[position].target;
  if (refused) {
    warp_fault(warp, &code[position], lane, CUDA_ERROR_NOT_SUPPORTED,
               "the stand-in cannot run recursion, or calls this deep");
    return;
  }
  warp->calls[lane][warp->depth[lane]++] = position;
  warp->position[lane] = code[position].target;
}

static void leave_routine(Warp *warp, Mask lane) {
  if (warp->depth[lane] == 0)
    warp->exited |= 1U << lane;
  else
    warp->position[lane] = warp->calls[lane][--warp->depth[lane]] + 1;
}

static void gather(Warp *warp, const Instruction *instruction, uint32_t position, Mask mask) {
  const uint64_t *members = operand_lanes(warp, instruction, instruction->operand_count - 1);
  Mask named = 0;
  FOR_LANES(lane, mask) {
    named |= (Mask)members[lane];
    if (!(members[lane] >> lane & 1))
      warp_fault(warp, instruction, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 "a shuffle or vote leaves its own lane out of its mask");
  }
  if (named & warp->present & ~mask) {
    move_lanes(warp, mask, position);
    warp->at_collective |= mask;
  } else {
    instruction->run(warp, instruction, mask);
  }
}

// The lanes have already been moved past the instruction.
static void transfer(Warp *warp, const Instruction *code, uint32_t position, Mask mask) {
  const Instruction *instruction = &code[position];
  switch ((Flow)instruction->flow) {
  case FLOW_BRANCH: move_lanes(warp, mask, instruction->target); break;
  case FLOW_CALL: FOR_LANES(lane, mask) call(warp, code, position, lane); break;
  case FLOW_RETURN: FOR_LANES(lane, mask) leave_routine(warp, lane); break;
  case FLOW_EXIT: warp->exited |= mask; break;
  case FLOW_BARRIER: warp->at_barrier |= mask; break;
  default: gather(warp, instruction, position, mask); break;
  }
}

static inline void compute(Warp *warp, const Instruction *instruction, Mask mask) {
  if (instruction->rounding != FE_TONEAREST) fesetround(instruction->rounding);
  instruction->run(warp, instruction, mask);
  if (instruction->rounding != FE_TONEAREST) fesetround(FE_TONEAREST);
}

static void run_group(Warp *warp, Group group) {
  const Instruction *code = warp->block->launch->program->code;
  bool is_alone = group.mask == (runnable(warp) | warp->at_collective);
  uint32_t position = group.position;
  while (position != group.meeting && !warp->block->status) {
    const Instruction *instruction = &code[position++];
    Mask mask = guarded(warp, instruction, group.mask);
    if (!mask) continue;
    if (instruction->flow == FLOW_NEXT) {
      compute(warp, instruction, mask);
    } else if (instruction->flow == FLOW_BRANCH && is_alone && mask == group.mask) {
      position = instruction->target;
    } else {
      move_lanes(warp, group.mask, position);
      transfer(warp, code, position - 1, mask);
      return;
    }
  }
  move_lanes(warp, group.mask, position);
}

void warp_run(Warp *warp) {
  while (runnable(warp) && !warp->block->status) run_group(warp, next_group(warp));
  if (!warp->at_collective) return;
  Mask lane = __builtin_ctz(warp->at_collective);
  warp_fault(warp, &warp->block->launch->program->code[warp->position[lane]], lane,
             CUDA_ERROR_ILLEGAL_INSTRUCTION, "a shuffle or vote names a lane that %s",
             warp->exited ? "has exited" : "waits elsewhere");
}

static void trap(Warp *warp, const Instruction *instruction, Mask mask) {
  warp_fault(warp, instruction, __builtin_ctz(mask), CUDA_ERROR_LAUNCH_FAILED, "it trapped");
}

const Opcode flow_opcodes[] = {
    {"bra", 0, .flow = FLOW_BRANCH},
    {"call", 0, .flow = FLOW_CALL},
    {"ret", 0, .flow = FLOW_RETURN},
    {"exit", 0, .flow = FLOW_EXIT},
    {"bar.sync", 1, .flow = FLOW_BARRIER},
    {"barrier.sync", 1, .flow = FLOW_BARRIER},
    {"barrier.sync.aligned", 1, .flow = FLOW_BARRIER},
    {"bar.red.popc", 3, .variant = TALLY_COUNT, .flow = FLOW_BARRIER},
    {"bar.red.and", 3, .variant = TALLY_ALL, .flow = FLOW_BARRIER},
    {"bar.red.or", 3, .variant = TALLY_ANY, .flow = FLOW_BARRIER},
    {"trap", 0, .run = {trap}},
    {0},
};
