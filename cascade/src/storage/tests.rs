//! Checks the containers against `std`'s, with heap values. CI runs these tests under valgrind too.

use std::{collections::BTreeMap, hash::Hasher, mem::MaybeUninit, panic, sync::Arc};

use super::{
    Bin, Block, Borrowed, Field, Heads, Lists, Owned, Position, Positions, Rows, Shape, Shared, Sink, Slice, Table,
    TableRef, Word,
};
use crate::{
    base::{ByHash, ValueHasher},
    schema::Data,
};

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

#[crate::fact]
struct Byte(u8);

#[crate::fact]
struct Letter {
    text: String,
    #[priority]
    urgency: i8,
}

const TEXT: &Shape = &Shape::of::<String, ByHash>();

fn with_owned<T: Data, R>(value: T, take: impl FnOnce(Owned<'_>) -> R) -> R {
    take(Owned::new(&mut MaybeUninit::uninit(), value, &T::INFO.shape))
}

fn with_text<R>(text: impl ToString, take: impl FnOnce(Owned<'_>) -> R) -> R {
    take(Owned::new(&mut MaybeUninit::uninit(), text.to_string(), TEXT))
}

/// Rows with each number as the head, and its text as the value.
fn texts(numbers: impl IntoIterator<Item = u32>) -> Rows<u32> {
    let mut sink = Sink::new(TEXT);
    numbers.into_iter().for_each(|number| with_text(number, |text| sink.push(number, text)));
    std::mem::replace(sink.rows(), Rows::new(TEXT))
}

fn contents(rows: &Rows<u32>) -> String {
    Vec::from_iter(rows.iter().map(|(head, value)| format!("{head}:{}", value.duplicate::<String>()))).join(" ")
}

fn hash(write: impl FnOnce(&mut ValueHasher)) -> u64 {
    let mut hasher = ValueHasher::new();
    write(&mut hasher);
    hasher.finish()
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
                let is_new = with_text(step, |text| table.insert(key, text));
                assert_eq!(is_new, model.insert(key, step.to_string()).is_none());
            }
            assert_eq!(table.of::<String>().get(fresh), model.get(&fresh));
        }
        assert_eq!(table.len(), model.len());
        assert!(model.iter().all(|(&key, text)| table.of::<String>().get(key) == Some(text)));
        assert_eq!(table.of::<String>().get(u32::MAX), None);
    }
}

/// Sets of keys that give an empty table, arrays of several sizes, and hash tables of several sizes.
fn key_sets() -> Vec<Vec<u32>> {
    let spread = |count: u32, step: u32, first: u32| Vec::from_iter((0..count).map(|key| first + key * step));
    let shapes = [(0, 1, 0), (3, 2, 0), (5, 1, 1), (150, 1, 40), (2, 99_999, 1), (3, 99_999, 1), (40, 77_777, 5)];
    shapes.map(|(count, step, first)| spread(count, step, first)).into()
}

#[test]
fn a_table_of_any_form_is_cloned_over_any_other() {
    let filled = |keys: &[u32], tag: &str| {
        let mut table = Table::new(TEXT);
        keys.iter().for_each(|&key| _ = with_text(format!("{tag}{key}"), |text| table.insert(key, text)));
        table
    };
    for (ours, theirs) in
        key_sets().into_iter().flat_map(|ours| key_sets().into_iter().map(move |it| (ours.clone(), it)))
    {
        let (mut table, source) = (filled(&ours, "old"), filled(&theirs, "new"));
        table.clone_from(&source);
        for mut table in [table, source.clone()] {
            assert!(with_text("more", |text| table.insert(1_000, text)));
            assert_eq!(table.len(), theirs.len() + 1);
            for &key in ours.iter().chain(&theirs) {
                assert_eq!(table.of::<String>().get(key).cloned(), theirs.contains(&key).then(|| format!("new{key}")));
            }
            table.clear();
            assert!(table.is_empty() && theirs.iter().all(|&key| !table.contains(key)));
        }
    }
}

/// Cloning it panics if it holds `true`.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Fuse(Box<bool>);

impl Clone for Fuse {
    fn clone(&self) -> Self {
        if *self.0 { panic::resume_unwind(Box::new(())) } else { Self(self.0.clone()) }
    }
}

#[crate::fact]
struct Fused(Fuse);

