//! An inspector that is given another game panics at the caller's line. This is a program of its own, since it sets the
//! panic hook.

use std::{
    io::Cursor,
    panic::{self, AssertUnwindSafe},
    sync::mpsc,
};

use cascade::{Inspector, prelude::*};

#[output]
struct Mana;

#[cascade::schema()]
struct Game;

#[cascade::schema(Mana)]
struct Sequel;

type Call<'a> = &'a dyn Fn(&mut Inspector, &mut Simulation);

#[test]
fn another_schema_is_reported_where_the_host_calls() {
    let (result, file) = (Simulation::new(Sequel).tick(), Cursor::new([0_u8; 0]));
    let calls: [(u32, Call<'_>); _] = [
        (line!(), &|page, sim| page.record(sim, &result, "")),
        (line!(), &|page, sim| page.record_last(sim, "")),
        (line!(), &|page, sim| _ = page.add_recording(sim, file.clone(), .., |_, _| {})),
        (line!(), &|page, sim| _ = page.add_difference(sim, [file.clone(), file.clone()], 0, |_, _| {})),
    ];
    let (sender, places) = mpsc::channel();
    panic::set_hook(Box::new(move |info| _ = sender.send(info.location().map(|at| (at.file().to_owned(), at.line())))));
    for (_, call) in calls {
        let mut page = Inspector::new("", &mut Simulation::new(Game));
        _ = panic::catch_unwind(AssertUnwindSafe(|| call(&mut page, &mut Simulation::new(Sequel))));
    }
    drop(panic::take_hook());
    assert_eq!(Vec::from_iter(places), calls.map(|(line, _)| Some((file!().to_owned(), line))));
}
