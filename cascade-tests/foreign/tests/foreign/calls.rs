//! Calls of the exported function with bytes that no bindings would send.

#![allow(unsafe_code)]

use std::{fs, ptr, slice, sync::LazyLock, thread};

#[repr(C)]
struct Reply(*const u8, usize);

unsafe extern "C" {
    fn zoo_cascade_call(
        fingerprint: u64,
        handle: u64,
        operation: u32,
        inputs: *const u8,
        inputs_length: usize,
        arguments: *const u8,
        arguments_length: usize,
        reply: *mut Reply,
    ) -> u32;
}

/// The source of the fingerprint, and of the numbers of types, operations and statuses.
static HEADER: LazyLock<String> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    zoo::LIBRARY.write_bindings(&folder).unwrap();
    fs::read_to_string(folder.path().join("C~/zoo.h")).unwrap()
});

static FINGERPRINT: LazyLock<u64> = LazyLock::new(|| fingerprint_in(&HEADER));
static OPERATIONS: LazyLock<Vec<&str>> = LazyLock::new(|| members("operation", "ZOO_DO_"));
static STATUSES: LazyLock<Vec<&str>> = LazyLock::new(|| members("status", "ZOO_"));

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

pub fn fingerprint_in(header: &str) -> u64 {
    u64::from_str_radix(between(header, "UINT64_C(0x", ")"), 16).unwrap()
}

fn members(name: &str, prefix: &str) -> Vec<&'static str> {
    let lines = between(&HEADER, &format!("typedef enum zoo_{name} {{\n"), "\n}").lines();
    lines.map(|line| between(line, prefix, ",")).collect()
}

fn operation(name: &str) -> u32 {
    OPERATIONS.iter().position(|&other| other == name).unwrap() as u32
}

fn number_of(function: &str) -> u32 {
    between(between(&HEADER, &format!("zoo_{function}("), "}"), "&sim->inputs, ", ")").parse().unwrap()
}

