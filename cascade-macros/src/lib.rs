//! The attribute macros of cascade. Depend on `cascade`, which exports them.
//!
//! A macro only describes its item, as constant data and one small loop. Whatever depends on types
//! is left to trait bounds, with the user's own tokens, so that an error points at the mistake. An
//! item with a mistake is still emitted, with stubs, so that one mistake gives one error.

mod blame;
mod data;
mod feature;
mod options;
mod rule;
mod runtime;
mod scan;
mod schema;
#[cfg(test)]
mod snapshots;

use proc_macro::TokenStream;

use crate::{data::Kind, rule::Attribute};

/// Declares a fact: a struct or enum that lives for one step of a tick.
///
/// **Equal facts on one entity collapse into one**, unless the fact is `#[fact(bag)]`. If a rule of the same crate
/// counts the fact, by taking `Facts<F>` or as a committer with `on = F`, you must choose: `#[fact(bag)]` so that
/// two equal hits are two, or `#[fact(set)]` so that two presses of a key are one.
///
/// An integer field marked `#[priority]` ranks the fact (default 0, highest wins) under `policy = priority` and
/// `Admission::PriorityFirst`.
///
/// The attribute derives nothing. Each field is `Clone + Debug + Send + Sync`, and `Eq + Hash` or
/// `Value`. Mark a field that has only `PartialEq` with `#[value(partial_eq)]`. A generic fact's
/// type arguments are `Named`. A type that implements `Drop` must be `Clone`.
///
/// `name = ".."` pins the name that saves and the state hash know the type by, and `version = 2`
/// tells its saved values from those of an older form.
#[proc_macro_attribute]
pub fn fact(options: TokenStream, item: TokenStream) -> TokenStream {
    data::forward(Kind::Fact, options.into(), item.into()).into()
}

/// Declares an output: lasting state of an entity. The only rules that can write it are its own committers, or one
/// [`derived`](macro@derived) rule.
///
/// - `affected_by = A` or `= [A, B(priority = 1)]` lists its committers' facts, and is checked against their
///   signatures. It is needed only to give ranks.
/// - `policy` says which of an entity's facts the committer sees. Under `fold`, the default, it sees all. Under
///   `latest` it sees the newest. Under `priority` it sees the one with the highest rank in `affected_by`, and then
///   the highest `#[priority]` field. `marker` is like `fold`, but publishes a value even if it equals the last.
/// - `requires = A` or `= [A, B]` lists outputs that an entity must have while it has this one.
/// - `unsaved` leaves it out of saves.
///
/// An output with no such rule changes only by the host's `overwrite`. Fields, `name` and `version` are as in a
/// [`fact`](macro@fact). `#[index]` on a field finds entities by it: see the trait `cascade::index::Index`.
#[proc_macro_attribute]
pub fn output(options: TokenStream, item: TokenStream) -> TokenStream {
    data::forward(Kind::Output, options.into(), item.into()).into()
}

/// Declares an event: a notice for the host, delivered if its tick commits.
///
/// Each field is `Clone + Debug + Send + Sync`.
#[proc_macro_attribute]
pub fn event(options: TokenStream, item: TokenStream) -> TokenStream {
    data::forward(Kind::Event, options.into(), item.into()).into()
}

/// Declares a reducer: a rule that turns facts into more facts. The facts that it returns are emitted on its *subject*,
/// the entity that it runs for.
///
/// - `on = F` runs it once for each `F`; `on = Mutation<S>` in the tick after each change of `S`.
/// - `on = Effect::Attack(..)` runs it only for the facts that match a pattern. A parameter with the name of one of the
///   pattern's bindings gets that value: by reference, or a clone.
/// - `on_change = S` runs it in the next step of the same tick, for each living entity whose `S` a step has created,
///   changed or removed. `Previous<S>` is the value before that step.
/// - `each_tick` runs it for each entity that has the outputs that it takes as `&S`, and
///   `every = n` spreads those calls over `n` ticks.
/// - `unless = F` or `= [F, G]` skips an entity that has one of these facts.
/// - `priority = n` puts its `Then` facts before those of rules with a lower one. The default is 0. Any rule that
///   takes `Then` or `Wait` may have it.
/// - `name = ".."` pins the name that seeds its random numbers and orders it among rules of its depth. By default the
///   name is the rule's path without the crate. Every kind of rule takes this option.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Fall { metres: u32 }
/// # #[fact] struct Hover;
/// # #[fact(bag)] struct Damage(u32);
/// #[reducer(on = Fall, unless = Hover)]
/// fn land(fall: &Fall) -> Option<Damage> {
///     (fall.metres > 3).then(|| Damage(fall.metres * 2))
/// }
/// ```
#[proc_macro_attribute]
pub fn reducer(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Reducer, options.into(), item.into()).into()
}

