//! Two ships shoot at each other. Nothing here knows of the network.

use cascade::prelude::*;

cascade::register!(steer, shoot, fly, fade, hit, sail, wound);

// The bits of `Buttons`.
pub const UP: u8 = 1;
pub const DOWN: u8 = 2;
pub const FIRE: u8 = 4;

const HEIGHT: i32 = 5;
pub const WIDTH: i32 = 6;

#[fact]
pub struct Buttons(pub u8);

#[fact]
struct Step([i32; 2]);

#[fact]
struct Fade;

#[fact]
struct Damage(u32);

#[output]
pub struct Position(#[index] pub [i32; 2]);

#[output]
pub struct Ship {
    pub facing: i32,
}

#[output]
pub struct Bullet([i32; 2]);

#[output]
pub struct Wounds(pub u32);

#[reducer(on = Buttons)]
fn steer(buttons: &Buttons) -> Step {
    Step([0, i32::from(buttons.0 & DOWN != 0) - i32::from(buttons.0 & UP != 0)])
}

#[reducer(on = Buttons)]
fn shoot(
    buttons: &Buttons,
    ship: &Ship,
    &Position([x, y]): &Position,
    mut rng: Rng,
    bullets: Spawn<(Position, Bullet)>,
    later: Later<Fade>,
) {
    if buttons.0 & FIRE != 0 {
        let bullet = bullets.spawn((Position([x + ship.facing, y]), Bullet([ship.facing, rng.below(3) as i32 - 1])));
        later.after(4 + rng.below(5), bullet, Fade);
    }
}

#[reducer(each_tick)]
fn fly(bullet: &Bullet) -> Step {
    Step(bullet.0)
}

#[reducer(on = Fade)]
fn fade() -> Destroy {
    Destroy
}

#[reducer(each_tick)]
fn hit(_: &Ship, at: &Position, state: State, mut rng: Rng, destroy: Emit<Destroy>) -> Damage {
    let mut damage = 0;
    for bullet in state.index(Position::BY_VALUE).get(&at.0).filter(|&other| state.has::<Bullet>(other)) {
        destroy.emit(bullet, Destroy);
        damage += 1 + rng.below(6);
    }
    Damage(damage)
}

#[committer]
fn sail(&Position([x, y]): &Position, &Step([dx, dy]): &Step) -> Position {
    Position([x + dx, (y + dy).rem_euclid(HEIGHT)])
}

#[committer]
fn wound(wounds: &Wounds, damage: &Damage) -> Wounds {
    Wounds(wounds.0 + damage.0)
}
