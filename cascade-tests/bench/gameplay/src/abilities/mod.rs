//! Spells and status effects.
//!
//! Every fighter has [`Health`] and [`Mana`]. About one in a hundred has a constant ward against one
//! [`Element`], and about as many have [`Poison`], which comes and goes. In a tick a fighter has at
//! most one [`Cast`], and with it perhaps an interruption. The rules read the state before the tick:
//!
//! 1. Unless its caster is interrupted, a cast is paid for or, for lack of mana, fizzles.
//! 2. A paid cast puts damage, healing or a dose of poison on its target. Equal ones all count.
//! 3. In every tick, a poisoned fighter takes [`Poison::DAMAGE`].
//! 4. A ward vetoes all damage of its element.
//! 5. A fighter whose damage adds up to its health dies, whatever the healing. That is an event, [`Slain`].
//! 6. Health is full after a death, and otherwise follows [`Health::after`].
//! 7. Mana falls by what was paid, and is full after a fizzle.
//! 8. Poison ends with a death, and otherwise follows [`Poison::next`].

mod cases;
#[cfg(feature = "peers")]
mod fused;
mod reference;

use std::num::NonZeroU16;

use workloads::{Case, Workload};

use crate::Published;

pub struct Abilities;

impl Workload for Abilities {
    const NAME: &'static str = "abilities";
    type Setup = Vec<Fighter>;
    type Input = Input;
    type Reference = reference::Reference;

    fn cases() -> Vec<Case<Self>> {
        cases::all()
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<workloads::Entrant<Abilities>> {
    crate::peers::entrants::<Abilities, fused::Rules>()
}

#[derive(Clone, Copy, Debug)]
pub struct Fighter {
    pub health: Health,
    pub mana: Mana,
    pub ward: Option<Element>,
    pub poison: Option<Poison>,
}

/// Each has the entity that it is on.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Cast(u32, Cast),
    Interrupt(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cast {
    pub target: u32,
    pub spell: Spell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spell {
    Bolt(Damage),
    Heal(u16),
    Envenom(Poison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Fire,
    Frost,
    Venom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Damage {
    pub element: Element,
    pub amount: u16,
}

/// Never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Health(u16);

impl Health {
    pub const FULL: Self = Self(100);

    /// The death that a tick's total `damage` causes, if any.
    #[inline]
    pub fn death(self, damage: u32) -> Option<Slain> {
        damage.checked_sub(self.0.into()).map(|overkill| Slain { overkill })
    }

    /// Takes a tick's totals, for a fighter that survives them.
    #[inline]
    pub fn after(self, damage: u32, healing: u32) -> Self {
        Self((u32::from(self.0) - damage + healing).min(Self::FULL.0.into()) as u16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mana(u16);

impl Mana {
    pub const FULL: Self = Self(200);

    /// What is left after paying for `spell`, if there is enough.
    #[inline]
    pub fn pay(self, spell: Spell) -> Option<Self> {
        let cost = match spell {
            Spell::Bolt(damage) => damage.amount / 2,
            Spell::Heal(amount) => amount,
            Spell::Envenom(_) => 30,
        };
        self.0.checked_sub(cost).map(Self)
    }
}

/// The ticks that are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poison(NonZeroU16);

impl Poison {
    pub const DAMAGE: Damage = Damage { element: Element::Venom, amount: 1 };

    #[inline]
    fn lasting(ticks: u16) -> Option<Self> {
        ticks.try_into().ok().map(Self)
    }

    /// The current poison loses a tick, and the tick's longest dose replaces it if that is longer.
    #[inline]
    pub fn next(current: Option<Self>, longest_dose: Option<Self>) -> Option<Self> {
        current.and_then(|poison| Self::lasting(poison.0.get() - 1)).max(longest_dose)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slain {
    overkill: u32,
}

impl Published for Health {
    const ID: u32 = 0;

    #[inline]
    fn bits(self) -> u32 {
        self.0.into()
    }
}

impl Published for Mana {
    const ID: u32 = 1;

    #[inline]
    fn bits(self) -> u32 {
        self.0.into()
    }
}

impl Published for Poison {
    const ID: u32 = 2;

    #[inline]
    fn bits(self) -> u32 {
        self.0.get().into()
    }
}

impl Published for Slain {
    const ID: u32 = 3;

    #[inline]
    fn bits(self) -> u32 {
        self.overkill
    }
}
