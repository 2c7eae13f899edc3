// Loads, stores and atomics. Each first finds and checks the bytes of every lane.
#include "ptx/machine.h"

#include <inttypes.h>

enum { SECTOR_BYTES = 32 };

// One warp-level access.
typedef struct {
  Warp *warp;
  Access access;
  uint32_t size;
  Allocation *allocation; // The last one opened.
  uint32_t global_bytes;
  uint32_t sector_count;
  uint64_t highest_sector;
  uint64_t sectors[WARP_SIZE];
  uint8_t *bytes[WARP_SIZE];
} Request;

static inline void count_sector(Request *request, uint64_t sector) {
  request->global_bytes += request->size;
  if (sector > request->highest_sector) {
    request->highest_sector = sector;
  } else {
    for (uint32_t index = request->sector_count; index-- > 0;)
      if (request->sectors[index] == sector) return;
  }
  request->sectors[request->sector_count++] = sector;
}

// An aligned access lies within one sector, and within one word of the written bits.
static inline const char *global_range(Request *request, uint64_t address, uint8_t **bytes) {
  if (!request->allocation || !allocation_holds(request->allocation, address, request->size)) {
    const char *problem = memory_open(request->warp->block->actor, address,
                                      request->access != ACCESS_READ, &request->allocation);
    if (problem) return problem;
    if (!allocation_holds(request->allocation, address, request->size)) return "is out of bounds";
  }
  Allocation *allocation = request->allocation;
  uint64_t offset = address - allocation->address;
  uint64_t bits = ((UINT64_C(1) << request->size) - 1) << offset % 64;
  if (request->access == ACCESS_WRITE) allocation->written[offset / 64] |= bits;
  if (bits & ~allocation->written[offset / 64]) return "takes unwritten bytes";
  if (allocation->origin != FROM_MODULE) count_sector(request, address / SECTOR_BYTES);
  *bytes = allocation->bytes + offset;
  return NULL;
}

static uint8_t *local_bytes(const Warp *warp, Mask lane, uint64_t address) {
  size_t frame_size = warp->block->launch->program->local_bytes;
  return warp->local + lane * frame_size + (address - LOCAL_WINDOW);
}

static const char *local_range(const Request *request, Mask lane, uint64_t address,
                               uint8_t **bytes) {
  if (address - LOCAL_WINDOW + request->size > request->warp->block->launch->program->local_bytes)
    return "is out of bounds of local memory";
  *bytes = local_bytes(request->warp, lane, address);
  return NULL;
}

static const char *parameter_range(const Request *request, uint64_t address, uint8_t **bytes) {
  const Launch *launch = request->warp->block->launch;
  if (request->access != ACCESS_READ) return "is in the kernel's parameters, which are constant";
  if (address - PARAMETER_WINDOW + request->size > launch->kernel->parameter_bytes)
    return "is out of bounds of the kernel's parameters";
  *bytes = launch->parameters + (address - PARAMETER_WINDOW);
  return NULL;
}

static inline Space space_of(uint64_t address) {
  static const Space windows[] = {SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAMETER};
  return address >> WINDOW_BITS < COUNT_OF(windows) ? windows[address >> WINDOW_BITS]
                                                    : SPACE_GLOBAL;
}

static inline const char *find_range(Request *request, Space named, Mask lane, uint64_t address) {
  uint8_t **bytes = &request->bytes[lane];
  Space space = space_of(address);
  bool is_argument = named == SPACE_PARAMETER && space == SPACE_LOCAL;
  if (named != space && named != SPACE_GENERIC && !is_argument)
    return "is out of bounds of the instruction's address space";
  if (space == SPACE_GLOBAL) return global_range(request, address, bytes);
  if (space == SPACE_PARAMETER) return parameter_range(request, address, bytes);
  if (space == SPACE_LOCAL) return local_range(request, lane, address, bytes);
  return shared_range(request->warp, lane, address, request->size, request->access, bytes);
}

