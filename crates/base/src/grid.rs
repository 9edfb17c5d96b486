//! Positions in a grid of workgroups, or of lanes.

/// The x, y and z of position `index` in a grid of `size`.
pub fn coordinates(index: u32, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(|axis| axis.max(1));
    [index % x, index / x % y, index / x / y]
}