#[test]
fn a_table_stays_valid_if_a_clone_panics() {
    let filled = |keys: &[u32], is_lit: bool| {
        let mut table = Table::new(&Fused::INFO.shape);
        for key in keys {
            let fuse = Fuse(Box::new(is_lit && Some(key) == keys.last()));
            with_owned(Fused(fuse), |value| table.insert(*key, value));
        }
        table
    };
    for ours in key_sets() {
        for theirs in &key_sets()[1..] {
            let (mut table, lit) = (filled(&ours, false), filled(theirs, true));
            assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| table.clone_from(&lit))).is_err());
            table.clone_from(&filled(theirs, false));
            assert!(table.len() == theirs.len() && theirs.iter().all(|&key| table.contains(key)));
        }
    }
}

#[test]
fn a_shared_slice_outlives_its_first_owner() {
    let clone = Shared::from(vec!["a".to_owned(), "b".to_owned()]).clone();
    assert_eq!((clone.concat(), Shared::borrowed(&[1, 2]).len()), ("ab".to_owned(), 2));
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
fn a_dense_table_is_read_by_the_block_and_changed_in_place() {
    let mut table = Table::new(TEXT);
    (0..128).filter(|&key| key != 72).for_each(|key| _ = with_text(key, |text| table.insert(key, text)));
    table.get_mut::<String>(127).unwrap().push('!');
    assert_eq!(table.get_mut::<String>(128 + 127), None);

    let [full, holed, beyond] = [0, 1, u32::MAX].map(|block| table.of::<String>().block(block).unwrap());
    assert_eq!([full, holed, beyond].map(Block::present), [u64::MAX, !(1 << 8), 0]);
    assert_eq!(full.full(), Some(&std::array::from_fn(|key| key.to_string())));
    assert_eq!([0, 8, 63].map(|position| holed.get(position).map(String::as_str)), [Some("64"), None, Some("127!")]);
    assert!(holed.full().is_none() && beyond.get(0).is_none());
    assert!(Position::all().map(|position| full.at(position)).eq(full.full().unwrap()));
    assert!(Positions::of(1 << 63 | 1).map(|position| holed.at(position)).eq(["64", "127!"]));
    let first_of_all = Position::all().next().unwrap();
    assert!(panic::catch_unwind(|| holed.at(first_of_all)).is_err());
    with_text("far", |text| table.insert(1 << 20, text));
    assert!(table.of::<String>().block(0).is_none());
}

#[test]
fn both_forms_of_table_exchange_only_the_keys_that_they_have() {
    for step in [1, 100_000] {
        let (mut table, mut rows) = (Table::new(TEXT), texts([0, step, 2 * step]));
        (0..3).for_each(|key| _ = with_text("old", |text| table.insert(key * step, text)));
        assert_eq!(table.of::<String>().block(0).is_some(), step == 1);
        table.exchange(&mut rows, 1, |key| key);
        assert_eq!(contents(&rows), format!("0:0 {step}:old {}:old", 2 * step));
        assert_eq!([0, step].map(|key| table.get(key).unwrap().duplicate::<String>()), ["old", &step.to_string()]);
        for absent in [3, 64, u32::MAX] {
            let exchange = panic::AssertUnwindSafe(|| table.exchange(&mut texts([absent]), 0, |key| key));
            assert!(panic::catch_unwind(exchange).is_err());
        }
    }
}

#[test]
fn both_forms_of_table_hold_empty_and_overaligned_values() {
    for step in [1, 100_000] {
        let (mut units, mut aligned) = (Table::new(&Unit::INFO.shape), Table::new(&Aligned::INFO.shape));
        for byte in 0..70 {
            with_owned(Unit, |value| units.insert(u32::from(byte) * step, value));
            with_owned(Aligned(byte), |value| aligned.insert(u32::from(byte) * step, value));
        }
        assert!(units.remove(step).is_some());
        assert_eq!([0, 1, 69, 70].map(|key| units.of::<Unit>().get(key * step).is_some()), [true, false, true, false]);
        let last = aligned.of::<Aligned>().get(69 * step).unwrap();
        assert_eq!((last.0, std::ptr::from_ref(last).addr() % 64), (69, 0));
    }
}

#[test]
fn rows_are_cloned_popped_swapped_and_truncated() {
    // Four rows fill the capacity, so `duplicate` has to grow it.
    let (mut rows, mut other) = (texts(0..4), texts(10..19));
    assert_eq!(rows.duplicate(1).into_typed::<String>(), "1");
    drop(rows.duplicate(3));
    assert_eq!(rows.pop().map(|(head, text)| (head, text.into_typed::<String>())), Some((3, "3".into())));
    rows.set_head(0, 7);

    rows.swap(&mut other);
    rows.truncate(2);
    rows.truncate(5);
    assert_eq!((contents(&rows), contents(&other)), ("10:10 11:11".into(), "7:0 1:1 2:2".into()));
    while other.pop().is_some() {}
    assert!(other.is_empty());
}

#[test]
fn a_view_ends_where_its_rows_do() {
    let rows = texts(0..4);
    assert_eq!(rows.slice(2..4).of::<String>().row(1), (&3, &"3".to_owned()));
    assert!([(2, 2), (4, 0), (9, 0)].iter().all(|&(from, row)| rows.slice(from..4).of::<String>().get(row).is_none()));
    for heads in [rows.heads(), Heads::from(&[0, 1, 2, 3][..])] {
        assert!(heads.skip(1).take(2).iter().eq([1, 2]));
        assert_eq!([3, 4].map(|row| heads.take(9).try_get(row)), [Some(3), None]);
    }
}

#[test]
fn a_slice_has_those_of_its_rows_that_exist() {
    let rows = texts(0..4);
    let heads = |start, end| Vec::from_iter(rows.slice(start..end).of::<String>().heads().iter());
    assert_eq!([heads(1, 3), heads(2, 9), heads(3, 1), heads(9, usize::MAX)], [vec![1, 2], vec![2, 3], vec![], vec![]]);
    assert_eq!([1, 2].map(|row| rows.slice(1..3).of::<String>().get(row).cloned()), [Some("2".into()), None]);
    assert!(Slice::<u32>::without_values(&[1]).of::<u64>().get(0).is_none());
}

#[test]
fn flags_remove_any_of_the_last_rows_and_offer_the_early_ones() {
    for (pattern, offered) in (0..16).flat_map(|pattern| [0, 2, 4, usize::MAX].map(|offered| (pattern, offered))) {
        let is_kept = |row: u32| row < 2 || pattern >> (row - 2) & 1 == 1;
        let keep = Vec::from_iter((2..6).map(is_kept));
        let expected = Vec::from_iter((0..6).filter(|&row| !is_kept(row) && (row as usize) < offered));

        let (mut rows, mut taken) = (texts(0..6), Rows::new(TEXT));
        rows.retain_flagged(&keep, offered, |head, text| taken.push(head, text));
        assert_eq!(contents(&rows), contents(&texts((0..6).filter(|&row| is_kept(row)))));
        assert_eq!(contents(&taken), contents(&texts(expected.clone())));

        // Without a destructor, the rows that are not offered are not visited.
        let (mut bytes, mut taken) = (Rows::new(&Byte::INFO.shape), Vec::new());
        (0..6).for_each(|byte| bytes.of_mut().push(u32::from(byte), Byte(byte)));
        bytes.retain_flagged(&keep, offered, |_, byte| taken.push(u32::from(byte.into_typed::<Byte>().0)));
        let left = (0..bytes.len()).map(|row| u32::from(bytes.of::<Byte>().row(row).1.0));
        assert!(left.eq((0..6).filter(|&row| is_kept(row))) && taken == expected);
    }
    assert!(panic::catch_unwind(|| texts(0..1).retain_flagged(&[true; 2], 0, |_, _| {})).is_err());
}

#[test]
fn a_sort_is_stable_and_moves_each_value_with_its_head() {
    let mut rows = texts([31, 12, 21, 10, 32, 20]);
    rows.sort_by_key(|head| head / 10);
    assert_eq!(contents(&rows), "12:12 10:10 21:21 20:20 31:31 32:32");
    let sort = panic::AssertUnwindSafe(|| rows.sort_by_key(|head| assert_ne!(head, 20)));
    assert!(panic::catch_unwind(sort).is_err() && rows.len() == 6);
    texts([]).sort_by_key(|head| head);
}

#[test]
fn an_exclusive_view_agrees_with_a_vector() {
    let (mut rows, mut model) = (Rows::<u32>::new(TEXT), Vec::<(u32, String)>::new());
    let mut view = rows.of_mut::<String>();
    for step in 0..200 {
        let row = step as usize * 7 % model.len().max(1);
        match step % 5 {
            4 => [view.row(row).1, &mut model[row].1].into_iter().for_each(|text: &mut String| text.push('!')),
            _ => {
                view.push(step, step.to_string());
                model.push((step, step.to_string()));
            }
        }
    }
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| _ = view.row(model.len()))).is_err());
    assert_eq!(Vec::from_iter(rows.iter().map(|(head, text)| (head, text.duplicate::<String>()))), model);
}

