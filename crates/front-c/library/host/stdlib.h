// The host's <stdlib.h>.
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
typedef long ssize_t;

// The kinds of allocation, as `ir::host::Allocator` numbers them.
#define LIB_MALLOC 0
#define LIB_DEVICE 1
#define LIB_MANAGED 2
#define LIB_PINNED 3
#define LIB_NEW 4

__host__ void *malloc(size_t bytes) { return __service_allocate(NULL, LIB_MALLOC, bytes); }
__host__ void free(void *pointer) { __service_release(0, LIB_MALLOC, pointer); }
__host__ void *calloc(size_t count, size_t size) {
    if (size != 0 && count > SIZE_MAX / size) return NULL;
    void *pointer = malloc(count * size);
    if (pointer) __fill_bytes(pointer, 0, count * size);
    return pointer;
}
__host__ void *realloc(void *old, size_t bytes) {
    void *pointer = malloc(bytes);
    if (old && pointer) {
        __copy_bytes(pointer, old, min(bytes, __service_size_of((size_t)0, old)));
        free(old);
    }
    return pointer;
}
__host__ void *aligned_alloc(size_t alignment, size_t bytes) { return malloc(bytes); }
__host__ char *strdup(const char *text) { return strcpy((char *)malloc(strlen(text) + 1), text); }

// What the parser makes of `new` and `delete`.
template <class T> __host__ T *__new(T value) {
    T *pointer = (T *)__service_allocate(NULL, LIB_NEW, sizeof(T));
    *pointer = value;
    return pointer;
}
template <class T> __host__ T *__new_array(size_t count) {
    T *pointer = (T *)__service_allocate(NULL, LIB_NEW, count * sizeof(T));
    for (size_t i = 0; i < count; i++) pointer[i] = T();
    return pointer;
}
__host__ void __delete(const void *pointer) { __service_release(0, LIB_NEW, pointer); }

__host__ void exit(int code) { __service_exit(0, code); }
// The status that a shell gives a process that has aborted.
__host__ void abort() { exit(134); }
__host__ char *getenv(const char *name) { return NULL; }

// The additive generator that glibc uses, so that a program prints what it does on Linux: each
// word is the sum of those 3 and 31 before it, and its lowest bit is dropped.
static uint __random_words[31];
static int __random_next = -1;
__host__ uint __random_word() {
    const int at = __random_next, earlier = at < 3 ? at + 28 : at - 3;
    __random_next = at == 30 ? 0 : at + 1;
    return __random_words[at] += __random_words[earlier];
}
__host__ void srand(uint seed) {
    long word = seed ? (int)seed : 1;
    for (int i = 0; i < 31; i++) {
        __random_words[i] = word;
        word = 16807 * word % 2147483647;
        if (word < 0) word += 2147483647;
    }
    __random_next = 3;
    for (int i = 0; i < 310; i++) __random_word();
}
__host__ int rand() {
    if (__random_next < 0) srand(1);
    return __random_word() >> 1;
}
__host__ void srandom(uint seed) { srand(seed); }
__host__ long random() { return rand(); }

// POSIX's linear congruential generator.
static unsigned long __rand48_state;
__host__ void srand48(long seed) { __rand48_state = (unsigned long)(uint)seed << 16 | 0x330e; }
__host__ double drand48() {
    __rand48_state = (__rand48_state * 0x5deece66dul + 11) & 0xfffffffffffful;
    return __rand48_state / 0x1p48;
}

__host__ int __digit_value(int c) {
    return isdigit(c) ? c - '0' : isalpha(c) ? tolower(c) - 'a' + 10 : 36;
}
// The digits of a whole number, which stick at the largest value when there are too many.
__host__ unsigned long __read_digits(const char *text, char **end, int base, bool *is_negative) {
    const char *at = text;
    while (isspace(*at)) at++;
    *is_negative = *at == '-';
    if (*at == '-' || *at == '+') at++;
    const bool is_hex = at[0] == '0' && tolower(at[1]) == 'x' && __digit_value(at[2]) < 16;
    if (base == 0) base = is_hex ? 16 : at[0] == '0' ? 8 : 10;
    if (base == 16 && is_hex) at += 2;
    const char *first = at;
    unsigned long value = 0;
    for (; __digit_value(*at) < base; at++) {
        const int digit = __digit_value(*at);
        value = value > (ULONG_MAX - digit) / base ? ULONG_MAX : value * base + digit;
    }
    if (end) *end = (char *)(at == first ? text : at);
    return value;
}
__host__ unsigned long strtoul(const char *text, char **end, int base) {
    bool is_negative;
    const unsigned long value = __read_digits(text, end, base, &is_negative);
    return is_negative ? -value : value;
}
__host__ long strtol(const char *text, char **end, int base) {
    bool is_negative;
    const unsigned long value = __read_digits(text, end, base, &is_negative);
    if (value > LONG_MAX) return is_negative ? LONG_MIN : LONG_MAX;
    return is_negative ? -value : value;
}
__host__ unsigned long strtoull(const char *text, char **end, int base) {
    return strtoul(text, end, base);
}
__host__ long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
__host__ int atoi(const char *text) { return strtol(text, NULL, 10); }
__host__ long atol(const char *text) { return strtol(text, NULL, 10); }
__host__ long atoll(const char *text) { return strtol(text, NULL, 10); }
__host__ double strtod(const char *text, char **end) {
    int len;
    const double value = __service_read_number(0.0, text, &len);
    if (end) *end = (char *)text + len;
    return value;
}
__host__ float strtof(const char *text, char **end) { return strtod(text, end); }
__host__ double atof(const char *text) { return strtod(text, NULL); }
