// Prints a line for each scenario given: its path, every tick's checksum, and the outcome's.

#include "check.h"
#include <inttypes.h>

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    npcsim_SimId sim;
    npcsim_Info info;
    OK(npcsim_create(&(npcsim_Def){.path = argv[i]}, &sim));
    printf("%s", argv[i]);
    for (;;) {
      OK(npcsim_info(sim, &info));
      printf(" %016" PRIx64, info.checksum);
      if (info.tick == info.duration) break;
      OK(npcsim_step(sim));
    }
    OK(npcsim_full_checksum(sim, &info.checksum));
    printf(" %016" PRIx64 "\n", info.checksum);
    OK(npcsim_destroy(sim));
  }
}
