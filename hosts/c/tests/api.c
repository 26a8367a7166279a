// Every function of the header, used well and badly. It leaves a recording in the file it is given.

#include "check.h"
#include <pthread.h>
#include <string.h>

#define SAME(a, b) CHECK(strcmp(a, b) == 0)
#define SAYS(text) CHECK(strstr(npcsim_message(), text))
#define TEXT_FILE(path, text)                                                                      \
  { path, text, sizeof text - 1 }
#define PUSH(sim, ...) npcsim_push(sim, &(npcsim_Input){__VA_ARGS__})
#define SMITH(factor)                                                                              \
  "return { params = { mood = 1 }, states = { work = { on = {\n"                                   \
  "  sell = function(npc, data) npc.health = game.price(data.item) * " factor " end,\n"            \
  "  fake = function(npc) npc:emit('died', { n = 2 }) end } } } }"

// The game's own Lua, which must not be taken for npcsim's.
void *lua_newstate(void) { abort(); }

static const char LEVEL[] = "map.rows = '''\n########\n#P..#.b#\n#a.....#\n########\n'''\n"
                            "player.at = 'P'\n"
                            "[[npc]]\nid = 'smith'\nat = 'a'\nbehaviour = 'smith'\ntags = ['red']";
static const npcsim_File FILES[] = {TEXT_FILE("levels/forge.toml", LEVEL),
                                    TEXT_FILE("scripts/smith.lua", SMITH("1"))};
static const npcsim_Vec2 P = {48, 48}, A = {48, 80}, B = {208, 48};
static npcsim_SimId sim;
static npcsim_BodyId smith;

static bool reply(const char *text) { return npcsim_reply(text, strlen(text)) == NPCSIM_OK; }

static bool price(void *user, const char *arguments) {
  CHECK(npcsim_step(sim) == NPCSIM_BUSY && npcsim_destroy(sim) == NPCSIM_BUSY);
  if (strcmp(arguments, "[\"axe\"]") == 0) return reply(user);
  reply("not for sale");
  return false;
}

static void start(void) {
  npcsim_Function function = {"price", price, "12"};
  npcsim_Def def = {.path = "levels/forge.toml", .files = FILES, .file_count = 2};
  def.functions = &function, def.function_count = 1;
  OK(npcsim_create(&def, &sim));
  OK(npcsim_find(sim, "smith", &smith));
}

static void run(int ticks) {
  while (ticks--) OK(npcsim_step(sim));
}

static npcsim_Info info(void) {
  npcsim_Info info;
  OK(npcsim_info(sim, &info));
  return info;
}

static npcsim_Body body(npcsim_BodyId who) {
  npcsim_Body body;
  OK(npcsim_body(sim, who, &body));
  return body;
}

static const char *ask(const char *question) {
  const char *answer;
  OK(npcsim_ask(sim, question, &answer));
  return answer;
}

static npcsim_Status sell(const char *data) {
  OK(PUSH(sim, .action = NPCSIM_ACTION_SEND, .who = smith, .name = "sell", .data = data));
  return npcsim_step(sim);
}

// The index of the last step's first event of a kind for somebody.
static size_t event(npcsim_EventKind kind, const char *name, const char *who) {
  npcsim_Events events;
  OK(npcsim_events(sim, &events));
  size_t i = 0;
  while (i < events.count && (events.items[i].kind != kind || strcmp(events.items[i].who, who)))
    i++;
  CHECK(i < events.count);
  SAME(events.items[i].name, name);
  return i;
}

