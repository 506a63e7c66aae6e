//! The *roles*: the kinds of rule that a parameter can belong to, and what each allows.

/// A reducer, join, modifier or veto.
pub struct Reducer;
/// A reducer with `on_change`.
pub struct OnChange;
/// A batch rule, outside its `Batch`.
pub struct Batch;
/// A committer.
pub struct Committer;
/// A committer with `on =`.
pub struct CommitterOn;

/// An invariant. `Rule::check_invariant_param` refuses the parameters that it may not take.
pub struct Invariant;

/// A derived rule. `Rule::check_derived_param` refuses the parameters that it may not take.
pub struct Derived;

/// Any of the roles above.
pub trait Role {
    /// Whether the rule's reads must be noted.
    const IS_DERIVED: bool = false;
}

impl Role for Reducer {}
impl Role for OnChange {}
impl Role for Batch {}
impl Role for Committer {}
impl Role for CommitterOn {}
impl Role for Invariant {}
impl Role for Derived {
    const IS_DERIVED: bool = true;
}

/// A role that has one subject.
#[diagnostic::on_unimplemented(
    message = "a batch rule has no single subject",
    label = "belongs to one entity",
    note = "move this parameter into the rule's `Batch<(..)>`, which gives it for each entity"
)]
pub trait HasSubject {}

#[diagnostic::do_not_recommend]
impl HasSubject for Reducer {}
#[diagnostic::do_not_recommend]
impl HasSubject for OnChange {}
#[diagnostic::do_not_recommend]
impl HasSubject for Committer {}
#[diagnostic::do_not_recommend]
impl HasSubject for CommitterOn {}
#[diagnostic::do_not_recommend]
impl HasSubject for Invariant {}
#[diagnostic::do_not_recommend]
impl HasSubject for Derived {}

/// A role that can emit facts.
#[diagnostic::on_unimplemented(
    message = "a committer that returns its output cannot emit facts",
    label = "only for reducers, and committers with `on =`",
    note = "give it `on = F` and change the output through `&mut S`, and what it emits makes the next step; \
            or emit in a reducer on the same fact"
)]
pub trait Emits {}

#[diagnostic::do_not_recommend]
impl<R: Reduces> Emits for R {}
#[diagnostic::do_not_recommend]
impl Emits for CommitterOn {}

/// A role that can set timers and spawn. `Invariant` and `Derived` have it so that their own checks give the error.
#[diagnostic::on_unimplemented(
    message = "a committer cannot set timers or spawn entities",
    label = "only for reducers",
    note = "do this in a reducer: on the same fact, or on one that a committer with `on =` returns"
)]
pub trait Reduces {}

#[diagnostic::do_not_recommend]
impl Reduces for Reducer {}
#[diagnostic::do_not_recommend]
impl Reduces for OnChange {}
#[diagnostic::do_not_recommend]
impl Reduces for Batch {}
#[diagnostic::do_not_recommend]
impl Reduces for Invariant {}
#[diagnostic::do_not_recommend]
impl Reduces for Derived {}

/// A role that can take `Previous`.
#[diagnostic::on_unimplemented(
    message = "only an `#[invariant]` or a reducer with `on_change` can take `Previous<S>`",
    label = "this rule runs before the change",
    note = "here `&S` is the previous value: take that"
)]
pub trait LooksBack {
    /// Whether `Previous` looks back one step, rather than the whole tick.
    const ONE_STEP: bool;
}

#[diagnostic::do_not_recommend]
impl LooksBack for Invariant {
    const ONE_STEP: bool = false;
}
#[diagnostic::do_not_recommend]
impl LooksBack for OnChange {
    const ONE_STEP: bool = true;
}
// Implemented so that the error comes from `Rule::check_derived_param`, which has the right advice.
#[diagnostic::do_not_recommend]
impl LooksBack for Derived {
    const ONE_STEP: bool = false;
}

/// A role that can take a `Batch`.
#[diagnostic::on_unimplemented(
    message = "only a `#[reduce_batch_when(..)]` rule can take a `Batch`",
    label = "this rule runs for one entity at a time",
    note = "take the tuple's parts as parameters, or make the rule a `#[reduce_batch_when(..)]`"
)]
pub trait TakesBatch {}

#[diagnostic::do_not_recommend]
impl TakesBatch for Batch {}
