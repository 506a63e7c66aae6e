//! Counts what a schema holds, so that its tables can be sized.

use super::{
    each,
    key_map::{Entry, LEFT_OUT, first_visit},
};
use crate::schema::{Access, Data, Destroy, Feature, Item, Kind, TypeInfo, Usage, Waiting};

/// The most features, rules and types in one schema.
pub(super) const MAX_DECLARATIONS: usize = 100_000;
pub(super) const TOTALS_CELLS: usize = MAX_DECLARATIONS.next_power_of_two();
pub(super) const TOO_MANY: &str = "a schema holds at most 100,000 features, rules and types in all";

/// What to link.
pub struct Root<'a> {
    /// The feature that includes all the others.
    pub feature: &'a Feature<'a>,
    /// The rules to leave out.
    pub without: &'a [Item<'a>],
}

impl Root<'_> {
    pub(super) const fn leave_out(&self, seen: &mut [Entry]) {
        each!(item in self.without => {
            if let Item::Rule(rule) = item {
                first_visit(seen, rule.site.key, LEFT_OUT);
            }
        });
    }
}

/// The numbers of distinct declarations, and of the uses in the rules.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub(super) declarations: usize,
    pub(super) rules: usize,
    /// The number of modifiers and vetoes.
    pub(super) interceptors: usize,
    pub(super) facts: usize,
    pub(super) outputs: usize,
    pub(super) events: usize,
    pub(super) ports: usize,
}

impl Totals {
    /// Counts at compile time.
    #[track_caller]
    pub const fn of(root: &Root<'_>) -> Self {
        match Self::take(root, &mut [Entry::EMPTY; TOTALS_CELLS]) {
            Some(totals) => totals,
            None => panic!("{}", TOO_MANY),
        }
    }

    /// Counts the declarations. `None` if there are more than `MAX_DECLARATIONS`.
    pub(super) const fn take(root: &Root<'_>, seen: &mut [Entry]) -> Option<Self> {
        let declarations = root.without.len();
        let mut totals = Self { declarations, rules: 0, interceptors: 0, facts: 0, outputs: 0, events: 0, ports: 0 };
        if declarations < MAX_DECLARATIONS {
            root.leave_out(seen);
            totals.count_type(Destroy::INFO, seen);
            totals.count_item(&Item::Feature(root.feature), seen);
        }
        if totals.declarations <= MAX_DECLARATIONS { Some(totals) } else { None }
    }

    const fn is_new(&mut self, key: u64, seen: &mut [Entry]) -> bool {
        let new = self.declarations <= MAX_DECLARATIONS && first_visit(seen, key, 1);
        self.declarations += new as usize;
        new
    }

    const fn count_item(&mut self, item: &Item<'_>, seen: &mut [Entry]) {
        match *item {
            Item::Type(info) => self.count_type(info, seen),
            Item::Feature(feature) if self.is_new(feature.site.key, seen) => {
                each!(item in feature.items => { self.count_item(item, seen) });
            }
            Item::Rule(rule) if self.is_new(rule.site.key, seen) => {
                self.rules += 1;
                self.interceptors += rule.kind.intercepts() as usize;
                self.count_accesses(rule.conditions, seen);
                self.count_accesses(rule.signature, seen);
            }
            _ => {}
        }
    }

    const fn count_accesses(&mut self, accesses: &[Access], seen: &mut [Entry]) {
        each!(access in accesses => {
            match access {
                Access::Type(usage, info) => {
                    self.ports += 1;
                    if let Usage::Wait = usage {
                        self.count_type(Waiting::INFO, seen);
                    }
                    self.count_type(info, seen);
                }
                Access::Resource(_) | Access::Random => self.ports += 1,
                _ => self.count_accesses(access.parts(), seen),
            }
        });
    }

    const fn count_type(&mut self, info: &TypeInfo, seen: &mut [Entry]) {
        if self.is_new(info.name.site.key, seen) {
            match info.kind {
                Kind::Set { .. } | Kind::Bag => self.facts += 1,
                Kind::Output(_) => self.outputs += 1,
                Kind::Event => self.events += 1,
                Kind::Reaction(output, _) | Kind::Change(output, _) => {
                    self.facts += 1;
                    self.count_type(output, seen);
                }
            }
        }
    }

    /// The length of the table of rules.
    pub const fn rules(&self) -> usize {
        self.rules
    }

    /// The length of the table of types.
    pub const fn types(&self) -> usize {
        self.facts + self.outputs + self.events
    }

    /// The length of the schedule.
    pub const fn schedule(&self) -> usize {
        self.rules + self.facts
    }

    /// The length of the table of ports.
    pub const fn ports(&self) -> usize {
        self.ports
    }

    /// The length of the map of types.
    pub const fn directory(&self) -> usize {
        (2 * self.types()).next_power_of_two()
    }

    /// A length that is enough for each of the linker's working arrays.
    pub const fn scratch(&self) -> usize {
        let nodes = self.declarations + self.interceptors + 2;
        let edges = self.ports + self.interceptors;
        (if 2 * nodes > edges { 2 * nodes } else { edges }).next_power_of_two()
    }
}
