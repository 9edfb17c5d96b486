//! What is known at a point of the code, and how that combines where paths meet.

use super::taint::Taint;

#[derive(Clone, Default)]
pub struct State {
    /// Among which lanes it may differ whether they are here.
    pub control: Taint,
    /// The local variables of every call under way, so that a pointer can name a caller's.
    pub locals: Vec<Taint>,
}

impl State {
    pub fn join(&self, other: &State) -> State {
        let locals = self.locals.iter().zip(&other.locals).map(|(own, other)| own.join(other));
        State { control: self.control.join(&other.control), locals: locals.collect() }
    }

    /// Whether the two differ only in their reasons.
    pub fn has_same_spreads(&self, other: &State) -> bool {
        let mut locals = self.locals.iter().zip(&other.locals);
        self.control.spread == other.control.spread
            && locals.all(|(own, other)| own.spread == other.spread)
    }
}

/// The state where two paths meet. `None` is a path that no lane takes.
pub fn merged(first: Option<State>, second: Option<State>) -> Option<State> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first.join(&second)),
        (first, second) => first.or(second),
    }
}

/// The state in which lanes leave a statement, for each way that they can.
#[derive(Default)]
pub struct Exits {
    /// By its end.
    pub next: Option<State>,
    pub broken: Option<State>,
    pub continued: Option<State>,
    pub returned: Option<State>,
}

impl Exits {
    pub fn by_the_end(state: State) -> Exits {
        Exits { next: Some(state), ..Exits::default() }
    }

    pub fn merge(self, other: Exits) -> Exits {
        Exits {
            next: merged(self.next, other.next),
            broken: merged(self.broken, other.broken),
            continued: merged(self.continued, other.continued),
            returned: merged(self.returned, other.returned),
        }
    }

    /// Sets the control after a branch or a loop, given the control `before` it. The lanes come
    /// together again only if all of them must leave by its end.
    pub fn reconverged(mut self, before: &Taint) -> Exits {
        let Some(next) = &mut self.next else { return self };
        let jumps = [&self.broken, &self.continued, &self.returned];
        if jumps.iter().all(|jump| jump.is_none()) {
            next.control = before.clone();
        }
        for jump in jumps.into_iter().flatten() {
            next.control = next.control.join(&jump.control);
        }
        self
    }
}