static void inputs_move_bodies(void) {
  uint32_t steps;
  OK(npcsim_advance(sim, 0.025, &steps));
  CHECK(steps == 1 && info().blend == 0.5f && info().tick_rate == 60);
  OK(PUSH(sim, .action = NPCSIM_ACTION_WALK_TO, .who = smith, .point = B));
  OK(PUSH(sim, .action = NPCSIM_ACTION_MOVE, .who = NPCSIM_PLAYER, .point = {1, 0}));
  run(10);
  npcsim_Bodies all;
  OK(npcsim_bodies(sim, NPCSIM_FIELD_POSITIONS, &all));
  CHECK(all.count == 2 && all.handles[1] == smith && all.positions[0].x == 73 && !all.radii);
  OK(npcsim_bodies(sim, ~0u, &all));
  CHECK(all.previous[0].x == 70.5f && all.velocities[0].x == 150 && all.headings[0].x > 0);
  CHECK(all.facings[0] == NPCSIM_FACING_RIGHT && all.radii[0] == 8 && all.health[0] == 100);
  const char *state;
  OK(npcsim_state_name(sim, all.states[1], &state));
  npcsim_Body one = body(smith), other = body(all.handles[0]);
  SAME(state, "work");
  SAME(one.id, "smith");
  SAME(one.status, "walking");
  SAME(other.id, "player");
  npcsim_Path path;
  OK(npcsim_path(sim, smith, &path));
  CHECK(path.count > 0 && path.points[path.count - 1].x == B.x);

  OK(PUSH(sim, .action = NPCSIM_ACTION_STOP, .who = smith));
  OK(PUSH(sim, .action = NPCSIM_ACTION_TELEPORT, .who = smith, .point = A));
  OK(PUSH(sim, .action = NPCSIM_ACTION_REPORT, .who = NPCSIM_PLAYER, .point = B));
  OK(PUSH(sim, .action = NPCSIM_ACTION_SET, .who = smith, .data = "{\"mood\": 3}"));
  run(2);
  CHECK(body(smith).position.x == A.x && body(1).position.x >= B.x);
  SAME(ask("{\"ask\": \"params\", \"who\": \"smith\"}"), "{\"mood\":3}");
}

static void events_are_typed(void) {
  const char *text;
  double number;
  npcsim_Vec2 point;
  OK(npcsim_event_text(sim, event(NPCSIM_EVENT_STATE, "state", "smith"), "to", &text));
  SAME(text, "work");
  OK(PUSH(sim, .action = NPCSIM_ACTION_DAMAGE, .who = smith, .amount = 30));
  OK(PUSH(sim, .action = NPCSIM_ACTION_NOISE, .point = P, .amount = 100));
  OK(PUSH(sim, .action = NPCSIM_ACTION_SEND, .who = smith, .name = "fake"));
  OK(PUSH(sim, .action = NPCSIM_ACTION_SET_TILE, .point = B, .name = "%"));
  OK(npcsim_push_json(sim, "{\"do\": \"spawn\", \"npc\": {\"id\": \"rat\", \"at\": [176, 80]}}"));
  run(1);
  size_t damaged = event(NPCSIM_EVENT_DAMAGED, "damaged", "smith");
  OK(npcsim_event_number(sim, damaged, "health", &number));
  OK(npcsim_event_point(sim, event(NPCSIM_EVENT_HEARD, "heard", "smith"), "at", &point));
  CHECK(number == 70 && point.x == P.x && point.y == P.y);
  OK(npcsim_event_json(sim, event(NPCSIM_EVENT_SCRIPT, "died", "smith"), &text));
  SAME(text, "{\"n\":2}");
  event(NPCSIM_EVENT_SPAWNED, "spawned", "rat");
  event(NPCSIM_EVENT_TILES_CHANGED, "tiles_changed", "world");
  CHECK(npcsim_event_point(sim, damaged, "health", &point) == NPCSIM_BAD_ARGUMENT);
  CHECK(npcsim_event_json(sim, 999, &text) == NPCSIM_BAD_ARGUMENT);
}

