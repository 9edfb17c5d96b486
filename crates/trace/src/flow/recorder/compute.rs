//! Operations, and assignments to variables.

use super::{Recording, Tracking};
use crate::flow::{Kind, NO_NODE, NO_PARENTS, NodeId};
use ir::{Op, Reg, Scalar};

impl Recording<'_> {
    pub(super) fn compute(&mut self, to: Reg, op: Op, args: [Reg; 3]) {
        let variable = self.variable_names.get(&to);
        let is_always_shown = self.tracking == Tracking::Everything && variable.is_some();
        let is_followed = self.workgroup.is_followed(to)
            || args.iter().any(|&arg| self.workgroup.is_followed(arg));
        if !is_always_shown && !is_followed {
            return;
        }

        let mut row = None;
        for lane in self.active_lanes() {
            let mut id = self.result(to, op, args, lane);
            if id == NO_NODE && is_always_shown {
                id = self.add_node(Kind::Source, NO_PARENTS, to, lane);
            }
            // A value is drawn at the first variable that it is assigned to.
            if let Some(name) = variable
                && id != NO_NODE
                && self.run.node(id).home.is_none()
            {
                let row = *row.get_or_insert_with(|| self.row(0, || name.clone()));
                self.give_home_in_lane(id, row, lane);
            }
            self.workgroup.set_register(to, lane, id);
        }
    }

    /// The node of an operation's result in one lane: a new one, or one that is passed on.
    fn result(&mut self, to: Reg, op: Op, args: [Reg; 3], lane: usize) -> NodeId {
        let mut parents = NO_PARENTS;
        for (parent, &arg) in parents.iter_mut().zip(&args[..op.arity()]) {
            *parent = self.workgroup.register(arg, lane);
        }
        if parents == NO_PARENTS {
            return NO_NODE;
        }
        let [first, second, third] = parents;
        let kernel = self.now.kernel;
        let is_data = |id: NodeId| self.run.node(id).is_data;

        // A bitcast is no work, but needs a node of its own because it reads as another number.
        if op != Op::Bitcast && op.is_move(kernel.ty(args[0]), kernel.ty(to)) {
            return first;
        }
        if matches!(op, Op::Lt | Op::Le | Op::Gt | Op::Ge) && is_data(first) && is_data(second) {
            return self.add_node(Kind::Comparison, parents, to, lane);
        }
        // Logic passes a comparison on, so that a branch on `(a > b) == ascending` finds it.
        if kernel.ty(to) == Scalar::Bool
            && let Some(comparison) =
                parents.into_iter().find(|&parent| self.run.node(parent).kind == Kind::Comparison)
        {
            return comparison;
        }
        // A choice that the data does not make is only a move.
        if op == Op::Select && !is_data(third) {
            let condition_holds = self.now.group.register(args[2])[lane] != 0;
            return if condition_holds { first } else { second };
        }

        // `x * x` takes its input once, or a sum of squares would seem to count each twice.
        let second = if second == first { NO_NODE } else { second };
        let kind = if op == Op::Bitcast { Kind::Moved } else { Kind::Operation(op) };
        self.add_node(kind, [first, second, third], to, lane)
    }
}
