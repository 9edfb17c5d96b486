// The host's <string.h> and <ctype.h>. `memcpy` and `memset` are in common.h, for kernels too.
//
// A library function that is marked __host__ is compiled once and called, like the learner's own.
// `__service_NAME(like, …)` asks the runtime for something. Its result has the type of `like`.

__host__ void *memmove(void *to, const void *from, size_t bytes) {
    __copy_bytes(to, from, bytes);
    return to;
}
__host__ int memcmp(const void *first, const void *second, size_t bytes) {
    const unsigned char *a = (const unsigned char *)first, *b = (const unsigned char *)second;
    for (size_t i = 0; i < bytes; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}
__host__ size_t strlen(const char *text) {
    size_t len = 0;
    while (text[len]) len++;
    return len;
}
__host__ int strncmp(const char *a, const char *b, size_t most) {
    for (size_t i = 0; i < most; i++)
        if (a[i] != b[i] || !a[i]) return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}
__host__ int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }
__host__ char *strcpy(char *to, const char *from) {
    return (char *)memmove(to, from, strlen(from) + 1);
}
__host__ char *strncpy(char *to, const char *from, size_t bytes) {
    size_t i = 0;
    for (; i < bytes && from[i]; i++) to[i] = from[i];
    for (; i < bytes; i++) to[i] = 0;
    return to;
}
__host__ char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}
__host__ char *strchr(const char *text, int wanted) {
    for (; *text != (char)wanted; text++)
        if (!*text) return NULL;
    return (char *)text;
}
__host__ char *strrchr(const char *text, int wanted) {
    for (const char *at = text + strlen(text); at >= text; at--)
        if (*at == (char)wanted) return (char *)at;
    return NULL;
}
__host__ char *strstr(const char *text, const char *wanted) {
    for (; strncmp(text, wanted, strlen(wanted)) != 0; text++)
        if (!*text) return NULL;
    return (char *)text;
}

__host__ int isdigit(int c) { return c >= '0' && c <= '9'; }
__host__ int islower(int c) { return c >= 'a' && c <= 'z'; }
__host__ int isupper(int c) { return c >= 'A' && c <= 'Z'; }
__host__ int isalpha(int c) { return islower(c) || isupper(c); }
__host__ int isalnum(int c) { return isalpha(c) || isdigit(c); }
__host__ int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
__host__ int isprint(int c) { return c >= ' ' && c <= '~'; }
__host__ int toupper(int c) { return islower(c) ? c - 'a' + 'A' : c; }
__host__ int tolower(int c) { return isupper(c) ? c - 'A' + 'a' : c; }
