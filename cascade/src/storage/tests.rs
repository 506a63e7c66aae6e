//! The containers against `std`'s, with heap values. CI runs these under valgrind too.

use std::{collections::BTreeMap, mem::MaybeUninit, panic, sync::Arc};

use super::{Owned, Rows, Shape, Sink, Table};
use crate::declare::{ByHash, Data};

#[crate::fact]
struct Counted {
    id: u8,
    alive: Arc<()>,
}

#[crate::fact]
#[repr(align(64))]
struct Aligned(u8);

#[crate::fact]
struct Unit;

const TEXT: &Shape = &Shape::of::<String, ByHash>(None);

fn with_owned<T: Data, R>(value: T, take: impl FnOnce(Owned<'_>) -> R) -> R {
    take(Owned::new(&mut MaybeUninit::uninit(), value, &T::INFO.shape))
}

#[test]
fn a_table_agrees_with_a_map_at_every_density() {
    for span in [1, 8, 300, 5_000, 1 << 30] {
        let (mut table, mut model) = (Table::new(TEXT), BTreeMap::new());
        let mut random = 1_u64;
        for step in 0..3_000 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let fresh = (random >> 33) as u32 % span;
            let key = model.range(fresh..).next().filter(|_| step % 3 == 0).map_or(fresh, |(&key, _)| key);
            if random >> 20 & 3 == 0 {
                assert_eq!(table.remove(key).map(Owned::into_typed::<String>), model.remove(&key));
            } else {
                let is_new = table.insert(key, Owned::new(&mut MaybeUninit::uninit(), step.to_string(), TEXT));
                assert_eq!(is_new, model.insert(key, step.to_string()).is_none());
            }
            assert_eq!(table.of::<String>().get(fresh), model.get(&fresh));
        }
        assert_eq!(table.len(), model.len());
        assert!(model.iter().all(|(&key, text)| table.of::<String>().get(key) == Some(text)));
        assert_eq!(table.of::<String>().get(u32::MAX), None);
    }
}

#[test]
fn a_value_is_dropped_once_wherever_it_has_been() {
    let (alive, shape) = (Arc::new(()), &Counted::INFO.shape);
    let (mut sink, mut rows, mut table) = (Sink::<u32>::new(shape), Rows::new(shape), Table::new(shape));
    for id in 0..100 {
        sink.of().push(u32::from(id), Counted { id, alive: alive.clone() });
    }
    rows.append(sink.rows());
    rows.retain(|key| key % 2 == 0, |key, value| _ = table.insert(key - 1, value));
    table.exchange(&mut rows, 0, |key| key);
    assert_eq!(rows.of::<Counted>().get(3).map(|counted| counted.id), Some(7));
    assert_eq!(table.of::<Counted>().get(6).map(|counted| counted.id), Some(6));

    rows.push_clone(0, table.get(6).unwrap());
    assert_eq!(Arc::strong_count(&alive), 102);
    drop(table.remove(6));
    rows.clear();
    assert_eq!(Arc::strong_count(&alive), 50);
    drop(table);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn empty_and_overaligned_values_are_stored() {
    let (mut units, mut aligned) = (Rows::new(&Unit::INFO.shape), Rows::new(&Aligned::INFO.shape));
    for byte in 0..50 {
        with_owned(Unit, |value| units.push((), value));
        with_owned(Aligned(byte), |value| aligned.push(byte, value));
    }
    assert!(units.value(49).same(units.value(0)));
    let last = aligned.of::<Aligned>().get(49).unwrap();
    assert_eq!((last.0, aligned.head(49), std::ptr::from_ref(last).addr() % 64), (49, 49, 0));
    assert_eq!(format!("{:?} {:?}", aligned.value(1), units.value(1)), "Aligned(1) Unit");
}

#[test]
fn the_wrong_type_is_a_panic() {
    let panics = |misuse: fn()| assert!(panic::catch_unwind(misuse).is_err());
    panics(|| _ = Rows::<u32>::new(TEXT).of::<u64>());
    panics(|| _ = Sink::<u32>::new(TEXT).of::<u64>());
    panics(|| _ = Table::new(TEXT).of::<u64>());
    panics(|| _ = with_owned(Unit, |value| Table::new(TEXT).insert(0, value)));
    panics(|| Rows::<u32>::new(TEXT).append(&mut Rows::new(&Unit::INFO.shape)));
}
