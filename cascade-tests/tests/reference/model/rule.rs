//! What a rule's attribute and signature say.

use super::{Policy, Type, call::Call};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Reducer,
    EachTick,
    Veto,
    Join,
    Batch,
    Committer,
    CommitterOn,
    Invariant,
}

pub struct Rule {
    /// The path of the engine's function, without the crate.
    pub path: String,
    pub name: &'static str,
    pub role: Role,
    /// The subject needs one fact of each list. For a reducer, a veto or a committer with `on =`, that is the trigger.
    pub when: Vec<Vec<Type>>,
    pub unless: Vec<Type>,
    pub every: u64,
    pub also_when_missing: Option<Type>,
    /// The facts among the parameters.
    pub takes: Vec<Type>,
    /// The outputs among them.
    pub names: Vec<Type>,
    /// Whether a parameter is a bare `&S`.
    pub needs_output: bool,
    pub emits: Vec<Type>,
    pub commits: Option<(Type, Policy)>,
    /// Binds the parameters and calls the function, or gives `None` if an argument is missing.
    pub body: fn(Call<'_>) -> Option<()>,
}

impl Rule {
    pub fn new(path: String, name: &'static str, body: fn(Call<'_>) -> Option<()>) -> Self {
        Self {
            path,
            name,
            role: Role::Reducer,
            when: Vec::new(),
            unless: Vec::new(),
            every: 1,
            also_when_missing: None,
            takes: Vec::new(),
            names: Vec::new(),
            needs_output: false,
            emits: Vec::new(),
            commits: None,
            body,
        }
    }

    pub fn trigger(&self) -> Option<Type> {
        matches!(self.role, Role::Reducer | Role::Veto | Role::CommitterOn).then(|| self.when[0][0])
    }

    /// What it commits, if it is a committer of either kind.
    pub fn output(&self) -> Option<Type> {
        self.commits.map(|(output, _)| output)
    }

    pub fn reads(&self) -> impl Iterator<Item = Type> {
        self.when.iter().flatten().chain(&self.unless).chain(&self.takes).chain(&self.also_when_missing).copied()
    }

    /// Whether this rule decides which `fact`s the `reader` finds.
    pub fn feeds(&self, reader: &Self, fact: Type) -> bool {
        let vetoes = |rule: &Self| rule.role == Role::Veto && rule.trigger() == Some(fact);
        self.emits.contains(&fact) || (vetoes(self) && !vetoes(reader))
    }
}
