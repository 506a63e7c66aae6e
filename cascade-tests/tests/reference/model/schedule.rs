//! The order of the rules: by depth in the rule graph, then by path.

use super::{Rule, Type, rule::Role};

pub struct Schedule<'a> {
    pub steps: Vec<Step<'a>>,
    pub invariants: Vec<&'a Rule>,
}

pub enum Step<'a> {
    Once(&'a Rule),
    /// Plain recursion.
    Rounds(Vec<&'a Rule>),
    /// A cycle through these `again` facts, with the steps of one pass.
    Passes(Vec<Type>, Vec<Step<'a>>),
}

impl<'a> Schedule<'a> {
    pub fn new(rules: &'a [Rule], again: &[Type]) -> Self {
        let (invariants, mut by_path): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.role == Role::Invariant);
        by_path.sort_by_key(|rule| &rule.path);
        let (committers, reducers): (Vec<_>, Vec<_>) = by_path.iter().partition(|rule| rule.role == Role::Committer);
        let mut steps = order(&reducers, again, false);
        steps.extend(committers.into_iter().map(Step::Once));
        Self { steps, invariants }
    }

    /// The rules but the invariants, in order.
    pub fn rules(&self) -> Vec<&'a Rule> {
        self.steps.iter().flat_map(Step::rules).collect()
    }
}

impl<'a> Step<'a> {
    fn rules(&self) -> Vec<&'a Rule> {
        match self {
            Step::Once(rule) => vec![rule],
            Step::Rounds(rules) => rules.clone(),
            Step::Passes(_, steps) => steps.iter().flat_map(Step::rules).collect(),
        }
    }
}

/// Within a pass, emitting an `again` fact is no edge: the fact is for the next pass.
fn order<'a>(rules: &[&'a Rule], again: &[Type], within_pass: bool) -> Vec<Step<'a>> {
    let all = || 0..rules.len();
    let is_cut = |from: usize, fact| within_pass && again.contains(&fact) && rules[from].emits.contains(&fact);
    let edge = |from: usize, to: usize| {
        rules[to].reads().any(|fact| rules[from].feeds(rules[to], fact) && !is_cut(from, fact))
    };

    let mut reaches: Vec<Vec<bool>> = all().map(|from| all().map(|to| edge(from, to)).collect()).collect();
    for via in all() {
        for (from, to) in all().flat_map(|from| all().map(move |to| (from, to))) {
            reaches[from][to] |= reaches[from][via] && reaches[via][to];
        }
    }

    // The longest way to each rule, with a cycle counted as one rule.
    let mut depth = vec![0; rules.len()];
    for _ in all() {
        for to in all() {
            let upstream = all().filter(|&from| reaches[from][to] && !reaches[to][from]);
            depth[to] = upstream.map(|from| depth[from] + 1).max().unwrap_or(0);
        }
    }

    let mut steps = Vec::new();
    for rule in all() {
        let cycle: Vec<_> = all().filter(|&other| reaches[rule][other] && reaches[other][rule]).collect();
        let members: Vec<_> = cycle.iter().map(|&member| rules[member]).collect();
        let emitted = members.iter().flat_map(|member| member.emits.clone());
        let opens_pass: Vec<_> = emitted.filter(|fact| again.contains(fact)).collect();
        let step = match cycle.first() {
            None => Step::Once(rules[rule]),
            Some(&first) if first != rule => continue,
            Some(_) if !opens_pass.is_empty() && !within_pass => Step::Passes(opens_pass, order(&members, again, true)),
            Some(_) => Step::Rounds(members),
        };
        steps.push((depth[rule], step));
    }
    steps.sort_by_key(|(depth, _)| *depth);
    steps.into_iter().map(|(_, step)| step).collect()
}
