/* How the binding's functions are declared and called.
 *
 * Anything that allocates in Lua may run a finalizer, and a finalizer may free any tensor. So a
 * tl_tensor fetched from the stack is good only until the next allocation: a body makes its
 * result's handle first, and fetches its tensors afterwards. The handle owns the result from the
 * moment it exists, so a body may raise at any point without leaking. */
#ifndef TLUA_CALL_H
#define TLUA_CALL_H

#include <tlua/tensor.h>

#include <inttypes.h>
#include <lauxlib.h>
#include <lua.h>

/* Returns a failure to the dispatcher, which raises it, or collects and calls the body again. */
#define TLUA_TRY(call)        \
  do {                        \
    tl_status tried = (call); \
    if (tried) return tried;  \
  } while (0)

typedef struct tlua_state tlua_state;
typedef struct tlua_call tlua_call;

/* What a function's first argument is. All but the first kind are methods too. */
typedef enum {
  TLUA_PLAIN,  /* not a tensor */
  TLUA_READS,  /* a tensor, or a number or nested table that is turned into one */
  TLUA_WRITES, /* a tensor itself */
  TLUA_ANY     /* left to the body */
} tlua_receiver;

enum { TLUA_MANY = 255, TLUA_MAX_OPTIONS = 12 };

typedef struct {
  const char *name;                   /* NULL if it is that of its op */
  tl_status (*body)(tlua_call *call); /* leaves its results on top of the stack */
  tlua_receiver receiver;
  int most;            /* arguments, not counting a table of options alone */
  const char *options; /* their names, with a space between; NULL leaves tables unexamined */
} tlua_function;

struct tlua_call {
  lua_State *L;
  tlua_state *state;
  const tlua_function *function;
  const tl_op *op; /* of an elementwise function */
  int count;       /* arguments, less any trailing nils and table of options */
  int results;     /* 1 unless the body says otherwise */
  unsigned weak;   /* bit i is set if argument i was a nested table */
  int option_count;
  struct {
    const char *name;
    int index;
  } options[TLUA_MAX_OPTIONS];
};

/* What a closure runs, in one userdata because each fetch of an upvalue shows in a tiny call. */
typedef struct {
  const tlua_function *function;
  const tl_op *op;
  tlua_state *state;
} tlua_task;

/* The upvalues of every function. An iterator's own follow them. */
enum { TLUA_TASK = 1, TLUA_METATABLE, TLUA_STATE, TLUA_OWN };

/* Makes a closure of the task, the two values on top of the stack below its `own` upvalues (the
 * metatable and the state), and those. */
void tlua_push_function(lua_State *L, tlua_task task, int own);

/* The same from within a call, whose metatable and state it takes. */
void tlua_push_iterator(tlua_call *call, const tlua_function *function, int own);

/* Runs a function on the running closure's arguments, and returns how many results it left. */
int tlua_dispatch(lua_State *L, const tlua_function *function);

/* Pushes the place of the script's call, past the frames of the binding and its embedded parts. */
void tlua_push_blame(lua_State *L);

/* Raises an error that names the function. */
__attribute__((noreturn, cold, format(printf, 2, 3))) void tlua_refuse(const tlua_call *call,
                                                                       const char *format, ...);

static inline void tlua_reserve_stack(lua_State *L, int slots) {
  luaL_checkstack(L, slots, "or no memory for the stack");
}

/* Whether a name is among those of a list, which has a space between each two. */
bool tlua_is_listed(const char *list, const char *name, size_t length);

/* Refuses an untrusted script, which "cannot" do the deed. */
void tlua_need_trust(const tlua_call *call, const char *deed);

/* Each list ends with a row that has no name. */
extern const tlua_function tlua_create_functions[], tlua_convert_functions[], tlua_view_functions[],
    tlua_write_functions[], tlua_reduce_functions[], tlua_iterate_functions[],
    tlua_control_functions[], tlua_select_functions[], tlua_arrange_functions[],
    tlua_random_functions[], tlua_order_functions[], tlua_product_functions[],
    tlua_linalg_functions[], tlua_file_functions[], tlua_display_functions[],
    tlua_dtype_functions[], tlua_nn_functions[], tlua_mpi_functions[], tlua_properties[];

typedef struct {
  const char *event;
  tlua_function function;
} tlua_metamethod;

extern const tlua_metamethod tlua_metamethods[];

/* The row that serves an op, in its plain or in-place form. */
const tlua_function *tlua_op_function(const tl_op *op, bool in_place);
extern const tlua_function tlua_operator_function;

int tlua_index(lua_State *L); /* its own upvalue is the table of methods and properties */

#endif
