#include "symbolizer/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"
#include "symbolizer/symbols/shorten.h"

typedef int demangler(const char *name, int options, demangle_callbackref print, void *context);

struct output {
  struct buffer *text;
  size_t limit;
  jmp_buf too_long;
};

// Names refer back to their own parts, so a short one can stand for gigabytes. libiberty has no
// way to stop, but neither has it anything to free, except while it prints a Rust name that is
// not ASCII.
static void print(const char *piece, size_t size, void *context) {
  struct output *output = context;
  buffer_append(output->text, piece, size);
  if (output->text->size <= output->limit && !output->text->failed) return;
  for (size_t i = 0; i < size && output->text->size <= 2 * output->limit; i++)
    if (piece[i] & 0x80) return;
  longjmp(output->too_long, 1);
}

static bool finishes(demangler *function, const char *name, int options, struct output *output) {
  if (setjmp(output->too_long) != 0) return false;
  return function(name, options, print, output) != 0;
}

// Appends what `function` makes of `name`, and gives it as a string. NULL if that fails.
static char *run(demangler *function, const char *name, int options, struct buffer *ret) {
  const size_t start = ret->size;
  struct output output;
  output.text = ret;
  output.limit = start + LIMIT_DEMANGLED_BYTES;
  if (finishes(function, name, options, &output) && buffer_string(ret) && !ret->failed)
    return (char *)ret->data + start;
  ret->size = start;
  return NULL;
}

// Ends `ret` after the first `length` bytes of `text`, which lies in it.
static void cut(struct buffer *ret, const char *text, size_t length) {
  ret->size = (size_t)((const uint8_t *)text - ret->data) + length;
}

// The older scheme is that of C++, with a hash as the last part of the name.
static bool is_rust(const char *name) {
  if (name[1] == 'R') return true;
  const char *hash = name[1] == 'Z' && name[2] == 'N' ? name : NULL;
  while (hash && (hash = strstr(hash + 1, "17h")))
    if (strspn(hash + 3, "0123456789abcdef") == 16 && hash[19] == 'E') return true;
  return false;
}

static bool demangle_rust(const char *name, enum demangle_style style, struct buffer *ret) {
  char *text = is_rust(name) ? run(rust_demangle_callback, name, DMGL_NO_OPTS, ret) : NULL;
  if (text && name[1] == 'R' && style == DEMANGLE_SHORT) cut(ret, text, shorten_rust(text));
  return text != NULL;
}

// libiberty's own limit refuses names of over 1,024 bytes, which are common. Without it, the stack
// must hold a table with an entry for each pair of a template and a reference to a parameter.
static bool fits_the_stack(const char *name, size_t length) {
  enum { ALWAYS_FITS = 400, MOST_PAIRS = 32 << 10 };
  size_t templates = 0, references = 0;
  for (size_t i = 0; length > ALWAYS_FITS && i < length; i++) {
    templates += name[i] == 'I';
    references += (name[i] == 'R' || name[i] == 'O') && (name[i + 1] == 'T' || name[i + 1] == 'S');
  }
  return templates * references <= MOST_PAIRS;
}

static bool demangle_cxx(const char *name, enum demangle_style style, struct buffer *ret) {
  const bool whole = style == DEMANGLE_FULL || style == DEMANGLE_ADDR2LINE;
  const int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (whole ? DMGL_PARAMS : 0);
  if (!fits_the_stack(name, strlen(name))) return false;
  char *text = run(cplus_demangle_v3_callback, name, options, ret);
  if (!text) return false;
  const char *clone = style == DEMANGLE_FULL ? strstr(text, " [clone .") : NULL;
  if (clone) cut(ret, text, (size_t)(clone - text));
  if (!whole) cut(ret, text, shorten_cxx(text, style == DEMANGLE_TEMPLATES));
  return true;
}

// `name` starts with one underscore. What libiberty cannot read is split off first: a version or
// "@plt", and the mark of a block, which Apple's compilers nest in a function.
static bool demangle_mangled(const char *name, bool may_be_block, enum demangle_style style,
                             struct buffer *ret) {
  const char *suffix = strchrnul(name, '@');
  const char *block = may_be_block ? strstr(name, "_block_invoke") : NULL;
  const size_t start = ret->size, length = (size_t)((block ? block : suffix) - name);
  if (length >= LIMIT_NAME_BYTES) return false;
  char copy[LIMIT_NAME_BYTES];
  if (name[length]) {
    *(char *)mempcpy(copy, name, length) = '\0';
    name = copy;
  }
  if (block) buffer_append_string(ret, "invocation function for block in ");
  if (!demangle_rust(name, style, ret) && !demangle_cxx(name, style, ret)) {
    ret->size = start;
    return false;
  }
  buffer_append_string(ret, suffix);
  return true;
}

// Names in Go, Java, JavaScript and Python have brackets too, but also a dot or a slash. Those of
// MSVC start with a question mark, and those of Rust may start with a type in angle brackets.
static bool is_demangled_cxx(const char *name) {
  if (name[0] == '?' || name[0] == '<' || !strpbrk(name, "<:")) return false;
  for (const char *at = strpbrk(name, "./"); at; at = strpbrk(at + 1, "./")) {
    if (string_starts_with(at, "...") && at[3] == ')') {
      at += 2;
    } else if (at - name >= 7 && string_starts_with(at - 7, "[clone .")) {
      break;
    } else if (at - name < 8 || !string_starts_with(at - 8, "operator/")) {
      return false;
    }
  }
  return strchr(name, '<') || strstr(name, "::");
}

void demangle(const char *name, enum demangle_style style, struct buffer *ret) {
  // Mach-O adds an underscore, and a block two more.
  const size_t underscores = style == DEMANGLE_NONE ? 0 : strspn(name, "_");
  const char *scheme = name + underscores;
  if (underscores >= 1 && underscores <= 4 &&
      (scheme[0] == 'Z' || scheme[0] == 'R' || string_starts_with(scheme, "GLOBAL_")) &&
      demangle_mangled(scheme - 1, underscores > 1, style, ret))
    return;

  const size_t start = ret->size;
  buffer_append_string(ret, name);
  if (style != DEMANGLE_SHORT && style != DEMANGLE_TEMPLATES) return;
  if (!is_demangled_cxx(name) || !buffer_string(ret) || ret->failed) return;
  char *text = (char *)ret->data + start;
  cut(ret, text, shorten_foreign_cxx(text, style == DEMANGLE_TEMPLATES));
}
