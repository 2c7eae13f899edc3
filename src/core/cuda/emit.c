/* Prints a kernel: the dtypes that it uses, its program as one function, and the name of its
 * skeleton. All the logic is in kernels/cuda/ and the formulas. */
#include "cuda/form.h"

#define DTYPE(name, constant, type, class, bits) {#name, #constant, #type, #class, bits},
static const struct {
  const char *name, *constant, *type, *class;
  int bits;
} rows[] = {
#include "kernels/dtypes.def"
};

static tl_dtype dtype_before_output(const tl_form *form) {
  if (form->family != TL_FAMILY_FOLD) return form->source;
  return form->variant >= TL_FOLD_ARGMIN ? TL_INT64 : tl_total_dtype(form->variant, form->source);
}

static bool draws_floats(const tl_form *form) {
  return form->family == TL_FAMILY_MAKE &&
         (form->variant == TL_SOURCE_UNIFORM || form->variant == TL_SOURCE_NORMAL);
}

static bool is_hosts(const tl_value *value) {
  return value->kind == TL_VALUE_OP && tl_ops[value->opcode].definition;
}

static void emit_dtypes(const tl_form *form, const tl_program *program, FILE *text) {
  unsigned used = 1U << form->source | 1U << dtype_before_output(form);
  unsigned with_ops = (unsigned)draws_floats(form) << form->source;
  for (const tl_value *value = program->values; value < program->values + program->count; value++) {
    used |= (unsigned)(value->arity > 0) << value->works_in;
    with_ops |= (unsigned)(value->kind == TL_VALUE_OP && !is_hosts(value)) << value->works_in;
  }
  for (int row = 0; row < TL_DTYPE_COUNT; row++) {
    if (!(used >> row & 1)) continue;
    fprintf(
        text,
        "#define ELEMENT_NAMESPACE of_%s\n#define ELEMENT_NAME %s\n#define ELEMENT_CONSTANT %s\n"
        "#define ELEMENT_TYPE %s\n#define ELEMENT_CLASS TL_CLASS_%s\n#define ELEMENT_BITS %d\n"
        "#define WITH_OPS %u\n#include \"kernels/cuda/dtype_unit.cuh\"\n",
        rows[row].name, rows[row].name, rows[row].constant, rows[row].type, rows[row].class,
        rows[row].bits, with_ops >> row & 1);
  }
}

static void emit_types(const tl_form *form, FILE *text) {
  int bits = form->is_wide ? 64 : 32;
  fprintf(text, "namespace source = of_%s;\ntypedef %s result_type;\ntypedef %s output_type;\n",
          rows[form->source].name, rows[form->source].type, rows[form->output].type);
  fprintf(text, "typedef uint%d_t index_type;\ntypedef int%d_t offset_type;\n", bits, bits);
  fprintf(text, "#define to_output of_%s::to_%s\n#define LANES %d\n",
          rows[dtype_before_output(form)].name, rows[form->output].name, form->lanes);
}

static void emit_inputs(const tl_form *form, const tl_program *program, FILE *text) {
  fprintf(text, "#define RANK %d\n#define OUTPUT_LIE %d\n#define INPUTS %d\n#define EACH_INPUT(f)",
          form->rank, form->output_lie, program->input_count);
  for (int i = 0; i < program->input_count; i++)
    fprintf(text, " f(%d, %s, %d)", i, rows[program->inputs[i]->dtype].type, form->lies[i]);
  fputs("\nstruct operands {\n", text);
  for (int i = 0; i < program->input_count; i++)
    fprintf(text, "  %s in%d;\n", rows[program->inputs[i]->dtype].type, i);
  fputs("};\n", text);
}

static void emit_host_function(const tl_value *value, FILE *text) {
  const char *type = rows[value->dtype].type;
  fputs("[](", text);
  for (int i = 0; i < value->arity; i++) fprintf(text, "%s%s %c", i ? ", " : "", type, 'a' + i);
  fprintf(text, ") -> %s { return (\n%s\n); }", type,
          tl_ops[value->opcode].definition->forms[value->dtype].cuda);
}

static void emit_value(const tl_value *value, int *constants, FILE *text) {
  const char *unit = rows[value->works_in].name;
  switch (value->kind) {
  case TL_VALUE_INPUT: fprintf(text, "values.in%d", value->input); return;
  case TL_VALUE_CONSTANT:
    fprintf(text, "*(const %s *)&constants[%d]", rows[value->dtype].type, (*constants)++);
    return;
  case TL_VALUE_CAST: fprintf(text, "of_%s::to_%s", unit, rows[value->dtype].name); break;
  default:
    if (is_hosts(value))
      emit_host_function(value, text);
    else
      fprintf(text, "of_%s::op_%s", unit, tl_ops[value->opcode].name);
  }
  for (int i = 0; i < value->arity; i++) fprintf(text, "%sv%d", i ? ", " : "(", value->operands[i]);
  fputc(')', text);
}

static void emit_program(const tl_program *program, FILE *text) {
  int constants = 0;
  fputs("ALWAYS_INLINE result_type compute(const operands &values, const uint64_t *constants) {\n",
        text);
  for (int i = 0; i < program->count; i++) {
    fprintf(text, "  %s v%d = ", rows[program->values[i].dtype].type, i);
    emit_value(&program->values[i], &constants, text);
    fputs(";\n", text);
  }
  fprintf(text, "  return v%d;\n}\n#define CONSTANTS %d\n", program->count - 1, constants);
}

void tl_emit(const tl_form *form, const tl_program *program, FILE *text) {
  static const char *const skeletons[] = {"map", "tiles", "fold", "make"};
  fputs("#include \"kernels/cuda/common.cuh\"\n", text);
  emit_dtypes(form, program, text);
  emit_types(form, text);
  if (form->family == TL_FAMILY_MAKE) {
    fprintf(text, "#define SOURCE %d\n#define DRAWS_FLOATS %d\n", form->variant,
            draws_floats(form));
  } else {
    emit_inputs(form, program, text);
    emit_program(program, text);
  }
  if (form->family == TL_FAMILY_FOLD)
    fprintf(text, "#define FOLD %d\n#define REDUCED_FIRST %d\n#define REDUCED_END %d\n",
            form->variant, form->reduced_first, form->reduced_end);
  fprintf(text, "#include \"kernels/cuda/%s.cuh\"\n", skeletons[form->family]);
}
