@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;

var<workgroup> block: array<u32, 5>;

@compute @workgroup_size(5)
fn scan_blocks(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
    let inside = id.x < arrayLength(&values);
    if inside { block[i] = values[id.x]; }
    workgroupBarrier();
    var sum = 0u;
    for (var k = 0u; k <= i; k++) { sum += block[k]; }
    if inside { values[id.x] = sum; }
    if i == 4 { totals[id.x / 5] = sum; }
}

@compute @workgroup_size(1)
fn scan_totals() {
    for (var k = 0u; k < arrayLength(&totals); k++) {
        let total = totals[k];
        totals[k] = block[0];
        block[0] += total;
    }
}

@compute @workgroup_size(5)
fn add_totals(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&values) { values[id.x] += totals[id.x / 5]; }
}
