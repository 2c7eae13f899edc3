// Integer arithmetic, rounding modes and conversions, bit for bit against the host.
#include "harness.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { CASES = 1024, MAX_RESULTS = 256 };

typedef void Reference(uint64_t a, uint64_t b, uint64_t *results);

static const uint64_t specials[] = {0,
                                    1,
                                    0x7f,
                                    0x80,
                                    0x8000,
                                    0x7fffffff,
                                    0x80000000,
                                    0x7f800000,
                                    0xffffffff,
                                    0x477ff000,
                                    0x33000000,
                                    0x3f808000,
                                    INT64_MAX,
                                    UINT64_C(1) << 63,
                                    UINT64_C(0x43e) << 52,
                                    UINT64_MAX};

// Pairs of special values, then bits of every length, and floats and doubles of moderate size.
static uint64_t operand(size_t index, bool is_second) {
  size_t count = COUNT_OF(specials);
  if (index < count * count) return specials[is_second ? index % count : index / count];
  uint64_t bits = random_bits();
  if (index % 2) return bits >> (random_bits() >> 58);
  return (bits & UINT64_C(0x83ffffff8fffffff)) + UINT64_C(0x3f00000032000000);
}

static const char prelude[] = SOURCE(
    typedef signed char int8_t; typedef unsigned char uint8_t; typedef short int16_t;
    typedef unsigned short uint16_t; typedef int int32_t; typedef unsigned uint32_t;
    typedef long long int64_t; typedef unsigned long long uint64_t;
    __device__ float single_of(uint64_t bits) {
      return __uint_as_float(bits);
    } __device__ double double_of(uint64_t bits) {
      return __longlong_as_double(bits);
    } __device__ uint64_t bits_of(double value) {
      return value != value ? 1 : __double_as_longlong(value);
    });

static float single_of(uint64_t bits) { return *(float *)memcpy(&(float){0}, &bits, 4); }
static double double_of(uint64_t bits) { return *(double *)memcpy(&(double){0}, &bits, 8); }

static uint64_t bits_of(double value) {
  return isnan(value) ? 1 : *(uint64_t *)memcpy(&(uint64_t){0}, &value, 8);
}

static CUfunction build(const char *statements) {
  static char source[1 << 15];
  snprintf(source, sizeof source,
           "%s KERNEL test(uint64_t *results, const uint64_t *operands) {"
           "  uint64_t a = operands[2 * threadIdx.x], b = operands[2 * threadIdx.x + 1];"
           "  float x = single_of(a), y = single_of(b); double u = double_of(a), v = double_of(b);"
           "  results += threadIdx.x * %d; %s }",
           prelude, MAX_RESULTS, statements);
  return kernel_of(load(source), "test");
}

static void compare(const char *statements, Reference *reference) {
  static uint64_t operands[CASES][2], actual[CASES][MAX_RESULTS];
  for (size_t index = 0; index < CASES; index++)
    for (int side = 0; side < 2; side++) operands[index][side] = operand(index, side);
  CUdeviceptr results = allocate(sizeof actual);
  SUCCEEDS(cuMemsetD8Async(results, 0, sizeof actual, NULL));
  launch(build(statements), 1, CASES, NULL, results, upload(operands, sizeof operands));
  download(actual, results, sizeof actual);
  for (size_t index = 0; index < CASES; index++) {
    uint64_t a = operands[index][0], b = operands[index][1], expected[MAX_RESULTS] = {0};
    reference(a, b, expected);
    for (int row = 0; row < MAX_RESULTS; row++)
      if (actual[index][row] != expected[row])
        fail_msg("result %d for %jx and %jx is %jx, not %jx", row, a, b, actual[index][row],
                 expected[row]);
  }
}

// Each row is an expression for the device and one for the host.
#define ON_GPU(device, host) "*results++ = " #device ";"
#define ON_HOST(device, host) *results++ = (uint64_t)(host);
#define SAME(X, expression) X(expression, expression)

// clang-format off
#define OF_TYPE(X, T) \
  SAME(X, (T)(a + b)) SAME(X, (T)(a - b)) SAME(X, (T)(a * b)) SAME(X, (T)(~a ^ (b | 5))) \
  SAME(X, (T)b == 0 || (T)b == (T)-1 ? 0 : (T)a / (T)b) \
  SAME(X, (T)b == 0 || (T)b == (T)-1 ? 0 : (T)a % (T)b) SAME(X, (T)a / 7) \
  SAME(X, (T)a >> b % (8 * sizeof(T))) SAME(X, (T)(a << b % (8 * sizeof(T)))) \
  SAME(X, (T)a < (T)b ? (T)a : (T)b) SAME(X, (T)a >= (T)b) SAME(X, (T)(a >> 9) >> 3) \
  SAME(X, bits_of((float)(T)a)) SAME(X, bits_of((double)(T)a))

