// Checks each access to an allocation against the earlier ones.
#include "device/ordering.h"

static const char after_write[] = "races with a write or an allocation on another stream";
static const char after_read[] = "races with a read on another stream";

static bool precedes(const Visit *visit, const Actor *actor) {
  return visit->ran_at < actor->tick || visit->tick <= actor->clock[visit->stream];
}

static Visit visit_by(const Actor *actor) {
  return (Visit){actor->stream, actor->tick, actor->now};
}

const char *history_read(History *history, const Actor *actor) {
  if (!precedes(&history->write, actor)) return after_write;
  for (size_t index = 0; index < history->read_count; index++) {
    if (history->reads[index].stream != actor->stream) continue;
    history->reads[index] = visit_by(actor);
    return NULL;
  }
  APPEND(history->reads, history->read_count) = visit_by(actor);
  return NULL;
}

const char *history_write(History *history, const Actor *actor) {
  if (!precedes(&history->write, actor)) return after_write;
  for (size_t index = 0; index < history->read_count; index++)
    if (!precedes(&history->reads[index], actor)) return after_read;
  history->write = visit_by(actor);
  history->read_count = 0;
  return NULL;
}
