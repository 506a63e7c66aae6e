//! The game, one feature a file. An [`Action`](actions::Action) is one tick, however much it sets off.
//!
//! A strike takes three steps, and a fourth if it kills. A status is a rule on one of these facts:
//!
//! | Step | Facts | Statuses |
//! |---|---|---|
//! | 1 | [`Action`](actions::Action) | |
//! | 2 | [`Cast`](effects::Cast), [`Attack`](attacks::Attack), [`Hit`](block::Hit) | Strength, weak, vulnerable, thorns |
//! | 3 | [`Wound`](health::Wound) | Lifesteal |
//! | 4 | [`Dying`](health::Dying) | Charm, phoenix, bomb |

pub mod actions;
pub mod attacks;
pub mod block;
pub mod deck;
pub mod effects;
pub mod energy;
pub mod health;
pub mod statuses;
pub mod turns;
pub mod units;

cascade::register!(attacks, block, deck, effects, energy, health, statuses, turns, units);

/// The game with nothing added. Another schema can list this module beside features of its own.
#[cascade::schema(crate::rules)]
pub struct Cards;
