// Decoded instructions, and the state of the warps that run them.
//
// A register holds 64 bits for each lane. Bits above an instruction's type are left as they fall,
// so whoever reads a register extends it from the type that it wants.
#ifndef STAND_IN_MACHINE_H
#define STAND_IN_MACHINE_H

#include "ptx/program.h"

typedef uint32_t Mask;

// The index of a register, or the complement of the index of a constant.
typedef int32_t Operand;

enum {
  REGISTER_SINK,
  REGISTER_CARRY,
  REGISTER_THREAD,
  REGISTER_THREAD_COUNT,
  REGISTER_BLOCK,
  REGISTER_BLOCK_COUNT,
  REGISTER_LANE,
  REGISTER_WARP,
  FIXED_REGISTERS,
};

// Each space has its own window of generic addresses, so converting an address changes nothing.
// Every shared array has a slot to itself, which keeps an overrun out of its neighbour.
enum {
  WINDOW_BITS = 28,
  SHARED_WINDOW = 1 << WINDOW_BITS,
  LOCAL_WINDOW = 2 << WINDOW_BITS,
  PARAMETER_WINDOW = 3 << WINDOW_BITS,
  SHARED_SLOT_BITS = 18,
};

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAMETER } Space;
typedef enum { KIND_INTEGER, KIND_SINGLE, KIND_DOUBLE, KIND_HALF, KIND_BRAIN } Kind;
typedef enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8 } Order;

typedef enum {
  FLOW_NEXT,
  FLOW_BRANCH,
  FLOW_CALL,
  FLOW_RETURN,
  FLOW_EXIT,
  FLOW_BARRIER,
  FLOW_COLLECTIVE, // Waits for the lanes that its last operand names.
} Flow;

typedef struct {
  const char *name;
  Kind kind;
  int bits;
  uint64_t mask;
  uint64_t sign; // The sign bit of a signed integer, or 0.
} Type;

// What a barrier reports about the predicates that the threads bring to it.
typedef enum { TALLY_NONE, TALLY_COUNT, TALLY_ALL, TALLY_ANY } Tally;

typedef struct Warp Warp;
typedef void Handler(Warp *warp, const Instruction *instruction, Mask mask);

enum { MAX_OPERANDS = 6, MAX_CALL_DEPTH = 8 };

struct Instruction {
  Handler *run;
  const Type *type;
  const Type *source_type; // The second type, of cvt and set. Otherwise the same as `type`.
  int64_t offset;          // Added to `address`.
  Operand operands[MAX_OPERANDS];
  Operand address;
  Operand second_result; // The p of d|p.
  Operand guard;         // REGISTER_SINK if there is none.
  uint32_t target;       // An instruction's index.
  uint32_t line;
  uint16_t rounding; // As in fenv.h.
  uint8_t operand_count;
  uint8_t negated; // A bit for each operand written with "!".
  uint8_t flow;
  uint8_t space;
  uint8_t variant;
  uint8_t comparison; // The orders that make it true.
  bool guard_negated;
  bool rounds_to_integer;
  bool flushes;
  bool saturates;
};

// An instruction's name, without its types and the modifiers that Instruction has fields for.
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): rows read best in this order.
  const char *name;
  int operand_count; // Not counting an address. VECTOR_OPERANDS stands for any number.
  Handler *run[KIND_DOUBLE + 1];
  int variant;
  Flow flow;
  bool has_address;
} Opcode;

enum { VECTOR_OPERANDS = -1 };

// Each list ends with a nameless row.
extern const Opcode integer_opcodes[], bit_opcodes[], real_opcodes[], convert_opcodes[],
    compare_opcodes[], access_opcodes[], collective_opcodes[], flow_opcodes[];

// Copies `target` bytes of local memory from the address in operand 1 to that in operand 0.
Handler copy_argument;

typedef struct {
  const Launch *launch;
  const Actor *actor;
  uint32_t index;
  CUresult status;
  uint64_t started_at; // Times are from shared_time_advance.
  uint64_t barrier_at;
} Block;

struct Warp {
  Block *block;
  Lanes *registers;
  Lanes *constants;
  uint8_t *local; // Program.local_bytes for each lane.
  uint32_t index;
  Mask present;
  Mask exited;
  Mask at_barrier;
  Mask at_collective;
  uint64_t synchronised_at;
  uint32_t position[WARP_SIZE];
  uint8_t depth[WARP_SIZE];
  uint32_t calls[WARP_SIZE][MAX_CALL_DEPTH];
};

// NOLINTBEGIN(bugprone-macro-parentheses): the macro declares `lane`.
#define FOR_LANES(lane, mask) \
  for (Mask rest = (mask), lane = 0; rest && ((lane) = __builtin_ctz(rest), true); rest &= rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint64_t *lanes_of(const Warp *warp, Operand operand) {
  return operand < 0 ? warp->constants[~operand] : warp->registers[operand];
}

static inline uint64_t *operand_lanes(const Warp *warp, const Instruction *instruction, int index) {
  return lanes_of(warp, instruction->operands[index]);
}

static inline uint64_t extend(uint64_t bits, const Type *type) {
  return ((bits & type->mask) ^ type->sign) - type->sign;
}

static inline bool predicate(const Warp *warp, const Instruction *instruction, int index,
                             Mask lane) {
  return (operand_lanes(warp, instruction, index)[lane] ^ (instruction->negated >> index)) & 1;
}

// Defines a handler that stores `expression` in each lane. It sees the operands a, b, c and d as
// they lie in their registers, and the instruction's `type`.
#define LANEWISE(name, expression)                                                   \
  static void name(Warp *warp, const Instruction *instruction, Mask mask) {          \
    const Type type = *instruction->type;                                            \
    uint64_t *results = operand_lanes(warp, instruction, 0);                         \
    const uint64_t *first = operand_lanes(warp, instruction, 1);                     \
    const uint64_t *second = operand_lanes(warp, instruction, 2);                    \
    const uint64_t *third = operand_lanes(warp, instruction, 3);                     \
    const uint64_t *fourth = operand_lanes(warp, instruction, 4);                    \
    FOR_LANES(lane, mask) {                                                          \
      uint64_t a = first[lane], b = second[lane], c = third[lane], d = fourth[lane]; \
      (void)a, (void)b, (void)c, (void)d, (void)type;                                \
      results[lane] = (expression);                                                  \
    }                                                                                \
  }

// Runs a warp until each of its lanes has exited or reached a barrier, or one has faulted.
void warp_run(Warp *warp);

// Records the block's first fault, and stops the launch.
PRINTF_LIKE(5)
void warp_fault(Warp *warp, const Instruction *instruction, Mask lane, CUresult status,
                const char *format, ...);

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } Access;

void shared_array_create(SharedArray *array);

// Starts a new period, later than every shared access so far, and returns its time.
uint64_t shared_time_advance(void);

// Finds the bytes of a shared access. Returns NULL, or words that say what is wrong with it.
const char *shared_range(const Warp *warp, Mask lane, uint64_t address, uint32_t size,
                         Access access, uint8_t **bytes);

#endif
