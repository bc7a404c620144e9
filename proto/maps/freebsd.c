// FreeBSD's text forms. Neither has file offsets.
#include "proto/maps/rows.h"

bool strip_procfs_tail(struct bytes *path) {
  struct bytes rest, charged, user;
  if (!text_split_last(*path, ' ', &rest, &user) || !text_is_made_of(user, "-0123456789") ||
      !text_split_last(rest, ' ', &rest, &charged) ||
      !(text_is(charged, "CH") || text_is(charged, "NCH")))
    return false;
  *path = rest;
  return true;
}

// START END RESIDENT PRIVATE OBJECT PERMS REFS SHADOWS FLAGS COW NC TYPE PATH [CHARGED USER]
bool procfs_row(struct bytes line, struct row *row) {
  struct bytes copy_on_write, needs_copy, type;
  // Some kernels print -1 for the resident counts.
  int64_t resident = 0;
  if (!scan_range(&line, row) || !scan_signed(&line, &resident) || !scan_signed(&line, &resident) ||
      !scan_numbers(&line, 1) || !scan_permissions(&line, row) || !scan_numbers(&line, 3) ||
      !scan_word(&line, &copy_on_write) || !text_ends_with(copy_on_write, "COW") ||
      !scan_word(&line, &needs_copy) || !scan_word(&line, &type))
    return false;
  row->path = text_trim(line);
  (void)strip_procfs_tail(&row->path);
  if (text_is(row->path, "-")) row->path.size = 0;
  return true;
}

// PID START END PERMS RESIDENT PRIVATE REFS SHADOWS FLAGS TYPE [PATH]
bool procstat_row(struct bytes line, struct row *row) {
  struct bytes flags, type;
  if (!scan_count(&line, &row->process) || !scan_address(&line, &row->start) ||
      !scan_address(&line, &row->limit) || !scan_permissions(&line, row) ||
      !scan_numbers(&line, 4) || !scan_word(&line, &flags) || !scan_word(&line, &type))
    return false;
  row->path = text_trim(line);
  return type.size == 2;
}
