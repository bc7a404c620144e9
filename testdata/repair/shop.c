// A program whose code spans several pages, and in which one call is inlined twice over.
void record(void);
int store_get(int key);
int store_put(int key);

static volatile int total;

#define ROUTINE __attribute__((noinline, aligned(2048)))

static inline int fetch(int key) {
  return store_get(key) + total;
}

static inline int price(int key) {
  return fetch(key) * 3;
}

#ifdef OTHER_BUILD
#define EDIT total += total / 3;
#else
#define EDIT
#endif

ROUTINE int quote(int key) {
  EDIT
  total += price(key);
  return total;
}

ROUTINE int reserve(int key) {
  EDIT
  total += store_put(key);
  record();
  return total;
}

ROUTINE int order(int key) {
  EDIT
  total += quote(key);
  total += reserve(key);
  return total;
}

ROUTINE int refund(int key) {
  EDIT
  record();
  total -= quote(key + 1);
  return total;
}

ROUTINE int serve(int key) {
  EDIT
  total += order(key);
  total += refund(key);
  record();
  return total;
}

int main(void) {
  EDIT
  total += serve(1);
  total += order(2);
  total += refund(2);
  total += reserve(4);
  total += quote(5);
  return 0;
}
