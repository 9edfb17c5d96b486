struct Place {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8)
fn main(place: Place) {
    if place.group.x == 0 {
        workgroupBarrier();
    }
    out[place.lane] = 1;
}
