//! A file that is wrong is a clear error, and changes nothing.

use cascade::{Guardrails, SaveError, SaveFormat, prelude::*};
use serde_json::{Value, json};

use crate::{
    assert_says,
    files::{BINARY, JSON},
    game::*,
};

/// Loads each of `saves` into a running game, which must stay as it was.
#[track_caller]
fn refuse_all(saves: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<SaveError> {
    let mut sim = played(1, 5);
    let before = sim.save(SaveFormat::Binary).unwrap();
    let errors = saves.into_iter().map(|save| sim.load(save.as_ref()).unwrap_err()).collect();
    assert_eq!(sim.save(SaveFormat::Binary).unwrap(), before);
    errors
}

#[track_caller]
fn assert_refused(save: impl AsRef<[u8]>, reason: &str) {
    assert_says(Err::<(), _>(refuse_all([save]).remove(0)), &[reason]);
}

/// A frame with the right checksums, whatever `length` claims.
pub fn frame(length: u64, payload: &[u8]) -> Vec<u8> {
    [&length.to_le_bytes(), payload].map(|part| [part, &crc32fast::hash(part).to_le_bytes()].concat()).concat()
}

pub const HEADER: usize = 12;

#[test]
fn a_file_cut_at_any_byte_is_called_cut_off() {
    for save in [BINARY, JSON.trim_end().as_bytes()] {
        let errors = refuse_all((0..save.len()).map(|length| &save[..length]));
        assert!(errors.iter().all(|error| matches!(error, SaveError::CutOff)), "{errors:?}");
    }
}

#[test]
fn any_flipped_bit_after_the_header_is_called_corrupt() {
    let flipped = (HEADER * 8..BINARY.len() * 8).map(|bit| {
        let mut save = BINARY.to_vec();
        save[bit / 8] ^= 1 << (bit % 8);
        save
    });
    assert!(refuse_all(flipped).iter().all(|error| matches!(error, SaveError::Corrupt)));
}

#[test]
fn another_kind_of_file_is_called_so() {
    let utf16 = Vec::from_iter("\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes));
    for file in [&b"\x89PNG\r\n\x1a\n and so on"[..], b"hello", br#"{"name": "a package"}"#, b"[1]", &utf16] {
        assert_refused(file, "not a cascade save");
    }
    assert_refused([BINARY, b"!!"].concat(), "2 bytes follow its end");
}

#[test]
fn a_newer_format_is_refused_before_anything_else_is_read() {
    assert_refused([&BINARY[..8], &3_u32.to_le_bytes(), b"anything"].concat(), "format 3");
    assert_refused(r#"{"universe": [], "cascade_save": 3}"#, "format 3");
    assert_refused(JSON.replace(r#""cascade_save": 2"#, r#""cascade_save": 3"#), "format 3");
}

#[test]
fn a_huge_length_allocates_nothing() {
    assert_refused([&BINARY[..HEADER], &frame(u64::MAX, b"")].concat(), "cut off");
    // The tick, the seed, no types, and 2^62 entities.
    let payload = [0, 0, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x40];
    assert_refused([&BINARY[..HEADER], &frame(payload.len() as u64, &payload)].concat(), "invalid");
}

#[test]
fn each_contradiction_is_named() {
    let timer = "/timers/Explode/pending/0";
    let cases = [
        ("/entities/0", json!("#0v1"), "`entities` lacks #global"),
        ("/entities/1", json!("#2"), "slot 2 is listed twice"),
        ("/entities/1", json!("#4000000000"), "a slot below 4000000000"),
        ("/entities/1", json!("hero"), r#""hero" is not an entity"#),
        ("/entities/1", json!("#1v2147483648"), "is not an entity"),
        ("/free/0", json!("#3"), "#3 is in `free`"),
        ("/unpublished", json!(["#3"]), "#3 is in `unpublished`, but not in `entities`"),
        ("/unpublished", json!(["#1", "#1"]), "#1 is in `unpublished` twice"),
        ("/relevances", json!({"#9": "Dormant"}), "#9 is in `relevances`"),
        ("/outputs/Badge", json!({"#1": 5, "#2": 5}), "is unique, and both #1 and #2 have it"),
        ("/outputs/Badge", json!({"#1v1": 5}), "#1v1 has `Badge`, but is not in `entities`"),
        ("/outputs/Badge", json!({"#1": 5, "#1v0": 6}), "#1 has `Badge` twice"),
        ("/outputs/Badge/#1", json!(-1), "`Badge` does not fit version 1 of its type: on #1, invalid value"),
        ("/outputs", json!({"Gold": {}}), "`Gold` is not in `types`"),
        ("/outputs", json!({"Explode": {}}), "the game has it as a fact"),
        ("/timers", json!({"Badge": {"set": 0, "pending": []}}), "the game has it as an output"),
        ("/timers/Explode/set", json!(2), "more timers of `Explode`"),
        (&format!("{timer}/number"), json!(1), "needs a `number` of its own"),
        (&format!("{timer}/sequence"), json!(1), "needs a `sequence` of its own"),
        ("/queue/0/waits", json!("reaction"), "`Act` is queued as a reaction"),
        ("/tick", json!(u64::MAX), "below 2^63"),
    ];
    for (path, value, reason) in cases {
        let mut save: Value = serde_json::from_str(JSON).unwrap();
        *save["world"].pointer_mut(path).unwrap() = value;
        assert_refused(save.to_string(), reason);
    }
    assert_refused(JSON.replace(r#""seed""#, r#""sead""#), "unknown field `sead`");
}

#[test]
fn a_save_beyond_a_guardrail_is_refused() {
    let mut sim = new_game(0);
    for _ in 0..2 {
        let entity = sim.spawn(());
        sim.emit(entity, Heal(1));
        sim.after(9, entity, Heal(1));
    }
    let save = sim.save(SaveFormat::Binary).unwrap();
    let load = |guardrails| Simulation::builder(Game).guardrails(guardrails).build().unwrap().load(&save);
    let enough = Guardrails { entities: 2, timers: 2, queued_inputs: 2, ..Guardrails::default() };
    load(enough).unwrap();
    assert_says(load(Guardrails { entities: 1, ..enough }), &["`entities`"]);
    assert_says(load(Guardrails { timers: 1, ..enough }), &["`timers`"]);
    assert_says(load(Guardrails { queued_inputs: 1, ..enough }), &["`queued_inputs`"]);
}