static void count_traffic(const Request *request) {
  if (request->access != ACCESS_WRITE) {
    counters.load_sectors += request->sector_count;
    counters.load_bytes += request->global_bytes;
  }
  if (request->access != ACCESS_READ) {
    counters.store_sectors += request->sector_count;
    counters.store_bytes += request->global_bytes;
  }
}

// Fills in the request, or faults and returns false.
static bool locate(Request *request, const Instruction *instruction, Mask mask) {
  static const char *const nouns[] = {"read", "write", "atomic update"};
  const uint64_t *bases = lanes_of(request->warp, instruction->address);
  // The small spaces may be addressed through 32-bit registers.
  uint64_t address_mask = instruction->space > SPACE_GLOBAL ? UINT32_MAX : UINT64_MAX;
  FOR_LANES(lane, mask) {
    uint64_t address = (bases[lane] + (uint64_t)instruction->offset) & address_mask;
    bool misaligned = address & (request->size - 1);
    const char *problem =
        misaligned ? "is misaligned" : find_range(request, instruction->space, lane, address);
    if (!problem) continue;
    warp_fault(request->warp, instruction, lane,
               misaligned ? CUDA_ERROR_MISALIGNED_ADDRESS : CUDA_ERROR_ILLEGAL_ADDRESS,
               "a %u-byte %s at 0x%" PRIx64 " %s", request->size, nouns[request->access], address,
               problem);
    return false;
  }
  count_traffic(request);
  return true;
}

// Leaves the request's arrays uncleared, which would cost as much as the access.
static void start_request(Request *request, Warp *warp, Access access, uint32_t size) {
  memset(request, 0, offsetof(Request, sectors));
  request->warp = warp;
  request->access = access;
  request->size = size;
}

// Copies of a constant size compile to one move. The host is little-endian, as the GPU is.
static inline void copy_element(void *to, const void *from, int size) {
  switch (size) {
  case 1: memcpy(to, from, 1); break;
  case 2: memcpy(to, from, 2); break;
  case 4: memcpy(to, from, 4); break;
  default: memcpy(to, from, 8); break;
  }
}

static inline uint64_t element_at(const uint8_t *bytes, const Type *type) {
  switch (type->bits) {
  case 8: return extend(*bytes, type);
  case 16: return extend(*(uint16_t *)memcpy(&(uint16_t){0}, bytes, 2), type);
  case 32: return extend(*(uint32_t *)memcpy(&(uint32_t){0}, bytes, 4), type);
  default: return *(uint64_t *)memcpy(&(uint64_t){0}, bytes, 8);
  }
}

static void load(Warp *warp, const Instruction *instruction, Mask mask) {
  const Type type = *instruction->type;
  int size = type.bits / 8;
  // Through a constant address, every lane reads the same parameter of the kernel.
  bool is_uniform = instruction->address < 0 &&
                    space_of(lanes_of(warp, instruction->address)[0]) == SPACE_PARAMETER;
  Request request;
  start_request(&request, warp, ACCESS_READ, size * instruction->operand_count);
  if (!locate(&request, instruction, is_uniform ? mask & -mask : mask)) return;
  for (int part = 0; part < instruction->operand_count; part++) {
    uint64_t *results = operand_lanes(warp, instruction, part);
    if (is_uniform) {
      uint64_t value = element_at(request.bytes[__builtin_ctz(mask)] + part * size, &type);
      FOR_LANES(lane, mask) results[lane] = value;
    } else {
      FOR_LANES(lane, mask) results[lane] = element_at(request.bytes[lane] + part * size, &type);
    }
  }
}

static void store(Warp *warp, const Instruction *instruction, Mask mask) {
  int size = instruction->type->bits / 8;
  Request request;
  start_request(&request, warp, ACCESS_WRITE, size * instruction->operand_count);
  if (!locate(&request, instruction, mask)) return;
  for (int part = 0; part < instruction->operand_count; part++) {
    const uint64_t *values = operand_lanes(warp, instruction, part);
    FOR_LANES(lane, mask) copy_element(request.bytes[lane] + part * size, &values[lane], size);
  }
}

