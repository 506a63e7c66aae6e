//! The schema, prepared for running: all that can be decided before the first tick.

mod fact_types;
mod in_place;
mod order;
mod pipes;
mod preparer;
mod rule;

pub(super) use order::TaskOrder;
pub(super) use rule::{Counter, Effect, InPlace, Needs, Pipe, Read, Rule, Selection, Window, Writes};

use super::{Agenda, derived::DerivedRules};
use crate::{
    Schema,
    base::{NONE, Numbers},
    facts::{FactStore, FactType},
    schema::{LinkedRule, Node, RuleKind, Usage},
    storage::{Pattern, Patterns},
};

pub(super) struct Schedule {
    /// A step performs the woken tasks in this order.
    pub tasks: Vec<Task>,
    /// In the order of their tasks. The committers of one output are *siblings*, and follow each other.
    pub rules: Vec<Rule>,
    pub cycles: Vec<Cycle>,
    /// The tasks that have work in every tick.
    pub always_woken: Vec<u32>,
    pub derived: DerivedRules,
    pub fact_types: Vec<FactType>,
    /// For each list after the events' lists, the fact that it holds.
    pub extra_lists: Vec<u32>,
    /// The most rules on a chain that passes no cycle.
    pub depth: u32,
    /// By fact.
    facts: Vec<FactTasks>,
    /// By a rule's number, its place in `rules`.
    places: Vec<u32>,
}

/// The task that closes a fact, and the tasks that the fact wakes.
struct FactTasks {
    close: u32,
    first_needed: u32,
    readers: Numbers,
    others: Option<Box<OtherReaders>>,
}

/// The readers that few facts have: tasks too far apart to fit in `readers`, and rules with a pattern.
struct OtherReaders {
    distant: Vec<Numbers>,
    /// By word of the agenda. A pattern's bit is that of its rule's task.
    with_pattern: Vec<(u32, Patterns)>,
}

#[derive(Clone, Copy)]
pub(super) enum Task {
    /// Checks the new rows of this fact, and wakes its readers.
    Close(u32),
    /// Runs the rule at this place in [`Schedule::rules`].
    Run(u32),
    /// Applies the results of the modifier at this place in [`Schedule::rules`].
    Modify(u32),
    /// Removes the vetoed rows of this fact, after its last veto has run.
    RemoveVetoed(u32),
    /// Ends the cycle at this place in [`Schedule::cycles`], or repeats it.
    Repeat(u32),
}

pub(super) struct Cycle {
    pub first_task: u32,
    /// How many rules it has.
    pub rules: u32,
    /// Whether the cycle is made by `again`, and so has passes. Otherwise it has rounds.
    pub has_passes: bool,
}

/// The task of each fact and rule, while the schedule is built.
struct TaskNumbers {
    /// By fact.
    close: Vec<u32>,
    remove_vetoed: Vec<u32>,
    /// By rule.
    run: Vec<u32>,
    /// By place in the schema's schedule, the `Repeat` tasks of the cycles that start there: rounds first, then passes.
    repeat: Vec<[u32; 2]>,
}

impl Schedule {
    pub fn new(schema: &Schema, order: TaskOrder) -> Self {
        let (fact_types, extra_lists) = fact_types::of(schema);
        let mut schedule = Self {
            tasks: Vec::new(),
            rules: Vec::new(),
            cycles: Vec::new(),
            always_woken: Vec::new(),
            derived: DerivedRules::new(schema),
            fact_types,
            extra_lists: Vec::new(),
            depth: schema.rules.iter().filter(|rule| is_reducing(rule)).map(|rule| rule.depth).max().unwrap_or(0),
            facts: Vec::new(),
            places: vec![NONE; schema.rules.len()],
        };
        let (numbers, groups) = schedule.add_tasks(schema, &order.places(schema));
        let preparer = preparer::Preparer::new(schema, &schedule, extra_lists, &numbers);
        let rules = groups.iter().flat_map(|group| preparer.prepare(group)).collect();
        (schedule.extra_lists, schedule.rules) = (preparer.extra_lists, rules);
        schedule.add_readers(schema, &numbers);
        in_place::decide(schema, &mut schedule.rules);
        pipes::connect(schema, &mut schedule, &numbers.run);
        schedule
    }

    #[inline(always)]
    pub fn close_of(&self, fact: u32) -> u32 {
        self.facts[fact as usize].close
    }

    /// Wakes the rules that have work because of the new rows of `fact`.
    #[inline(always)]
    pub fn wake_readers(&self, fact: u32, facts: &FactStore, agenda: &mut Agenda) {
        let tasks = &self.facts[fact as usize];
        agenda.wake_all(tasks.readers);
        if let Some(others) = &tasks.others {
            others.wake(fact, facts, agenda);
        }
    }

    /// Wakes each rule that has not had its turn, if its pattern matches one of the new rows.
    #[inline]
    pub fn wake_matching(&self, fact: u32, facts: &FactStore, agenda: &mut Agenda) {
        self.facts[fact as usize].others.iter().for_each(|others| others.wake_matching(fact, facts, agenda));
    }

    /// An output that the first reader of `fact` needs its subjects to have, or [`NONE`].
    #[inline]
    pub fn first_needed_by(&self, fact: u32) -> u32 {
        self.facts[fact as usize].first_needed
    }

    /// The rule with this number in the schema.
    pub fn rule(&self, number: u32) -> &Rule {
        &self.rules[self.places[number as usize] as usize]
    }

    fn push(&mut self, task: Task) -> u32 {
        self.tasks.push(task);
        self.tasks.len() as u32 - 1
    }