#[test]
fn an_exclusive_view_holds_empty_and_overaligned_values() {
    let (mut units, mut aligned) = (Rows::new(&Unit::INFO.shape), Rows::new(&Aligned::INFO.shape));
    for byte in 0..20 {
        units.of_mut().push((), Unit);
        aligned.of_mut().push(byte, Aligned(byte));
    }
    let mut view = aligned.of_mut::<Aligned>();
    let (head, value) = view.row(3);
    assert_eq!((units.len(), head, value.0, std::ptr::from_ref(value).addr() % 64), (20, 3, 3, 0));
}

#[test]
fn a_sealed_list_is_read_while_another_grows() {
    let mut lists = Lists::<u32>::new([TEXT; 2].into_iter());
    lists.get_mut(0).append(&mut texts(0..40));
    assert_eq!(lists.seal(0), 40);

    let (sealed, sinks) = lists.split();
    let (read, written) = (sealed.get(0).unwrap().of::<String>(), sinks.of::<String>(1));
    (0..read.len()).map(|row| read.row(row)).for_each(|(&head, text)| written.push(head, text.clone()));
    assert!(sealed.get(1).is_none());
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| _ = sinks.of::<String>(0))).is_err());
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| _ = sinks.window::<String>(0, 1))).is_err());
    assert_eq!(contents(lists.get(1)), contents(&texts(0..40)));

    lists.clear(0);
    assert!(lists.get(0).is_empty() && lists.split().0.get(0).is_none());
}

