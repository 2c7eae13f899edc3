// A decoded PTX module, and the two things the driver does with one: load it and run a kernel.
//
// Recursion is refused, so every register and local variable of a module has one fixed place.
#ifndef STAND_IN_PROGRAM_H
#define STAND_IN_PROGRAM_H

#include "device/memory.h"

enum {
  WARP_SIZE = 32,
  MAX_BLOCK_THREADS = 1024,
  MAX_SHARED_BYTES = 48 << 10,
  MAX_PARAMETER_BYTES = 32764,
};

typedef uint64_t Lanes[WARP_SIZE];
typedef struct Instruction Instruction;
typedef struct SharedByte SharedByte;

typedef struct {
  uint64_t address;
  uint32_t size;
} Variable;

// Parameters have addresses in the parameter window for a kernel, and in the local one otherwise.
typedef struct {
  char *name;
  bool is_kernel;
  bool is_defined;
  uint32_t entry;
  Variable *parameters;
  size_t parameter_count;
  Variable result;
  uint32_t parameter_bytes;
  uint32_t shared_bytes;
  uint32_t max_threads;      // Or 0.
  uint32_t required_threads; // Or 0.
} Routine;

typedef struct {
  Variable variable;
  bool is_dynamic; // The launch gives its size.
  uint8_t *bytes;
  SharedByte *shadow;
} SharedArray;

typedef struct {
  int architecture; // Such as 75.
  Instruction *code;
  size_t code_count;
  Lanes *constants;
  size_t constant_count;
  Routine *routines;
  size_t routine_count;
  SharedArray *shared;
  size_t shared_count;
  Allocation **globals;
  size_t global_count;
  uint32_t register_count;
  uint32_t local_bytes;
} Program;

typedef struct {
  const Program *program;
  const Routine *kernel;
  uint32_t blocks;
  uint32_t threads;
  uint32_t dynamic_shared_bytes;
  uint8_t *parameters;
} Launch;

// Returns NULL, after saying why on stderr, if the text holds anything unknown.
Program *program_load(const char *text, int device);
void program_destroy(Program *program);

// Where a kernel's parameter lies in Launch.parameters.
uint32_t parameter_offset(const Variable *parameter);

// Runs the blocks one after another, up to the first fault.
CUresult launch_run(const Launch *launch, const Actor *actor);

#endif
