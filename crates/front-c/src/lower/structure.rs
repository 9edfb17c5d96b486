//! Structs and unions: instantiating them, and finding their members.

use super::template::{Deduction, Given};
use super::*;

pub(super) struct Struct {
    pub declaration: Rc<ast::Struct>,
    pub arguments: Vec<Given>,
    /// With its template's parameters, and its own types and static members.
    pub env: Env,
    pub fields: Vec<Field>,
    pub alignment: u32,
    /// `None` while its members are being resolved.
    pub layout: Option<ir::Type>,
}

#[derive(Clone)]
pub(super) struct Field {
    pub declaration: Rc<ast::Variable>,
    pub ty: Type,
    pub offset: u32,
}

impl Lowerer<'_> {
    /// `declarations` are a struct or template with its specialisations.
    pub(super) fn instantiate(
        &mut self,
        declarations: &[&Rc<ast::Struct>],
        arguments: Vec<Given>,
        outer: Env,
    ) -> Found<Type> {
        let primary = declarations.iter().find(|it| it.specialises.is_none());
        let (env, arguments) = match primary {
            Some(primary) => self.complete(
                &primary.name,
                Deduction::new(&primary.generics, &arguments),
                outer.clone(),
            )?,
            None => (outer.clone(), arguments),
        };
        let mut special: Vec<_> = declarations
            .iter()
            .filter_map(|&it| {
                Some((
                    it,
                    self.specialisation(
                        &it.generics,
                        it.specialises.as_ref()?,
                        &arguments,
                        outer.clone(),
                    )?,
                ))
            })
            .collect();
        special.sort_by_key(|(it, _)| it.generics.len());
        let Some((declaration, mut env)) =
            special.into_iter().next().or(primary.map(|&it| (it, env)))
        else {
            return self
                .error(format!("`{}` is not defined for these arguments.", declarations[0].name));
        };
        let is_same = |it: &Struct| {
            Rc::ptr_eq(&it.declaration, declaration)
                && it.arguments == arguments
                && outer.0.is_none()
        };
        if let Some(id) = self.structs.iter().position(is_same) {
            return Ok(Kind::Struct(id).into());
        }
        if self.structs.len() > limits::STRUCTS {
            return self.unsupported(format!("more than {} different structs", limits::STRUCTS));
        }
        let id = self.structs.len();
        env.bind(&declaration.name, Symbol::Type(Kind::Struct(id).into()));
        env.bind(&Name::default(), Symbol::Members(id, None));
        self.structs.push(Struct {
            declaration: Rc::clone(declaration),
            arguments,
            env: env.clone(),
            fields: vec![],
            alignment: 1,
            layout: None,
        });
        let outcome = self.as_library(declaration.is_library, |this| {
            this.at(declaration.span, |this| this.within(env, |this| this.lay_out(id, declaration)))
        });
        outcome.map(|()| Kind::Struct(id).into())
    }

    fn lay_out(&mut self, id: usize, declaration: &ast::Struct) -> Found<()> {
        let (mut size, mut alignment, mut fields) =
            (0, self.stated_alignment(&declaration.alignment)?, vec![]);
        for member in &declaration.members {
            match member {
                Declaration::Variable(field) if field.ty.referent().1 => {
                    return Err(Finding::unsupported(
                        field.span,
                        "references as members of a struct",
                    ));
                }
                Declaration::Variable(field) if !field.specifiers.is_static => {
                    let (ty, bytes) = self.at(field.span, |this| {
                        this.resolve(&field.ty).and_then(|ty| Ok((ty.clone(), this.size_of(&ty)?)))
                    })?;
                    let own = self
                        .alignment(&ty)
                        .max(self.stated_alignment(&field.specifiers.alignment)?);
                    let offset = if declaration.is_union {
                        0
                    } else {
                        u64::next_multiple_of(size, own.into())
                    };
                    (size, alignment) = (size.max(offset + bytes), alignment.max(own));
                    fields.push(Field { declaration: Rc::clone(field), ty, offset: offset as u32 });
                }
                other => self.declare(other)?,
            }
            self.structs[id].env = self.env.clone();
        }
        let laid_out: Vec<_> = fields
            .iter()
            .map(|it| ir::Field {
                name: it.declaration.name.to_string(),
                ty: self.layout(&it.ty),
                offset: it.offset,
            })
            .collect();
        if size > limits::BUFFER_BYTES
            || laid_out.iter().map(|field| field.ty.scalar_count()).sum::<u64>()
                > limits::BUFFER_BYTES
        {
            return self.error(format!(
                "This struct is larger than the limit of {} MiB.",
                limits::BUFFER_BYTES >> 20
            ));
        }
        let record = ir::Record {
            name: self.name_of(&Kind::Struct(id).into()),
            fields: laid_out,
            size: (size as u32).next_multiple_of(alignment),
        };
        let layout = ir::Type::Struct(record.into());
        front::check_type(layout.intricacy(), self.b.span)?;
        let own = &mut self.structs[id];
        (own.fields, own.alignment, own.layout) = (fields, alignment, Some(layout));
        Ok(())
    }

    fn stated_alignment(&mut self, stated: &Option<Rc<Expr>>) -> Found<u32> {
        match stated.as_ref().map_or(Ok(1), |expr| self.constant_integer(expr))? {
            bytes @ 1..=4096 if bytes.count_ones() == 1 => Ok(bytes as u32),
            _ => self.error("An alignment is a power of two, up to 4,096."),
        }
    }

    /// Those defined outside the struct too.
    pub(super) fn methods(&self, id: usize, name: &str) -> Vec<Rc<Function>> {
        let declaration = &self.structs[id].declaration;
        let inside = declaration
            .members
            .iter()
            .filter_map(Declaration::function)
            .filter(|method| *method.name == *name);
        inside
            .chain(
                self.declarations(&format!("{}::{name}", declaration.name))
                    .filter_map(Declaration::function),
            )
            .cloned()
            .collect()
    }

    pub(super) fn static_member(&mut self, owner: &TypeName, name: &Name) -> Found<Symbol> {
        let ty = self.resolve(owner)?;
        let found = match (&ty.kind, owner.unqualified()) {
            (Kind::Struct(id), _) => self.structs[*id].env.get(name).cloned(),
            (_, TypeName::Named(enumeration, ..)) => {
                self.lookup(&format!("{enumeration}::{name}").into())?
            }
            _ => None,
        };
        found.map_or_else(
            || self.error(format!("`{}` has no static member `{name}`.", self.name_of(&ty))),
            Ok,
        )
    }

    pub(super) fn member(&mut self, object: Value, name: &Name) -> Found<Value> {
        match object.ty.kind {
            Kind::Vector(..) => self.swizzle(object, name),
            Kind::Struct(id) => {
                let own = &self.structs[id];
                if let Some(field) =
                    own.fields.iter().find(|field| field.declaration.name == *name).cloned()
                {
                    return self.field(object, &field);
                }
                if let Some(symbol) = own.env.get(name).cloned() {
                    return self.value_of(name, symbol);
                }
                let hint = words::suggestion(
                    name,
                    own.fields.iter().map(|field| &*field.declaration.name),
                );
                self.lacks_member(id, name, &hint.to_string())
            }
            Kind::Pointer(_) => self.error_with(
                format!("This is a pointer, which has no member `{name}`."),
                format!("Write `->{name}`."),
            ),
            _ => self.error(format!("`{}` has no members.", self.name_of(&object.ty))),
        }
    }

    pub(super) fn lacks_member<T>(&self, id: usize, name: &str, hint: &str) -> Found<T> {
        let declaration = &self.structs[id].declaration;
        if declaration.is_library && hint.is_empty() {
            return self.unsupported(format!("`{}::{name}`", declaration.name));
        }
        self.error(format!(
            "`{}` has no member `{name}`.{hint}",
            self.name_of(&Kind::Struct(id).into())
        ))
    }

    pub(super) fn field(&mut self, object: Value, field: &Field) -> Found<Value> {
        let ty = field.ty.clone().qualified(object.ty.qualifiers);
        let place = self.in_memory(object)?;
        Ok(Value {
            ty,
            at: At::Place(Place {
                address: self.b.displaced(&place.address, field.offset),
                ..place
            }),
        })
    }
}
