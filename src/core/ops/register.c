/* Adds a host's op to the table of rows. A row is complete before the count shows it, and never
 * changes, so only adding takes the lock. */
#include "cpu/isa.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 40 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_table(void) { pthread_mutex_lock(&lock); }
static void unlock_table(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void keep_lock_across_forks(void) {
  pthread_atfork(lock_table, unlock_table, unlock_table);
}

static bool is_keyword(const char *name) {
  char word[LONGEST_NAME + 3];
  snprintf(word, sizeof word, " %s ", name);
  return strstr(" and break do else elseif end false for function goto if in local nil not or "
                "repeat return then true until while ",
                word);
}

static bool is_name(const char *text) {
  static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  size_t length = strspn(text, allowed);
  return length && length <= LONGEST_NAME && !text[length] && text[0] > '9' &&
         text[length - 1] != '_';
}

static tl_status check(const tl_op_definition *given) {
  const char *name = given->name ? given->name : "";
  bool has_form = false;
  for (int dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) has_form |= given->forms[dtype].loop != NULL;
  if (!is_name(name) || is_keyword(name))
    return tl_invalid("'%.60s' is not a Lua name of up to %d characters that does not end in _",
                      name, LONGEST_NAME);
  if (tl_op_named(name)) return tl_invalid("there is an op named %s already", name);
  if (given->arity < 1 || given->arity > TL_MAX_OPERANDS)
    return tl_invalid("%s takes %d operands, and an op takes 1 to %d", name, given->arity,
                      TL_MAX_OPERANDS);
  if (!has_form) return tl_invalid("%s has a loop for no dtype", name);
  if (tl_op_count < TL_OP_COUNT + TL_MAX_HOST_OPS) return TL_OK;
  return tl_invalid("a process can register %d ops", TL_MAX_HOST_OPS);
}

static size_t bytes_of(const char *text) { return text ? strlen(text) + 1 : 0; }

static void move_text(const char **text, char **room) {
  size_t bytes = bytes_of(*text);
  if (bytes) *text = memcpy(*room, *text, bytes);
  *room += bytes;
}

/* In one allocation, with its text. */
static const tl_op_definition *copy_of(const tl_op_definition *given) {
  size_t bytes =
      sizeof *given + bytes_of(given->name) + bytes_of(given->help) + bytes_of(given->derivative);
  for (int dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) bytes += bytes_of(given->forms[dtype].cuda);
  tl_op_definition *copy = malloc(bytes);
  if (!copy) return NULL;
  char *room = (char *)(copy + 1);
  *copy = *given;
  move_text(&copy->name, &room);
  move_text(&copy->help, &room);
  move_text(&copy->derivative, &room);
  for (int dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) move_text(&copy->forms[dtype].cuda, &room);
  return copy;
}

static tl_status add(const tl_op_definition *given, const tl_op **op) {
  TL_TRY(check(given));
  const tl_op_definition *own = copy_of(given);
  if (!own) return tl_fail(TL_NO_MEMORY, "out of memory");
  int opcode = tl_op_count;
  tl_ops[opcode] = (tl_op){own->name,
                           own->help ? own->help : "An op of the host's.",
                           own->derivative ? own->derivative : "",
                           (uint8_t)own->arity,
                           TL_RULE_HOST,
                           TL_COST_COSTLY,
                           true,
                           own};
  tl_make_host_kernels(opcode);
  tl_op_count++;
  if (op) *op = &tl_ops[opcode];
  return TL_OK;
}

tl_status tl_register_op(const tl_op_definition *definition, const tl_op **op) {
  lock_table();
  tl_status status = add(definition, op);
  unlock_table();
  return status;
}
