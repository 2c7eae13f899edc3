/* Times examples/develop.lua on a lent 24-megapixel frame, beside the same work as a plain loop in
 * C and in Lua. Run it from the top of the checkout. */
#include <lauxlib.h>
#include <tlua/lua.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
  WIDTH = 6000,
  HEIGHT = 4000,
  VALUES = WIDTH * HEIGHT * 3,
  WHITE = 16383,
  RUNS = 5,
  TABLE = 1 << 16
};
enum { LUA_SHARE = 20 }; /* the Lua loop is timed on this fraction of the frame */

static const float balance[3] = {2.0F / WHITE, 1.0F / WHITE, 1.6F / WHITE};
static const float matrix[3][3] = {
    {1.66F, -0.55F, -0.11F}, {-0.18F, 1.52F, -0.34F}, {0.03F, -0.49F, 1.46F}};

/* The values are in a table already, which is the best that a host can do for it. */
static const char lua_loop[] =
    "local raw, picture, floor = ..., {}, math.floor\n"
    "local function curve(x)\n"
    "  return x <= 0 and 0 or x >= 1 and 255 or floor(x ^ (1 / 2.2) * 255 + 0.5)\n"
    "end\n"
    "for i = 1, #raw, 3 do\n"
    "  local r, g, b = raw[i] * 2.0 / 16383, raw[i + 1] / 16383, raw[i + 2] * 1.6 / 16383\n"
    "  picture[i] = curve(1.66 * r - 0.55 * g - 0.11 * b)\n"
    "  picture[i + 1] = curve(-0.18 * r + 1.52 * g - 0.34 * b)\n"
    "  picture[i + 2] = curve(0.03 * r - 0.49 * g + 1.46 * b)\n"
    "end";

static uint16_t raw[VALUES];
static uint8_t picture[VALUES], expected[VALUES], curve_table[TABLE];
static lua_State *L;

static void require_that(bool worked) {
  if (worked) return;
  fprintf(stderr, "%s\n", tl_last_error());
  exit(EXIT_FAILURE);
}

static uint8_t curve(float linear) { return (uint8_t)(powf(linear, 1 / 2.2F) * 255 + 0.5F); }

static inline void loop_in_c(uint8_t *to, bool looks_up) {
  for (size_t i = 0; i < VALUES; i += 3) {
    float r = raw[i] * balance[0], g = raw[i + 1] * balance[1], b = raw[i + 2] * balance[2];
    for (int colour = 0; colour < 3; colour++) {
      float linear = r * matrix[colour][0] + g * matrix[colour][1] + b * matrix[colour][2];
      linear = linear < 0 ? 0 : linear > 1 ? 1 : linear;
      to[i + colour] = looks_up ? curve_table[(int)(linear * (TABLE - 1) + 0.5F)] : curve(linear);
    }
  }
}

static void in_c(void) { loop_in_c(expected, false); }
static void in_c_by_table(void) { loop_in_c(picture, true); }

static void in_tlua(void) {
  tl_ref from = tl_ref_interleaved(raw, HEIGHT, WIDTH, 3, 3 * WIDTH, (tl_type){TL_UINT16, TL_CPU});
  tl_ref to = tl_ref_interleaved(picture, HEIGHT, WIDTH, 3, 3 * WIDTH, (tl_type){TL_UINT8, TL_CPU});
  tl_tensor *loans[2];
  require_that(!tl_lend(&from, &loans[0]) && !tl_lend(&to, &loans[1]) &&
               !tl_lua_call(L, "develop", loans, 2, NULL));
  for (int i = 0; i < 2; i++) {
    tl_lua_revoke(L, loans[i]);
    tl_release(loans[i]);
  }
}

static void in_lua(void) {
  luaL_loadstring(L, lua_loop);
  lua_pushvalue(L, 1);
  lua_call(L, 1, 0);
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const char *name, void work(void), int scale) {
  double milliseconds[RUNS];
  for (int run = 0; run < RUNS; run++) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    work();
    clock_gettime(CLOCK_MONOTONIC, &end);
    milliseconds[run] =
        (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
  }
  qsort(milliseconds, RUNS, sizeof *milliseconds, ascending);
  printf("%-32s %7.0f ms\n", name, milliseconds[RUNS / 2] * scale);
}

/* Noise around a grey, so that few values are clipped, as in a photograph. */
static void fill_inputs(void) {
  for (size_t i = 0; i < VALUES; i++)
    raw[i] = (uint16_t)((0.3F + (float)(random() % 1000) / 5000) / balance[i % 3]);
  for (int i = 0; i < TABLE; i++) curve_table[i] = curve((float)i / (TABLE - 1));
}

int main(void) {
  require_that((L = tl_lua_new(NULL)) && !tl_lua_run_file(L, "examples/develop.lua"));
  fill_inputs();
  report("C loop", in_c, 1);
  report("C loop, the curve from a table", in_c_by_table, 1);
  report("tlua", in_tlua, 1);
  tl_set_threads(1);
  report("tlua, 1 thread", in_tlua, 1);
  printf("tlua's tensors peaked at %zu bytes\n", tl_memory().peak);
  for (size_t i = 0; i < VALUES; i++)
    if (abs(picture[i] - expected[i]) > 1) return puts("tlua and C disagree"), EXIT_FAILURE;
  lua_createtable(L, VALUES / LUA_SHARE, 0);
  for (int i = 0; i < VALUES / LUA_SHARE; i++) {
    lua_pushinteger(L, raw[i]);
    lua_rawseti(L, 1, i + 1);
  }
  report("Lua loop, from a twentieth", in_lua, LUA_SHARE);
  lua_close(L);
  return EXIT_SUCCESS;
}
