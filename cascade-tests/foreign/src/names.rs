//! Names that are keywords in C or C#, or that clash with each other or with those of the bindings.

#![allow(non_snake_case, clippy::enum_variant_names)]

use serde::{Deserialize, Serialize};

macro_rules! plain {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}

mod melee {
    plain! { pub enum Kind { Slash, Stab } }
}

mod magic {
    plain! { pub enum Kind { Frost(u8), Spark } }
}

plain! {
    struct Entity(u8);
    struct Simulation(u8);
    struct Exception(u8);
    struct Array(u8);
    struct System(u8);
    struct Zoo(u8);
    struct Mutation(u8);
    struct Gold { gold: u8 }
    struct OrderKind;
    enum Order { Order, Kind(u8), Step { class: u8, out: u8 }, IsStep, Equals, Int(Gold) }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Awkward {
    class: melee::Kind,
    int: magic::Kind,
    r#struct: (Entity, Simulation, Exception, Array, System, Zoo, Mutation, OrderKind),
    errno: Order,
    hit_points: u8,
    hitPoints: u8,
    to_string: u8,
    wire: u8,
    größe: u8,
    #[serde(rename = "2nd-wind")]
    second_wind: u8,
}
