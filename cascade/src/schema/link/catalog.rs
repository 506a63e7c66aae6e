//! Sorts the rules, numbers the types, and resolves each use of a type to a port.
//!
//! Rules are sorted by stable name and types numbered by first use, so that no table depends on the
//! order of registration.

use super::{
    Entry, Memory, Message, NONE, Root, Totals, each,
    key_map::{LEFT_OUT, cell_of, first_visit, look_up},
    sort::{Key, Sorter},
};
use crate::schema::{
    Access, Data, Destroy, Item, Kind, LinkedRule, LinkedType, Port, Rule, Span, TypeInfo, Usage, Waiting,
};

/// Each walk over the features has a number. The confinement check numbers its walks after `AGAIN_WALK`.
const LISTING_WALK: u32 = 1;
pub(super) const AGAIN_WALK: u32 = 2;

/// Writes the tables of rules, types and ports, and the directory.
pub(super) const fn write(root: &Root<'_>, memory: &mut Memory<'_>) {
    let Memory { totals, error, rules, types, ports, directory, seen, listed_rules, listed_types, sorter, .. } = memory;
    root.leave_out(seen);
    let mut listing = Listing { seen, rules: listed_rules, rule_count: 0, types: listed_types, type_count: 0 };
    listing.list(&Item::Feature(root.feature), error);
    let listed_types = listing.types.split_at_mut(listing.type_count).0;
    if error.is_empty() {
        check_left_out(root, listing.seen, error);
    }

    let mut resolver =
        Resolver { totals: *totals, types, ports, directory, type_counts: [0; 3], port_count: 0, resource_count: 0 };
    resolver.number(Destroy::INFO);
    each!(rule in 0, rules.len() => {
        sorter.keys[rule] = Key::name(listing.rules[rule].stable_name(), Some(Item::Rule(listing.rules[rule])));
    });
    sorter.sort(rules.len());
    each!(rule in 0, rules.len() => { rules[rule] = resolver.resolve(listing.rules[sorter.order[rule] as usize]) });
    resolver.number_unused(listed_types, sorter);
    resolver.mark_again(&Item::Feature(root.feature), listing.seen);
}

/// Collects the rules and the listed types, each once, in the order of registration.
struct Listing<'a> {
    seen: &'a mut [Entry],
    rules: &'a mut [&'static Rule],
    rule_count: usize,
    types: &'a mut [&'static TypeInfo],
    type_count: usize,
}

impl Listing<'_> {
    const fn list(&mut self, item: &Item<'_>, error: &mut Message) {
        match *item {
            Item::Feature(feature) if first_visit(self.seen, feature.site.key, LISTING_WALK) => {
                each!(item in feature.items => { self.list(item, error) });
            }
            Item::Rule(rule) if first_visit(self.seen, rule.site.key, LISTING_WALK) => {
                self.rules[self.rule_count] = rule;
                self.rule_count += 1;
            }
            // A repeated or left-out rule. Mark it as found, for `check_left_out`.
            Item::Rule(rule) => self.seen[cell_of(self.seen, rule.site.key)].index = 0,
            Item::Type(info) if first_visit(self.seen, info.name.site.key, LISTING_WALK) => {
                self.types[self.type_count] = info;
                self.type_count += 1;
            }
            Item::Schema(site) if error.is_empty() => {
                error.site(site).text(" is a schema, which no schema or feature can list: ");
                error.text("move its list to a module with `cascade::register!(..)`, and list that module in both");
            }
            _ => {}
        }
    }
}

const fn check_left_out(root: &Root<'_>, seen: &[Entry], error: &mut Message) {
    each!(item in root.without => {
        let site = match *item {
            Item::Rule(rule) => {
                let entry = seen[cell_of(seen, rule.site.key)];
                if entry.walk == LEFT_OUT && entry.index != NONE {
                    continue;
                }
                &rule.site
            }
            Item::Type(info) => info.site(),
            Item::Feature(feature) => &feature.site,
            Item::Schema(site) => site,
        };
        error.text("`without` names ").site(site).text(", which is not a rule of this schema: ");
        error.text("list only rules that one of its features has");
        return;
    });
}

