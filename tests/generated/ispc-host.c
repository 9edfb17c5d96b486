// Runs the ISPC kernel that it is linked with on the buffers on standard input. Writes the buffers back.
#include <stdio.h>

void run(const unsigned *data, unsigned *out, unsigned *total);

int main(void) {
  static unsigned buffers[3][1024];
  if (!fread(buffers, sizeof buffers, 1, stdin)) return 1;
  run(buffers[0], buffers[1], buffers[2]);
  return !fwrite(buffers, sizeof buffers, 1, stdout);
}
