// The host's <stdio.h>. The `printf` family is built in, since it takes any number of arguments.
#define EOF (-1)
struct FILE { int descriptor; };
// A stream is a pointer whose value is its descriptor.
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)

// From <inttypes.h>.
#define PRId32 "d"
#define PRIi32 "i"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRIX32 "X"
#define PRId64 "ld"
#define PRIi64 "li"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define PRIX64 "lX"

__host__ size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    __service_write(0, stream, data, size * count);
    return count;
}
__host__ int fputs(const char *text, FILE *stream) { return fwrite(text, 1, strlen(text), stream); }
__host__ int fputc(int c, FILE *stream) {
    const char byte = c;
    fwrite(&byte, 1, 1, stream);
    return (unsigned char)c;
}
__host__ int putc(int c, FILE *stream) { return fputc(c, stream); }
__host__ int putchar(int c) { return fputc(c, stdout); }
__host__ int puts(const char *text) { return printf("%s\n", text); }
__host__ void perror(const char *text) { fprintf(stderr, "%s: Success\n", text); }
// Nothing is held back, so there is nothing to flush.
__host__ int fflush(FILE *stream) { return 0; }
__host__ void setbuf(FILE *stream, char *buffer) {}
