//! The `@align` and `@size` attributes of struct members, read from the tokens.
//!
//! naga applies them to the member's own struct and then forgets them, so a struct inside another
//! loses its alignment.

use crate::token::{Token, find};
use ir::Scalar;
use naga::{Expression, Module, StructMember};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct LayoutAttributes {
    by_member: FxHashMap<MemberName, MemberLayout>,
}

#[derive(PartialEq, Eq, Hash)]
struct MemberName {
    owner: String,
    member: String,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
pub struct MemberLayout {
    pub align: Option<u32>,
    pub size: Option<u32>,
}

impl LayoutAttributes {
    /// Reads those whose argument is one number or one constant.
    pub fn read(tokens: &[Token], module: &Module) -> LayoutAttributes {
        let mut attributes = LayoutAttributes::default();
        let mut owner = None;
        for (position, token) in tokens.iter().enumerate() {
            if token.text == "struct" {
                owner = tokens.get(position + 1);
            }
            if let [at_sign, name, _, argument, close, ..] = tokens[position..]
                && at_sign.text == "@"
                && matches!(name.text, "align" | "size")
                && close.text == ")"
                && let Some(owner) = owner
                && let Some(bytes) = value_of(argument.text, module)
            {
                let member = tokens[find(tokens, position, ":") - 1];
                let key = MemberName { owner: owner.text.into(), member: member.text.into() };
                let layout = attributes.by_member.entry(key).or_default();
                if name.text == "align" {
                    layout.align = Some(bytes);
                } else {
                    layout.size = Some(bytes);
                }
            }
        }
        attributes
    }

    pub fn is_empty(&self) -> bool {
        self.by_member.is_empty()
    }

    pub fn of(&self, owner: &naga::Type, member: &StructMember) -> MemberLayout {
        let Some(owner) = owner.name.clone() else { return MemberLayout::default() };
        let Some(member) = member.name.clone() else { return MemberLayout::default() };
        self.by_member.get(&MemberName { owner, member }).copied().unwrap_or_default()
    }
}

fn value_of(argument: &str, module: &Module) -> Option<u32> {
    let mut constants = module.constants.iter().map(|(_, constant)| constant);
    if let Some(constant) = constants.find(|constant| constant.name.as_deref() == Some(argument))
        && let Expression::Literal(literal) = module.global_expressions[constant.init]
        && let Ok(value) = u32::try_from(literal)
    {
        return Some(value);
    }
    let bits = experiment::parse(Scalar::U32, argument).ok()?;
    Some(bits as u32)
}
