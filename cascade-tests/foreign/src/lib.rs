//! The game that the tests in `tests/`, `csharp/` and `c/` play.

#![forbid(unsafe_code)]

mod fields;
mod names;

use std::{marker::PhantomData, num::NonZeroU8};

use cascade::{Guardrails, ffi::Export, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{fields::Everything, names::Awkward};

#[cascade::feature]
mod rules {
    use super::*;

    /// Asks whether the host's value arrives as [`Everything::sample`].
    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Compare(Everything);

    #[event]
    #[derive(Serialize, Deserialize)]
    pub struct Compared(bool);

    #[reducer(on = Compare)]
    fn compare(asker: Entity, given: &Compare, answers: Publish<Compared>) {
        answers.publish(asker, Compared(given.0 == Everything::sample()));
    }

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Sample(pub Everything);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Names(Awkward);

    #[derive(Named)]
    pub struct Fire;

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    pub struct Hit<Element: Named>(NonZeroU8, PhantomData<Element>);

    #[output]
    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Health(i32);

    #[output(requires = Health)]
    #[derive(Serialize, Deserialize)]
    pub enum Stance {
        Calm,
        Angry,
    }

    #[event]
    #[derive(Serialize, Deserialize)]
    pub enum Cry {
        Ouch,
        Left(i32, [Option<u8>; 2]),
    }

    #[committer(on = Hit<Fire>)]
    fn burn(victim: Entity, health: &mut Health, hit: &Hit<Fire>, cries: Publish<Cry>) {
        health.0 -= i32::from(hit.0.get());
        let cry = if hit.0.get() == 1 { Cry::Ouch } else { Cry::Left(health.0, [None, Some(hit.0.get())]) };
        cries.publish(victim, cry);
    }

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Roll;

    #[event]
    #[derive(Serialize, Deserialize)]
    pub struct Rolled(u32);

    #[reducer(on = Roll)]
    fn roll(roller: Entity, mut rng: Rng, results: Publish<Rolled>) {
        results.publish(roller, Rolled(cascade::rand_core::Rng::next_u32(&mut rng)));
    }

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct PanicInRule;

    #[reducer(on = PanicInRule)]
    fn explode() {
        panic!("the rule exploded");
    }

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct PanicInDecoding(#[serde(deserialize_with = "panic_at_13")] u8);

    fn panic_at_13<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
        u8::deserialize(from).inspect(|&number| assert!(number != 13, "unlucky"))
    }

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Shy {
        #[serde(skip_serializing_if = "is_13")]
        number: u8,
    }

    fn is_13(number: &u8) -> bool {
        *number == 13
    }

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Cast(crate::fields::Effect);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Secret(pub u8);
}

#[cascade::schema(rules)]
struct Zoo;

#[derive(Serialize, Deserialize)]
struct Setup {
    queued_inputs: u32,
}

fn start(Setup { queued_inputs }: Setup) -> Result<Simulation, cascade::BuildError> {
    let globals = (rules::Sample(Everything::sample()), rules::Secret(7));
    Simulation::builder(Zoo).guardrails(Guardrails { queued_inputs, ..Guardrails::default() }).global(globals).build()
}

cascade::export!(Export::new(Zoo).create(start).with::<rules::Hit<rules::Fire>>().without::<rules::Secret>());