#[test]
fn only_different_lists_that_exist_are_lent() {
    let mut lists = Lists::<u32>::new([TEXT; 2].into_iter());
    lists.get_mut(1).append(&mut texts(0..2));
    let [first, second] = lists.pair_mut([0, 1]);
    first.swap(second);
    assert_eq!([0, 1].map(|list| contents(lists.get(list))), ["0:0 1:1", ""]);
    for pair in [[1, 1], [0, 2]] {
        assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| _ = lists.pair_mut(pair))).is_err());
    }
}

#[test]
fn a_window_takes_its_rows_and_keeps_other_writers_out() {
    let mut sink = Sink::new(TEXT);
    with_text(0, |text| sink.push(0, text));
    let mut window = sink.window::<String>(2);
    window.push(1, "1".into());
    window.push_if(false, 9, String::new());
    window.push_if(true, 2, "2".into());
    let panics = |work: &mut dyn FnMut()| assert!(panic::catch_unwind(panic::AssertUnwindSafe(work)).is_err());
    panics(&mut || window.push(3, "3".into()));
    panics(&mut || with_text(3, |text| sink.push(3, text)));
    panics(&mut || _ = sink.window::<String>(1));
    drop(window);
    assert_eq!(contents(sink.rows()), "0:0 1:1 2:2");
}

#[test]
fn merged_rows_are_in_order() {
    let (mut rows, mut other) = (texts([1, 4, 5]), texts([0, 2, 3, 6]));
    rows.merge(&mut other, |head| head);
    assert_eq!([contents(&rows), contents(&other)], [contents(&texts(0..7)), String::new()]);
}

#[test]
fn a_cursor_writes_only_an_exclusive_table() {
    let mut table = Table::new(TEXT);
    with_text("old", |text| table.insert(3, text));
    let exchange = |table: TableRef<'_>| {
        let mut cursor = table.cursor::<String>();
        assert!(cursor.seek(4).is_none() && cursor.seek(3).is_some_and(|text| text == "old"));
        cursor.exchange("new".into())
    };
    assert_eq!(exchange(TableRef::Shared(&table)), "new");
    assert_eq!(exchange(TableRef::Exclusive(&mut table)), "old");
    assert_eq!(table.of::<String>().get(3).unwrap(), "new");
}

