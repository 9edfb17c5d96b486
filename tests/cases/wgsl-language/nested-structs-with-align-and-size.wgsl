struct Tag {
    kind: u32,
    @align(8) level: u32,
}

struct Item {
    @size(12) id: u32,
    tags: array<Tag, 2>,
    cell: vec3u,
    @align(32) span: vec2u,
}

struct Scene {
    count: u32,
    items: array<Item>,
}

@group(0) @binding(0) var<storage, read_write> scene: Scene;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    let n = 100u * (i + 1u);
    scene.items[i] = Item(n, array(Tag(n + 1, n + 2), Tag()), vec3(n + 3, n + 4, n + 5), vec2(n + 6, n + 7));
    scene.items[i].tags[1].level = scene.items[i].cell[i] + 10;
    if i == 0u {
        scene.count = arrayLength(&scene.items);
    }
}
