/* Makes, searches and checks values. */
#include "io/values.h"

#include <string.h>

tl_data tl_data_of_text(const char *text) {
  return (tl_data){TL_DATA_TEXT, strlen(text), .text = text};
}

tl_data tl_data_of_tensor(const tl_tensor *tensor) {
  return (tl_data){TL_DATA_TENSOR, .tensor = tensor};
}

bool tl_data_is_text(const tl_data *value, const char *text) {
  return tl_data_is(value, TL_DATA_TEXT) && value->count == strlen(text) &&
         memcmp(value->text, text, value->count) == 0;
}

const tl_data *tl_data_find(const tl_data *map, const char *key) {
  for (size_t i = 0; tl_data_is(map, TL_DATA_MAP) && i < map->count; i++)
    if (tl_data_is_text(&map->items[2 * i], key)) return &map->items[2 * i + 1];
  return NULL;
}

/* Overlong forms and surrogates are not UTF-8. */
bool tl_is_utf8(const char *bytes, size_t count) {
  static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
  for (size_t i = 0; i < count;) {
    uint32_t code = (uint8_t)bytes[i++];
    if (code < 0x80) continue;
    size_t more = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
    if (code < 0xC0 || code > 0xF7 || more > count - i) return false;
    code &= 0x3FU >> more;
    for (size_t end = i + more; i < end; i++) {
      if ((bytes[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (bytes[i] & 0x3F);
    }
    if (code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

tl_status tl_refuse_nesting(void) {
  return tl_invalid("tables are nested deeper than the limit of %d", TL_MAX_NESTING);
}

static tl_status check_key(const tl_data *key) {
  if (tl_data_is_integer(key)) return TL_OK;
  if (key->kind != TL_DATA_TEXT) return tl_invalid("a key must be text or an integer");
  if (tl_is_utf8(key->text, key->count)) return TL_OK;
  return tl_invalid("the key '%.*s' is not UTF-8", key->count < 60 ? (int)key->count : 60,
                    key->text);
}

tl_status tl_check_data(const tl_data *value, int levels) {
  if (value->kind > TL_DATA_MAP) return tl_invalid("there is no kind of value %d", value->kind);
  if (value->kind < TL_DATA_LIST) return TL_OK;
  if (levels == 0) return tl_refuse_nesting();
  for (size_t i = 0; i < tl_item_count(value); i++) {
    bool is_key = value->kind == TL_DATA_MAP && i % 2 == 0;
    TL_TRY(is_key ? check_key(&value->items[i]) : tl_check_data(&value->items[i], levels - 1));
  }
  return TL_OK;
}
