// Moves floating-point numbers in and out of registers, applying .ftz and .sat.
#ifndef STAND_IN_REAL_H
#define STAND_IN_REAL_H

#include "ptx/machine.h"

#include <math.h>

static inline uint32_t flushed(uint32_t bits, const Instruction *instruction) {
  return instruction->flushes && !(bits & 0x7f800000) ? bits & 0x80000000 : bits;
}

static inline float single_of(uint64_t bits, const Instruction *instruction) {
  uint32_t low = flushed((uint32_t)bits, instruction);
  float value;
  memcpy(&value, &low, sizeof value);
  return value;
}

static inline double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Clamps to [0, 1], where NaN becomes 0.
static inline double saturated(double value) { return value > 1 ? 1 : value > 0 ? value : 0; }

// A GPU has a single NaN for float results.
static inline uint64_t single_bits(float value, const Instruction *instruction) {
  if (instruction->saturates) value = (float)saturated(value);
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return isnan(value) ? 0x7fffffff : flushed(bits, instruction);
}

static inline uint64_t double_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

#endif