static void questions_are_answered(void) {
  npcsim_BodyList near;
  npcsim_RayHit hit;
  npcsim_Path path;
  bool yes;
  SAME(ask("{\"ask\": \"tags\", \"who\": {\"handle\": 2}}"), "[\"red\"]");
  OK(npcsim_near(sim, A, 40, &near));
  CHECK(near.count == 2 && near.handles[0] == smith);
  CHECK(npcsim_line_of_sight(sim, P, B, &yes) == NPCSIM_OK && !yes);
  CHECK(npcsim_sees(sim, smith, 1, 100, 360, &yes) == NPCSIM_OK && yes);
  OK(npcsim_raycast(sim, P, B, &hit));
  CHECK(hit.exists && hit.body == 0 && hit.at.x == 128);
  CHECK(npcsim_raycast(sim, P, A, &hit) == NPCSIM_OK && hit.body == smith);
  OK(npcsim_find_path(sim, smith, B, &path));
  CHECK(path.exists && path.points[path.count - 1].y == B.y);
  CHECK(npcsim_find_path(sim, smith, (npcsim_Vec2){16, 16}, &path) == NPCSIM_OK && !path.exists);
}

static void a_save_goes_on_bit_for_bit(void) {
  npcsim_Bytes save;
  const char *notes;
  OK(PUSH(sim, .action = NPCSIM_ACTION_WALK_TO, .who = smith, .point = B));
  run(5);
  OK(npcsim_save(sim, &save));
  run(20);
  uint64_t later = info().checksum;
  CHECK(npcsim_resume(sim, save.bytes, save.size / 2, NULL) == NPCSIM_DAMAGED);
  OK(npcsim_resume(sim, save.bytes, save.size, &notes));
  SAME(notes, "[]");
  run(20);
  CHECK(info().checksum == later && sell("{\"item\": \"axe\"}") == NPCSIM_OK);
}

static const char *recording_path;

static void a_recording_follows_errors_rollbacks_and_reloads(void) {
  npcsim_CheckpointId checkpoint;
  OK(npcsim_record(sim));
  OK(sell("{\"item\": \"axe\"}"));
  CHECK(body(smith).health == 12 && info().is_recording);
  OK(npcsim_checkpoint(sim, &checkpoint));
  CHECK(sell("{\"item\": \"hat\"}") == NPCSIM_STOPPED && info().is_stopped);
  SAYS("not for sale");
  SAYS("scripts/smith.lua:2");
  OK(npcsim_restore(sim, checkpoint));
  CHECK(info().tick == 1 && !info().is_stopped);

  npcsim_File broken = TEXT_FILE("scripts/smith.lua", "return {");
  npcsim_File edited = TEXT_FILE("scripts/smith.lua", SMITH("2"));
  CHECK(npcsim_reload(sim, &broken, 1, NULL) == NPCSIM_INVALID);
  OK(npcsim_reload(sim, &edited, 1, NULL));
  OK(sell("{\"item\": \"axe\"}"));
  CHECK(body(smith).health == 24 && npcsim_restore(sim, checkpoint) == NPCSIM_REFUSED);
  OK(npcsim_release(sim, checkpoint));
  CHECK(npcsim_restore(sim, checkpoint) == NPCSIM_BAD_HANDLE);
  CHECK(npcsim_release(sim, checkpoint) == NPCSIM_BAD_HANDLE);

  npcsim_Bytes recording;
  OK(npcsim_finish_recording(sim, &recording));
  FILE *file = fopen(recording_path, "wb");
  CHECK(file && fwrite(recording.bytes, recording.size, 1, file) == 1 && fclose(file) == 0);
  // What is still held goes with the simulation.
  OK(npcsim_record(sim));
  OK(npcsim_checkpoint(sim, &checkpoint));
}

