//! Closes the gaps between the WGSL that browsers accept and the WGSL that naga does, in both directions.

use super::token::{Kind, Token, covering, find};
use base::finding::Finding;
use base::limits;
use base::source::Span;
use naga::{AddressSpace, Expression, GatherMode, Module, Statement, StorageAccess, TypeInner};

const ELECT: &str = "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }\n";

/// The source as naga can read it, with every span unmoved, and what was taken out.
pub struct Bridged {
    pub text: String,
    pub enables_subgroups: bool,
    pub enables_f16: bool,
    /// Where `subgroup_uniformity` is not an error.
    pub lenient: Vec<Span>,
}

pub fn bridge(source: &str, tokens: &[Token]) -> Result<Bridged, Box<Finding>> {
    let mut bridged = Bridged {
        text: source.to_owned(),
        enables_subgroups: false,
        enables_f16: false,
        lenient: vec![],
    };
    for (at, token) in tokens.iter().enumerate() {
        let previous = at.checked_sub(1).map_or(";", |at| tokens[at].text);
        let (start, last) = match (previous, token.text) {
            (";", "enable" | "requires" | "diagnostic") => (at, find(tokens, at, &[";"])),
            ("@", "diagnostic") => (at - 1, find(tokens, at + 2, &[")"])),
            _ => continue,
        };
        let Some(directive) = tokens.get(start..=last) else { continue };
        let names = |word: &str| directive.iter().any(|token| token.text == word);
        let mut kept = "";
        if token.text == "enable" {
            bridged.enables_subgroups |= names("subgroups");
            bridged.enables_f16 |= names("f16");
            if !names("subgroups") {
                continue;
            }
            kept = if names("f16") { "enable f16;" } else { "" };
        } else if token.text == "diagnostic" && names("subgroup_uniformity") && !names("error") {
            let end =
                if previous == "@" { end_of_statement(tokens, last + 1) } else { tokens.len() };
            bridged.lenient.push(covering(&tokens[start..end]));
        }
        let range = covering(directive).range();
        bridged.text.replace_range(range.clone(), &format!("{kept:width$}", width = range.len()));
    }
    // naga takes a bracket after `const_assert` for the whole condition. Such assertions are checked on a copy.
    let asserts = (0..tokens.len().saturating_sub(1))
        .filter(|&at| tokens[at].text == "const_assert" && tokens[at + 1].text == "(");
    let asserts: Vec<Span> =
        asserts.filter_map(|at| tokens.get(at..=find(tokens, at, &[";"]))).map(covering).collect();
    let mut copy = bridged.text.clone();
    for assert in asserts.iter().rev() {
        copy.insert(assert.end as usize - 1, ')');
        copy.insert(assert.start as usize + "const_assert".len(), '(');
        bridged.text.replace_range(assert.range(), &" ".repeat(assert.range().len()));
    }
    if let Some(Err(error)) = (!asserts.is_empty()).then(|| naga::front::wgsl::parse_str(&copy))
        && error.message().contains("const_assert")
    {
        let at = error.labels().next().map_or(0, |(at, _)| super::span(at).start);
        let failed = (0..).zip(&asserts).find(|(before, assert)| at < assert.end + 2 * before + 2);
        return Err(Finding::error(
            *failed.map_or(&asserts[0], |(_, assert)| assert),
            "This assertion is false.",
        ));
    }
    let calls_elect = tokens
        .windows(2)
        .filter(|pair| pair[1].text == "subgroupElect")
        .map(|pair| pair[0].text != "fn");
    if calls_elect.reduce(|a, b| a && b) == Some(true) {
        bridged.text.push_str(ELECT);
    }
    Ok(bridged)
}

fn end_of_statement(tokens: &[Token], start: usize) -> usize {
    let end = (find(tokens, find(tokens, start, &["{"]) + 1, &["}"]) + 1).min(tokens.len());
    if tokens.get(end).is_some_and(|token| token.text == "else") {
        end_of_statement(tokens, end)
    } else {
        end
    }
}

