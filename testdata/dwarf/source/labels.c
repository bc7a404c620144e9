// As in glibc, the linker knows the function by a private label.
int parse(const char *text) __asm__("__private_parse");
int parse(const char *text) { return *text - '0'; }
int main(void) { return 0; }
