// Built for every format and linker. Needs no C library.
#define FUNCTION __attribute__((noinline))

int imported(int);
int also_imported(int);
int address_taken(int);

// Large, so that under lld the code starts many pages into the file.
const char table[40000] = {1};
int (*volatile callback)(int);

FUNCTION int first(int n) { return imported(n) * 3 + table[n]; }

FUNCTION static int hidden(int n) { return also_imported(n + 1) * 5; }

#ifdef MOVE_SECOND
__attribute__((section(".hot")))
#endif
FUNCTION int second(int n) { return hidden(n) * 7 + address_taken(n); }

FUNCTION int twin_left(int n) { return n * 11 + 2; }
FUNCTION int twin_right(int n) { return n * 11 + 2; }

int (*pointers[])(int) = {first, hidden};

FUNCTION int entry(int n) {
  callback = address_taken;
  return first(n) + second(n) + twin_left(n) + twin_right(n + 1) + pointers[n](n);
}
