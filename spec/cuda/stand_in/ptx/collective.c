// Instructions that the lanes of a warp run together. All the lanes that they name have arrived.
#include "ptx/machine.h"

static Mask members_of(const Warp *warp, const Instruction *instruction, Mask lane) {
  return (Mask)operand_lanes(warp, instruction, instruction->operand_count - 1)[lane];
}

typedef enum { UP, DOWN, BUTTERFLY, INDEX } Shuffle;

// The lane to read, or -1 if it lies outside this lane's segment.
static int source_lane(Shuffle mode, int lane, int distance, uint64_t control) {
  int segment = (int)(control >> 8 & 31), first = lane & segment;
  int limit = first | ((int)(control & 31) & ~segment);
  if (mode == UP) return lane - distance >= limit ? lane - distance : -1;
  int source = mode == DOWN        ? lane + distance
               : mode == BUTTERFLY ? lane ^ distance
                                   : first | (distance & ~segment);
  return source <= limit ? source : -1;
}

static void shuffle(Warp *warp, const Instruction *instruction, Mask mask) {
  Lanes values;
  memcpy(values, operand_lanes(warp, instruction, 1), sizeof values);
  FOR_LANES(lane, mask) {
    int distance = (int)(operand_lanes(warp, instruction, 2)[lane] & 31);
    int source = source_lane(instruction->variant, (int)lane, distance,
                             operand_lanes(warp, instruction, 3)[lane]);
    if (source >= 0 && !((mask & members_of(warp, instruction, lane)) >> source & 1)) {
      warp_fault(warp, instruction, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 "a shuffle reads lane %d, which takes no part in it", source);
      return;
    }
    operand_lanes(warp, instruction, 0)[lane] = values[source >= 0 ? (Mask)source : lane];
    lanes_of(warp, instruction->second_result)[lane] = source >= 0;
  }
}

typedef enum { ALL, ANY, UNIFORM, BALLOT } Vote;

static Mask verdict(Vote vote, Mask ayes, Mask voters) {
  switch (vote) {
  case ALL: return ayes == voters;
  case ANY: return ayes != 0;
  case UNIFORM: return ayes == 0 || ayes == voters;
  default: return ayes;
  }
}

static void vote(Warp *warp, const Instruction *instruction, Mask mask) {
  Mask ayes = 0;
  FOR_LANES(lane, mask) ayes |= (Mask)predicate(warp, instruction, 1, lane) << lane;
  FOR_LANES(lane, mask) {
    Mask voters = mask & members_of(warp, instruction, lane);
    operand_lanes(warp, instruction, 0)[lane] =
        verdict(instruction->variant, ayes & voters, voters);
  }
}

static void synchronise(Warp *warp, const Instruction *instruction, Mask mask) {
  (void)instruction, (void)mask;
  warp->synchronised_at = shared_time_advance();
}

LANEWISE(active_mask, mask)

const Opcode collective_opcodes[] = {
    {"shfl.sync.up", 5, {shuffle}, UP, .flow = FLOW_COLLECTIVE},
    {"shfl.sync.down", 5, {shuffle}, DOWN, .flow = FLOW_COLLECTIVE},
    {"shfl.sync.bfly", 5, {shuffle}, BUTTERFLY, .flow = FLOW_COLLECTIVE},
    {"shfl.sync.idx", 5, {shuffle}, INDEX, .flow = FLOW_COLLECTIVE},
    {"vote.sync.all", 3, {vote}, ALL, .flow = FLOW_COLLECTIVE},
    {"vote.sync.any", 3, {vote}, ANY, .flow = FLOW_COLLECTIVE},
    {"vote.sync.uni", 3, {vote}, UNIFORM, .flow = FLOW_COLLECTIVE},
    {"vote.sync.ballot", 3, {vote}, BALLOT, .flow = FLOW_COLLECTIVE},
    {"bar.warp.sync", 1, {synchronise}, .flow = FLOW_COLLECTIVE},
    {"activemask", 1, .run = {active_mask}},
    {0},
};
