//! What a kernel's parameters ask of an experiment, or of a program's launch.

use crate::Found;
use crate::ast::{AddressSpace, Qualifiers};
use crate::layout::Types;
use crate::tree::{Function, Local, Storage};
use crate::types::{Kind, Type};
use base::finding::Finding;
use base::language::Language;
use experiment::{Parameter, Role};
use ir::Scalar;
use ir::host::{LaunchSite, PointerParameter};

/// A parameter, or one field of it, as an argument of an experiment.
pub struct Described {
    pub parameter: Parameter,
    /// It is a reference to the whole buffer.
    pub is_place: bool,
    /// It is one of AMP's containers, which holds its length after its pointer.
    pub has_count: bool,
}

/// The parts of each parameter.
pub fn describe(types: &Types, function: &Function) -> Found<Vec<Vec<Described>>> {
    let describe = |local: &Local| {
        let parts = parts(types, local.name.to_string(), &local.ty).into_iter();
        parts.map(|(name, ty)| describe_part(types, local, &name, &ty)).collect()
    };
    function.parameters().iter().map(describe).collect()
}

/// A struct with pointers in it takes an argument for each field, such as `matrix.elements`.
fn parts(types: &Types, name: String, ty: &Type) -> Vec<(String, Type)> {
    match ty.kind {
        Kind::Struct(id) if types.holds_pointer(ty) && types.language == Language::Cuda => {
            let fields = types[id].fields.iter();
            fields
                .flat_map(|field| parts(types, format!("{name}.{}", field.name), &field.ty))
                .collect()
        }
        _ => vec![(name, ty.clone())],
    }
}

/// The type of a buffer's elements, if a parameter of type `ty` stands for one.
fn buffer_element(types: &Types, ty: &Type) -> Option<Type> {
    let Some(class) = types.library_class(ty) else {
        return ty.element().filter(|_| ty.is_pointer());
    };
    let [values, count] = &types[ty.struct_id()?].fields[..] else { return None };
    let is_flat = types.stride(&count.ty) == 4;
    match class {
        "vector" | "array" if is_flat => Some(values.ty.element()?.qualified(ty.qualifiers)),
        // A view's own `const` does not reach its elements.
        "array_view" if is_flat => values.ty.element(),
        _ => None,
    }
}

/// That of a buffer of any number of `element`s. `void` is taken as bytes.
fn open_array(types: &Types, element: &Type) -> ir::Type {
    let element = if element.is_void() { &Scalar::U8.into() } else { element };
    ir::Type::array(types.layout(element), 0, types.stride(element))
}

fn describe_part(types: &Types, local: &Local, name: &str, ty: &Type) -> Found<Described> {
    let element = buffer_element(types, ty);
    let held = element.as_ref().unwrap_or(ty);
    let Qualifiers { space, is_const, .. } = held.qualifiers;
    let is_place = element.is_none() && local.storage == Storage::Reference;
    if ty.varies() {
        let message = format!(
            "An `export` function is called from scalar code, so `{name}` must be uniform."
        );
        let help = "Put `uniform` before its type, and for a pointer after the `*` too.";
        return Err(Finding::error(local.span, message).help(help).into());
    } else if held.varies() {
        return Err(Finding::unsupported(local.span, "buffers of varying values"));
    } else if types.holds_pointer(held) {
        return Err(holds_pointers(local, name));
    }
    let role = match space {
        _ if element.is_none() && !is_place => Role::Value,
        AddressSpace::Private if types.language == Language::Opencl => {
            let message =
                format!("`{name}` must point to `__global`, `__constant` or `__local` memory.");
            return Err(Finding::error(local.span, message));
        }
        AddressSpace::Local => Role::Local,
        _ if is_const || space == AddressSpace::Constant => Role::Input,
        _ => Role::Output,
    };
    let layout = if element.is_some() { open_array(types, held) } else { types.layout(held) };
    let has_count = element.is_some() && !ty.is_pointer();
    Ok(Described { parameter: Parameter::new(name, layout, role), is_place, has_count })
}

fn holds_pointers(local: &Local, name: &str) -> Box<Finding> {
    Finding::unsupported(local.span, format!("parameters with pointers inside them (`{name}`)"))
}

/// The scalars that a launch of `kernel` passes, and which of them are pointers.
pub fn launch_site(types: &Types, kernel: &Function) -> Found<LaunchSite> {
    let mut site = LaunchSite { name: kernel.full_name(), scalars: vec![], pointers: vec![] };
    for local in kernel.parameters() {
        let is_reference = local.storage == Storage::Reference;
        let ty = if is_reference { local.ty.clone().pointer() } else { local.ty.clone() };
        for (name, ty) in parts(types, local.name.to_string(), &ty) {
            let element = ty.element().filter(|_| ty.is_pointer());
            if types.holds_pointer(element.as_ref().unwrap_or(&ty)) {
                return Err(holds_pointers(local, &name));
            }
            if let Some(element) = element {
                site.pointers.push(PointerParameter {
                    name,
                    span: local.span,
                    position: site.scalars.len(),
                    ty: open_array(types, &element),
                    is_const: element.qualifiers.is_const,
                });
            }
            let layout = types.layout(&ty);
            front::check_copy(&layout, local.span)?;
            site.scalars.extend(layout.scalars().into_iter().map(|(_, scalar)| scalar));
        }
    }
    Ok(site)
}
