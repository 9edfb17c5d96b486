//! The intrinsics: what the library is written in, and OpenCL's functions of whole vectors.

use super::{Lowered, Lowerer, Role};
use crate::sema::NOT_CONSTANT;
use crate::tree::{DeviceFunction, Expr, Intrinsic, VectorFunction};
use crate::types::Type;
use ir::host::Callee;
use ir::{AtomicOp, Builtin, Contents, Fences, Inst, Op, Reg, Scalar, Space};

/// That of a number or a vector. Nothing else has a scalar that matters here.
fn shape_of(ty: &Type) -> (Scalar, usize) {
    ty.numeric().unwrap_or((Scalar::U32, 1))
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: &Intrinsic,
        arguments: &[Expr],
        ty: &Type,
    ) -> Lowered<Vec<Reg>> {
        let (scalar, len) = shape_of(ty);
        Ok(match intrinsic {
            Intrinsic::Compute(op) => {
                let operands = self.all_registers(arguments)?.concat();
                vec![self.builder.compute(*op, scalar.widened(), &operands)]
            }
            Intrinsic::Reinterpret => {
                let registers = self.registers(&arguments[0])?;
                let with_padding = registers.len().next_power_of_two();
                let padded: Vec<Reg> = registers.into_iter().cycle().take(with_padding).collect();
                let (from, _) = shape_of(&arguments[0].ty);
                self.builder.reinterpret(&padded, from, scalar)[..len].to_vec()
            }
            Intrinsic::IsConstant => {
                let registers = self.registers(&arguments[0])?;
                let is_known = registers.iter().all(|&reg| self.builder.known(reg).is_some());
                vec![self.builder.constant(scalar, is_known.into())]
            }
            Intrinsic::IsOnHost => {
                vec![self.builder.constant(scalar, (self.role == Role::Host).into())]
            }
            Intrinsic::Require(otherwise) => {
                let holds = self.register(&arguments[0])?;
                self.builder.require(holds, otherwise);
                vec![]
            }
            Intrinsic::Print(target) if self.role == Role::Host => {
                self.call_service(Callee::Service(target.service()), arguments, ty)?
            }
            Intrinsic::Print(target) => self.print(*target, arguments)?,
            Intrinsic::Vector(function) => self.vector_function(*function, arguments, scalar)?,
            Intrinsic::Device(_) if self.role == Role::Host => {
                let text = self.context.source.quote(self.builder.span);
                return self
                    .error(format!("`{text}` can be used only in a kernel, not on the host."));
            }
            Intrinsic::Device(DeviceFunction::Atomic(op)) => vec![self.atomic(*op, arguments)?],
            Intrinsic::Device(function) => self.device_function(*function, arguments, scalar)?,
            Intrinsic::Allocate => self.allocate(&arguments[0], ty)?,
            Intrinsic::Service(service) => {
                self.call_service(Callee::Service(*service), arguments, ty)?
            }
            Intrinsic::CopyBytes => self.call_service(Callee::CopyBytes, arguments, ty)?,
            Intrinsic::FillBytes => self.call_service(Callee::FillBytes, arguments, ty)?,
        })
    }

    fn device_function(
        &mut self,
        function: DeviceFunction,
        arguments: &[Expr],
        scalar: Scalar,
    ) -> Lowered<Vec<Reg>> {
        let given = self.all_registers(arguments)?;
        let known: Vec<Option<u64>> =
            given.concat().iter().map(|&reg| self.builder.known(reg)).collect();
        let builder = &mut self.builder;
        let result = match (function, &known[..]) {
            (DeviceFunction::LaneIndex, _) => builder.builtin(Builtin::LaneIndex),
            (DeviceFunction::LaneId, &[Some(axis)]) => {
                builder.builtin(Builtin::LaneId(axis as usize))
            }
            (DeviceFunction::WorkgroupId, &[Some(axis)]) => {
                builder.builtin(Builtin::WorkgroupId(axis as usize))
            }
            (DeviceFunction::WorkgroupCount, &[Some(axis)]) => {
                builder.builtin(Builtin::WorkgroupCount(axis as usize))
            }
            (DeviceFunction::WorkgroupSize, &[Some(axis)]) => {
                builder.u32(builder.kernel.workgroup_size[axis as usize])
            }
            (DeviceFunction::Lanes, _) => builder.constant(scalar, builder.kernel.lanes().into()),
            (DeviceFunction::Ballot, _) => {
                let mut halves = builder.ballot(given[0][0], self.context.width);
                halves.resize(2, builder.u32(0));
                return Ok(builder.reinterpret(&halves, Scalar::U32, Scalar::U64));
            }
            (DeviceFunction::Collective(op), _) => {
                let lane = given.get(1).map(|lane| lane[0]);
                let each = |&component: &Reg| {
                    let result = builder.collective(op, component, lane);
                    builder.convert(result, scalar)
                };
                return Ok(given[0].iter().map(each).collect());
            }
            (DeviceFunction::Barrier, &[Some(workgroup), Some(buffers)]) => {
                builder.emit(Inst::Barrier(Fences {
                    workgroup: workgroup != 0,
                    buffers: buffers != 0,
                }));
                return Ok(vec![]);
            }
            (DeviceFunction::Barrier, _) => {
                return self.unsupported("a barrier whose flags are not constant");
            }
            (DeviceFunction::SubgroupBarrier, _) => {
                builder.emit(Inst::SubgroupBarrier { party: given[0][0] });
                return Ok(vec![]);
            }
            (DeviceFunction::Fence, &[Some(is_local)]) => {
                builder.emit(Inst::Fence { is_local: is_local != 0 });
                return Ok(vec![]);
            }
            _ => return self.error(NOT_CONSTANT),
        };
        Ok(vec![result])
    }

    /// The arguments are the place, the value, and for a compare-and-exchange the one expected.
    fn atomic(&mut self, op: AtomicOp, arguments: &[Expr]) -> Lowered<Reg> {
        let address = self.addressable(&arguments[0])?.address;
        let operands = self.all_registers(&arguments[1..])?.concat();
        self.knowledge.lose(address.memory);
        Ok(self.builder.atomic(op, &address, operands[0], operands.get(1).copied()))
    }

    fn allocate(&mut self, count: &Expr, pointer: &Type) -> Lowered<Vec<Reg>> {
        let count = self.register(count)?;
        let (Some(count), Some(element)) = (self.builder.known(count), pointer.element()) else {
            return self.unsupported("host arrays whose size is known only at run time");
        };
        let len = (count as u32).max(1);
        let stride = self.types().stride(&element);
        if u64::from(len) * u64::from(stride) > base::limits::BUFFER_BYTES {
            return Err(crate::too_large("array", self.builder.span));
        }
        let layout = ir::Type::array(self.types().layout(&element), len, stride);
        let name = format!("array on line {}", self.context.source.line(self.builder.span));
        let memory = self.builder.memory(&name, &layout, Space::Buffer, Contents::Zeros);
        let first = self.whole(&element, memory);
        Ok(self.pointer_to(&first))
    }

    fn vector_function(
        &mut self,
        function: VectorFunction,
        arguments: &[Expr],
        result: Scalar,
    ) -> Lowered<Vec<Reg>> {
        let given = self.all_registers(arguments)?;
        let (first, last) = (&given[0], &given[given.len() - 1]);
        let (tested, _) = shape_of(&arguments[arguments.len() - 1].ty);
        Ok(match function {
            VectorFunction::AllOnes => {
                let [ones, zero] = [u64::MAX, 0].map(|bits| self.builder.constant(result, bits));
                first.iter().map(|&holds| self.builder.select(holds, ones, zero)).collect()
            }
            VectorFunction::Select => {
                let pick = |index: usize| {
                    let holds = match last.len() == 1 || tested == Scalar::Bool {
                        true => self.convert_scalar(last[index], Scalar::Bool),
                        false => self.top_bit(last[index], tested),
                    };
                    self.builder.select(holds, given[1][index], first[index])
                };
                (0..last.len()).map(pick).collect()
            }
            VectorFunction::Any | VectorFunction::All => {
                let tops: Vec<Reg> = first.iter().map(|&reg| self.top_bit(reg, tested)).collect();
                let op = if function == VectorFunction::Any { Op::Or } else { Op::And };
                vec![self.builder.fold(op, &tops)]
            }
            VectorFunction::Dot => vec![self.builder.dot(first, last)],
            VectorFunction::Length => vec![self.builder.length(first)],
            VectorFunction::Distance => vec![self.builder.distance(first, last)],
            VectorFunction::Normalize => {
                let length = self.builder.length(first);
                let is_zero = self.builder.with(Op::Eq, length, 0);
                let one = self.builder.like(length, 1.0);
                let divisor = self.builder.select(is_zero, one, length);
                self.builder.zip(Op::Div, first, &[divisor])
            }
            VectorFunction::Cross => {
                let mut product = self.builder.cross(first, last);
                product.resize(first.len(), self.builder.like(first[0], 0.0));
                product
            }
            VectorFunction::Shuffle => {
                let choices = given[..given.len() - 1].concat();
                last.iter().map(|&wanted| self.pick(&choices, wanted)).collect()
            }
        })
    }

    fn top_bit(&mut self, reg: Reg, scalar: Scalar) -> Reg {
        let signed = self.builder.convert(reg, Scalar::integer(scalar.size(), true));
        self.builder.with(Op::Lt, signed, 0)
    }

    /// The choice at `wanted`, modulo their number, which is a power of two.
    fn pick(&mut self, choices: &[Reg], wanted: Reg) -> Reg {
        let index = self.builder.with(Op::And, wanted, choices.len() as u32 - 1);
        let mut picked = choices[0];
        for (position, &choice) in (1..).zip(&choices[1..]) {
            let is_wanted = self.builder.with(Op::Eq, index, position);
            picked = self.builder.select(is_wanted, choice, picked);
        }
        picked
    }
}
