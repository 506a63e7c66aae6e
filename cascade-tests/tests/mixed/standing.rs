//! The game's derived outputs, and its ways to set relevance.

use cascade::{
    Relevance,
    hierarchy::{self, Parent},
    prelude::*,
    process::Rate,
};
use serde::{Deserialize, Serialize};

use crate::game::{Cell, Gold, Pay, panic_if};

/// The gold of an entity and its ancestors.
#[output]
#[derive(Clone, Debug, PartialEq)]
pub struct Credit(i32);

/// How many traders are near.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crowd(usize);

/// For a newborn, it waits until that has its `Crowd`.
#[fact(set)]
pub struct Welcome;

#[cascade::feature]
pub mod derivations {
    use super::*;

    #[derived]
    fn credit(gold: &Gold, parent: Option<&Parent>, credits: StateOf<Credit>) -> Credit {
        panic_if(gold.0 == 17);
        Credit(gold.0 + parent.and_then(|parent| credits.get(parent.0)).map_or(0, |credit| credit.0))
    }

    #[derived]
    fn crowd(cell: &Cell, cells: StateOf<Cell>) -> Crowd {
        Crowd(cells.index(Cell::NEAR_AT).within_radius(&cell.at, 1).count())
    }

    #[derived]
    fn pace(credit: &Credit) -> Option<Rate> {
        (credit.0 > 8).then_some(Rate(2))
    }

    #[reducer(on = Welcome)]
    fn welcome(crowd: &Crowd) -> Pay {
        Pay(crowd.0 as i32)
    }

    #[reducer(on_change = Crowd)]
    fn jostle(crowd: &Crowd) -> Option<Pay> {
        (crowd.0 == 3).then_some(Pay(-2))
    }

    #[reducer(on = Mutation<Crowd>)]
    fn relax(crowd: &Crowd) -> Option<Pay> {
        (crowd.0 == 1).then_some(Pay(1))
    }

    #[invariant]
    fn has_room(crowd: &Crowd) -> bool {
        crowd.0 < 4
    }
}

/// Compares the derived outputs of a commit with a fresh computation.
pub fn check(state: State<'_>) {
    for (entity, gold, cell) in state.query::<(Entity, &Gold, &Cell)>().iter() {
        let inherited = hierarchy::ancestors(state, entity).filter_map(|ancestor| state.get::<Gold>(ancestor));
        assert_eq!(state.get(entity), Some(&Credit(gold.0 + inherited.map(|gold| gold.0).sum::<i32>())));
        let is_near = |other: &&Cell| (other.at[0] - cell.at[0]).abs() + (other.at[1] - cell.at[1]).abs() <= 1;
        assert_eq!(state.get(entity), Some(&Crowd(state.query::<&Cell>().iter().filter(is_near).count())));
    }
}

fn relevance_of(number: i32) -> Relevance {
    let score = number.unsigned_abs() as u16;
    [Relevance::Dormant, Relevance::Hidden(score), Relevance::Visible(score)][usize::from(score % 3)]
}

#[committer(on = Pay)]
pub fn commit_relevance(relevance: &mut Option<Relevance>, pay: &Pay) {
    *relevance = (pay.0 != 1).then(|| relevance_of(pay.0));
}

#[derived]
pub fn derive_relevance(credit: &Credit) -> Relevance {
    relevance_of(credit.0)
}

/// Whether a rule derives it in the game with this seed. Then the host may not set it.
pub fn is_relevance_derived(seed: u64) -> bool {
    seed % 3 == 2
}
