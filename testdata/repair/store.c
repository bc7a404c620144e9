// A library whose exported functions reach the recorder through static ones.
void record(void);

static volatile int state;

#define STEP(name, next, cost)                          \
  __attribute__((noinline)) static int name(int key) {  \
    for (int i = 0; i < (cost); i++) state += key ^ i;  \
    if (key % 2) record();                              \
    return next(key + 1) + state;                       \
  }

#ifdef OTHER_BUILD
__attribute__((used)) static int audit(int key) { return state * key + state / key; }
#endif

static int settle(int key) { return key; }
STEP(probe, settle, 2)
STEP(split, probe, 3)
STEP(descend, split, 5)
STEP(lock, descend, 7)

int store_get(int key) { return descend(key) + 1; }
int store_put(int key) { return lock(key) + lock(key + 1); }