/// Numbers each type at its first use, and makes a port of each use.
struct Resolver<'a> {
    totals: Totals,
    types: &'a mut [LinkedType],
    ports: &'a mut [Port],
    directory: &'a mut [Entry],
    /// How many facts, outputs and events have been numbered.
    type_counts: [u32; 3],
    port_count: usize,
    resource_count: u32,
}

impl Resolver<'_> {
    const fn resolve(&mut self, rule: &'static Rule) -> LinkedRule {
        let start = self.port_count;
        self.add_ports(rule.conditions, false);
        let first_param = self.port_count;
        self.add_ports(rule.signature, false);
        let end = self.port_count;

        let trigger = match rule.conditions {
            [Access::Type(Usage::Trigger, _), ..] => self.ports[start].index,
            _ => NONE,
        };
        each!(port in first_param, end => {
            let Port { usage, index, .. } = self.ports[port];
            match usage {
                Usage::One | Usage::Maybe if index == trigger => self.ports[port].usage = Usage::Itself,
                // The return type's ports come last, so only earlier ports need checking for the same fact.
                Usage::Return | Usage::Returns => each!(other in first_param, port => {
                    if self.ports[other].usage.emits() && self.ports[other].index == index {
                        self.ports[port].usage = Usage::Returns;
                        if let Usage::Return = self.ports[other].usage {
                            self.ports[other].usage = Usage::Returns;
                        }
                    }
                }),
                _ => {}
            }
        });
        let ports = Span { start: start as u32, end: end as u32 };
        LinkedRule { rule, kind: rule.kind, ports, ..LinkedRule::UNSET }
    }

    const fn add_ports(&mut self, accesses: &[Access], repeated: bool) {
        each!(access in accesses => {
            let (usage, index) = match *access {
                Access::Type(Usage::Return, info) if repeated => (Usage::Returns, self.number(info)),
                Access::Type(Usage::Wait, info) => {
                    self.number(Waiting::INFO);
                    (Usage::Wait, self.number(info))
                }
                Access::Type(usage, info) => (usage, self.number(info)),
                Access::Random => (Usage::Random, 0),
                Access::Resource(_) => {
                    self.resource_count += 1;
                    (Usage::Resource, self.resource_count - 1)
                }
                _ => {
                    self.add_ports(access.parts(), repeated || matches!(access, Access::Repeated(_)));
                    continue;
                }
            };
            self.ports[self.port_count] = Port { usage, index, ..Port::UNSET };
            self.port_count += 1;
        });
    }

    /// Returns the type's index among the types of its kind, and assigns one at its first use.
    const fn number(&mut self, info: &'static TypeInfo) -> u32 {
        let cell = cell_of(self.directory, info.name.site.key);
        if self.directory[cell].key == 0 {
            let (kind, first) = match info.kind {
                Kind::Output(_) => (1, self.totals.facts),
                Kind::Event => (2, self.totals.facts + self.totals.outputs),
                _ => (0, 0),
            };
            let index = self.type_counts[kind];
            self.type_counts[kind] += 1;
            (self.directory[cell].key, self.directory[cell].index) = (info.name.site.key, index);
            self.types[first + index as usize].info = info;
            if let Some(output) = info.changed_output() {
                self.number(output);
            }
        }
        self.directory[cell].index
    }

    /// Numbers the types that features list and no rule uses, by stable name.
    const fn number_unused(&mut self, listed: &mut [&'static TypeInfo], sorter: &mut Sorter<'_>) {
        let mut unused = 0;
        each!(position in 0, listed.len() => {
            let info = listed[position];
            if look_up(self.directory, info.name.site.key) == NONE {
                listed[unused] = info;
                sorter.keys[unused] = Key::name(info.name.stable_head().as_bytes(), Some(Item::Type(info)));
                unused += 1;
            }
        });
        sorter.sort(unused);
        each!(position in 0, unused => { self.number(listed[sorter.order[position] as usize]); });
    }

    const fn mark_again(&mut self, item: &Item<'_>, seen: &mut [Entry]) {
        let Item::Feature(feature) = item else { return };
        if first_visit(seen, feature.site.key, AGAIN_WALK) {
            each!(info in feature.again => {
                let fact = look_up(self.directory, info.name.site.key);
                if fact != NONE {
                    self.types[fact as usize].again = true;
                }
            });
            each!(item in feature.items => { self.mark_again(item, seen) });
        }
    }
}
