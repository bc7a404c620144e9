#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/attributes.h"
#include "base/scan.h"

static void lines_come_trimmed_and_numbered(void **state) {
  (void)state;
  struct lines lines = lines_of(bytes_of_string("\xef\xbb\xbf one \r\n\r\n\ttwo"));
  struct bytes line;
  assert_true(lines_next(&lines, &line) && text_is(line, "one") && !lines.unterminated);
  assert_true(lines_next(&lines, &line) && text_is(line, "two") && lines.unterminated);
  assert_int_equal(lines.number, 3);
  assert_false(lines_next(&lines, &line));
}

static void hex_is_read_only_if_it_fits(void **state) {
  (void)state;
  static const struct {
    const char *text, *rest;
    uint64_t want;
  } cases[] = {
      {" 0x1aF:", ":", 0x1af},
      {"0X10", "", 0x10},
      {"ffffffffffffffff", "", UINT64_MAX},
      {"000ffffffffffffffff", "", UINT64_MAX},
      {"10000000000000000", "10000000000000000", 0},
      {"0x", "0x", 0},
      {"", "", 0},
  };
  for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
    struct bytes text = bytes_of_string(cases[i].text);
    uint64_t got = 0;
    if (scan_hex(&text, &got) != (cases[i].want != 0) || got != cases[i].want ||
        !text_is(text, cases[i].rest))
      fail_msg("\"%s\": got %#" PRIx64, cases[i].text, got);
  }
}

static void decimals_are_read_only_if_they_fit(void **state) {
  (void)state;
  static const struct {
    const char *text;
    int64_t want;
  } cases[] = {
      {"010", 10}, {" -7x", -7}, {"9223372036854775807", INT64_MAX}, {"9223372036854775808", 0},
      {"-", 0},
  };
  for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
    struct bytes text = bytes_of_string(cases[i].text);
    int64_t got = 0;
    if (scan_signed(&text, &got) != (cases[i].want != 0) || got != cases[i].want)
      fail_msg("\"%s\": got %" PRId64, cases[i].text, got);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(lines_come_trimmed_and_numbered),
      cmocka_unit_test(hex_is_read_only_if_it_fits),
      cmocka_unit_test(decimals_are_read_only_if_they_fit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
