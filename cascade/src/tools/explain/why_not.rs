//! What stopped a rule, as data and as text.

use std::fmt;

use super::Why;
use crate::{Entity, Site, WaitingStack, schema::AnyFact};

/// The most rules that a line lists.
const LISTED: usize = 4;

/// Whether a rule ran for an entity in a tick, and what stood in its way.
///
/// `{}` and `{:?}` print the answer, then the reasons.
#[derive(Clone)]
#[non_exhaustive]
pub struct WhyNot<'a> {
    /// The rule.
    pub rule: &'static Site,
    /// The subject.
    pub entity: Entity,
    /// The number of the tick.
    pub tick: u64,
    /// Whether the rule ran, at least once.
    pub ran: bool,
    /// Everything that stopped the rule. If it did run, these say why it did not run more often, or change more.
    pub reasons: Vec<Reason<'a>>,
}

/// One thing that stood in a rule's way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reason<'a> {
    /// The entity was dead, or not yet spawned.
    NotAlive,
    /// The entity lacked a fact that the rule needs: its trigger, a fact of its join, a `&F` parameter, or any one of a
    /// committer's facts.
    NoFact {
        /// The names of the facts. Any one of them would do.
        facts: Vec<String>,
        /// The rules that can emit one of the facts, to ask about next.
        emitters: Vec<&'static Site>,
    },
    /// No step changed the output of the rule's `on_change`.
    NoChange {
        /// The name of the output.
        output: String,
        /// Its committers, to ask about next.
        committers: Vec<&'static Site>,
    },
    /// The entity had this fact, which does not match the rule's pattern. At most a few are listed.
    Unmatched(Why<'a>),
    /// A modifier emitted this fact, which only the modifiers after that one see. At most a few are listed.
    EnteredBelow(Why<'a>),
    /// A fact that the rule needs, or one that can lead to that fact, is on a stack that waits for an answer.
    Waiting {
        /// The first such fact of the stack.
        fact: &'a AnyFact,
        /// The stack.
        stack: &'a WaitingStack,
    },
    /// A fact that the rule wants came, but was dropped: its [`Fate`](super::Fate) says whether as a
    /// duplicate, by a modifier or a veto, or for a dead entity. At most a few are listed for each type.
    Dropped(Why<'a>),
    /// The entity had this fact, which the rule needs, but not in the step in which the rule could have run.
    OtherStep(Why<'a>),
    /// The entity had this fact, which is in the rule's `unless`.
    Unless(Why<'a>),
    /// The entity lacked the output of this name, which the rule takes as `&S`.
    NoOutput(String),
    /// An input of this name could have led to a fact that the rule needs, but was kept for a later tick. Either an
    /// input budget delayed it, or it came after the tick began.
    Deferred(String),
    /// This fact destroyed the entity, so what a committer wrote for it was not kept.
    Destroyed(Why<'a>),
    /// The rule has `every = n` with this `n`, and it was not the entity's turn.
    NotItsTurn(u32),
    /// The entity was [dormant](crate::Relevance::Dormant).
    Dormant,
    /// The entity had to wait, under an [`each_tick_budget`](crate::TickOptions::each_tick_budget).
    OverBudget,
    /// The entity is [`Entity::GLOBAL`], for which an `each_tick` rule runs only if it takes an output.
    Global,
    /// The call was blamed for a failure, and left out of the retry.
    Blamed,
    /// None of the outputs that the rule commits or judges changed.
    Unchanged,
    /// The rule is derived, and nothing that it had read for this entity changed.
    UpToDate,
}

impl fmt::Display for WhyNot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, entity, tick, ran, reasons } = self;
        write!(f, "{rule} {} for {entity} in tick {tick}", if *ran { "ran" } else { "did not run" })?;
        reasons.iter().try_for_each(|reason| write!(f, "\n- {reason}"))
    }
}

impl fmt::Debug for WhyNot<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, true)
    }
}

impl Reason<'_> {
    /// Writes the reason. Unless `is_whole`, it leaves out the tree or the list of rules at the end.
    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, is_whole: bool) -> fmt::Result {
        let listed = |rules: &[&Site]| if is_whole { listed(rules) } else { String::new() };
        let mut with_tree = |words: &str, why: &Why<'_>| {
            f.write_str(words)?;
            if is_whole { why.write(f, "  ") } else { Ok(()) }
        };
        match self {
            Self::Dropped(why) => with_tree("it missed ", why),
            Self::OtherStep(why) => with_tree("it sees the facts of one step, and another step had ", why),
            Self::Unmatched(why) => with_tree("its pattern does not match ", why),
            Self::EnteredBelow(why) => with_tree("only later modifiers saw ", why),
            Self::Unless(why) => with_tree("it runs unless there is ", why),
            Self::Destroyed(why) => with_tree("nothing is committed after ", why),
            Self::UpToDate => f.write_str("nothing changed that it reads"),
            Self::NotAlive => f.write_str("the entity was not alive"),
            Self::NoFact { facts, emitters } => {
                write!(f, "there was no `{}`", facts.join("` or `"))?;
                if emitters.is_empty() {
                    return f.write_str(", which no rule emits");
                }
                write!(f, ", which can come from {}", listed(emitters))
            }
            Self::NoChange { output, committers } if committers.is_empty() => {
                write!(f, "its `{output}` did not change, and has no committer")
            }
            Self::NoChange { output, committers } => {
                write!(f, "its `{output}` did not change: ask about {}", listed(committers))
            }
            Self::Waiting { fact, stack } => write!(f, "{fact} is still on {stack}"),
            Self::NoOutput(output) => write!(f, "the entity had no `{output}`"),
            Self::Deferred(input) => write!(f, "an input `{input}` was kept for a later tick"),
            Self::NotItsTurn(every) => write!(f, "it runs every {every} ticks, and this was not the entity's turn"),
            Self::Dormant => f.write_str("the entity was dormant"),
            Self::OverBudget => f.write_str("the `each_tick` budget let the entity wait"),
            Self::Global => f.write_str("it takes no output, so it leaves out the global entity"),
            Self::Blamed => f.write_str("the call was blamed for a failure, and left out of the retry"),
            Self::Unchanged => f.write_str("none of its outputs changed"),
        }
    }
}

fn listed(rules: &[&Site]) -> String {
    let first = Vec::from_iter(rules.iter().take(LISTED).map(ToString::to_string)).join(", ");
    if rules.len() > LISTED { format!("{first} and {} more", rules.len() - LISTED) } else { first }
}
