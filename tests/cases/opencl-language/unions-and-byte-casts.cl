typedef union { float f; uint u; ushort halves[2]; uchar bytes[4]; } Word;
typedef struct { char tag; long id; short count; } Padded;
typedef struct { char tag; char id[4]; } Packed;

__kernel void dissect(__global const float *x, __global uint *fields, __global uint *swapped, __global uint *sizes)
{
    int i = get_global_id(0);
    Word w;
    w.f = x[i];
    fields[4 * i] = (w.u >> 23) & 0xFF;
    fields[4 * i + 1] = w.halves[1];
    w.bytes[3] ^= 0x80;
    fields[4 * i + 2] = w.u;

    float copy = x[i];
    fields[4 * i + 3] = *(uchar *)&copy + ((uchar *)&copy)[2];

    __global const uchar *from = (__global const uchar *)(x + i);
    __global uchar *to = (__global uchar *)&swapped[i];
    for (int b = 0; b < 4; b++)
        to[b] = from[3 - b];

    if (i == 0) {
        sizes[0] = sizeof(Word);
        sizes[1] = sizeof(Padded);
        sizes[2] = sizeof(Packed);
        sizes[3] = sizeof w.halves / sizeof w.halves[0];
    }
}
