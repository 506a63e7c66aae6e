//! The order of the rules: by depth in the rule graph, then by path.

use super::{Rule, Type, rule::Role};

pub struct Schedule<'a> {
    pub stages: Vec<Stage<'a>>,
    pub invariants: Vec<&'a Rule>,
}

pub enum Stage<'a> {
    Once(&'a Rule),
    /// Plain recursion.
    Rounds(Vec<&'a Rule>),
    /// A cycle through these `again` facts, with the stages of one pass.
    Passes(Vec<Type>, Vec<Stage<'a>>),
    /// The committers with `on =` of one output.
    Edits(Vec<&'a Rule>),
}

impl<'a> Schedule<'a> {
    pub fn new(rules: &'a [Rule], again: &[Type]) -> Self {
        let (invariants, mut by_path): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.role == Role::Invariant);
        by_path.sort_by_key(|rule| &rule.path);
        let (committers, reducers): (Vec<&Rule>, Vec<_>) = by_path.iter().partition(|rule| rule.commits.is_some());
        let mut stages = order(&reducers, again, false);
        for rule in &committers {
            let peers = Vec::from_iter(committers.iter().copied().filter(|peer| peer.output() == rule.output()));
            match rule.role {
                Role::Committer => stages.push(Stage::Once(rule)),
                _ if peers[0].path == rule.path => stages.push(Stage::Edits(peers)),
                _ => {}
            }
        }
        Self { stages, invariants }
    }

    /// The rules but the invariants, in order.
    pub fn rules(&self) -> Vec<&'a Rule> {
        self.stages.iter().flat_map(Stage::rules).collect()
    }
}

impl<'a> Stage<'a> {
    fn rules(&self) -> Vec<&'a Rule> {
        match self {
            Stage::Once(rule) => vec![rule],
            Stage::Rounds(rules) | Stage::Edits(rules) => rules.clone(),
            Stage::Passes(_, stages) => stages.iter().flat_map(Stage::rules).collect(),
        }
    }
}

/// Within a pass, emitting an `again` fact is no edge: the fact is for the next pass.
fn order<'a>(rules: &[&'a Rule], again: &[Type], within_pass: bool) -> Vec<Stage<'a>> {
    let all = || 0..rules.len();
    let is_cut = |from: usize, fact| {
        within_pass && again.contains(&fact) && rules[from].emits.contains(&fact) && !rules[from].modifies(fact)
    };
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

    let mut stages = Vec::new();
    for rule in all() {
        let cycle: Vec<_> = all().filter(|&other| reaches[rule][other] && reaches[other][rule]).collect();
        let members: Vec<_> = cycle.iter().map(|&member| rules[member]).collect();
        let emitted = members.iter().flat_map(|member| member.emits.clone());
        let opens_pass: Vec<_> = emitted.filter(|fact| again.contains(fact)).collect();
        let stage = match cycle.first() {
            None => Stage::Once(rules[rule]),
            Some(&first) if first != rule => continue,
            Some(_) if !opens_pass.is_empty() && !within_pass => {
                Stage::Passes(opens_pass, order(&members, again, true))
            }
            Some(_) => Stage::Rounds(members),
        };
        stages.push((depth[rule], stage));
    }
    stages.sort_by_key(|(depth, _)| *depth);
    stages.into_iter().map(|(_, stage)| stage).collect()
}
