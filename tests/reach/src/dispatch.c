/* The way out is behind a table of pointers to functions that no other file can name. */
#include <stdlib.h>

static int stay(void) { return 0; }
static int leave(void) { return system("true"); }

static int (*const actions[])(void) = {stay, leave};

int fixture_dispatch(unsigned char which) { return actions[which % 2](); }
