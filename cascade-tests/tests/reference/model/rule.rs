//! What a rule's attribute and signature say.

use std::cmp::Reverse;

use super::{Policy, Type, Value, call::Call};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Reducer,
    EachTick,
    Modifier,
    Veto,
    Join,
    Batch,
    Committer,
    CommitterOn,
    Invariant,
}

/// When a rule sees a fact: the least first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Modifier(Reverse<i32>, String),
    Veto,
    Reader,
}

pub struct Rule {
    /// The path of the engine's function, without the crate.
    pub path: String,
    pub name: &'static str,
    pub role: Role,
    /// The subject needs one fact of each list. For a rule that runs for each fact, that is the trigger.
    pub when: Vec<Vec<Type>>,
    /// Whether the trigger is the change of an output.
    pub is_on_change: bool,
    pub pattern: fn(&Value) -> bool,
    pub priority: i32,
    pub unless: Vec<Type>,
    pub every: u64,
    pub also_when_missing: Option<Type>,
    /// The facts among the parameters.
    pub takes: Vec<Type>,
    /// The outputs among them.
    pub names: Vec<Type>,
    /// Those that it takes as a bare `&S`, and as `Previous<S>`.
    pub needs: Vec<Type>,
    pub looks_back: Vec<Type>,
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
            is_on_change: false,
            pattern: |_| true,
            priority: 0,
            unless: Vec::new(),
            every: 1,
            also_when_missing: None,
            takes: Vec::new(),
            names: Vec::new(),
            needs: Vec::new(),
            looks_back: Vec::new(),
            emits: Vec::new(),
            commits: None,
            body,
        }
    }

    pub fn trigger(&self) -> Option<Type> {
        matches!(self.role, Role::Reducer | Role::Modifier | Role::Veto | Role::CommitterOn).then(|| self.when[0][0])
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
        let sight = |rule: &Self| if rule.trigger() == Some(fact) { rule.sight() } else { Sight::Reader };
        (self.emits.contains(&fact) && !self.modifies(fact)) || sight(self) < sight(reader)
    }

    pub fn modifies(&self, fact: Type) -> bool {
        self.role == Role::Modifier && self.trigger() == Some(fact)
    }

    /// Of its trigger.
    pub fn sight(&self) -> Sight {
        match self.role {
            Role::Modifier => Sight::Modifier(Reverse(self.priority), self.path.clone()),
            Role::Veto => Sight::Veto,
            _ => Sight::Reader,
        }
    }
}