#define INTEGERS(X) \
  OF_TYPE(X, int8_t) OF_TYPE(X, uint8_t) OF_TYPE(X, int16_t) OF_TYPE(X, uint16_t) \
  OF_TYPE(X, int32_t) OF_TYPE(X, uint32_t) OF_TYPE( X, int64_t) OF_TYPE(X, uint64_t) \
  X(__umulhi(a, b), (uint64_t)(uint32_t)a *(uint32_t)b >> 32) \
  X(__mulhi(a, b), (int64_t)(int32_t)a *(int32_t)b >> 32) \
  X(__umul64hi(a, b), (unsigned __int128)a *b >> 64) \
  X(__mul64hi(a, b), (__int128)(int64_t)a *(int64_t)b >> 64) \
  X( __popcll(a), __builtin_popcountll(a)) X(__clzll(a), a ? __builtin_clzll(a) : 64) \
  X(__ffs(a), __builtin_ffs((int)a)) X(__brev(1U << a % 32), 0x80000000U >> a % 32) \
  X(__byte_perm(a, b, 0x4012), (__builtin_bswap32(a) >> 8) | (b & 0xff) << 24) \
  X(__funnelshift_l(a, b, 5), (uint32_t)(b << 5) | (uint32_t)a >> 27) \
  X(__funnelshift_rc(a, b, 40), (uint32_t)b)
// clang-format on

static void integers_on_host(uint64_t a, uint64_t b, uint64_t *results) { INTEGERS(ON_HOST) }

static void integers_agree(void **state) {
  (void)state;
  compare(INTEGERS(ON_GPU), integers_on_host);
}

