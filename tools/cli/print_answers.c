// For a small program, printing takes as long as looking up. So threads each format a page of
// answers, and take turns to write.
#include "tools/cli/print_answers.h"

#include <inttypes.h>
#include <pthread.h>

#include "base/parallel.h"
#include "base/path.h"
#include "tools/cli/console.h"

enum { ADDRESSES_ON_A_PAGE = 512 };

struct printing {
  struct profix *session;
  const bool *given;
  const uint64_t *addresses;
  size_t count;
  int address_digits;
  VEC(struct buffer) texts;  // One for each worker.

  pthread_mutex_t lock;  // Guards what follows, and standard output.
  pthread_cond_t page_written;
  size_t next_page;
  bool failed;
};

struct page {
  const struct printing *printing;
  const uint64_t *addresses;
  struct buffer text;
};

static void print_frame(struct page *page, const struct profix_frame *frame) {
  const bool *given = page->printing->given;
  if (given[OPTION_FUNCTIONS]) {
    buffer_append_printable(&page->text, frame->name);
    buffer_append(&page->text, "\n", 1);
  }
  const char *file = frame->file ? frame->file : "??";
  buffer_append_printable(&page->text, given[OPTION_BASENAMES] ? path_base_name(file) : file);
  if (frame->line) {
    buffer_printf(&page->text, ":%" PRIu32 "\n", frame->line);
  } else {
    buffer_append_string(&page->text, ":?\n");
  }
}

static void print_answer(void *context, size_t index, const struct profix_frame *frames,
                         size_t count) {
  struct page *page = context;
  const bool *given = page->printing->given;
  if (given[OPTION_ADDRESSES])
    buffer_printf(&page->text, "0x%0*" PRIx64 "\n", page->printing->address_digits,
                  page->addresses[index]);
  if (count == 0)
    buffer_append_string(&page->text, given[OPTION_FUNCTIONS] ? "??\n??:0\n" : "??:0\n");
  for (size_t i = 0; i < count && (i == 0 || given[OPTION_INLINES]); i++)
    print_frame(page, &frames[i]);
}

static struct error *print_page(void *context, size_t number, uint32_t worker) {
  struct printing *printing = context;
  const size_t first = number * ADDRESSES_ON_A_PAGE;
  const size_t count = MIN_OF(printing->count - first, (size_t)ADDRESSES_ON_A_PAGE);
  struct page page = {printing, printing->addresses + first, printing->texts.items[worker]};
  page.text.size = 0;
  struct profix_error *failure =
      profix_lookup(printing->session, page.addresses, count, print_answer, &page);
  printing->texts.items[worker] = page.text;

  pthread_mutex_lock(&printing->lock);
  while (printing->next_page != number) pthread_cond_wait(&printing->page_written, &printing->lock);
  printing->failed = console_library_failed(failure) || printing->failed ||
                     console_failed(buffer_check(&page.text)) ||
                     console_failed(console_output(buffer_bytes(&page.text)));
  printing->next_page++;
  pthread_cond_broadcast(&printing->page_written);
  pthread_mutex_unlock(&printing->lock);
  return NULL;
}

bool print_answers(struct profix *session, const struct request *request, const uint64_t *addresses,
                   size_t count) {
  if (console_library_failed(profix_lookup(session, addresses, count, NULL, NULL))) return false;
  struct printing printing = {.session = session,
                              .given = request->given,
                              .addresses = addresses,
                              .count = count,
                              .address_digits = 2 * (int)profix_address_size(session),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .page_written = PTHREAD_COND_INITIALIZER};
  const size_t pages = (count + ADDRESSES_ON_A_PAGE - 1) / ADDRESSES_ON_A_PAGE;
  uint32_t jobs = request_options(request).jobs;
  if (jobs == 0) jobs = parallel_default_jobs();
  struct error *err = VEC_RESIZE(&printing.texts, jobs);
  if (!err) err = parallel_for(jobs, pages, print_page, &printing);
  VEC_EACH(text, &printing.texts) buffer_deinit(text);
  vec_deinit(&printing.texts);
  return !console_failed(err) && !printing.failed;
}
