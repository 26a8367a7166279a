// What reading 10,000 roaming bodies and their events on every tick adds to that tick.

#define _POSIX_C_SOURCE 199309L
#include "../tests/check.h"
#include <string.h>
#include <time.h>

enum { SIDE = 202, TICKS = 600 };

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

// `roam`, of benches/src/scenes.rs.
static npcsim_SimId roamers(void) {
  static char json[SIDE * (SIDE + 2) + 300];
  char *end = json + sprintf(json, "{\"seed\": 1, \"map\": {\"rows\": \"");
  for (int y = 0; y < SIDE; y++, end += sprintf(end, "\\n"))
    for (int x = 0; x < SIDE; x++) *end++ = x % (SIDE - 1) && y % (SIDE - 1) ? '.' : '#';
  strcpy(end, "\"}, \"npc\": [{\"id\": \"n\", \"count\": 10000, \"params\": {\"roam\": true},"
              "\"at\": {\"area\": [32, 32, 6400, 6400]}}]}");
  npcsim_SimId sim;
  OK(npcsim_create(&(npcsim_Def){.json = json}, &sim));
  return sim;
}

static void measure(const char *name, uint32_t fields) {
  npcsim_SimId sim = roamers();
  double stepping = 0, reading = 0, seen = 0;
  for (int tick = 0; tick < TICKS; tick++) {
    npcsim_Bodies bodies;
    npcsim_Events events;
    double start = seconds();
    OK(npcsim_step(sim));
    double middle = seconds();
    OK(npcsim_bodies(sim, fields, &bodies));
    OK(npcsim_events(sim, &events));
    uint32_t sum = 0;
    for (size_t i = 0; i < bodies.count; i++)
      sum += (bodies.positions[i].x < bodies.positions[i].y) + bodies.states[i];
    for (size_t i = 0; i < events.count; i++) sum += events.items[i].kind;
    seen += sum, stepping += middle - start, reading += seconds() - middle;
  }
  CHECK(seen > 0);
  printf("%s: a tick takes %.0f us, and reading adds %.1f%%\n", name, stepping / TICKS * 1e6,
         100 * reading / stepping);
  OK(npcsim_destroy(sim));
}

int main(void) {
  measure("handles, positions, states and events", NPCSIM_FIELD_POSITIONS | NPCSIM_FIELD_STATES);
  measure("every array and events", ~0u);
}
