// Assertions for the C tests.

#include <npcsim.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: %s\nlast message: %s\n", __FILE__, __LINE__, #condition,             \
              npcsim_message());                                                                   \
      _Exit(1);                                                                                    \
    }                                                                                              \
  } while (0)

#define OK(call) CHECK((call) == NPCSIM_OK)
