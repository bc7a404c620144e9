// HTTP POST through libcurl.
#ifndef SYMBOLIZER_REMOTE_HTTP_H
#define SYMBOLIZER_REMOTE_HTTP_H

#include "base/buffer.h"

struct http;

// Loads libcurl. Requests go to `url` and nowhere else: redirections are not followed.
MUST_CHECK struct error *http_open(const char *url, uint32_t timeout_ms, struct http **ret);
void http_close(struct http *http);  // Accepts NULL.

// Appends the reply to `ret`. Any status but 200 is an error. After a time-out, later calls fail
// at once, so that a batch waits only once.
MUST_CHECK struct error *http_post(struct http *http, const char *body, struct buffer *ret);

#endif
