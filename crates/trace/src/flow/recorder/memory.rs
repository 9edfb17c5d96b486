//! Loads, stores and atomics.
//!
//! The first load of a buffer's cell makes an input; any other load passes on what the cell
//! carries. A store to memory that other lanes can see is always drawn. Where nothing has yet used
//! the stored value, its node moves to the store's row, so that `let x = a + b; tile[i] = x;` takes
//! one row rather than two. Otherwise the store is drawn as a copy.

use super::Recording;
use super::state::PrivateLocation;
use crate::flow::{Home, Kind, Location, NO_NODE, NO_PARENTS, Node, NodeId};
use ir::{Address, AtomicOp, Contents, Memory, Reg, Scalar, Space, Type};

/// A workgroup array with more elements than this for each lane is drawn by lane.
const MOST_COLUMNS_PER_LANE: u32 = 4;

impl Recording<'_> {
    /// What `lane` finds carried at `location`.
    pub(super) fn cell(&mut self, location: Location, lane: usize) -> &mut NodeId {
        match self.now.program.memory(location.memory).space {
            Space::Buffer => self.run.buffers.entry(location).or_insert(NO_NODE),
            Space::Workgroup => self.workgroup.workgroup_memory.entry(location).or_insert(NO_NODE),
            Space::Private => {
                let location = PrivateLocation { location, lane: lane as u16 };
                self.workgroup.private_memory.entry(location).or_insert(NO_NODE)
            }
        }
    }

    pub(super) fn load(&mut self, to: Reg, address: &Address, component: u32, scalar: Scalar) {
        let memory = self.now.program.memory(address.memory);
        let holds_inputs = holds_inputs(memory);
        // A lane that is out of bounds gets no node.
        self.forget(to);

        let mut row = None;
        for (lane, start) in self.now.group.accesses() {
            let offset = start + component * scalar.size();
            let location = Location { memory: address.memory, offset };
            let mut id = *self.cell(location, lane);
            if id == NO_NODE && holds_inputs {
                id = self.add_node(Kind::Input(location), NO_PARENTS, to, lane);
                let name = || format!("load {}", part_name(memory, offset));
                let row = *row.get_or_insert_with(|| self.row(component, name));
                self.give_home_in_lane(id, row, lane);
                *self.cell(location, lane) = id;
            } else if memory.space != Space::Private {
                self.run.node_mut(id).is_used = true;
            }
            self.workgroup.set_register(to, lane, id);
        }
    }

    pub(super) fn store(&mut self, value: Reg, address: &Address, component: u32, scalar: Scalar) {
        let memory = self.now.program.memory(address.memory);
        let is_drawn_by_element = memory.space == Space::Workgroup
            && is_array_of_scalars(&memory.ty)
            && memory.size / scalar.size() <= MOST_COLUMNS_PER_LANE * self.now.kernel.lanes();

        let mut row = None;
        for (lane, start) in self.now.group.accesses() {
            let offset = start + component * scalar.size();
            let location = Location { memory: address.memory, offset };
            let stored = self.workgroup.register(value, lane);
            if self.absorb_swap(stored, location, lane) {
                continue;
            }

            // Private memory is like a variable: it draws only a value that has no home yet.
            let node = self.run.node(stored);
            if memory.space == Space::Private && (stored == NO_NODE || node.home.is_some()) {
                *self.cell(location, lane) = stored;
                continue;
            }

            let is_input = node.input().is_some();
            let id = if stored == NO_NODE {
                self.add_node(Kind::Source, NO_PARENTS, value, lane)
            } else if can_move(node, memory.space) {
                stored
            } else {
                self.add_node(Kind::Moved, [stored, NO_NODE, NO_NODE], value, lane)
            };
            let is_moved_input = is_input && id == stored;
            let name = || if is_moved_input { "load".into() } else { part_name(memory, offset) };
            let home = Home {
                row: *row.get_or_insert_with(|| self.row(component, name)),
                column: if is_drawn_by_element { offset / scalar.size() } else { lane as u32 },
            };
            self.give_home(id, home, lane);
            self.put_in_cell(id, location, lane);
        }
    }

    /// Lanes take turns, so those that share an address make a chain.
    pub(super) fn read_modify_write(
        &mut self,
        to: Reg,
        op: AtomicOp,
        value: Reg,
        expected: Reg,
        address: &Address,
    ) {
        let group = self.now.group;
        let memory = self.now.program.memory(address.memory);
        let mut row = None;
        for (lane, offset) in group.accesses() {
            let location = Location { memory: address.memory, offset };
            let old = *self.cell(location, lane);
            self.workgroup.set_register(to, lane, old);

            let old_bits = group.register(to)[lane];
            let value_bits = group.register(value)[lane];
            let expected_bits = group.register(expected)[lane];
            if op == AtomicOp::CompareExchange && old_bits != expected_bits {
                continue;
            }

            // Where a constant is added, as in a histogram, the data is in the address.
            let mut operand = self.workgroup.register(value, lane);
            if operand == NO_NODE {
                operand = self.workgroup.register(address.offset, lane);
            }
            let id = match op {
                AtomicOp::Update(update) => {
                    self.add_node(Kind::Operation(update), [operand, old, NO_NODE], to, lane)
                }
                _ => self.add_node(Kind::Moved, [operand, NO_NODE, NO_NODE], to, lane),
            };
            // No register holds the new value.
            let node = self.run.node_mut(id);
            node.bits = op.eval(node.scalar, old_bits, value_bits, expected_bits);

            let row = *row.get_or_insert_with(|| self.row(0, || part_name(memory, offset)));
            self.give_home_in_lane(id, row, lane);
            self.put_in_cell(id, location, lane);
        }
    }

    fn put_in_cell(&mut self, id: NodeId, location: Location, lane: usize) {
        self.run.node_mut(id).cell = Some(location);
        *self.cell(location, lane) = id;
    }
}

/// A uniform is a setting, not data: it would have an edge to every lane.
fn holds_inputs(memory: &Memory) -> bool {
    let is_uniform = !memory.writable && memory.element_count().is_none();
    matches!(memory.contents, Contents::Argument(_)) && !is_uniform
}

/// Whether a store to `space` may take `node` to its own row, instead of drawing a copy.
fn can_move(node: &Node, space: Space) -> bool {
    if node.home.is_none() {
        return true;
    }
    // An input may move into a tile, but a copy between buffers has to show both ends.
    let must_stay = node.input().is_some() && space != Space::Workgroup;
    !node.is_used && node.cell.is_none() && !must_stay
}

/// In any number of dimensions.
fn is_array_of_scalars(ty: &Type) -> bool {
    let Type::Array { element, .. } = ty else { return false };
    matches!(**element, Type::Scalar(_)) || is_array_of_scalars(element)
}

/// Such as `particles.pos.x`: the element's name without its indices.
fn part_name(memory: &Memory, offset: u32) -> String {
    memory.element(offset, 1).split(['[', ']']).step_by(2).collect()
}
