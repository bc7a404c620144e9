// Remembers what one binary or symbol list said, so that each address is looked up once and each
// name demangled once, however many profiles ask.
#ifndef SYMBOLIZER_ANSWERS_H
#define SYMBOLIZER_ANSWERS_H

#include "base/hash.h"
#include "symbolizer/search/binary.h"
#include "symbolizer/symbols/demangle.h"

struct wish {
  uint64_t address;
  uint32_t ticket;
};

struct book_name {
  const char *raw, *shown;
};

// Set either `binary` or `source`, and `style`; zero the rest.
struct answer_book {
  struct binary *binary;
  struct source *source;
  enum demangle_style style;

  VEC(struct wish) wanted;
  VEC(struct answer) answers;  // By ticket.
  VEC(struct book_name) names;
  struct hash_index by_address, by_name;
  struct arena arena;
};

// Forgets all answers. The book can be used again.
void answer_book_clear(struct answer_book *book);

// Gives the ticket under which the next resolve leaves the answer for `address`.
MUST_CHECK struct error *answer_book_want(struct answer_book *book, uint64_t address,
                                          uint32_t *ret);

// Looks up all that was wanted and is not yet known, in one sorted pass. After an error the
// answers that came before it are kept, and the addresses are looked up again if wanted again.
MUST_CHECK struct error *answer_book_resolve(struct answer_book *book, uint32_t jobs);

// These two may be called from several threads between resolves. So may the two above, as long as
// only known addresses are wanted.

// NULL for a miss. Valid until the next resolve.
static inline const struct answer *answer_book_find(const struct answer_book *book,
                                                    uint32_t ticket) {
  const struct answer *answer = &book->answers.items[ticket];
  return answer->frame_count > 0 ? answer : NULL;
}

// The demangled name of a frame of this book.
const char *answer_book_shown(const struct answer_book *book, const struct frame *frame);

#endif
