// Reading files. Errors name the cause but not the path, which the caller adds.
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buffer.h"

struct mapped_file {
  struct bytes bytes;
  uint64_t device, inode;
  int64_t modified_seconds, modified_nanoseconds;
};

// Maps a regular file. Anything else is refused without being opened. No descriptor is kept.
MUST_CHECK struct error *mapped_file_open(const char *path, struct mapped_file *ret);
void mapped_file_close(struct mapped_file *file);  // Accepts a zeroed one.

// Appends all that `fd` gives, and fails if that is more than `limit` bytes.
MUST_CHECK struct error *file_read_all(int fd, uint64_t limit, struct buffer *ret);

// The same for a path that the user gave, which may well be a pipe or lie in /proc.
MUST_CHECK struct error *file_read(const char *path, uint64_t limit, struct buffer *ret);

// Writes all of `bytes`, or fails with errno set.
MUST_CHECK bool file_write_all(int fd, struct bytes bytes);

// Follows symbolic links.
bool file_is_folder(const char *path);

// Creates the folder `path` and its parents, as far as they are missing.
MUST_CHECK struct error *file_make_folders(const char *path);

#endif
