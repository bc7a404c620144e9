// A workload with the kinds of call that verification must allow for. sampler.c runs it.
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noipa))

enum { CELLS = 600, WORDS = 60 };

volatile unsigned sink;
static unsigned cells[CELLS];

// A new function may go here: first.

OPAQUE static unsigned scramble(unsigned x) {
  for (int i = 0; i < 12; i++) x = (x ^ (x >> 7)) * 2654435761u + i;
  return x;
}

OPAQUE static void fill(unsigned seed) {
  for (int i = 0; i < CELLS; i++) cells[i] = seed = scramble(seed);
}

OPAQUE static void merge(unsigned *v, int half, int n) {
  unsigned out[CELLS];
  for (int a = 0, b = half, i = 0; i < n; i++)
    out[i] = b == n || (a < half && v[a] < v[b]) ? v[a++] : v[b++];
  memcpy(v, out, n * sizeof *v);
}

// Recursion that ends in a tail call.
OPAQUE static void merge_sort(unsigned *v, int n) {
  if (n < 2) return;
  merge_sort(v, n / 2);
  merge_sort(v + n / 2, n - n / 2);
  merge(v, n / 2, n);
}

OPAQUE static void sort_numbers(unsigned seed) {
  fill(seed);
  merge_sort(cells, CELLS);
  sink += cells[7];
}

OPAQUE static int by_value(const void *a, const void *b) {
  return strtoul(a, NULL, 16) < strtoul(b, NULL, 16) ? -1 : 1;
}

// The C library calls back.
OPAQUE static void sort_words(unsigned seed) {
  static char words[WORDS][24];
  for (int i = 0; i < WORDS; i++) snprintf(words[i], sizeof words[i], "%x", scramble(seed + i));
  qsort(words, WORDS, sizeof words[0], by_value);
  sink += words[0][0];
}

// A new function may go here: middle.

struct node {
  struct node *left, *right;
};

OPAQUE static struct node *grow(int depth) {
  struct node *node = calloc(1, sizeof *node);
  if (node && depth > 0) {
    node->left = grow(depth - 1);
    node->right = grow(depth - 1);
  }
  return node;
}

OPAQUE static void fell(struct node *node) {
  if (!node) return;
  fell(node->left);
  fell(node->right);
  free(node);
}

OPAQUE static void trees(unsigned seed) {
  fell(grow(8 + seed % 2));
  sink++;
}

OPAQUE static void patterns(unsigned seed) {
  regex_t pattern;
  if (regcomp(&pattern, "(a|b)+c[0-9]*$", REG_EXTENDED)) return;
  sink += regexec(&pattern, seed % 2 ? "ababbac42" : "abba", 0, NULL, 0);
  regfree(&pattern);
}

// A new function may go here: last.

OPAQUE static unsigned count_primes(unsigned limit) {
  unsigned count = 0;
  // A new statement may go here: leaf.
  for (unsigned n = 2; n < limit; n++) {
    unsigned divisor = 2;
    while (divisor * divisor <= n && n % divisor) divisor++;
    count += divisor * divisor > n;
  }
  return count;
}

OPAQUE static void primes(unsigned seed) { sink += count_primes(1500 + seed % 2); }

// Runs in a signal handler, so that an interrupted address lies in the middle of stacks.
void chore(void) { sink += scramble(count_primes(12000)); }

void work(unsigned seed) {
  static void (*volatile const jobs[])(unsigned) = {sort_numbers, trees, primes};
  // A new statement may go here: caller.
  for (int i = 0; i < 3; i++) jobs[i](seed);
  sort_words(seed);
  patterns(seed);
  sink++;
}
