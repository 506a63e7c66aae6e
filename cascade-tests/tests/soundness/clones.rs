//! Each value that the engine drops was made by the game, or by the type's own `Clone`.

use std::{
    cell::Cell,
    marker::PhantomData,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use cascade::prelude::*;
use cascade_tests::simulation;

thread_local!(static HANDLES: Cell<i32> = const { Cell::new(0) });

fn open(id: u32) -> u32 {
    HANDLES.set(HANDLES.get() + 1);
    id
}

#[output]
struct Texture(u32);

#[output]
enum Sound {
    Playing(u32),
}

#[fact(set)]
struct Swap(u32);

#[event]
struct Swapped<Of: Named + Send + Sync>(u32, PhantomData<Of>);

macro_rules! counted {
    ($([$($generics:tt)*] $type:ty: $pattern:pat => $clone:expr;)*) => {$(
        impl<$($generics)*> Clone for $type {
            fn clone(&self) -> Self {
                let $pattern = *self;
                $clone
            }
        }

        impl<$($generics)*> Drop for $type {
            fn drop(&mut self) {
                HANDLES.set(HANDLES.get() - 1);
            }
        }
    )*};
}

counted! {
    [] Texture: Self(id) => Self(open(id));
    [] Sound: Self::Playing(id) => Self::Playing(open(id));
    [] Swap: Self(id) => Self(open(id));
    [Of: Named + Send + Sync] Swapped<Of>: Self(id, _) => Self(open(id), PhantomData);
}

#[test]
fn a_struct_an_enum_and_a_generic_type_are_cloned_by_their_own_clone() {
    #[committer]
    fn paint(swap: &Swap) -> Texture {
        Texture(open(swap.0))
    }

    #[committer(on = Swap)]
    fn play(sound: &mut Sound, swap: &Swap) {
        *sound = Sound::Playing(open(swap.0));
    }

    #[reducer(on = Mutation<Texture>)]
    fn announce(wall: Entity, out: Publish<Swapped<u8>>) {
        out.publish(wall, Swapped(open(0), PhantomData));
    }

    let mut sim = simulation!(paint, play, announce);
    let views = (sim.subscribe::<Texture>(), sim.subscribe::<Sound>(), sim.subscribe_events::<Swapped<u8>>());
    let wall = sim.spawn((Texture(open(1)), Sound::Playing(open(1))));
    sim.after(9, wall, Swap(open(9)));
    let start = sim.snapshot().unwrap();
    for id in 2..5 {
        sim.emit(wall, Swap(open(id)));
        sim.tick().unwrap();
    }
    assert_eq!(sim.get::<Texture>(wall).unwrap().0, 4);
    sim.restore(&start).unwrap();
    drop((sim, views, start));
    assert_eq!(HANDLES.get(), 0);
}

#[test]
fn a_derived_clone_is_enough_for_a_type_with_drop() {
    #[output]
    #[derive(Clone)]
    struct Shared<Of: Named + Send + Sync>(Arc<()>, PhantomData<Of>);

    impl<Of: Named + Send + Sync> Drop for Shared<Of> {
        fn drop(&mut self) {}
    }

    let (mut sim, count) = (simulation!(Shared<u8>), Arc::new(()));
    let view = sim.subscribe::<Shared<u8>>();
    sim.spawn(Shared::<u8>(count.clone(), PhantomData));
    sim.tick().unwrap();
    assert_eq!(Arc::strong_count(&count), 3);
    drop((sim, view));
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn a_clone_that_panics_half_way_leaks_no_field() {
    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Unique;

    impl Clone for Unique {
        fn clone(&self) -> Self {
            panic!("there is only one")
        }
    }

    #[output]
    struct Relic(Arc<()>, Unique, Arc<()>);

    let (mut sim, count) = (simulation!(Relic), Arc::new(()));
    sim.spawn(Relic(count.clone(), Unique, count.clone()));
    sim.tick().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| drop(sim.subscribe_from_state::<Relic>()))).is_err());
    assert_eq!(Arc::strong_count(&count), 3);
}
