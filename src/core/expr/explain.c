/* Describes what evaluating a tensor would do, without doing it. */
#include "base/writer.h"
#include "expr/evaluate.h"
#include "tensor/scalar.h"

static void explain_layout(const tl_tensor *tensor, FILE *text) {
  fprintf(text, "%s %s, strides %s", tl_dtype_name(tensor->dtype), tl_shape_text(tensor).text,
          tl_list_text(tl_strides_of(tensor), tensor->ndim).text);
  if (tl_device_of(tensor) != TL_CPU)
    fprintf(text, ", on %s", tl_device_name(tl_device_of(tensor)));
}

static void explain_value(const tl_program *program, const tl_value *value, FILE *text) {
  if (value->kind == TL_VALUE_INPUT) {
    fprintf(text, "input %d: ", value->input + 1);
    explain_layout(program->inputs[value->input], text);
    return;
  }
  if (value->kind == TL_VALUE_CONSTANT)
    fputs(tl_scalar_text(tl_load_scalar(value->dtype, &value->constant)).text, text);
  else
    fputs(value->kind == TL_VALUE_CAST ? "cast" : tl_ops[value->opcode].name, text);
  for (int i = 0; i < value->arity; i++)
    fprintf(text, "%sv%d%s", i ? ", " : "(", value->operands[i] + 1,
            i + 1 == value->arity ? ")" : "");
  fprintf(text, ": %s", tl_dtype_name(value->dtype));
}

static void explain_node(const tl_node *node, FILE *text) {
  tl_graph graph;
  tl_program program;
  tl_loop loop;
  tl_graph_of(&node->call, &graph);
  tl_compile(&node->call, &graph, node->whole->dtype, &program);
  fprintf(text, "\npending: %d op%s in %s\n", graph.count + 1, graph.count ? "s" : "",
          tl_stored_before(node) ? "2 passes or more, as a reused part is stored first" : "1 pass");
  for (int i = 0; i < program.count; i++) {
    fprintf(text, "  v%d = ", i + 1);
    explain_value(&program, &program.values[i], text);
    fputc('\n', text);
  }
  tl_plan_map(&program, node->whole, &loop);
  tl_backend_of(node->whole)->describe(&program, &loop, text);
}

tl_status tl_explain(const tl_tensor *tensor, char **text) {
  tl_writer writer;
  if (tl_is_revoked(tensor)) return tl_eval(tensor);
  TL_TRY(tl_writer_open(&writer));
  explain_layout(tensor, writer.file);
  if (tl_node_of(tensor))
    explain_node(tl_node_of(tensor), writer.file);
  else
    fputs("\nevaluated: 0 passes to run", writer.file);
  return tl_writer_close(&writer, text);
}