#[test]
fn a_word_is_never_written_past_the_last_cell() {
    // A cell has 9 bytes, so 7 of each word land in the next.
    let (mut lists, mut refused) = (Lists::<[u8; 8]>::new([&Byte::INFO.shape].into_iter()), Vec::new());
    let info = Byte::INFO;
    lists.route(info, 0);
    for byte in 0..20 {
        if let Err(word) = lists.try_push::<_, true>([byte; 8], Word::new(Byte(byte), info)) {
            word.with_owned(|value| lists.get_mut(0).push([byte; 8], value));
            refused.push(byte);
        }
    }
    assert_eq!(refused, [0, 3, 4, 7, 8, 15, 16]);
    assert!(lists.try_push::<_, true>([0; 8], Word::new(Unit, Unit::INFO)).is_err());
    assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| lists.route(Unit::INFO, 0))).is_err());
    let rows = lists.get(0);
    let written = (0..rows.len()).map(|row| rows.of::<Byte>().row(row)).map(|(&head, value)| (head, value.0));
    assert!(written.eq((0..20).map(|byte| ([byte; 8], byte))));
}

#[test]
fn a_struct_has_the_operations_of_its_fields() {
    let [one, other] = ["one", "other"].map(|text| Letter { text: text.into(), urgency: -2 });
    let [one, other] = [&one, &other].map(|letter| Borrowed::new(letter, &Letter::INFO.shape));
    let clone: Letter = one.duplicate();
    let clone = Borrowed::new(&clone, one.shape());
    let hashes = [one, clone, other].map(|letter| hash(|hasher| letter.hash(hasher)));

    assert!(one.same(clone) && !one.same(other) && !one.same(Borrowed::new(&Unit, &Unit::INFO.shape)));
    assert!(hashes[0] == hashes[1] && hashes[0] != hashes[2]);
    assert_eq!((clone.priority(), format!("{clone:?}")), (-2, r#"Letter { text: "one", urgency: -2 }"#.into()));
    assert!(clone.downcast::<Letter>().is_some_and(|letter| letter.text == "one") && one.downcast::<Unit>().is_none());
}

#[test]
fn a_field_has_the_operations_of_its_type() {
    let (field, text) = (|| Field::<String>::of(ByHash), "text".to_owned());
    let (clone, erased) = (field().duplicate(&text), Borrowed::new(&text, TEXT));
    assert!(field().same(&text, &clone) && erased.same(Borrowed::new(&clone, TEXT)));
    assert_eq!(hash(|hasher| field().hash(&clone, hasher)), hash(|hasher| erased.hash(hasher)));
    assert_eq!(format!("{:?} {erased:?}", field().debug(&clone)), r#""text" "text""#);
}

#[test]
fn advice_to_the_machine_changes_nothing() {
    let (mut rows, mut table) = (texts(0..2), Table::new(TEXT));
    // Enough for huge pages, twice.
    [1 << 17, 1 << 18].into_iter().for_each(|more| rows.reserve(more));
    with_text("kept", |text| table.insert(0, text));
    table.prefetch([0, u32::MAX].into_iter());
    assert_eq!((contents(&rows), table.of::<String>().get(0)), ("0:0 1:1".into(), Some(&"kept".into())));
}

#[test]
fn the_wrong_type_is_a_panic() {
    let panics = |misuse: fn()| assert!(panic::catch_unwind(misuse).is_err());
    panics(|| _ = Rows::<u32>::new(TEXT).of::<u64>());
    panics(|| _ = Rows::<u32>::new(TEXT).of_mut::<u64>());
    panics(|| _ = texts(0..1).slice(0..1).of::<u64>());
    panics(|| _ = Sink::<u32>::new(TEXT).of::<u64>());
    panics(|| _ = Table::new(TEXT).of::<u64>());
    panics(|| _ = with_owned(Unit, |value| Table::new(TEXT).insert(0, value)));
    panics(|| Rows::<u32>::new(TEXT).append(&mut Rows::new(&Unit::INFO.shape)));
    panics(|| texts(0..1).swap(&mut Rows::new(&Unit::INFO.shape)));
    panics(|| texts(0..1).push_clone(0, Borrowed::new(&Unit, &Unit::INFO.shape)));
    panics(|| Table::new(&Unit::INFO.shape).exchange(&mut texts(0..0), 0, |key| key));
    panics(|| _ = Table::new(TEXT).get_mut::<u64>(0));
    panics(|| with_owned(Unit, |value| Sink::new(TEXT).push(0, value)));
    panics(|| _ = with_text("text", |text| text.into_typed::<u64>()));
    panics(|| _ = texts(0..1).value(0).duplicate::<u64>());
    panics(|| _ = Borrowed::new(&0_u64, TEXT));
    panics(|| _ = Word::new(Unit, Byte::INFO));
}

#[test]
fn a_bin_gives_each_value_once_in_any_order_and_drops_the_rest() {
    let (alive, mut rng) = (Arc::new(()), crate::Rng::new(1));
    let (mut bin, mut held) = (Bin::new(&Counted::INFO.shape), BTreeMap::new());
    for id in 0..=u8::MAX {
        let value = Counted { id, alive: alive.clone() };
        let row = if rng.chance(0.5) {
            bin.of().push(value)
        } else {
            bin.push_clone(Borrowed::new(&value, &Counted::INFO.shape))
        };
        assert_eq!(row, held.last_key_value().map_or(0, |(last, _)| last + 1), "empty rows at the end are used again");
        held.insert(row, id);
        for _ in 0..rng.below(5) / 2 {
            let Some(&&row) = rng.pick(&Vec::from_iter(held.keys())) else { break };
            assert_eq!(Some(bin.take(row).into_typed::<Counted>().id), held.remove(&row));
        }
        if id == 100 {
            bin.clear();
            held.clear();
        }
    }
    assert_eq!((Arc::strong_count(&alive) - 1, held.is_empty()), (held.len(), false));
    drop(bin);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn a_bin_moves_the_picked_values_and_refuses_a_wrong_row_or_type() {
    let (mut bin, mut rows) = (Bin::new(TEXT), texts(1..=1));
    ["a", "b", "c", "d"].into_iter().for_each(|text| _ = bin.of().push(text.to_owned()));
    let mut picks = [Some((&7, 2)), Some((&8, 0)), None, Some((&9, 1))];
    assert_eq!(bin.move_while(&mut rows, &mut picks, |pick| *pick), 2);
    assert_eq!(contents(&rows), "1:1 7:c 8:a");

    let mut try_move = |to: &mut Rows<_>, row| {
        panic::catch_unwind(panic::AssertUnwindSafe(|| bin.move_while(to, &mut [()], |()| Some((&9, row))))).is_ok()
    };
    assert!(!try_move(&mut Rows::new(&Byte::INFO.shape), 1));
    assert_eq!([2, 4, 3].map(|row| try_move(&mut rows, row)), [false, false, true]);
    assert_eq!(contents(&rows), "1:1 7:c 8:a 9:d");
    assert_eq!(bin.of().push("e".to_owned()), 2, "empty rows at the end are used again");
}

#[test]
fn a_bin_refuses_a_row_without_a_value() {
    let mut bin = Bin::new(TEXT);
    let rows = ["a", "b", "c"].map(|text| bin.of().push(text.to_owned()));
    assert_eq!([0, 2].map(|row| bin.take(rows[row]).into_typed::<String>()), ["a", "c"]);
    for row in [rows[0], rows[2], 9] {
        assert!(panic::catch_unwind(panic::AssertUnwindSafe(|| drop(bin.take(row)))).is_err());
    }
    assert_eq!(bin.take(rows[1]).into_typed::<String>(), "b");
}

#[test]
fn an_exchange_swaps_one_value_and_checks_its_row_and_type() {
    let mut rows = texts(1..=3);
    let mut exchange = |row: usize, mut value: Owned<'_>| {
        panic::catch_unwind(panic::AssertUnwindSafe(|| rows.exchange(row, &mut value))).ok()?;
        Some(value.into_typed::<String>())
    };
    assert_eq!(with_text("new", |text| exchange(1, text)).as_deref(), Some("2"));
    assert_eq!(with_text("late", |text| exchange(3, text)), None);
    assert_eq!(with_owned(Byte(0), |byte| exchange(0, byte)), None);
    assert_eq!(contents(&rows), "1:1 2:new 3:3");
}
