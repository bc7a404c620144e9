#include "symbolizer/answers.h"

#include "base/parallel.h"
#include "base/sort.h"

enum { NAMES_PER_TASK = 512 };

void answer_book_clear(struct answer_book *book) {
  vec_deinit(&book->wanted);
  vec_deinit(&book->answers);
  vec_deinit(&book->names);
  hash_index_deinit(&book->by_address);
  hash_index_deinit(&book->by_name);
  arena_deinit(&book->arena);
}

struct error *answer_book_want(struct answer_book *book, uint64_t address) {
  if (hash_index_find(&book->by_address, address) != NOT_FOUND) return NULL;
  return VEC_PUSH(&book->wanted, address);
}

struct demangling {
  struct answer_book *book;
  size_t first;
  VEC(struct arena) arenas;  // One for each worker.
};

static struct error *demangle_some(void *context, size_t index, uint32_t worker) {
  struct demangling *work = context;
  struct answer_book *book = work->book;
  CLEANUP(buffer_deinit) struct buffer text = {0};
  const size_t first = work->first + index * NAMES_PER_TASK;
  for (size_t i = first; i < MIN_OF(first + NAMES_PER_TASK, book->names.count); i++) {
    struct book_name *name = &book->names.items[i];
    text.size = 0;
    demangle(name->raw, book->style, &text);
    TRY(buffer_check(&text));
    if (text.size == 0 || strcmp(buffer_string(&text), name->raw) == 0) continue;
    const char *shown = arena_copy(&work->arenas.items[worker], text.data, text.size);
    if (!shown) return error_no_memory();
    name->shown = shown;
  }
  return NULL;
}

// Sources hand out one pointer for a name that they store once, so the pointer serves as its key.
static struct error *demangle_new_names(struct answer_book *book, size_t first_answer,
                                        uint32_t jobs) {
  struct demangling work = {.book = book, .first = book->names.count};
  for (size_t i = first_answer; i < book->answers.count; i++) {
    const struct answer *answer = &book->answers.items[i];
    for (uint32_t j = 0; j < answer->frame_count; j++) {
      const char *raw = answer->frames[j].name;
      if (hash_index_find(&book->by_name, (uintptr_t)raw) != NOT_FOUND) continue;
      TRY(VEC_PUSH(&book->names, (struct book_name){raw, raw}));
      TRY(hash_index_add(&book->by_name, (uintptr_t)raw, (uint32_t)book->names.count - 1));
    }
  }
  const size_t tasks = (book->names.count - work.first + NAMES_PER_TASK - 1) / NAMES_PER_TASK;
  TRY(VEC_RESIZE(&work.arenas, jobs));
  struct error *err = parallel_for(jobs, tasks, demangle_some, &work);
  VEC_EACH(arena, &work.arenas) arena_adopt(&book->arena, arena);
  vec_deinit(&work.arenas);
  return err;
}

static struct error *record(struct answer_book *book, size_t first, size_t count, uint32_t jobs) {
  for (size_t i = 0; i < count; i++)
    TRY(hash_index_add(&book->by_address, book->wanted.items[i], (uint32_t)(first + i)));
  return book->style == DEMANGLE_NONE ? NULL : demangle_new_names(book, first, jobs);
}

struct error *answer_book_resolve(struct answer_book *book, uint32_t jobs) {
  size_t count = book->wanted.count;
  if (count == 0) return NULL;
  book->wanted.count = 0;
  TRY(sort_distinct(book->wanted.items, &count));
  const size_t first = book->answers.count;
  TRY(VEC_RESIZE(&book->answers, first + count));
  const struct lookup lookup = {book->wanted.items, book->answers.items + first, count,
                                &book->arena, jobs};
  // A binary's failure is not remembered: each profile that asks must learn of it.
  if (book->binary) TRY(binary_lookup(book->binary, &lookup));
  struct error *err = book->binary ? NULL : book->source->ops->lookup(book->source, &lookup);
  struct error *unrecorded = record(book, first, count, jobs);
  if (!unrecorded) return err;
  error_free(err);
  return unrecorded;
}

const struct answer *answer_book_find(const struct answer_book *book, uint64_t address) {
  const uint32_t position = hash_index_find(&book->by_address, address);
  if (position == NOT_FOUND) return NULL;
  const struct answer *answer = &book->answers.items[position];
  return answer->frame_count > 0 ? answer : NULL;
}

const char *answer_book_shown(const struct answer_book *book, const struct frame *frame) {
  const uint32_t position = hash_index_find(&book->by_name, (uintptr_t)frame->name);
  return position == NOT_FOUND ? frame->name : book->names.items[position].shown;
}
