// What code.c calls in another library or object.
int imported(int n) { return n + 1; }
int also_imported(int n) { return n + 2; }
int address_taken(int n) { return n + 3; }