typedef enum { ADD, MINIMUM, MAXIMUM, AND, OR, XOR, INCREMENT, DECREMENT, EXCHANGE, SWAP } Update;

static uint64_t updated(uint64_t old, uint64_t value, uint64_t other,
                        const Instruction *instruction) {
  bool is_less = instruction->type->sign ? (int64_t)value < (int64_t)old : value < old;
  switch ((Update)instruction->variant) {
  case ADD: return old + value;
  case MINIMUM: return is_less ? value : old;
  case MAXIMUM: return is_less ? old : value;
  case AND: return old & value;
  case OR: return old | value;
  case XOR: return old ^ value;
  case INCREMENT: return old >= value ? 0 : old + 1;
  case DECREMENT: return old == 0 || old > value ? value : old - 1;
  case SWAP: return old == value ? other : old;
  default: return value;
  }
}

// A reduction is an atomic with no result, so its value is its only operand.
static void update(Warp *warp, const Instruction *instruction, Mask mask) {
  const Type *type = instruction->type;
  bool has_result = instruction->operand_count > 1;
  Request request;
  start_request(&request, warp, ACCESS_ATOMIC, type->bits / 8);
  if (!locate(&request, instruction, mask)) return;
  FOR_LANES(lane, mask) {
    uint64_t old = element_at(request.bytes[lane], type);
    uint64_t value = extend(operand_lanes(warp, instruction, has_result)[lane], type);
    value = updated(old, value, operand_lanes(warp, instruction, 2)[lane], instruction);
    copy_element(request.bytes[lane], &value, type->bits / 8);
    if (has_result) operand_lanes(warp, instruction, 0)[lane] = old;
  }
}

void copy_argument(Warp *warp, const Instruction *instruction, Mask mask) {
  uint64_t to = operand_lanes(warp, instruction, 0)[0];
  uint64_t from = operand_lanes(warp, instruction, 1)[0];
  FOR_LANES(lane, mask) {
    memmove(local_bytes(warp, lane, to), local_bytes(warp, lane, from), instruction->target);
  }
}

// Every access takes effect at once, so a fence has nothing to wait for.
static void fence(Warp *warp, const Instruction *instruction, Mask mask) {
  (void)warp, (void)instruction, (void)mask;
}

#define ATOMIC(name, count, kind) \
  { name, count, {update}, kind, .has_address = true }

const Opcode access_opcodes[] = {
    {"ld", VECTOR_OPERANDS, {load, load, load}, .has_address = true},
    {"ldu", VECTOR_OPERANDS, {load, load, load}, .has_address = true},
    {"st", VECTOR_OPERANDS, {store, store, store}, .has_address = true},
    ATOMIC("atom.add", 2, ADD),
    ATOMIC("atom.min", 2, MINIMUM),
    ATOMIC("atom.max", 2, MAXIMUM),
    ATOMIC("atom.and", 2, AND),
    ATOMIC("atom.or", 2, OR),
    ATOMIC("atom.xor", 2, XOR),
    ATOMIC("atom.inc", 2, INCREMENT),
    ATOMIC("atom.dec", 2, DECREMENT),
    ATOMIC("atom.exch", 2, EXCHANGE),
    ATOMIC("atom.cas", 3, SWAP),
    ATOMIC("red.add", 1, ADD),
    ATOMIC("red.min", 1, MINIMUM),
    ATOMIC("red.max", 1, MAXIMUM),
    ATOMIC("red.and", 1, AND),
    ATOMIC("red.or", 1, OR),
    ATOMIC("red.xor", 1, XOR),
    ATOMIC("red.inc", 1, INCREMENT),
    ATOMIC("red.dec", 1, DECREMENT),
    {"membar", 0, .run = {fence}},
    {"fence", 0, .run = {fence}},
    {0},
};
