// Tells LeakSanitizer of the leaks that lie inside libraries.
#include <sanitizer/lsan_interface.h>

// libbfd 2.40 never frees its copy of .debug_rnglists. It is built without frame pointers, so its
// allocator is the only frame that can be named.
const char *__lsan_default_suppressions(void) { return "leak:bfd_malloc\n"; }

// What peprof says on stderr stays the same.
const char *__lsan_default_options(void) { return "print_suppressions=0"; }
