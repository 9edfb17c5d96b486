//! WGSL's subgroup operations, as the IR's collectives on each component.

use super::{Lowerer, Plain};
use base::finding::Finding;
use front::Failure;
use ir::{Collective, Op, Reg, Scalar};
use naga::{CollectiveOperation, Direction, Expression, GatherMode, Handle, SubgroupOperation};

impl Lowerer<'_> {
    pub(super) fn subgroup_width(&self) -> u32 {
        self.linker.expect("only a kernel has subgroups").program.subgroup_size
    }

    /// naga never sees `enable subgroups`, so it cannot check for it.
    pub(super) fn require_subgroups(&self) -> Result<(), Failure> {
        if self.unit.bridged.enables_subgroups {
            return Ok(());
        }
        let message = "Subgroups are an extension of WGSL, and this kernel has not enabled it.";
        let finding = Finding::error(self.builder.span, message);
        Err(Box::new(finding.help("Make `enable subgroups;` the first line.")).into())
    }

    pub(super) fn ballot(
        &mut self,
        predicate: Option<Handle<Expression>>,
    ) -> Result<Plain, Failure> {
        self.require_subgroups()?;
        let predicate = match predicate {
            Some(predicate) => self.reg(predicate)?,
            None => self.builder.bool(true),
        };
        // The result has 128 bits, whatever the width.
        let mut words = self.builder.ballot(predicate, self.subgroup_width());
        words.resize(4, self.builder.u32(0));
        Ok(Plain::vector(Scalar::U32, words))
    }

    pub(super) fn reduce_or_scan(
        &mut self,
        kind: CollectiveOperation,
        operation: SubgroupOperation,
        argument: Handle<Expression>,
    ) -> Result<Plain, Failure> {
        self.require_subgroups()?;
        let op = match operation {
            SubgroupOperation::All | SubgroupOperation::And => Op::And,
            SubgroupOperation::Any | SubgroupOperation::Or => Op::Or,
            SubgroupOperation::Add => Op::Add,
            SubgroupOperation::Mul => Op::Mul,
            SubgroupOperation::Min => Op::Min,
            SubgroupOperation::Max => Op::Max,
            SubgroupOperation::Xor => Op::Xor,
        };
        let collective = match kind {
            CollectiveOperation::Reduce => Collective::Reduce(op),
            CollectiveOperation::InclusiveScan => Collective::InclusiveScan(op),
            CollectiveOperation::ExclusiveScan => Collective::ExclusiveScan(op),
        };
        self.collective(collective, argument, None)
    }

    /// A broadcast or a shuffle.
    pub(super) fn gather(
        &mut self,
        mode: GatherMode,
        argument: Handle<Expression>,
    ) -> Result<Plain, Failure> {
        self.require_subgroups()?;
        let own_lane = self.builder.subgroup_lane(self.subgroup_width());
        let source_lane = match mode {
            GatherMode::BroadcastFirst => {
                return self.collective(Collective::First, argument, None);
            }
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => self.lane_number(lane)?,
            GatherMode::ShuffleDown(distance) => self.other_lane(own_lane, Op::Add, distance)?,
            GatherMode::ShuffleUp(distance) => self.other_lane(own_lane, Op::Sub, distance)?,
            GatherMode::ShuffleXor(mask) => self.other_lane(own_lane, Op::Xor, mask)?,
            // A quad is four neighbouring lanes, seen as two rows of two.
            GatherMode::QuadSwap(direction) => {
                let mask = match direction {
                    Direction::X => 0b01,
                    Direction::Y => 0b10,
                    Direction::Diagonal => 0b11,
                };
                self.builder.with(Op::Xor, own_lane, mask)
            }
            GatherMode::QuadBroadcast(lane) => {
                let within_quad = self.lane_number(lane)?;
                let first_of_quad = self.builder.with(Op::And, own_lane, !0b11u32);
                self.builder.binary(Op::Or, first_of_quad, within_quad)
            }
        };
        self.collective(Collective::Shuffle, argument, Some(source_lane))
    }

    /// WGSL takes an `i32` too.
    fn lane_number(&mut self, expression: Handle<Expression>) -> Result<Reg, Failure> {
        let number = self.reg(expression)?;
        Ok(self.builder.convert(number, Scalar::U32))
    }

    /// `own_lane op operand`.
    fn other_lane(
        &mut self,
        own_lane: Reg,
        op: Op,
        operand: Handle<Expression>,
    ) -> Result<Reg, Failure> {
        let operand = self.lane_number(operand)?;
        Ok(self.builder.binary(op, own_lane, operand))
    }

    fn collective(
        &mut self,
        op: Collective,
        argument: Handle<Expression>,
        lane: Option<Reg>,
    ) -> Result<Plain, Failure> {
        let Plain { ty, regs } = self.plain(argument)?;
        let regs = regs.into_iter().map(|reg| self.builder.collective(op, reg, lane)).collect();
        Ok(Plain { ty, regs })
    }
}
