/* The part of tlua.plot that Lua is too slow for, or cannot do. */
#include "embedded.h"
#include "program.h"

#include <tlua/files.h>

#include <lauxlib.h>
#include <string.h>

/* ---- Leaving out the points that would not show. Both take and give a string of points ---- */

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

/* ---- Saving ---- */

/* Gives the reason if it fails. */
static int save(lua_State *L) {
  size_t length;
  const char *path = luaL_checkstring(L, 1), *bytes = luaL_checklstring(L, 2, &length);
  lua_pushstring(L, tl_save_bytes(path, bytes, length) ? tl_last_error() : NULL);
  return 1;
}

void tlua_push_plot_part(lua_State *L) {
  static const luaL_Reg functions[] = {{"thin_line", thin_line},
                                       {"thin_scatter", thin_scatter},
                                       {"save", save},
                                       {"run", tlua_run_program},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
}