static uint64_t clamped(long double value, long double least, long double most) {
  value = fminl(fmaxl(value, least), most);
  return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

// clang-format off
#define ROUNDED(X, mode) \
  X(bits_of(__fadd_##mode(x, y)), bits_of(x + y)) X(bits_of(__fmul_##mode(x, y)), bits_of(x *y)) \
  X(bits_of(__fdiv_##mode(x, y)), bits_of(x / y)) \
  X(bits_of(__fsqrt_##mode(x)), bits_of(sqrtf(x))) \
  X(bits_of(__fmaf_##mode(x, y, y)), bits_of(fmaf(x, y, y))) \
  X(bits_of(__dadd_##mode(u, v)), bits_of(u + v)) X(bits_of(__dmul_##mode(u, v)), bits_of(u *v)) \
  X(bits_of(__drcp_##mode(u)), bits_of(1 / u)) \
  X(bits_of(__fma_##mode(u, v, v)), bits_of(fma(u, v, v))) \
  X(bits_of(__double2float_##mode(u)), bits_of((float)u)) \
  X(bits_of(__ll2float_##mode(a)), bits_of((float)(int64_t)a)) \
  X(bits_of(__ll2double_##mode(a)), bits_of((double)(int64_t)a)) \
  X(__float2int_##mode(x), isnan(x) ? 0 : clamped(rintf(x), INT32_MIN, INT32_MAX)) \
  X(__float2uint_##mode(x), clamped(rintf(x), 0, UINT32_MAX)) \
  X(__double2ll_##mode(u), clamped(rint(u), INT64_MIN, INT64_MAX)) \
  X(u != u ? 0 : __double2ull_##mode(u), clamped(rint(u), 0, UINT64_MAX))
// clang-format on

// The operands are volatile so that each mode computes afresh.
static void rounded_on_host(uint64_t first, uint64_t b, uint64_t *results) {
  static const int modes[] = {FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
  volatile uint64_t a = first;
  volatile float x = single_of(a), y = single_of(b);
  volatile double u = double_of(a), v = double_of(b);
  for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
    fesetround(modes[mode]);
    ROUNDED(ON_HOST, unused)
  }
}

static void rounding_modes_agree(void **state) {
  (void)state;
  compare(ROUNDED(ON_GPU, rz) ROUNDED(ON_GPU, rd) ROUNDED(ON_GPU, ru) ROUNDED(ON_GPU, rn),
          rounded_on_host);
}

// clang-format off
#define COMPARISONS(X) \
  SAME(X, x < y) SAME(X, !(x < y)) SAME(X, x == y) SAME(X, x != y) SAME(X, u >= v) \
  SAME(X, !(u > v)) SAME(X, x<y || x> y) SAME(X, u != u || v != v) X(isinf(x), !!isinf(x)) \
  X(isfinite(u), !!isfinite(u)) X(!!signbit(u), !!signbit(u)) \
  X(bits_of(__saturatef(x)), bits_of(x > 1 ? 1 : x > 0 ? x : 0))
// clang-format on

static void comparisons_on_host(uint64_t a, uint64_t b, uint64_t *results) {
  float x = single_of(a), y = single_of(b);
  double u = double_of(a), v = double_of(b);
  COMPARISONS(ON_HOST)
}

static void comparisons_agree(void **state) {
  (void)state;
  compare(COMPARISONS(ON_GPU), comparisons_on_host);
}

static const char assembly[] = SOURCE(
    uint16_t half; uint32_t word; uint64_t low, high; float wide; asm("cvt.rn.f16.f32 %0, %1;"
                                                                      : "=h"(half)
                                                                      : "f"(x));
    asm("cvt.f32.f16 %0, %1;"
        : "=f"(wide)
        : "h"(half));
    *results++ = bits_of(wide); asm("cvt.rn.f16.f64 %0, %1;"
                                    : "=h"(half)
                                    : "d"(u));
    asm("cvt.f32.f16 %0, %1;"
        : "=f"(wide)
        : "h"(half));
    *results++ = bits_of(wide); asm("cvt.sat.s8.s32 %0, %1;"
                                    : "=r"(word)
                                    : "r"((int)a));
    *results++ = (int)word; asm("bfe.s32 %0, %1, 28, 9;"
                                : "=r"(word)
                                : "r"((int)a));
    *results++ = (int)word; asm("bfi.b64 %0, %1, %2, 8, 16;"
                                : "=l"(low)
                                : "l"(a), "l"(b));
    *results++ = low; asm("add.cc.u64 %0, %2, %3; addc.u64 %1, 0, 0;"
                          : "=l"(low), "=l"(high)
                          : "l"(a), "l"(b));
    *results++ = high; asm("{.reg.pred p; setp.lt.u64 p, %1, %2; set.ne.xor.u32.u64 %0, %1, 0, !p;}"
                           : "=r"(word)
                           : "l"(a), "l"(b));
    *results++ = word; asm("add.ftz.f32 %0, %1, -0.0;"
                           : "=f"(wide)
                           : "f"(x));
    *results++ = bits_of(wide););

// The nearest number with this many bits and this least step, or an infinity from `limit` up.
static double nearest(double value, int precision, double least_step, double limit) {
  if (!isfinite(value) || value == 0) return value;
  double step = fmax(ldexp(1, ilogb(value) + 1 - precision), least_step);
  double rounded = copysign(value - remainder(value, step), value);
  return fabs(rounded) < limit ? rounded : copysign(INFINITY, value);
}

static void assembly_on_host(uint64_t a, uint64_t b, uint64_t *results) {
  float x = single_of(a);
  *results++ = bits_of(nearest(x, 11, 0x1p-24, 0x1p16));
  *results++ = bits_of(nearest(double_of(a), 11, 0x1p-24, 0x1p16));
  *results++ = clamped((int32_t)a, INT8_MIN, INT8_MAX);
  *results++ = (int32_t)a >> 28;
  *results++ = (b & ~UINT64_C(0xffff00)) | (a & 0xffff) << 8;
  *results++ = a + b < a;
  *results++ = (a != 0) != (a >= b) ? UINT32_MAX : 0;
  *results = bits_of(fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x);
}

static void inline_assembly_agrees(void **state) {
  (void)state;
  compare(assembly, assembly_on_host);
}

static void brain_floats_on_host(uint64_t a, uint64_t b, uint64_t *results) {
  results[0] = bits_of(nearest(single_of(a), 8, 0x1p-133, 0x1p128));
  results[1] = bits_of(nearest(single_of(b), 8, 0x1p-133, 0x1p128));
}

static void brain_floats_agree(void **state) {
  (void)state;
  compare(SOURCE(uint32_t pair; asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
                                    : "=r"(pair)
                                    : "f"(x), "f"(y));
                 results[0] = bits_of(single_of(pair & 0xffff0000));
                 results[1] = bits_of(single_of(pair << 16));),
          brain_floats_on_host);
}

int main(int count, char **arguments) {
  bool is_sm_90 = count > 1 && strcmp(arguments[1], "sm_90") == 0;
  choose_device(is_sm_90);
  if (!is_sm_90) cmocka_set_skip_filter("brain_*");
  const struct CMUnitTest tests[] = {
      ON_DEVICE(integers_agree), ON_DEVICE(rounding_modes_agree), ON_DEVICE(comparisons_agree),
      ON_DEVICE(inline_assembly_agrees), ON_DEVICE(brain_floats_agree)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
