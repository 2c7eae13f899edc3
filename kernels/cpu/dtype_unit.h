/* All the kernels of one dtype on one instruction set. The build compiles this once for each pair,
 * with ISA and the macros of formulas/element.h defined. */
#include "kernels/cpu/cast.h"
#include "kernels/cpu/map.h"
#include "kernels/cpu/sources.h"
#if !ELEMENT_IS(HALF)
#include "kernels/cpu/folds.h"
#endif
#if ELEMENT_IS(UNSIGNED)
#include "kernels/cpu/copy.h"
#endif
#if ELEMENT_IS(REAL)
#include "kernels/cpu/chain.h"
#include "kernels/cpu/spread.h"
#endif

#define ON_SCALAR(name, arity, rule, cost, formula) \
  [TL_OP_##name] = CALL(KERNEL, map_##name, arity, TYPES_##rule(element))
#define ON_BITS ON_SCALAR
#define ON_VECTOR ON_SCALAR
#define DTYPE(name, constant, type, ...) KERNEL(CAST_LOOP(constant), 1, type, element, element)

const tl_dtype_kernels JOIN(tl_kernels_, ISA, JOIN(_, ELEMENT_CONSTANT, )) = {
    .map =
        {
#include "kernels/ops/all.def"
        },
    .cast =
        {
#include "kernels/dtypes.def"
        },
#if !ELEMENT_IS(HALF)
    .fold[TL_FOLD_SUM] = {sum_each_row, sum_each_column},
    .fold[TL_FOLD_PROD] = {prod_each_row, prod_each_column},
    .fold[TL_FOLD_MIN] = {min_each_row, min_each_column},
    .fold[TL_FOLD_MAX] = {max_each_row, max_each_column},
    .fold[TL_FOLD_ARGMIN] = {argmin_each_row, argmin_each_column},
    .fold[TL_FOLD_ARGMAX] = {argmax_each_row, argmax_each_column},
#endif
#ifdef HAS_RANDOM_INTEGERS
    .make[TL_SOURCE_NARROW_INTEGER] = make_narrow,
    .make[TL_SOURCE_WIDE_INTEGER] = make_wide,
#endif
#ifdef HAS_STEPS
    .make[TL_SOURCE_STEPS] = make_steps,
#endif
#if ELEMENT_IS(REAL)
    .make[TL_SOURCE_UNIFORM] = make_uniform,
    .make[TL_SOURCE_NORMAL] = make_normal,
    .fold[TL_FOLD_SPREAD] = {spread_each_row, spread_each_column},
    .chain = &chain,
#endif
#if ELEMENT_IS(UNSIGNED)
    .copy = copy_patch,
#endif
};
