//! An entry point: its workgroup's size and its built-in values.

use super::{Lowerer, Plain, Value};
use crate::token::tokens;
use base::finding::Finding;
use base::source::Span;
use front::{Failure, check_workgroup_size};
use ir::{Builtin, Label, Reg};
use naga::{Binding, BuiltIn, EntryPoint, Handle, TypeInner};

impl<'a> Lowerer<'a> {
    pub fn entry_point(&mut self, entry: &'a EntryPoint) -> Result<(), Failure> {
        self.check_override_names()?;
        self.builder.kernel.workgroup_size = self.workgroup_size(entry)?;
        self.declare_private_variables()?;

        let mut arguments = vec![];
        for parameter in &entry.function.arguments {
            let regs = self.entry_argument(parameter.ty, parameter.binding.as_ref())?;
            arguments.push(Value::Plain(Plain { ty: self.ty(parameter.ty)?, regs }));
        }
        self.inline(&entry.function, arguments, Label::KERNEL)?;
        Ok(())
    }

    pub fn workgroup_size(&mut self, entry: &EntryPoint) -> Result<[u32; 3], Failure> {
        let mut size = entry.workgroup_size;
        let text = self.unit.source.text();
        let attribute = || workgroup_size_attribute(text, &entry.name).unwrap_or_default();
        let overrides = entry.workgroup_size_overrides.unwrap_or_default();
        for (lanes, expression) in size.iter_mut().zip(overrides) {
            if let Some(expression) = expression {
                let value = self.constant(expression)?;
                let outer = std::mem::replace(&mut self.builder.span, attribute());
                *lanes = self.positive(&value, "A workgroup's size")?;
                self.builder.span = outer;
            }
        }
        if let Err(reason) = check_workgroup_size(size) {
            return Err(Finding::error(attribute(), reason.to_string()).into());
        }
        Ok(size)
    }

    /// A built-in value, or a struct of them.
    fn entry_argument(
        &mut self,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
    ) -> Result<Vec<Reg>, Failure> {
        if let TypeInner::Struct { members, .. } = &self.unit.module.types[ty].inner {
            let mut regs = vec![];
            for member in members {
                regs.extend(self.entry_argument(member.ty, member.binding.as_ref())?);
            }
            return Ok(regs);
        }
        let Some(&Binding::BuiltIn(builtin)) = binding else {
            return Err(self.error("A kernel's parameters must each be a `@builtin`."));
        };
        Ok(match builtin {
            BuiltIn::LocalInvocationIndex => vec![self.builder.builtin(Builtin::LaneIndex)],
            BuiltIn::LocalInvocationId => self.on_each_axis(Builtin::LaneId),
            BuiltIn::WorkGroupId => self.on_each_axis(Builtin::WorkgroupId),
            BuiltIn::NumWorkGroups => self.on_each_axis(Builtin::WorkgroupCount),
            BuiltIn::GlobalInvocationId => {
                (0..3).map(|axis| self.builder.global_id(axis)).collect()
            }
            other => vec![self.subgroup_builtin(other)?],
        })
    }

    fn on_each_axis(&mut self, builtin: fn(usize) -> Builtin) -> Vec<Reg> {
        (0..3).map(|axis| self.builder.builtin(builtin(axis))).collect()
    }

    fn subgroup_builtin(&mut self, builtin: BuiltIn) -> Result<Reg, Failure> {
        let width = self.subgroup_width();
        let value = match builtin {
            BuiltIn::SubgroupSize => self.builder.u32(width),
            BuiltIn::NumSubgroups => self.builder.u32(self.builder.kernel.lanes().div_ceil(width)),
            BuiltIn::SubgroupId => self.builder.subgroup_id(width),
            BuiltIn::SubgroupInvocationId => self.builder.subgroup_lane(width),
            other => return Err(self.unsupported(&format!("the built-in value {other:?}"))),
        };
        self.builder.span = first_mention_of_subgroups(self.unit.source.text()).unwrap_or_default();
        self.require_subgroups()?;
        Ok(value)
    }
}

// naga keeps no spans for attributes, so errors about them find their places in the tokens.

/// The last `@workgroup_size` before the entry point's name.
fn workgroup_size_attribute(source: &str, entry_name: &str) -> Option<Span> {
    let mut attribute = None;
    for [first, second] in tokens(source).array_windows() {
        match (first.text, second.text) {
            ("@", "workgroup_size") => attribute = Some(first.span.to(second.span)),
            ("fn", name) if name == entry_name => break,
            _ => {}
        }
    }
    attribute
}

fn first_mention_of_subgroups(source: &str) -> Option<Span> {
    const WORD: &str = "subgroup";
    tokens(source).iter().find_map(|token| {
        let start = token.span.start as usize + token.text.find(WORD)?;
        Some(Span::new(start, start + WORD.len()))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::check;
    use expect_test::expect;

    #[test]
    fn a_workgroup_has_limits() {
        check(
            "@compute @workgroup_size(64, 32) fn main() {}",
            expect![[r#"
            Compile error: A workgroup has 1 to 1,024 lanes; this one would have 2,048.
            - line 1, `@workgroup_size`"#]],
        );
        check(
            "override n = 0; @compute @workgroup_size(n) fn main() {}",
            expect![[r#"
                Compile error: A workgroup's size must be greater than 0.
                - line 1, `@workgroup_size`"#]],
        );
    }

    #[test]
    fn subgroup_values_need_the_extension() {
        let kernel = "@compute @workgroup_size(8) fn main(@builtin(subgroup_size) n: u32) {}";
        check(
            kernel,
            expect![[r#"
            Compile error: Subgroups are an extension of WGSL, and this kernel has not
              enabled it.
            - line 1, `subgroup`
            Help: Make `enable subgroups;` the first line."#]],
        );
        check(&format!("enable subgroups; {kernel}"), expect!["ok"]);
    }

    #[test]
    fn errors_do_not_point_at_lookalikes() {
        check(
            "// fn main\n@compute @workgroup_size(2048) fn main() {}",
            expect![[r#"
                Compile error: A workgroup has 1 to 1,024 lanes; this one would have 2,048.
                - line 2, `@workgroup_size`"#]],
        );
        check(
            "// subgroup\n@compute @workgroup_size(8) fn main(@builtin(subgroup_id) n: u32) {}",
            expect![[r#"
                Compile error: Subgroups are an extension of WGSL, and this kernel has not
                  enabled it.
                - line 2, `subgroup`
                Help: Make `enable subgroups;` the first line."#]],
        );
    }
}
