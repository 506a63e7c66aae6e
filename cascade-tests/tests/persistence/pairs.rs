//! Whatever becomes of a type, each value loads as what it was or the load is refused.

use std::rc::Rc;

use cascade::{
    history::{History, Level},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    FORMATS,
    generated::{Hole, Part, Type, with_type},
};

#[output]
#[derive(Debug, Serialize, Deserialize)]
struct Saved {
    field: Hole<0>,
}

#[cascade::schema(Saved)]
struct Game;

const HOLDER: Entity = Entity::from_bits(1).unwrap();

/// `PAIRS=1000000` makes it a long run.
fn pairs() -> u64 {
    std::env::var("PAIRS").map_or(1_000, |pairs| pairs.parse().unwrap())
}

/// Whether `loaded` says all that `saved` did.
fn keeps(saved: &Value, loaded: &Value) -> bool {
    let exact = |number: &serde_json::Number| number.as_i128().unwrap_or_else(|| number.as_f64().unwrap() as i128);
    match (saved, loaded) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64() && exact(a) == exact(b),
        (Value::String(a), Value::String(b)) => a == b || (a == "X" && b == "Z"),
        (Value::Array(a), Value::Array(b)) => {
            let sorted = |items: &[Value]| {
                let mut numbers = Option::<Vec<_>>::from_iter(items.iter().map(Value::as_u64))?;
                numbers.sort_unstable();
                Some(numbers)
            };
            a.len() == b.len()
                && (a.iter().zip(b).all(|(a, b)| keeps(a, b)) || sorted(a).is_some_and(|a| Some(a) == sorted(b)))
        }
        (Value::Object(a), Value::Object(b)) => a.iter().all(|(key, value)| {
            let partner =
                b.get(key).or_else(|| b.get(if key == "X" { "Z" } else { "z" }).filter(|_| key == "a" || key == "X"));
            partner.map_or(value.is_null() && key == "b", |partner| keeps(value, partner))
        }),
        _ => saved == loaded,
    }
}

/// The changes that must load, whatever the value.
fn is_harmless(change: [Part; 2], new: &Type) -> bool {
    use Part::*;
    // There an integer that loads as a float may be in another variant.
    if new.has(&[UntaggedA]) && matches!(change, [U8 | U32, F32 | F64]) {
        return false;
    }
    change[0] == change[1]
        || matches!(
            change,
            [U8, U32 | I64 | U64 | F32 | F64]
                | [U32, I64 | U64 | F64]
                | [F32, F64]
                | [Set, Bytes]
                | [Single, List]
                | [Ab | Ba | FlatAb, Ab | Ba | Zb | FlatAb | FlatZb | Sparse]
                | [OnlyA | UntaggedA, OnlyA | UntaggedA | Ac | FlatAc | Sparse | Map]
                | [Xy, Yx | Zy]
                | [TagXy, TagZy]
                | [BesideXy, BesideZy]
                | [Carrying, CarryingZ]
                | [Newtype, Maybe]
        )
}

/// Gives the value that `sim` has after `load`, or the reason for a refusal.
fn outcome<E: ToString>(
    mut sim: Simulation,
    load: impl FnOnce(&mut Simulation) -> Result<(), E>,
) -> Result<Value, String> {
    if let Err(error) = load(&mut sim) {
        let error = error.to_string();
        assert!(["`Saved`", "on #1", "in `field"].iter().all(|part| error.contains(part)), "{error}");
        return Err(error);
    }
    Ok(serde_json::to_value(sim.get::<Saved>(HOLDER).unwrap()).unwrap())
}

#[test]
fn a_value_loads_as_what_it_was_or_is_refused() {
    let (mut loaded, mut refused) = (0, 0);
    for seed in 0..pairs() {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let old = Type::random(rng, 1 + seed as u32 % 3);
        let (new, change) = old.changed(rng);
        let sample = serde_json::json!({ "field": old.sample(rng) });
        let [old, new] = [old, new].map(|field| Rc::new(Type { part: Part::OnlyA, holes: vec![field] }));

        let (saved, saves, recording) = with_type(&old, || {
            let (value, mut sim) = (Saved::deserialize(&sample).unwrap(), Simulation::new(Game));
            let saved = serde_json::to_value(&value).unwrap();
            let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
            sim.spawn(value);
            sim.tick().unwrap();
            (saved, FORMATS.map(|format| sim.save(format).unwrap()), recording.finish().unwrap())
        });
        let ([binary, json], rebuilt, migrated) = with_type(&new, || {
            let migrating = || Simulation::builder(Game).migrate("Saved", 1, |old: Saved| old).build().unwrap();
            (
                saves.each_ref().map(|save| outcome(Simulation::new(Game), |sim| sim.load(save))),
                outcome(Simulation::new(Game), |sim| History::open(&recording[..])?.rebuild(sim)),
                saves.each_ref().map(|save| outcome(migrating(), |sim| sim.load(save))),
            )
        });

        let case = format!("seed {seed}: {change:?} on {saved} gave {binary:?}");
        assert!(binary.as_ref().map_or(!is_harmless(change, &new), |loaded| keeps(&saved, loaded)), "{case}");
        for other in [json, rebuilt] {
            assert_eq!(other.as_ref().ok(), binary.as_ref().ok(), "{case}");
        }
        // A migration's old type is only read. In a set or a copy, that shows no loss but a field's.
        let is_hidden =
            |error: &String| !error.contains("unknown field") && (new.has(&[Part::Set]) || new.has(Type::COPYING));
        for other in migrated.iter().filter(|_| !binary.as_ref().is_err_and(is_hidden)) {
            assert_eq!(other.as_ref().ok(), binary.as_ref().ok(), "{case}, and {other:?} when migrated");
        }
        *if binary.is_ok() { &mut loaded } else { &mut refused } += 1;
    }
    assert!(loaded.min(refused) > pairs() / 5, "{loaded} loaded, and {refused} were refused");
}
