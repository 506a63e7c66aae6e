//! Writes the schedule, the dispatch map and the masks.

use super::{
    Link, NONE, each,
    graph::{INNER, OUTER},
    sort::Key,
};
use crate::schema::{LinkedRule, Mask, RuleKind, Span, Task, Usage, Window};

impl Link<'_> {
    pub(super) const fn schedule(&mut self) {
        self.sort_steps();
        each!(step in 0, self.steps.len() => {
            let node = self.sorter.order[step] as usize;
            self.steps[step].task = if node < self.rules.len() {
                self.rules[node].step = step as u32;
                Task::Run(node as u32)
            } else {
                let fact = &mut self.types[node - self.rules.len()];
                let leader = &self.nodes[self.nodes[node].leader[OUTER] as usize];
                (fact.step, fact.in_cycle) = (step as u32, leader.is_cycle[OUTER]);
                Task::Close((node - self.rules.len()) as u32)
            };
        });
        self.mark_cycles(INNER);
        self.mark_cycles(OUTER);
        self.write_dispatch_map();
        let mut masks = 0;
        each!(rule in 0, self.rules.len() => {
            match self.rules[rule].kind {
                RuleKind::Reducer | RuleKind::Veto => self.rules[rule].window = self.window(rule),
                RuleKind::Join { .. } | RuleKind::Batch { .. } => {
                    (self.rules[rule].window, masks) = (Window::Pass, self.write_mask(rule, masks));
                }
                _ => {}
            }
        });
    }

    /// Orders by depth, then path. A fact closes after the rules of its depth, a cycle stays
    /// together, and committers and invariants come last.
    const fn sort_steps(&mut self) {
        const BITS: u32 = 20;
        let (rules, len) = (self.rules.len(), self.steps.len());
        let last_bucket = 2 * rules + 3;
        // A counting sort by depth leaves the merge sort only the cycles to put in order.
        each!(bucket in 0, last_bucket + 2 => { self.sorter.spare[bucket] = 0 });
        each!(node in 0, len => {
            let leader = self.nodes[node].leader;
            let (outer, inner) = (leader[OUTER] as usize, leader[INNER] as usize);
            let mut bucket = 2 * self.nodes[outer].depth[OUTER] as usize + (outer >= rules) as usize;
            // In a round, the facts close, then their vetoes run, then the other rules.
            let stage = match node < rules {
                false => 0,
                true => match self.rules[node].kind {
                    RuleKind::Veto => 1,
                    RuleKind::Committer => {
                        bucket = last_bucket - 1;
                        2
                    }
                    RuleKind::Invariant => {
                        bucket = last_bucket;
                        2
                    }
                    _ => 2,
                },
            };
            let inner_bucket = 2 * self.nodes[inner].depth[INNER] as u128 + (inner >= rules) as u128;
            let key = ((bucket as u128) << BITS | outer as u128) << BITS | inner_bucket;
            let key = ((key << BITS | inner as u128) << BITS | stage) << BITS | node as u128;
            self.sorter.keys[node] = Key::number(key);
            self.nodes[node].parent = bucket as u32;
            self.sorter.spare[bucket + 1] += 1;
        });
        each!(bucket in 0, last_bucket => { self.sorter.spare[bucket + 1] += self.sorter.spare[bucket] });
        each!(node in 0, len => {
            let next = &mut self.sorter.spare[self.nodes[node].parent as usize];
            self.sorter.order[*next as usize] = node as u32;
            *next += 1;
        });
        self.sorter.merge_sort(len);
    }

    /// Tells each step of a cycle where the cycle starts and ends.
    const fn mark_cycles(&mut self, layer: usize) {
        let mut start = 0;
        while start < self.steps.len() {
            let leader = self.nodes[self.sorter.order[start] as usize].leader[layer];
            let mut end = start + 1;
            let node = &self.nodes[leader as usize];
            let repeats = if layer == INNER { node.is_cycle[INNER] } else { node.has_passes };
            if repeats {
                while end < self.steps.len() && self.nodes[self.sorter.order[end] as usize].leader[layer] == leader {
                    end += 1;
                }
                let span = Span { start: start as u32, end: end as u32 };
                each!(step in start, end => {
                    if layer == INNER { self.steps[step].rounds = span } else { self.steps[step].passes = span }
                    self.steps[step].is_in_cycle = true;
                });
            }
            start = end;
        }
    }

    const fn write_dispatch_map(&mut self) {
        self.visit_reads(false);
        let mut start = 0;
        each!(fact in 0, self.census.facts => {
            let wakes = &mut self.types[fact].wakes;
            (*wakes, start) = (Span { start, end: start }, start + wakes.end);
        });
        self.visit_reads(true);
    }

    /// Counts in each fact's `wakes.end` the rules that it wakes, and lists them if `write`. Then it
    /// also marks the returns that are their fact's only source.
    const fn visit_reads(&mut self, write: bool) {
        each!(rule in 0, self.rules.len() => {
            let LinkedRule { ports, step, kind, .. } = self.rules[rule];
            each!(port in ports.start, ports.end => {
                let (usage, fact) = (self.ports[port].usage, self.ports[port].index as usize);
                let wakes = match usage {
                    Usage::Trigger | Usage::Joined | Usage::OrJoined => true,
                    Usage::One | Usage::Maybe | Usage::All => matches!(
                        kind,
                        RuleKind::Committer | RuleKind::Join { each_pass: true } | RuleKind::Batch { each_pass: true }
                    ),
                    _ => false,
                };
                if let (Usage::Return, true) = (usage, write) {
                    self.ports[port].is_only_source =
                        self.types[fact].sources == 1 && !self.steps[step as usize].is_in_cycle;
                }
                if wakes {
                    if write {
                        self.wakes[self.types[fact].wakes.end as usize] = step;
                    }
                    self.types[fact].wakes.end += 1;
                }
            });
        });
    }

    const fn window(&self, rule: usize) -> Window {
        let trigger = self.rules.len() + self.ports[self.rules[rule].ports.start as usize].index as usize;
        let (ours, theirs) = (self.nodes[rule].leader, self.nodes[trigger].leader);
        if ours[INNER] == theirs[INNER] {
            Window::Round
        } else if ours[OUTER] == theirs[OUTER] {
            Window::Pass
        } else {
            Window::Tick
        }
    }

    /// Appends the facts that the join cannot do without, and returns the new end of the masks.
    const fn write_mask(&mut self, rule: usize, start: u32) -> u32 {
        let (ports, mut end) = (self.rules[rule].ports, start as usize);
        each!(port in ports.start, ports.end => {
            let has_alternative =
                port + 1 < ports.end as usize && matches!(self.ports[port + 1].usage, Usage::OrJoined);
            if matches!(self.ports[port].usage, Usage::Joined) && !has_alternative {
                let fact = self.ports[port].index;
                let mut at = NONE as usize;
                each!(mask in start, end => { if self.masks[mask].word == fact / 64 { at = mask } });
                if at == NONE as usize {
                    (at, end) = (end, end + 1);
                    self.masks[at] = Mask { word: fact / 64, bits: 0 };
                }
                self.masks[at].bits |= 1 << (fact % 64);
            }
        });
        self.rules[rule].mask = Span { start, end: end as u32 };
        end as u32
    }
}
