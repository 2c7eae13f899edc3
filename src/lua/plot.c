/* The part of tlua.plot that Lua is too slow for, or cannot do. */
#include "embedded.h"
#include "module.h"
#include "program.h"

#include <tlua/files.h>

#include <lauxlib.h>
#include <math.h>
#include <string.h>

/* ---- Leaving out the points that would not show. Each takes and gives a string of points ---- */

/* `place` numbers the column of pixels that a line's point is in, or a scattered point's cell. */
typedef struct {
  double x, y, shade, place;
} point;

static point point_at(const char *points, size_t index) {
  point found;
  memcpy(&found, points + index * sizeof found, sizeof found);
  return found;
}

static void keep(luaL_Buffer *kept, const char *points, size_t index) {
  luaL_addlstring(kept, points + index * sizeof(point), sizeof(point));
}

/* Of each run of points in one column, the ends, the lowest and the highest draw all of it. */
static int thin_line(lua_State *L) {
  size_t count;
  const char *points = luaL_checklstring(L, 1, &count);
  count /= sizeof(point);
  luaL_Buffer kept;
  luaL_buffinit(L, &kept);
  for (size_t first = 0, end; first < count; first = end) {
    size_t low = first, high = first;
    double place = point_at(points, first).place;
    for (end = first + 1; end < count && point_at(points, end).place == place; end++) {
      if (point_at(points, end).y < point_at(points, low).y) low = end;
      if (point_at(points, end).y > point_at(points, high).y) high = end;
    }
    size_t chosen[] = {first, low < high ? low : high, low < high ? high : low, end - 1};
    for (int i = 0; i < 4; i++)
      if (i == 0 || chosen[i] != chosen[i - 1]) keep(&kept, points, chosen[i]);
  }
  luaL_pushresult(&kept);
  return 1;
}

/* The last point in a cell covers the others. A place outside the cells is dropped. */
static int thin_scatter(lua_State *L) {
  size_t count, cells = (size_t)luaL_checkinteger(L, 2);
  const char *points = luaL_checklstring(L, 1, &count);
  count /= sizeof(point);
  size_t *last = lua_newuserdatauv(L, cells * sizeof *last, 0);
  luaL_Buffer kept;
  luaL_buffinit(L, &kept);
  for (int is_choosing = 0; is_choosing <= 1; is_choosing++) {
    for (size_t i = 0; i < count; i++) {
      double place = point_at(points, i).place;
      if (!(place >= 0 && place < (double)cells)) continue;
      if (!is_choosing) last[(size_t)place] = i;
      if (is_choosing && last[(size_t)place] == i) keep(&kept, points, i);
    }
  }
  luaL_pushresult(&kept);
  return 1;
}

/* ---- A line that goes back and forth. Here `place` and `shade` are a point's column and row ----
 */

typedef struct {
  bool *is_inked;
  double width, height;
} canvas;

/* Narrows `part`, of a segment from 0 to 1, to what lies between 0 and `size` along one axis. */
static void clip(double start, double change, double size, double part[2]) {
  double enters = -start / change, leaves = (size - start) / change;
  part[0] = fmax(part[0], fmin(enters, leaves));
  part[1] = fmin(part[1], fmax(enters, leaves));
}

/* Marks the pixels of a segment, and tells whether drawing it may change the picture. */
static bool ink(canvas page, point from, point to) {
  const double TOO_FAR_TO_PLACE = 1e12;
  double across = to.place - from.place, up = to.shade - from.shade, part[] = {0, 1};
  if (!(fabs(across) + fabs(up) < TOO_FAR_TO_PLACE)) return true;
  clip(from.place, across, page.width, part);
  clip(from.shade, up, page.height, part);
  if (part[0] > part[1]) return false;
  int steps = (int)(fmax(fabs(across), fabs(up)) * (part[1] - part[0])) + 1;
  double stride = (part[1] - part[0]) / steps;
  bool is_new = false;
  for (int step = 0; step <= steps; step++) {
    double along = part[0] + step * stride;
    double column = from.place + along * across, row = from.shade + along * up;
    if (!(column >= 0 && column < page.width && row >= 0 && row < page.height)) continue;
    bool *pixel = &page.is_inked[(int)row * (int)page.width + (int)column];
    is_new |= !*pixel;
    *pixel = true;
  }
  return is_new;
}

static bool share_pixel(point a, point b) {
  return floor(a.place) == floor(b.place) && floor(a.shade) == floor(b.shade);
}

static void add_point(luaL_Buffer *kept, point added) {
  luaL_addlstring(kept, (const char *)&added, sizeof added);
}

/* Keeps the segments that reach a fresh pixel. Drawing a stroke takes time for each pair of its
 * segments that cross, so a long one is cut into pieces, which overlap. */
static int thin_tangle(lua_State *L) {
  enum { LONGEST_STROKE = 32 };
  size_t count, width = (size_t)luaL_checkinteger(L, 2), height = (size_t)luaL_checkinteger(L, 3);
  const char *points = luaL_checklstring(L, 1, &count);
  count /= sizeof(point);
  canvas page = {lua_newuserdatauv(L, width * height, 0), (double)width, (double)height};
  memset(page.is_inked, 0, width * height);
  const tlua_state *state = tlua_find_state(L);
  luaL_Buffer kept;
  luaL_buffinit(L, &kept);
  point from = {.y = NAN};
  for (size_t i = 0, stroke = 0; i < count && !tlua_is_interrupted(state); i++) {
    point to = point_at(points, i);
    bool is_joined = !isnan(from.y) && !isnan(to.y);
    bool is_last = i + 1 == count || isnan(point_at(points, i + 1).y);
    if (is_joined && !is_last && share_pixel(from, to)) continue;
    stroke = is_joined && ink(page, from, to) ? stroke + 1 : 0;
    if (stroke > 1) add_point(&kept, to);
    if (stroke % LONGEST_STROKE == 1) {
      add_point(&kept, (point){from.x, .y = NAN});
      add_point(&kept, from);
      add_point(&kept, to);
    }
    from = to;
  }
  luaL_pushresult(&kept);
  return 1;
}

/* ---- Saving ---- */

/* Gives the reason if it fails. */
static int save(lua_State *L) {
  size_t length;
  const char *path = luaL_checkstring(L, 1), *bytes = luaL_checklstring(L, 2, &length);
  lua_pushstring(L, tl_save_bytes(path, bytes, length) ? tl_last_error() : NULL);
  return 1;
}

void tlua_push_plot_part(lua_State *L) {
  static const luaL_Reg functions[] = {{"thin_line", thin_line},     {"thin_scatter", thin_scatter},
                                       {"thin_tangle", thin_tangle}, {"save", save},
                                       {"run", tlua_run_program},    {NULL, NULL}};
  luaL_newlib(L, functions);
}