/// Declares a join: a reducer that runs once for each entity that has all the listed facts.
///
/// In the list, `any(A, B)` means that either fact will do. `unless` is as for a [`reducer`](macro@reducer). In a cycle
/// that `again` runs in passes, a join must be marked `each_pass`.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Soak;
/// # #[fact] struct Shock(u32);
/// # #[fact(bag)] struct Damage(u32);
/// #[reduce_when(Soak, Shock)]
/// fn conduct(shock: &Shock) -> Damage {
///     Damage(shock.0 * 2)
/// }
/// ```
#[proc_macro_attribute]
pub fn reduce_when(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Join, options.into(), item.into()).into()
}

/// Declares a batch: a reducer that runs once over all the entities that have the listed facts.
///
/// It takes them as `Batch<(Entity, &A, ..)>`, and emits through `Emit`. The options are those of
/// [`reduce_when`](macro@reduce_when).
#[proc_macro_attribute]
pub fn reduce_batch_when(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Batch, options.into(), item.into()).into()
}

/// Declares a derived rule: a function that computes an output from other state. The engine keeps that output up to
/// date.
///
/// The function returns the output, or an `Option` of it. An entity has the output exactly while it has every output
/// that the function takes as `&S`, and the function returns a value.
///
/// The function may also take `Entity`, `Option<&S>`, `StateOf<S>` and `Res<T>`. The engine notes what each call reads,
/// and repeats the call only when some of that changes. Nothing else may write the output.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Level(u32);
/// # #[output] struct Amulet;
/// # #[output] struct MaxHealth(u32);
/// #[derived]
/// fn max_health(level: &Level, amulet: Option<&Amulet>) -> MaxHealth {
///     MaxHealth(10 * level.0 + amulet.map_or(0, |_| 5))
/// }
/// ```
#[proc_macro_attribute]
pub fn derived(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Derived, options.into(), item.into()).into()
}

/// Declares an invariant: a function that judges the state about to be committed.
///
/// It runs for each living entity on which the tick changes an output that its signature names. `&S` and `State` give
/// the state after the tick, and `Previous<S>` the value before it. The function returns `bool` or `Result<(), E>`. If
/// it does not hold, the tick fails and nothing changes.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Gold(i32);
/// #[invariant]
/// fn is_solvent(gold: &Gold) -> bool {
///     gold.0 >= 0
/// }
/// ```
#[proc_macro_attribute]
pub fn invariant(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Invariant, options.into(), item.into()).into()
}

/// Declares a modifier: `#[modifier(F)]` takes each `F` by value, and returns the `F` that later rules see, or an
/// `Option` of it to drop some.
///
/// A fact's modifiers form a chain, highest `priority` first, and then by name. Each fact passes it once: after equal
/// facts have collapsed, and before the vetoes. A fact passes a modifier unchanged if its entity lacks an output that
/// the modifier takes as `&S`, or if the modifier's `unless` or pattern rules it out. A modifier may emit facts. An `F`
/// that it emits passes only the later modifiers.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact(bag)] struct Hit(u32);
/// # #[fact(bag)] struct Heal(u32);
/// # #[output] struct Vulnerable;
/// # #[output] struct Leech;
/// #[modifier(Hit, priority = 10)]
/// fn vulnerable(hit: Hit, _: &Vulnerable) -> Hit {
///     Hit(hit.0 * 3 / 2)
/// }
///
/// #[modifier(Hit)]
/// fn heal_instead(me: Entity, hit: Hit, _: &Leech, heal: Emit<Heal>) -> Option<Hit> {
///     heal.emit(me, Heal(hit.0));
///     None
/// }
/// ```
#[proc_macro_attribute]
pub fn modifier(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Modifier, options.into(), item.into()).into()
}

/// Declares a veto: `#[veto(F)]` runs for each `F`, and returns `true` to drop it before any other rule reads it. A
/// fact is dropped if any of its vetoes returns `true`.
///
/// Vetoes run after the fact's modifiers. A veto may emit other facts, and may have `unless` or a pattern, as a
/// [`reducer`](macro@reducer) does.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact(bag)] struct Damage(u32);
/// # #[output] struct Armour(u32);
/// #[veto(Damage)]
/// fn glance_off(damage: &Damage, armour: &Armour) -> bool {
///     damage.0 <= armour.0
/// }
/// ```
#[proc_macro_attribute]
pub fn veto(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Veto, options.into(), item.into()).into()
}