/// What has been seen inside one open bracket.
#[derive(Default)]
struct Level<'a> {
    last_operator: Option<Token<'a>>,
    operators: usize,
    /// Each `else if` of the current chain nests inside the one before.
    branches: usize,
}

impl Level<'_> {
    fn end_expression(&mut self) {
        (self.last_operator, self.operators) = (None, 0);
    }
}

/// Refuses what is wrong on the face of the tokens, before naga reads them.
pub fn check_tokens(tokens: &[Token]) -> Result<(), Box<Finding>> {
    let mut levels = vec![Level::default()];
    let (mut open_templates, mut declarations) = (0usize, 0);
    for (at, token) in tokens.iter().enumerate() {
        if let Some(error) = token
            .text
            .chars()
            .next()
            .and_then(|first| base::typography::lookalike(first, token.span))
        {
            return Err(error);
        }
        let previous = tokens[at.saturating_sub(1)];
        let is_keyword =
            matches!(previous.text, "return" | "if" | "while" | "switch" | "case" | "const_assert");
        let follows_operand =
            (previous.kind != Kind::Symbol && !is_keyword) || matches!(previous.text, ")" | "]");
        let is_template = ["vec", "mat", "array", "ptr", "atomic", "bitcast", "var", "texture_"]
            .iter()
            .any(|name| {
                previous.text.strip_prefix(name).is_some_and(|rest| {
                    name.ends_with('_') || rest.chars().all(|c| "234x".contains(c))
                })
            });
        let depth = levels.len();
        let level = levels.last_mut().expect("the outermost level stays");
        match token.text {
            "<" if is_template => open_templates += 1,
            ">" | ">>" | ">=" if open_templates > 0 => {
                open_templates = open_templates.saturating_sub(token.text.matches('>').count())
            }
            "(" | "[" | "{" => {
                if token.text == "{" {
                    level.end_expression();
                }
                levels.push(Level::default());
            }
            ")" | "]" | "}" if depth > 1 => drop(levels.pop()),
            text if precedence_group(text).is_some() => {
                level.operators += 1;
                if follows_operand && open_templates == 0 {
                    level.last_operator = Some(check_mixing(level.last_operator, *token)?);
                }
            }
            "fn" | "const" | "override" if depth == 1 => declarations += 1,
            "!" | "~" | "." => level.operators += 1,
            "if" => level.branches = if previous.text == "else" { level.branches + 1 } else { 0 },
            ";" => (*level, open_templates) = (Level::default(), 0),
            text if text.ends_with('=') || matches!(text, "," | ":") => level.end_expression(),
            _ => {}
        }
        if levels.iter().map(|level| 4 + 4 * level.branches + level.operators).sum::<usize>() / 4
            > limits::NESTING
        {
            return Err(Finding::unsupported(
                token.span,
                format!("code nested more than {} deep", limits::NESTING),
            ));
        }
        if declarations > limits::DECLARATIONS {
            let what =
                format!("more than {} functions and constants in one file", limits::DECLARATIONS);
            return Err(Finding::unsupported(token.span, what));
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Group {
    Arithmetic,
    Shift,
    Comparison,
    Logic,
    Bits,
}

fn precedence_group(operator: &str) -> Option<Group> {
    Some(match operator {
        "+" | "-" | "*" | "/" | "%" => Group::Arithmetic,
        "<<" | ">>" => Group::Shift,
        "<" | ">" | "<=" | ">=" | "==" | "!=" => Group::Comparison,
        "&&" | "||" => Group::Logic,
        "&" | "|" | "^" => Group::Bits,
        _ => return None,
    })
}

/// WGSL gives some neighbouring operators no precedence. Returns the one that the next must be checked against.
fn check_mixing<'a>(left: Option<Token<'a>>, right: Token<'a>) -> Result<Token<'a>, Box<Finding>> {
    let Some(left) = left else { return Ok(right) };
    let (Some(first), Some(second)) = (precedence_group(left.text), precedence_group(right.text))
    else {
        return Ok(right);
    };
    let ambiguous = match (first, second) {
        (Group::Bits, _) | (_, Group::Bits) | (Group::Logic, Group::Logic) => {
            left.text != right.text
        }
        (Group::Shift, Group::Shift | Group::Arithmetic) | (Group::Arithmetic, Group::Shift) => {
            true
        }
        (Group::Comparison, Group::Comparison) => true,
        _ => false,
    };
    if !ambiguous {
        return Ok(right);
    }
    let (a, b) = (left.text, right.text);
    let error = Finding::error(
        left.span.to(right.span),
        format!("WGSL does not say whether `{a}` or `{b}` goes first."),
    );
    Err(Box::new(error.help(format!("Add parentheses: `(x {a} y) {b} z` or `x {a} (y {b} z)`."))))
}

/// Rewrites what browsers allow and naga's validator does not into equivalents that it does: uniform buffers with
/// storage layout, pointer parameters to shared memories, and signed lane numbers. The result is only fit to validate.
pub fn relaxed(module: &Module) -> Module {
    let mut module = module.clone();
    for (_, global) in module.global_variables.iter_mut() {
        if global.space == AddressSpace::Uniform
            && !module.types[global.ty].inner.is_dynamically_sized(&module.types)
        {
            global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
        }
    }
    let mut dropped: Vec<Vec<bool>> = vec![];
    for (_, function) in module.functions.iter_mut() {
        let mut stand_in = |argument: &naga::FunctionArgument| match module.types[argument.ty].inner
        {
            TypeInner::Pointer { base, space }
                if !matches!(space, AddressSpace::Function | AddressSpace::Private) =>
            {
                let space = if space == AddressSpace::Uniform {
                    AddressSpace::Storage { access: StorageAccess::LOAD }
                } else {
                    space
                };
                let binding = naga::ResourceBinding {
                    group: u32::MAX,
                    binding: module.global_variables.len() as u32,
                };
                let binding = (space != AddressSpace::WorkGroup).then_some(binding);
                let memory_decorations = naga::MemoryDecorations::empty();
                let global = naga::GlobalVariable {
                    name: None,
                    space,
                    binding,
                    ty: base,
                    init: None,
                    memory_decorations,
                };
                Some(module.global_variables.append(global, naga::Span::UNDEFINED))
            }
            _ => None,
        };
        let globals: Vec<_> = function.arguments.iter().map(&mut stand_in).collect();
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::FunctionArgument(index) = *expression {
                let kept_before =
                    globals[..index as usize].iter().filter(|global| global.is_none()).count();
                *expression = globals[index as usize].map_or(
                    Expression::FunctionArgument(kept_before as u32),
                    Expression::GlobalVariable,
                );
            }
        }
        dropped.push(globals.iter().map(Option::is_some).collect());
        let mut drops = globals.iter();
        function.arguments.retain(|_| drops.next() == Some(&None));
    }
    let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entry_points) {
        drop_arguments(&mut function.body, &dropped);
    }
    module
}

fn drop_arguments(block: &mut naga::Block, dropped: &[Vec<bool>]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Call { function, arguments, .. } => {
                let mut drops = dropped[function.index()].iter();
                arguments.retain(|_| drops.next() != Some(&true));
            }
            Statement::SubgroupGather {
                mode:
                    mode @ (GatherMode::Broadcast(_)
                    | GatherMode::Shuffle(_)
                    | GatherMode::ShuffleXor(_)
                    | GatherMode::ShuffleUp(_)
                    | GatherMode::ShuffleDown(_)
                    | GatherMode::QuadBroadcast(_)),
                ..
            } => *mode = GatherMode::BroadcastFirst,
            Statement::Block(inner) => drop_arguments(inner, dropped),
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| drop_arguments(&mut case.body, dropped))
            }
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                drop_arguments(first, dropped);
                drop_arguments(second, dropped);
            }
            _ => {}
        }
    }
}
