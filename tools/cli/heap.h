// Suits the C library's allocator to a short run.
#ifndef TOOLS_CLI_HEAP_H
#define TOOLS_CLI_HEAP_H

// Call this first. It is only advice, and cannot fail.
void heap_prefer_huge_pages(void);

#endif