/// Declares a writer of an output. Committers run after all the reducers of a step, and are of two kinds.
///
/// # Returning the output
///
/// `#[committer]` runs once for each entity that has one of the facts that it takes, and returns
/// `S`, `Commit<S>`, or either in a `Result`. It is its output's only committer, and emits no facts.
/// With `also_when_missing = F` it also runs for each holder of the output that got no `F`.
///
/// # Changing it for each fact
///
/// `#[committer(on = F)]` runs for each `F`, oldest first. It takes the running value as `&mut S`, or
/// as `&mut Option<S>` to run for entities without one too, and to create or remove it. Every other
/// read of `S` gives the value from before the step.
///
/// - It may return facts and take `Emit`, `Then`, `Wait` and `Publish`, but not `Later` or `Spawn`. Its facts make the
///   next *step* of the same tick, which sees this step's writes.
/// - If it returns a `Result`, `Err` fails the tick.
/// - `unless = G` or `= [G, H]` skips an entity that has one of these facts.
/// - For an entity that is destroyed in that step it still runs, and only the write is dropped.
/// - An output may have several, one for each type of fact or pattern, and all in one module. Their calls
///   interleave in the order of their facts. Its policy is `fold` or `marker`.
///
/// ```
/// use cascade::prelude::*;
///
/// #[fact(bag)] struct Hit(u32);
/// #[fact(bag)] struct Wound(u32);
/// #[output] struct Block(u32);
/// #[output] struct Health(u32);
///
/// #[committer(on = Hit)]
/// fn absorb(block: &mut Option<Block>, hit: &Hit) -> Option<Wound> {
///     let Some(block) = block else { return Some(Wound(hit.0)) };
///     let stopped = hit.0.min(block.0);
///     block.0 -= stopped;
///     (hit.0 > stopped).then(|| Wound(hit.0 - stopped))
/// }
///
/// #[committer(on = Wound)]
/// fn bleed(health: &mut Health, wound: &Wound) {
///     health.0 = health.0.saturating_sub(wound.0);
/// }
///
/// #[cascade::schema(absorb, bleed)]
/// struct Game;
///
/// fn main() -> Result<(), TickError> {
///     let mut sim = Simulation::new(Game);
///     let knight = sim.spawn((Block(5), Health(20)));
///     sim.emit_all([(knight, Hit(4)), (knight, Hit(4))]);
///     assert_eq!(sim.tick()?.steps, 2);
///     assert_eq!(sim.get::<Health>(knight).unwrap().0, 17);
///     Ok(())
/// }
/// ```
#[proc_macro_attribute]
pub fn committer(options: TokenStream, item: TokenStream) -> TokenStream {
    rule::expand(Attribute::Committer, options.into(), item.into()).into()
}

/// Declares a feature: a group of rules and types that a schema can list as one. Write it with its path, as
/// `#[cascade::feature]`.
///
/// On an inline module, the feature has all that is declared in that module and in its inline modules, except a
/// `#[cfg(test)]` one. For a module in its own file, use [`register!`].
///
/// - `include = [..]` adds other features, rules or types.
/// - `again = [F]` lets a cycle through `F` run in passes.
/// - `may_emit = [..]` and `may_read = [..]` confine its rules to these types and its own.
///   `may_read` covers facts and outputs: any rule can take any `Res<T>`.
///
/// On a generic struct, it makes a generic feature that has what `include` lists, as in `include = [tally<T>]`.
#[proc_macro_attribute]
pub fn feature(options: TokenStream, item: TokenStream) -> TokenStream {
    feature::expand(options.into(), item.into()).into()
}

/// Makes the calling module a feature that has the listed rules, types and features, as in
/// `cascade::register!(strike, wound);`.
///
/// The types that a listed rule uses need no listing. A rule that is listed nowhere draws a
/// dead-code warning, unless a library exports it. The options of [`feature`](macro@feature) may
/// follow the list.
#[proc_macro]
pub fn register(list: TokenStream) -> TokenStream {
    feature::register(list.into()).into()
}

/// Declares a game: links the listed features, rules and types at compile time. Put it on a unit struct, as in
/// `#[cascade::schema(combat, loot)] struct Game;`. Pass that struct to `Simulation::new`, or read its constant
/// `SCHEMA`.
///
/// - `without = [..]` leaves rules out, so that others can replace them.
/// - `again = [F]` lets a cycle through `F` run in passes.
#[proc_macro_attribute]
pub fn schema(options: TokenStream, item: TokenStream) -> TokenStream {
    schema::expand(options.into(), item.into()).into()
}

/// Derives `Value`, comparing each field as a [`fact`](macro@fact) would.
#[proc_macro_derive(Value, attributes(value))]
pub fn derive_value(item: TokenStream) -> TokenStream {
    data::derive_value(item.into()).into()
}

/// Derives `Named`, so that the type can be an argument of a generic fact, output, event, rule or feature.
#[proc_macro_derive(Named)]
pub fn derive_named(item: TokenStream) -> TokenStream {
    data::derive_named(item.into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(Describe, attributes(cascade, __cascade_derives_clone, priority, value, index))]
pub fn describe(item: TokenStream) -> TokenStream {
    data::describe(item.into()).into()
}

/// Puts the items in its parentheses after the item that it marks.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn followed_by(items: TokenStream, item: TokenStream) -> TokenStream {
    TokenStream::from_iter([item, items])
}
