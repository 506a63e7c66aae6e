//! Checks `may_emit` and `may_read`.
//!
//! A confined feature's limits bind every rule in it, however deeply included. Its own types are
//! exempt: those declared in or below its module, or the module of a feature that it lists
//! directly. Ownership goes by where a type is declared, since anyone can list any type.
//!
//! A `Wait` holds up the facts of other rules too, so `may_emit` must list its answer even if that is one of the
//! feature's own types.

use super::{
    Entry, Message,
    catalog::AGAIN_WALK,
    each,
    key_map::{cell_of, first_visit},
};
use crate::schema::{Access, Feature, Item, Rule, RuleKind, TypeInfo, Usage};

/// Checks `feature` and the features in it.
pub(super) const fn check(feature: &Feature<'_>, seen: &mut [Entry], error: &mut Message) {
    Walker { seen, walk: AGAIN_WALK, error }.check_feature(feature);
}

#[derive(Clone, Copy)]
enum Right {
    Read,
    Emit,
    Stop,
}

/// Walks over the rules of each confined feature.
struct Walker<'a> {
    seen: &'a mut [Entry],
    /// The number of the latest walk.
    walk: u32,
    error: &'a mut Message,
}

impl Walker<'_> {
    const fn check_feature(&mut self, feature: &Feature<'_>) {
        // The walks of `confine` run inside this walk and use `walk`, so this one marks a feature in `index`.
        let entry = &mut self.seen[cell_of(self.seen, feature.site.key)];
        if entry.index == 0 {
            return;
        }
        entry.index = 0;
        if feature.confinement.may_emit.is_some() || feature.confinement.may_read.is_some() {
            self.walk += 1;
            self.confine(feature.items, feature);
        }
        each!(item in feature.items => {
            if let Item::Feature(inner) = item {
                self.check_feature(inner);
            }
        });
    }

    const fn confine(&mut self, items: &[Item<'_>], within: &Feature<'_>) {
        each!(item in items => {
            match *item {
                Item::Feature(inner) if first_visit(self.seen, inner.site.key, self.walk) => {
                    self.confine(inner.items, within);
                }
                Item::Rule(rule) if first_visit(self.seen, rule.site.key, self.walk) => {
                    self.confine_accesses(rule.conditions, rule, within);
                    self.confine_accesses(rule.signature, rule, within);
                }
                _ => {}
            }
        });
    }

    const fn confine_accesses(&mut self, accesses: &[Access], rule: &Rule, within: &Feature<'_>) {
        each!(access in accesses => {
            match *access {
                _ if !self.error.is_empty() => return,
                Access::State if within.confinement.may_read.is_some() => {
                    self.error.site(&rule.site).text(" takes `State`, which reads everything, but ").site(&within.site);
                    self.error.text(" confines it with `may_read`: take `StateOf<S>` for each output that it needs");
                }
                Access::Type(Usage::Trigger, info) if matches!(rule.kind, RuleKind::Veto) => {
                    self.require(rule, "vetoes", info, within, Right::Emit);
                    self.require(rule, "reads", info, within, Right::Read);
                }
                Access::Type(Usage::Trigger, info) if info.is_change() => {
                    self.require(rule, Usage::Change.verb(), info.shown(), within, Right::Read);
                }
                Access::Type(usage, info) => {
                    if let Usage::Wait = usage {
                        self.require(rule, "stops a stack to wait for", info, within, Right::Stop);
                    }
                    self.require(rule, usage.verb(), info, within, if usage.writes() { Right::Emit } else { Right::Read });
                }
                _ => self.confine_accesses(access.parts(), rule, within),
            }
        });
    }

    const fn require(&mut self, rule: &Rule, verb: &str, info: &TypeInfo, within: &Feature<'_>, right: Right) {
        let (option, allowed) = match right {
            Right::Emit | Right::Stop => ("may_emit", within.confinement.may_emit),
            Right::Read => ("may_read", within.confinement.may_read),
        };
        let Some(allowed) = allowed else { return };
        // A mutation shows no more than its output does.
        let subject = if let (Some(output), Right::Read) = (info.changed_output(), right) { output } else { info };
        let mut permitted = is_own(subject, within) && !matches!(right, Right::Stop);
        each!(item in allowed => {
            if let Item::Type(listed) = item {
                let key = listed.name.site.key;
                permitted |= key == subject.name.site.key || key == info.name.site.key;
            }
        });
        if !permitted && self.error.is_empty() {
            self.error.site(&rule.site).text(" ").text(verb).text(" ").of(info).text(", which ").site(&within.site);
            self.error
                .text(" does not allow: add ")
                .of(subject)
                .text(" to its `")
                .text(option)
                .text("`, or change the rule");
        }
    }
}

const fn is_own(info: &TypeInfo, feature: &Feature<'_>) -> bool {
    let mut own = is_inside(info.name.site.path, feature.site.path);
    each!(item in feature.items => {
        own = own || matches!(item, Item::Feature(inner) if is_inside(info.name.site.path, inner.site.path));
    });
    own
}

const fn is_inside(path: &str, module: &str) -> bool {
    let (mut path, mut module) = (path.as_bytes(), module.as_bytes());
    loop {
        match (path, module) {
            ([a, left @ ..], [b, right @ ..]) if *a == *b => (path, module) = (left, right),
            _ => return matches!((path, module), ([b':', ..], [])),
        }
    }
}
