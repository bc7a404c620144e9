// jemalloc reads this at start-up. A run is short and touches its memory once, so page faults and
// TLB misses are a quarter of its time; huge pages save most of them for some 8 MB more.
const char *malloc_conf = "thp:always";
