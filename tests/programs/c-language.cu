// Host C that courses lean on: recursion, structs, pointers, statics, switches and long arithmetic.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <stdint.h>
#include <math.h>

typedef struct Node {
    int key;
    struct Node *left, *right;
} Node;

typedef struct {
    char name[12];
    double marks[20];
    int count;
} Student;

enum Shape { DOT, LINE = 5, PLANE };

static int calls;
int primes[] = {2, 3, 5, 7, 11};
const char *planets[] = {"Mercury", "Venus", "Earth"};
float table[3][4];

Node *insert(Node *root, int key) {
    if (!root) {
        root = (Node *)calloc(1, sizeof *root);
        root->key = key;
    } else if (key < root->key) {
        root->left = insert(root->left, key);
    } else {
        root->right = insert(root->right, key);
    }
    return root;
}

// It prints, so the process is left and entered again at every depth.
int walk(const Node *root, int depth) {
    if (!root) return 0;
    int before = walk(root->left, depth + 1);
    printf("%d@%d ", root->key, depth);
    return before + 1 + walk(root->right, depth + 1);
}

void release(Node *root) {
    if (root) {
        release(root->left);
        release(root->right);
        free(root);
    }
}

long fibonacci(int n) {
    calls++;
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int next_ticket() {
    static int ticket = 100;
    return ticket++;
}

void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

Student raised(Student student, double by) {
    for (int i = 0; i < student.count; i++) student.marks[i] += by;
    return student;
}

const char *describe(enum Shape shape) {
    switch (shape) {
        case DOT: return "dot";
        case LINE:
        case PLANE: break;
    }
    return "more";
}

__host__ __device__ int square(int x) { return x * x; }

__global__ void squares(int *out) { out[threadIdx.x] = square(threadIdx.x); }

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) printf("argument %d is [%s]\n", i, argv[i]);
    printf("then %s\n", argv[argc] ? "more" : "null");

    Node *root = NULL;
    for (int i = 0; i < 9; i++) root = insert(root, rand() % 100);
    printf("| %d nodes\n", walk(root, 0));
    release(root);

    long number = fibonacci(20);
    printf("%ld in %d calls\n", number, calls);
    int first = next_ticket();
    int second = next_ticket();
    swap(&first, &second);
    printf("%d %d %s %s %d\n", first, second, describe(DOT), describe(PLANE), PLANE);

    Student ada = {"Ada", {61.5, 70}, 2};
    Student later = raised(ada, 2.25);
    printf("%s %.2f %.2f %.2f %zu\n", later.name, ada.marks[0], later.marks[1], later.marks[19], sizeof ada);

    int sum = 0;
    for (int *p = primes; p != primes + sizeof primes / sizeof *primes; p++) sum += *p;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) table[row][column] = row * 10 + column / 2.0f;
    printf("%d %s %g %td\n", sum, planets[2], table[2][3], &table[2][1] - &table[0][0]);

    float **rows = (float **)malloc(3 * sizeof(float *));
    for (int row = 0; row < 3; row++) {
        rows[row] = (float *)malloc(4 * sizeof(float));
        memcpy(rows[row], table[row], sizeof table[row]);
    }
    rows[1] = (float *)realloc(rows[1], 8 * sizeof(float));
    rows[1][7] = -1;
    printf("%.1f %.1f\n", rows[1][3], rows[1][7]);

    uint64_t hash = 14695981039346656037ull;
    for (const char *c = planets[0]; *c; c++) hash = (hash ^ *c) * 1099511628211ull;
    long long negative = -7000000000ll;
    printf("%llx %lld %lld %d %d\n", (unsigned long long)hash, negative / 3, negative % 9, -7 / 2, -7 % 2);
    unsigned char byte = 250;
    byte += 10;
    printf("%d %u %d %.3f\n", byte, 0u - 1, (int)-2.9, (double)(1ull << 63));
    printf("%.6f %.6f %.6f %.1f %d\n", sqrt(2.0), exp(1.0), powf(2.0f, 0.5f), ceil(-0.5 + 3), abs(-4));

    int countdown = 5;
    do {
        if (countdown == 3) continue;
        if (countdown == 1) goto done;
        printf("%d,", countdown);
    } while (--countdown);
done:
    int *device, host[4];
    cudaMalloc(&device, sizeof host);
    squares<<<1, 4>>>(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    printf(" %d %d\n", host[3], square(12));
    return 300;
}
