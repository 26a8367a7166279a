// Take the three coins without being caught. The arrows move, and Escape writes vault.replay.
//   cc vault.c $(pkg-config --cflags --libs npcsim sdl2) -o vault && ./vault

#include <SDL.h>
#include <npcsim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 20, ROWS = 9, TILE = 32, COINS = 3 };

static const npcsim_Vec2 START = {48, 48};
static npcsim_Vec2 coins[COINS] = {{144, 48}, {592, 48}, {528, 240}};
static int coins_left = COINS;
static npcsim_SimId sim;
static npcsim_BodyId player;
static bool walls[ROWS][COLUMNS];

static void check(npcsim_Status status) {
  if (status == NPCSIM_OK) return;
  fprintf(stderr, "%s\n", npcsim_message());
  exit(2);
}

static void push(npcsim_Action action, npcsim_Vec2 point) {
  check(npcsim_push(sim, &(npcsim_Input){.action = action, .who = player, .point = point}));
}

static void load(void) {
  check(npcsim_create(&(npcsim_Def){.path = "vault.toml"}, &sim));
  check(npcsim_find(sim, "player", &player));
  for (int i = 0; i < ROWS * COLUMNS; i++) {
    char question[64];
    const char *tile;
    int x = i % COLUMNS, y = i / COLUMNS;
    snprintf(question, sizeof question, "{\"ask\": \"tile\", \"at\": {\"tile\": [%d, %d]}}", x, y);
    check(npcsim_ask(sim, question, &tile));
    walls[y][x] = strstr(tile, "\"solid\":true");
  }
}

static void tick(void) {
  const Uint8 *keys = SDL_GetKeyboardState(NULL);
  push(NPCSIM_ACTION_MOVE, (npcsim_Vec2){keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT],
                                         keys[SDL_SCANCODE_DOWN] - keys[SDL_SCANCODE_UP]});
  check(npcsim_step(sim));

  npcsim_Body me, other;
  npcsim_BodyList near;
  check(npcsim_body(sim, player, &me));
  check(npcsim_near(sim, me.position, 20, &near));
  for (size_t i = 0; i < near.count; i++) {
    check(npcsim_body(sim, near.handles[i], &other));
    if (strcmp(other.state, "chase") == 0) push(NPCSIM_ACTION_TELEPORT, START);
  }
  for (int i = 0; i < coins_left; i++)
    if (SDL_fabsf(coins[i].x - me.position.x) + SDL_fabsf(coins[i].y - me.position.y) < 16)
      coins[i] = coins[--coins_left];
}

static void square(SDL_Renderer *screen, float x, float y, float half, Uint32 colour) {
  SDL_SetRenderDrawColor(screen, colour >> 16, colour >> 8 & 255, colour & 255, 255);
  SDL_RenderFillRectF(screen, &(SDL_FRect){x - half, y - half, 2 * half, 2 * half});
}

static void draw(SDL_Renderer *screen) {
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++)
      square(screen, (x + 0.5f) * TILE, (y + 0.5f) * TILE, TILE / 2,
             walls[y][x] ? 0x566070 : 0x20242c);
  for (int i = 0; i < coins_left; i++) square(screen, coins[i].x, coins[i].y, 5, 0xffd040);

  npcsim_Info info;
  npcsim_Bodies all;
  check(npcsim_info(sim, &info));
  check(npcsim_bodies(sim,
                      NPCSIM_FIELD_POSITIONS | NPCSIM_FIELD_PREVIOUS | NPCSIM_FIELD_RADII |
                          NPCSIM_FIELD_STATES,
                      &all));
  for (size_t i = 0; i < all.count; i++) {
    const char *state;
    check(npcsim_state_name(sim, all.states[i], &state));
    npcsim_Vec2 from = all.previous[i], to = all.positions[i];
    Uint32 colour = all.handles[i] == player ? 0x50b0ff
                    : strcmp(state, "chase") ? 0xd8d0c0
                                             : 0xff5040;
    square(screen, from.x + (to.x - from.x) * info.blend, from.y + (to.y - from.y) * info.blend,
           all.radii[i], colour);
  }
  SDL_RenderPresent(screen);
}

static bool wants_to_quit(void) {
  SDL_Event event;
  while (SDL_PollEvent(&event))
    if (event.type == SDL_QUIT ||
        (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE))
      return true;
  return false;
}

int main(int argc, char **argv) {
  (void)argc, (void)argv;
  SDL_Window *window;
  SDL_Renderer *screen;
  if (SDL_Init(SDL_INIT_VIDEO) ||
      SDL_CreateWindowAndRenderer(COLUMNS * TILE, ROWS * TILE, 0, &window, &screen)) {
    fprintf(stderr, "%s\n", SDL_GetError());
    return 2;
  }
  load();
  check(npcsim_record(sim));
  for (Uint32 last = SDL_GetTicks(); !wants_to_quit(); SDL_Delay(8)) {
    Uint32 now = SDL_GetTicks(), steps;
    check(npcsim_advance(sim, (now - last) / 1000.0, &steps));
    for (last = now; steps > 0; steps--) tick();
    draw(screen);
    char title[32];
    snprintf(title, sizeof title, "Vault: %d of %d coins", COINS - coins_left, COINS);
    SDL_SetWindowTitle(window, title);
  }

  npcsim_Bytes recording;
  check(npcsim_finish_recording(sim, &recording));
  FILE *file = fopen("vault.replay", "wb");
  bool written = file && fwrite(recording.bytes, recording.size, 1, file) == 1 && fclose(file) == 0;
  if (!written) perror("vault.replay");
  npcsim_destroy(sim);
  SDL_Quit();
  return written ? 0 : 2;
}
