//! Lambdas. Each has a type of its own that says where its captures are, so its value holds nothing.

use super::*;

#[derive(Clone)]
pub(super) struct Closure {
    function: Rc<Function>,
    env: Env,
    pub captures: Vec<(Name, Value)>,
}

impl Closure {
    pub fn entry(&self) -> (Rc<Function>, Env) {
        let mut env = self.env.clone();
        self.captures.iter().for_each(|(name, value)| env.bind(name, Symbol::Value(value.clone())));
        (Rc::clone(&self.function), env)
    }
}

impl Lowerer<'_> {
    pub(super) fn closure(&mut self, lambda: &ast::Lambda) -> Found<Value> {
        let mut captures = vec![];
        for name in &lambda.mentions {
            let stated = lambda.captures.iter().find(|(own, ..)| own == name);
            let is_parameter =
                lambda.function.parameters.iter().any(|parameter| parameter.name == *name);
            let value = match (stated, self.env.get(name).cloned()) {
                (Some((_, _, Some(initialiser))), _) => self.expression(initialiser)?,
                (_, Some(Symbol::Value(value))) if !is_parameter => value,
                _ => continue,
            };
            let by_reference = stated
                .map(|(_, by_reference, _)| *by_reference)
                .or(lambda.takes_all_by_reference)
                .unwrap_or(true);
            if self.is(Language::Amp) && lambda.function.specifiers.is_device && self.is_host {
                self.check_amp_capture(name, &value, by_reference)?;
            }
            let copy = |this: &mut Self| {
                let (ty, registers) = (value.ty.plain(false), this.read(&value)?);
                this.variable(name, &ty, !ty.is_array())
                    .inspect(|copy| this.store(copy, &registers))
            };
            let was_expanded = std::mem::replace(&mut self.is_expanded, true);
            let captured = if by_reference || value.place().is_none() && stated.is_none() {
                Ok(value.clone())
            } else {
                copy(self)
            };
            self.is_expanded = was_expanded;
            captures.push((name.clone(), captured?));
        }
        Ok(self.closure_value(Closure {
            function: Rc::clone(&lambda.function),
            env: self.env.clone(),
            captures,
        }))
    }

    pub(super) fn closure_value(&mut self, closure: Closure) -> Value {
        self.closures.push(closure);
        Value::new(Kind::Closure(self.closures.len() - 1), vec![])
    }

    fn check_amp_capture(&self, name: &str, value: &Value, by_reference: bool) -> Found<()> {
        let class = self.name_of(&value.ty);
        if value.ty.is_pointer() || class == "vector" {
            self.error_with(
                format!(
                    "A `restrict(amp)` lambda cannot capture `{name}`, which is the host's memory."
                ),
                format!("Wrap `{name}` in an `array_view`, and use that."),
            )
        } else if by_reference != (class == "array")
            && value.place().is_some_and(|_| !value.ty.qualifiers.is_const)
        {
            self.error(format!("A `restrict(amp)` lambda captures an `array` by reference and all else by value, so it cannot capture `{name}` this way."))
        } else {
            Ok(())
        }
    }
}
