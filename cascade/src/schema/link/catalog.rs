//! Sorts the rules, numbers the types, and resolves each use of a type to a port.
//!
//! Rules are sorted by path and types numbered by first use, so that no table depends on the order
//! of registration.

use super::{
    Link, NONE, Root, each,
    key_map::{LEFT_OUT, cell_of, first_visit, look_up},
    sort::Key,
};
use crate::schema::{Access, Data, Destroy, Item, Kind, LinkedRule, Port, Rule, Span, TypeInfo, Usage};

impl Link<'_> {
    pub(super) const fn catalog(&mut self, root: &Root<'_>) {
        root.leave_out(self.seen);
        self.list(&Item::Feature(root.feature));
        self.check_left_out(root);

        self.number(Destroy::INFO);
        each!(rule in 0, self.rules.len() => { self.sorter.keys[rule] = Key::path(self.listed_rules[rule].site.path) });
        self.sorter.sort(self.rules.len());
        each!(rule in 0, self.rules.len() => {
            self.rules[rule] = self.resolve(self.listed_rules[self.sorter.order[rule] as usize]);
        });
        self.number_unused_types();

        self.used.walks += 1;
        self.mark_again(&Item::Feature(root.feature));
    }

    const fn list(&mut self, item: &Item<'_>) {
        match *item {
            Item::Feature(feature) if first_visit(self.seen, feature.site.key, 1) => {
                each!(item in feature.items => { self.list(item) });
            }
            Item::Rule(rule) if first_visit(self.seen, rule.site.key, 1) => {
                self.listed_rules[self.used.listed_rules] = rule;
                self.used.listed_rules += 1;
            }
            // Found, which `check_left_out` wants to know.
            Item::Rule(rule) => self.seen[cell_of(self.seen, rule.site.key)].index = 0,
            Item::Type(info) if first_visit(self.seen, info.name.site.key, 1) => {
                self.listed_types[self.used.listed_types] = info;
                self.used.listed_types += 1;
            }
            _ => {}
        }
    }

    const fn check_left_out(&mut self, root: &Root<'_>) {
        each!(item in root.without => {
            let site = match *item {
                Item::Rule(rule) => {
                    let entry = self.seen[cell_of(self.seen, rule.site.key)];
                    if entry.walk == LEFT_OUT && entry.index != NONE {
                        continue;
                    }
                    &rule.site
                }
                Item::Type(info) => info.site(),
                Item::Feature(feature) => &feature.site,
            };
            self.error.text("`without` names ").site(site).text(", which is not a rule of this schema: ");
            self.error.text("list only rules that one of its features has");
            return;
        });
    }

    const fn resolve(&mut self, rule: &'static Rule) -> LinkedRule {
        let start = self.used.ports;
        self.add_ports(rule.conditions, false);
        let first_param = self.used.ports;
        self.add_ports(rule.signature, false);
        let end = self.used.ports;

        let trigger = match rule.conditions {
            [Access::Type(Usage::Trigger, _), ..] => self.ports[start].index,
            _ => NONE,
        };
        each!(port in first_param, end => {
            let Port { usage, index, .. } = self.ports[port];
            match usage {
                Usage::One | Usage::Maybe if index == trigger => self.ports[port].usage = Usage::Itself,
                // Returning is the last use, so only earlier ports can repeat it.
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
                Access::Type(usage, info) => (usage, self.number(info)),
                Access::Random => (Usage::Random, 0),
                Access::Resource(_) => {
                    self.used.resources += 1;
                    (Usage::Resource, self.used.resources - 1)
                }
                _ => {
                    self.add_ports(access.parts(), repeated || matches!(access, Access::Repeated(_)));
                    continue;
                }
            };
            self.ports[self.used.ports] = Port { usage, index, ..Port::UNSET };
            self.used.ports += 1;
        });
    }

    /// The type's index among those of its kind.
    const fn number(&mut self, info: &'static TypeInfo) -> u32 {
        let cell = cell_of(self.directory, info.name.site.key);
        if self.directory[cell].key == 0 {
            let (kind, first) = match info.kind {
                Kind::Output(_) => (1, self.census.facts),
                Kind::Event => (2, self.census.facts + self.census.outputs),
                _ => (0, 0),
            };
            let index = self.used.types[kind];
            self.used.types[kind] += 1;
            (self.directory[cell].key, self.directory[cell].index) = (info.name.site.key, index);
            self.types[first + index as usize].info = info;
            if let Kind::Reaction(output, _) = info.kind {
                self.number(output);
            }
        }
        self.directory[cell].index
    }

    const fn number_unused_types(&mut self) {
        let mut unused = 0;
        each!(listed in 0, self.used.listed_types => {
            let info = self.listed_types[listed];
            if look_up(self.directory, info.name.site.key) == NONE {
                (self.listed_types[unused], self.sorter.keys[unused]) = (info, Key::path(info.name.site.path));
                unused += 1;
            }
        });
        self.sorter.sort(unused);
        each!(position in 0, unused => { self.number(self.listed_types[self.sorter.order[position] as usize]); });
    }

    const fn mark_again(&mut self, item: &Item<'_>) {
        let Item::Feature(feature) = item else { return };
        if first_visit(self.seen, feature.site.key, self.used.walks) {
            each!(info in feature.again => {
                let fact = look_up(self.directory, info.name.site.key);
                if fact != NONE {
                    self.types[fact as usize].again = true;
                }
            });
            each!(item in feature.items => { self.mark_again(item) });
        }
    }
}
