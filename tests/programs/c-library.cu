// The C library: formats, strings, numbers from text, and the two generators.
#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main() {
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%x] [%#X] [%o]\n", 42, 42, -42, 42, 42, 7, 255, 255, 8);
    printf("[%8.3f] [%-8.1f] [%e] [%.2E] [%g] [%g] [%g] [%#g]\n", 3.14159, 2.5f, 12345.678, 0.00012, 100000.0, 1e6, 0.0001234, 1.0);
    printf("[%.0f] [%.0f] [%.1f] [%f] [%f] [%.10g]\n", 0.5, 1.5, 0.25, INFINITY, -0.0, FLT_MAX);
    printf("[%s] [%8s] [%-8s] [%.2s] [%c] [%3c] [%%] [%*d] [%-*d] [%.*f]\n", "ab", "ab", "ab", "abc", 'x', 'y', 4, 1, 3, 2, 2, 1.0);
    printf("[%ld] [%lu] [%zu] [%hd] [%hhu] [%lld] [%u]\n", LONG_MIN, ULONG_MAX, sizeof(double), (short)70000, 300, 1ll << 40, -1);
    printf("[%" PRIu64 "] [%" PRIx32 "] [%" PRId64 "] [%p] [%6s]\n", UINT64_MAX, 48879u, INT64_MIN, (void *)0, "é");
    int count = printf("%s\n", "héllo");
    printf("%d\n", count);

    char text[16];
    int needed = snprintf(text, sizeof text, "%s-%04d-%s", "part", 7, "overflowing");
    printf("%s %d %zu\n", text, needed, strlen(text));
    sprintf(text, "%.1f", 2.25);
    strcat(text, "x");
    puts(text);
    strcpy(text, "a,b,c");
    printf("%s %s %s %d %d\n", strchr(text, ','), strrchr(text, ','), strstr(text, "b,"), strcmp(text, "a,b,c"), strncmp(text, "b", 1) < 0);
    memset(text, '=', 3);
    putchar(toupper(text[4]));
    fputs(text, stdout);
    fprintf(stdout, "\n");
    fprintf(stderr, "not in the output\n");

    char *end;
    long number = strtol(" -0x1f rest", &end, 0);
    printf("%ld [%s] %d %d %.3f %lu\n", number, end, atoi("12abc"), atoi("x"), atof("1.5e-1"), strtoul("777", NULL, 8));
    double fraction = strtod("2.5kg", &end);
    printf("%g [%s]\n", fraction, end);

    for (int i = 0; i < 3; i++) printf("%d ", rand());
    srand(2027);
    for (int i = 0; i < 3; i++) printf("%d ", rand());
    srand48(5);
    printf("%.9f %d\n", drand48(), RAND_MAX);
    exit(EXIT_SUCCESS);
}
