task void fill_tile(uniform int grid[], uniform int stats[])
{
    uniform int width = 5 * taskCount0;
    int sum = 0;
    foreach (y = 2 * taskIndex1 ... 2 * taskIndex1 + 2, x = 5 * taskIndex0 ... 5 * taskIndex0 + 5) {
        int v = 100 * taskIndex + x * y;
        grid[y * width + x] = v;
        sum += v;
    }
    atomic_add_global(&stats[0], (uniform int)reduce_add(sum));
    atomic_max_global(&stats[1], reduce_max(sum));
}

task void add_columns(const uniform int grid[], uniform int column_sums[])
{
    foreach (x = 0 ... 10)
        for (uniform int y = 0; y < 6; y++)
            column_sums[x] += grid[y * 10 + x];
}

export void tiles(uniform int grid[], uniform int stats[], uniform int column_sums[])
{
    launch[2, 3] fill_tile(grid, stats);
    sync;
    launch add_columns(grid, column_sums);      // returning waits for it
}
