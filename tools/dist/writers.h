// The command line's option table, written out for people and for shells.
#ifndef TOOLS_DIST_WRITERS_H
#define TOOLS_DIST_WRITERS_H

#include "base/buffer.h"

void write_man_page(struct buffer *out);
void write_markdown(struct buffer *out);
void write_bash_completion(struct buffer *out);
void write_zsh_completion(struct buffer *out);

// Appends `text`, with a backslash before each character that is in `special`.
void append_escaped(struct buffer *out, const char *text, const char *special);

#endif
