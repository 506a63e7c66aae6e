//! Refuses an attribute that names one type twice. It compares types, so an alias hides nothing.

use super::{Access, Affecting, Required, Rule, TypeInfo, Usage};
use crate::{base::each, schema::Message};

impl Rule {
    /// Checks the condition at `position` against those before it, and against the parameters.
    #[track_caller]
    pub const fn check_condition(self, position: usize) -> Self {
        let Access::Type(usage, fact) = self.conditions[position] else { return self };
        let is_unless = matches!(usage, Usage::Unless);
        each!(earlier in 0, position => {
            if let Access::Type(earlier_usage, earlier) = self.conditions[earlier]
                && is_same(earlier, fact)
            {
                match earlier_usage {
                    Usage::Unless => refuse(fact, " is in `unless` twice: drop one"),
                    _ if is_unless => refuse(fact, " would both make the rule run and stop it: take it out of `unless`"),
                    _ => refuse(fact, " is listed twice: list it once, and take `Facts<..>` of it to count them"),
                }
            }
        });
        if is_unless && needs(self.signature, fact) {
            refuse(fact, " stops the rule, which also needs one as a parameter: drop that, or take it out of `unless`");
        }
        self
    }
}

/// Defines `distinct` for the entries of an output's list option. It is a macro because a `const fn` cannot be generic
/// over the field that holds the type.
macro_rules! distinct {
    ($($entry:ident.$type:tt in $option:literal,)*) => {$(
        impl $entry {
            /// Checks that no type is in the list twice.
            #[track_caller]
            pub const fn distinct(list: &'static [Self]) -> &'static [Self] {
                each!(later in 0, list.len() => {
                    each!(earlier in 0, later => {
                        if is_same(list[earlier].$type, list[later].$type) {
                            refuse(list[later].$type, concat!(" is in `", $option, "` twice: drop one"));
                        }
                    });
                });
                list
            }
        }
    )*};
}

distinct! {
    Affecting.fact in "affected_by",
    Required.0 in "requires",
}

/// Whether a call is skipped without `fact`.
const fn needs(accesses: &[Access], fact: &TypeInfo) -> bool {
    each!(access in accesses => {
        if matches!(access, Access::Type(Usage::One, taken) if is_same(taken, fact)) || needs(access.parts(), fact) {
            return true;
        }
    });
    false
}

const fn is_same(one: &TypeInfo, other: &TypeInfo) -> bool {
    one.name.site.key == other.name.site.key
}

#[track_caller]
const fn refuse(culprit: &TypeInfo, reason: &str) -> ! {
    Message::new().of(culprit).text(reason).fail()
}