static void misuse_is_an_error(void) {
  npcsim_SimId other = 7;
  npcsim_Body gone;
  CHECK(npcsim_step(0) == NPCSIM_BAD_HANDLE);
  CHECK(npcsim_create(NULL, &other) == NPCSIM_BAD_ARGUMENT && other == 0);
  CHECK(npcsim_create(&(npcsim_Def){0}, &other) == NPCSIM_BAD_ARGUMENT);
  CHECK(npcsim_create(&(npcsim_Def){.path = "absent.toml"}, &other) == NPCSIM_IO);
  CHECK(npcsim_create(&(npcsim_Def){.json = "{}"}, &other) == NPCSIM_INVALID);
  CHECK(npcsim_create(&(npcsim_Def){.json = "{}", .file_count = 1}, &other) == NPCSIM_BAD_ARGUMENT);
  CHECK(npcsim_info(sim, NULL) == NPCSIM_BAD_ARGUMENT);
  SAYS("`info` is null");
  CHECK(npcsim_push(sim, NULL) == NPCSIM_BAD_ARGUMENT);
  CHECK(PUSH(sim, .action = 99) == NPCSIM_BAD_ARGUMENT);
  CHECK(PUSH(sim, .action = NPCSIM_ACTION_STOP) == NPCSIM_BAD_HANDLE);
  CHECK(PUSH(sim, .action = NPCSIM_ACTION_DAMAGE, .who = smith, .amount = -1) == NPCSIM_REFUSED);
  CHECK(npcsim_push_json(sim, "{") == NPCSIM_BAD_ARGUMENT);
  CHECK(npcsim_push_json(sim, "\xff") == NPCSIM_BAD_ARGUMENT);
  CHECK(npcsim_push_json(sim, "{\"do\": \"wlak_to\"}") == NPCSIM_REFUSED);
  SAYS("walk_to");
  CHECK(npcsim_reply("1", 1) == NPCSIM_REFUSED);

  OK(PUSH(sim, .action = NPCSIM_ACTION_DESPAWN, .who = smith));
  run(2);
  CHECK(npcsim_body(sim, smith, &gone) == NPCSIM_BAD_HANDLE);
  CHECK(npcsim_push_json(sim, "{\"do\": \"stop\", \"who\": {\"handle\": 2}}") == NPCSIM_BAD_HANDLE);
  CHECK(npcsim_find(sim, "smith", &smith) == NPCSIM_OK && smith == 0);
  other = sim;
  OK(npcsim_destroy(sim));
  start();
  CHECK(npcsim_step(other) == NPCSIM_BAD_HANDLE && npcsim_destroy(other) == NPCSIM_BAD_HANDLE);
}

static bool read_file(void *user, const char *path) {
  return strcmp(path, "scripts/dice.lua") != 0 || reply(user);
}

static void a_level_can_be_data_with_a_reader_and_a_seed(void) {
  npcsim_Def def = {.read = read_file};
  def.read_user =
      "return { states = { a = { enter = function(n) n.health = math.random(9999) end } } }";
  def.json = "{\"map\": {\"rows\": \"a.\"}, \"npc\": [{\"at\": \"a\", \"behaviour\": \"dice\"}]}";
  double health[2];
  for (uint64_t seed = 0; seed < 2; seed++) {
    def.seed = &seed;
    OK(npcsim_destroy(sim));
    OK(npcsim_create(&def, &sim));
    health[seed] = body(1).health;
  }
  CHECK(health[0] != health[1]);
}

static void *step_elsewhere(void *unused) {
  OK(sell("{\"item\": \"axe\"}"));
  return unused;
}

static void another_thread_can_step(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, step_elsewhere, NULL) == 0);
  CHECK(pthread_join(thread, NULL) == 0 && body(smith).health == 12);
}

int main(int argc, char **argv) {
  void (*tests[])(void) = {
      inputs_move_bodies,
      events_are_typed,
      questions_are_answered,
      a_save_goes_on_bit_for_bit,
      a_recording_follows_errors_rollbacks_and_reloads,
      misuse_is_an_error,
      a_level_can_be_data_with_a_reader_and_a_seed,
      another_thread_can_step,
  };
  CHECK(argc == 2 && *npcsim_version());
  recording_path = argv[1];
  for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
    start();
    tests[i]();
    OK(npcsim_destroy(sim));
  }
}
