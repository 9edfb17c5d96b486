// The host's <time.h> and <sys/time.h>. Every clock starts with the program.
#define CLOCKS_PER_SEC 1000000l
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_MONOTONIC_RAW 4
typedef long time_t;
typedef long clock_t;
struct timespec { long tv_sec, tv_nsec; };
struct timeval { long tv_sec, tv_usec; };
struct timezone { int tz_minuteswest, tz_dsttime; };

__host__ double __milliseconds() { return __service_clock(0.0); }
__host__ clock_t clock() { return __milliseconds() * 1000; }
__host__ time_t time(time_t *copy) {
    const time_t now = __milliseconds() / 1000;
    if (copy) *copy = now;
    return now;
}
__host__ double difftime(time_t later, time_t earlier) { return later - earlier; }
__host__ int clock_gettime(int which, timespec *now) {
    const long nanoseconds = __milliseconds() * 1e6;
    *now = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}
__host__ int gettimeofday(timeval *now, void *zone) {
    const long microseconds = clock();
    *now = {microseconds / 1000000, microseconds % 1000000};
    return 0;
}