    /// Makes the tasks for these places of the schema's schedule. Also returns the rules, with siblings together.
    fn add_tasks(&mut self, schema: &Schema, places: &[u32]) -> (TaskNumbers, Vec<Vec<u32>>) {
        let (by_fact, by_place) = (vec![NONE; schema.fact_count], vec![[NONE; 2]; places.len()]);
        let run = vec![NONE; schema.rules.len()];
        let mut numbers = TaskNumbers { close: by_fact.clone(), remove_vetoed: by_fact, run, repeat: by_place };
        let (mut committers, mut last_vetoes) = (vec![Vec::new(); schema.output_count], vec![0; schema.fact_count]);
        for (number, rule) in (0..).zip(schema.rules.iter()) {
            if rule.output != NONE {
                committers[rule.output as usize].push(number);
            } else if rule.kind == RuleKind::Veto {
                let last = &mut last_vetoes[schema.ports_of(rule)[0].index as usize];
                *last = rule.place.max(*last);
            }
        }

        let (mut groups, mut rules, mut starts) = (Vec::new(), 0, [(0, 0); 2]);
        for &place in places {
            let scheduled = schema.schedule[place as usize];
            let cycles = [scheduled.rounds, scheduled.passes];
            for (start, _) in starts.iter_mut().zip(cycles).filter(|(_, cycle)| cycle.start == place) {
                *start = (self.tasks.len() as u32, rules);
            }
            match scheduled.node {
                Node::Fact(fact) => numbers.close[fact as usize] = self.push(Task::Close(fact)),
                Node::Rule(number) if self.places[number as usize] == NONE => {
                    let rule = &schema.rules[number as usize];
                    let group = committers.get(rule.output as usize).cloned().unwrap_or_else(|| vec![number]);
                    for &number in &group {
                        let task = if rule.kind.runs_after_write() { NONE } else { self.push(Task::Run(rules)) };
                        (self.places[number as usize], numbers.run[number as usize]) = (rules, task);
                        rules += 1;
                    }
                    groups.push(group);
                    if rule.kind == RuleKind::Modifier {
                        self.push(Task::Modify(rules - 1));
                    }
                    self.always_woken.extend(has_root_calls(schema, rule).then_some(numbers.run[number as usize]));
                    if let (RuleKind::Veto, [port, ..]) = (rule.kind, schema.ports_of(rule))
                        && last_vetoes[port.index as usize] == place
                    {
                        numbers.remove_vetoed[port.index as usize] = self.push(Task::RemoveVetoed(port.index));
                    }
                }
                Node::Rule(_) => {}
            }
            for (layer, cycle) in cycles.into_iter().enumerate().filter(|(_, cycle)| cycle.end == place + 1) {
                let (first_task, earlier_rules) = starts[layer];
                numbers.repeat[cycle.start as usize][layer] = self.push(Task::Repeat(self.cycles.len() as u32));
                self.cycles.push(Cycle { first_task, rules: rules - earlier_rules, has_passes: layer == 1 });
            }
        }
        (numbers, groups)
    }

    fn add_readers(&mut self, schema: &Schema, numbers: &TaskNumbers) {
        let mut by_fact = vec![(Vec::new(), Vec::new()); schema.fact_count];
        for (rule, &task) in schema.rules.iter().zip(&numbers.run) {
            for fact in schema.facts_that_wake(rule) {
                let (readers, matchers) = &mut by_fact[fact as usize];
                match rule.rule.pattern {
                    Some(pattern) => matchers.push((task, pattern)),
                    None => readers.push(task),
                }
            }
        }
        for ((readers, with_pattern), &close) in by_fact.into_iter().zip(&numbers.close) {
            let first_needed = match readers.iter().min().and_then(|&task| self.tasks.get(task as usize)) {
                Some(&Task::Run(place)) => self.rules[place as usize].needs.holds.first().copied().unwrap_or(NONE),
                _ => NONE,
            };
            let mut distant = Numbers::pack(readers);
            let readers = distant.pop().unwrap_or_default();
            let has_others = !distant.is_empty() || !with_pattern.is_empty();
            let others = has_others.then(|| Box::new(OtherReaders::new(distant, with_pattern)));
            self.facts.push(FactTasks { close, first_needed, readers, others });
        }
    }
}

impl OtherReaders {
    fn new(distant: Vec<Numbers>, mut with_pattern: Vec<(u32, Pattern)>) -> Self {
        with_pattern.sort_by_key(|&(task, _)| task);
        let words = with_pattern.chunk_by(|a, b| a.0 / 64 == b.0 / 64).map(|word| {
            let patterns = Vec::from_iter(word.iter().map(|&(task, pattern)| (pattern, 1 << (task % 64))));
            (word[0].0 / 64, Patterns::new(&patterns))
        });
        Self { distant, with_pattern: words.collect() }
    }

    #[inline]
    fn wake(&self, fact: u32, facts: &FactStore, agenda: &mut Agenda) {
        self.distant.iter().for_each(|&readers| agenda.wake_all(readers));
        self.wake_matching(fact, facts, agenda);
    }

    #[inline(never)]
    fn wake_matching(&self, fact: u32, facts: &FactStore, agenda: &mut Agenda) {
        let (rows, start) = (facts.lists.get(fact), facts.column(fact).round_start as usize);
        for (word, patterns) in &self.with_pattern {
            agenda.wake_those_ahead(Numbers { word: *word, bits: patterns.matching(rows, start) });
        }
    }
}

/// Whether the rule runs before closure, and so adds to its own step.
fn is_reducing(rule: &LinkedRule) -> bool {
    !rule.kind.is_committer() && !rule.kind.runs_after_write()
}

/// Whether the rule runs without a fact.
fn has_root_calls(schema: &Schema, rule: &LinkedRule) -> bool {
    matches!(rule.kind, RuleKind::EachTick { .. })
        || schema.ports_of(rule).iter().any(|port| port.usage == Usage::Missing)
}