/// The status's name and the reply.
type Answer = (&'static str, Vec<u8>);

fn call_with(fingerprint: u64, handle: u64, operation: u32, inputs: &[u8], arguments: &[u8]) -> Answer {
    let (mut reply, [inputs, arguments]) =
        (Reply(ptr::null(), 0), [inputs, arguments].map(|it| (it.as_ptr(), it.len())));
    // SAFETY: the addresses are those of slices, and the reply is copied before the thread's next call.
    unsafe {
        let status =
            zoo_cascade_call(fingerprint, handle, operation, inputs.0, inputs.1, arguments.0, arguments.1, &mut reply);
        (STATUSES[status as usize], slice::from_raw_parts(reply.0, reply.1).to_vec())
    }
}

fn call(handle: u64, name: &str, inputs: &[u8], arguments: &[u8]) -> Answer {
    call_with(*FINGERPRINT, handle, operation(name), inputs, arguments)
}

fn number((status, reply): Answer) -> u64 {
    assert_eq!(status, "OK", "{}", String::from_utf8_lossy(&reply));
    u64::from_le_bytes(reply.try_into().unwrap())
}

fn create() -> u64 {
    number(call(0, "CREATE", &[], &1000_u32.to_le_bytes()))
}

/// An input on the global entity.
fn record(number: u32, value: &[u8]) -> Vec<u8> {
    [&number.to_le_bytes()[..], &(8 + value.len() as u32).to_le_bytes(), &[0; 8], value].concat()
}

#[track_caller]
fn assert_fails((status, text): Answer, expected: &str, part: &str) {
    let text = String::from_utf8(text).unwrap();
    assert!(status == expected && text.contains(part), "{status}: {text}");
}

#[test]
fn another_fingerprint_is_refused() {
    assert_fails(
        call_with(*FINGERPRINT ^ 1, 0, operation("CREATE"), &[], &[]),
        "OTHER_BUILD",
        "another build of `zoo`",
    );
}

#[test]
fn a_handle_stays_stale_after_others_are_made() {
    let freed = create();
    assert_eq!(call(freed, "FREE", &[], &[]).0, "OK");
    assert_ne!(create(), freed);
    for name in OPERATIONS.iter().filter(|&&name| name != "CREATE") {
        for handle in [freed, 0, u64::MAX] {
            assert_fails(call(handle, name, &[], &[]), "STALE_HANDLE", "freed");
        }
    }
}

#[test]
fn null_addresses_are_refused() {
    let (sim, tick, mut reply) = (create(), operation("TICK"), Reply(ptr::null(), 0));
    for (length, reply) in [(0, ptr::null_mut()), (1, &raw mut reply)] {
        // SAFETY: each address is null or a local's.
        let status = unsafe { zoo_cascade_call(*FINGERPRINT, sim, tick, ptr::null(), length, ptr::null(), 0, reply) };
        assert_eq!(STATUSES[status as usize], "BAD_VALUE");
    }
    assert_eq!(number(call(sim, "TICK_NUMBER", &[], &[])), 0);
}

#[test]
fn a_bad_input_is_named_and_the_others_are_kept() {
    let (cast, good) = (number_of("emit_Cast"), record(number_of("emit_HitFire"), &[3]));
    let expected = number(call(create(), "STATE_HASH", &good.repeat(2), &[]));
    let nested = [[0, 0, 0, 0, 1, 0, 0, 0].repeat(100_000), vec![1, 0, 0, 0]].concat();
    for (bad, reason) in [
        (record(number_of("emit_HitFire"), &[0]), "cannot read a `Hit<Fire>`: invalid value: integer `0`"),
        (record(number_of("emit_HitFire"), &[1, 1]), "bytes are left over"),
        (record(cast, &[9, 0, 0, 0]), "expected variant index 0 <= i < 4"),
        (record(cast, &[2, 0, 0, 0, 1, 7]), "7 is not a `bool`"),
        (record(cast, &[0, 0, 0, 0, 255, 255, 255, 255]), "the bytes end in the middle"),
        (record(cast, &nested), "nested more than 64 deep"),
        (record(9999, &[]), "no exported type has the number 9999"),
        (record(number_of("overwrite_Stance"), &[0; 4]), "`Stance` on #global: "),
    ] {
        let sim = create();
        let answer = call(sim, "TICK", &[&good[..], &bad, &good].concat(), &[]);
        assert_fails(answer.clone(), "INPUTS_REFUSED", "refused 1 of the inputs, and queued the rest:\n  input 2: ");
        assert_fails(answer, "INPUTS_REFUSED", reason);
        assert_eq!(number(call(sim, "STATE_HASH", &[], &[])), expected, "{reason}");
    }
}

#[test]
fn damaged_calls_never_panic() {
    let (sim, mut rng) = (create(), fastrand::Rng::with_seed(15));
    let (status, sample) = call(sim, "GET", &[], &[&number_of("overwrite_Sample").to_le_bytes()[..], &[0; 8]].concat());
    assert_eq!(status, "OK");
    let valid = record(number_of("emit_Compare"), &sample[1..]);
    let mut counts = [0, 0];
    for _ in 0..5000 {
        let mut bytes = valid.clone();
        for _ in 0..rng.u8(1..4) {
            bytes[rng.usize(..valid.len())] = if rng.bool() { rng.u8(..4) } else { rng.u8(..) };
        }
        bytes.truncate(if rng.u8(..8) == 0 { rng.usize(..valid.len()) } else { valid.len() });
        let (status, _) = call(sim, "TICK", &bytes, &[]);
        counts[["OK", "INPUTS_REFUSED"].iter().position(|&it| it == status).expect(status)] += 1;

        let any = rng.u32(operation("FORK") + 1..=OPERATIONS.len() as u32);
        let (status, text) = call_with(*FINGERPRINT, sim, any, &[], &bytes[..rng.usize(..=bytes.len().min(20))]);
        assert_ne!(status, "PANICKED", "{}", String::from_utf8_lossy(&text));
    }
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}

#[test]
fn threads_tick_their_own_simulations_and_a_shared_one() {
    let shared = create();
    let play = || {
        let own = create();
        for sim in [own, shared].repeat(100) {
            assert_eq!(call(sim, "TICK", &record(number_of("emit_Roll"), &[]), &[]).0, "OK");
        }
        assert_eq!(number(call(own, "TICK_NUMBER", &[], &[])), 100);
    };
    thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(play)));
    assert_eq!(number(call(shared, "TICK_NUMBER", &[], &[])), 300);
}
