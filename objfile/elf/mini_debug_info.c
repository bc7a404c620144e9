// MiniDebugInfo: an ELF file with the symbols that .dynsym lacks, packed by xz into a section.
#include <lzma.h>
#include <stdlib.h>

#include "base/limits.h"
#include "objfile/elf/elf_file.h"

// The size that the index at the end of an xz stream gives, or 0.
static uint64_t unpacked_size(struct bytes packed) {
  const struct bytes footer = bytes_from(packed, packed.size - LZMA_STREAM_HEADER_SIZE);
  lzma_stream_flags flags;
  if (!footer.data || lzma_stream_footer_decode(&flags, footer.data) != LZMA_OK) return 0;
  const struct bytes encoded =
      bytes_slice(packed, packed.size - footer.size - flags.backward_size, flags.backward_size);
  lzma_index *index = NULL;
  uint64_t memory = LIMIT_MINI_DEBUG_BYTES;
  size_t position = 0;
  if (!encoded.data || lzma_index_buffer_decode(&index, &memory, NULL, encoded.data, &position,
                                                encoded.size) != LZMA_OK)
    return 0;
  const uint64_t size = lzma_index_uncompressed_size(index);
  lzma_index_end(index, NULL);
  return size;
}

void elf_open_mini_debug_info(struct objfile *file) {
  struct elf_file *state = elf_of(file);
  const struct bytes packed = objfile_plain_section(file, ".gnu_debugdata");
  const uint64_t size = unpacked_size(packed);
  if (state->mini_debug_bytes || size == 0 || size > LIMIT_MINI_DEBUG_BYTES) return;
  state->mini_debug_bytes = malloc(size);
  uint64_t memory = LIMIT_MINI_DEBUG_BYTES;
  size_t read = 0, written = 0;
  if (!state->mini_debug_bytes ||
      lzma_stream_buffer_decode(&memory, 0, NULL, packed.data, &read, packed.size,
                                state->mini_debug_bytes, &written, size) != LZMA_OK)
    return;
  const struct bytes contents = {state->mini_debug_bytes, written};
  if (elf_format.recognize(contents))
    error_free(objfile_open_bytes(file->info.path, contents, 0, &state->mini_debug_info));
}
