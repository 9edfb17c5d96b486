@group(0) @binding(0) var<storage, read_write> next: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> jobs: array<u32>;

@compute @workgroup_size(4)
fn main() {
    loop {
        let ticket = atomicAdd(&next, 1u);
        if ticket >= arrayLength(&jobs) {
            break;
        }
        jobs[ticket] = jobs[ticket] * jobs[ticket] + 1;
    }
}
