//! Types that are put together at random, of parts that serde has derived.
//!
//! A part's fields are [`Hole`]s, and the thread's current [`Type`] says what each is read as.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    hash::{Hash, Hasher},
    rc::Rc,
};

use fastrand::Rng;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Type {
    pub part: Part,
    /// What is in its two holes. Empty at the greatest depth.
    pub holes: Vec<Rc<Type>>,
}

thread_local!(static CURRENT: RefCell<Option<Rc<Type>>> = const { RefCell::new(None) });

/// Runs `act` with `Hole<N>` read as `holes[N]` of this type.
pub fn with_type<T>(current: &Rc<Type>, act: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some(current.clone()));
    let result = act();
    CURRENT.set(outer);
    result
}

#[derive(Clone, Debug, Serialize)]
pub struct Hole<const N: usize>(Box<Filling>);

type A = Hole<0>;
type B = Hole<1>;

impl<const N: usize> PartialEq for Hole<N> {
    fn eq(&self, other: &Self) -> bool {
        format!("{self:?}") == format!("{other:?}")
    }
}

impl<const N: usize> Eq for Hole<N> {}

/// As with a derived hash, another type gives another hash.
impl<const N: usize> Hash for Hole<N> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(format!("{self:?}").as_bytes());
    }
}

macro_rules! parts {
    ($($item:item)*) => {$(#[derive(Clone, Debug, Serialize, Deserialize)] $item)*};
}

// `z` is `a` renamed under an alias, and `Z` is `X`. `c` is `b` renamed without one.
parts! {
    struct Ab { a: A, b: B }
    struct Ba { b: B, a: A }
    struct Zb { #[serde(alias = "a")] z: A, b: B }
    struct Ac { a: A, #[serde(default)] c: Option<B> }
    struct OnlyA { a: A }
    struct Sparse { a: A, #[serde(default, skip_serializing_if = "Option::is_none")] b: Option<B> }
    struct FlatAb { #[serde(flatten)] first: OnlyA, b: B }
    struct FlatAc { #[serde(flatten)] all: Ac }
    struct FlatZb { #[serde(flatten)] all: Zb }
    enum Xy { X, Y, W { a: A, b: B } }
    enum Yx { V, W { b: B, a: A }, Y, X }
    enum Zy { #[serde(alias = "X")] Z, V, Y, W { a: A, b: B } }
    enum CatchAll { X, W { a: A }, #[serde(other)] Other }
    #[serde(tag = "tag")] enum TagXy { X, Y, W { a: A, b: B } }
    #[serde(tag = "tag")] enum TagZy { Y, #[serde(alias = "X")] Z, W { b: B, #[serde(alias = "a")] z: A } }
    #[serde(tag = "tag")] enum TagAc { X, Y, W { a: A, #[serde(default)] c: Option<B> } }
    #[serde(tag = "tag")] enum TagCatchAll { X, #[serde(other)] Other }
    #[serde(tag = "tag", content = "with")] enum BesideXy { X, Y, W { a: A, b: B } }
    #[serde(tag = "tag", content = "with")] enum BesideZy { Y, W { b: B, #[serde(alias = "a")] z: A }, #[serde(alias = "X")] Z }
    #[serde(tag = "tag", content = "with")] enum BesideAc { X, Y, W { a: A, #[serde(default)] c: Option<B> } }
    enum Carrying { X(A), Y(A, B) }
    enum CarryingZ { Y(A, B), V(A), #[serde(alias = "X")] Z(A) }
    struct Newtype(A);
    #[serde(untagged)] enum UntaggedA { Only { a: A } }
}

macro_rules! fillings {
    ($($part:ident($type:ty))*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Part { $($part),* }

        const PARTS: &[Part] = &[$(Part::$part),*];

        #[derive(Clone, Debug, Serialize)]
        #[serde(untagged)]
        enum Filling { $($part($type)),* }

        impl<'de, const N: usize> Deserialize<'de> for Hole<N> {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let inner = CURRENT.with_borrow(|current| current.as_ref().unwrap().holes[N].clone());
                let filling = with_type(&inner, || match inner.part {
                    $(Part::$part => Deserialize::deserialize(from).map(Filling::$part)),*
                });
                Ok(Self(Box::new(filling?)))
            }
        }
    };
}

fillings! {
    Bool(bool) U8(u8) U32(u32) I64(i64) U64(u64) F32(f32) F64(f64) Text(String) Bytes(Vec<u8>) Set(BTreeSet<u8>)
    Maybe(Option<A>) List(Vec<A>) Single((A,)) Pair((A, B)) Map(BTreeMap<String, A>)
    Ab(Ab) Ba(Ba) Zb(Zb) Ac(Ac) OnlyA(OnlyA) Sparse(Sparse) FlatAb(FlatAb) FlatAc(FlatAc) FlatZb(FlatZb) UntaggedA(UntaggedA)
    Xy(Xy) Yx(Yx) Zy(Zy) CatchAll(CatchAll) TagXy(TagXy) TagZy(TagZy) TagAc(TagAc) TagCatchAll(TagCatchAll)
    BesideXy(BesideXy) BesideZy(BesideZy) BesideAc(BesideAc) Carrying(Carrying) CarryingZ(CarryingZ) Newtype(Newtype)
}

/// The parts without holes come first.
const LEAVES: usize = Part::Maybe as usize;

/// A part is mostly changed into one of its family.
const FAMILIES: [&[Part]; 7] = {
    use Part::*;
    [
        &[U8, U32, I64, U64, F32, F64],
        &[Bytes, Set],
        &[List, Single, Pair, Maybe, Newtype],
        &[Map, Ab, Ba, Zb, Ac, OnlyA, Sparse, FlatAb, FlatAc, FlatZb, UntaggedA],
        &[Xy, Yx, Zy, CatchAll, TagXy, TagZy, TagAc, TagCatchAll],
        &[BesideXy, BesideZy, BesideAc],
        &[Carrying, CarryingZ],
    ]
};

impl Type {
    /// The parts that serde reads from a copy of its own.
    pub const COPYING: &[Part] = &[
        Part::FlatAb,
        Part::FlatAc,
        Part::FlatZb,
        Part::UntaggedA,
        Part::TagXy,
        Part::TagZy,
        Part::TagAc,
        Part::TagCatchAll,
        Part::BesideXy,
        Part::BesideZy,
        Part::BesideAc,
    ];

    pub fn random(rng: &mut Rng, depth: u32) -> Rc<Self> {
        let part = PARTS[rng.usize(..if depth == 0 { LEAVES } else { PARTS.len() })];
        let holes = (0..if depth == 0 { 0 } else { 2 }).map(|_| Self::random(rng, depth - 1)).collect();
        Rc::new(Self { part, holes })
    }

    /// Changes one part, and tells which into which.
    pub fn changed(&self, rng: &mut Rng) -> (Rc<Self>, [Part; 2]) {
        let mut changed = self.clone();
        if self.part as usize >= LEAVES && rng.bool() {
            let (hole, parts) = (rng.usize(..2), &mut changed.holes);
            let (inner, change) = parts[hole].changed(rng);
            parts[hole] = inner;
            return (Rc::new(changed), change);
        }
        let any = if self.holes.is_empty() { &PARTS[..LEAVES] } else { PARTS };
        let family = FAMILIES.into_iter().find(|family| family.contains(&self.part) && rng.u32(..5) > 0);
        changed.part = *rng.choice(family.unwrap_or(any)).unwrap();
        let change = [self.part, changed.part];
        (Rc::new(changed), change)
    }

    pub fn has(&self, parts: &[Part]) -> bool {
        parts.contains(&self.part) || (self.part as usize >= LEAVES && self.holes.iter().any(|hole| hole.has(parts)))
    }

    /// A value of this type.
    pub fn sample(&self, rng: &mut Rng) -> Value {
        use Part::*;
        let hole = |hole: usize, rng: &mut Rng| self.holes[hole].sample(rng);
        let one_of = |values: Value, rng: &mut Rng| rng.choice(values.as_array().unwrap()).unwrap().clone();
        let (first, second) = match self.part {
            Ac | FlatAc | TagAc | BesideAc => ("a", "c"),
            _ => ("a", "b"),
        };
        let fields = |rng: &mut Rng| json!({ first: hole(0, rng), second: hole(1, rng) });
        match self.part {
            Bool => rng.bool().into(),
            U8 => one_of(json!([0, 1, 2, 200]), rng),
            U32 => one_of(json!([0, 1, 300, 16_777_217, 123_456_790]), rng),
            I64 => one_of(json!([0, -1, 7, i64::MIN]), rng),
            U64 => one_of(json!([1, u64::MAX, (1_u64 << 53) + 1]), rng),
            F32 => one_of(json!([0.0, 1.0, -2.5]), rng),
            F64 => one_of(json!([1.0, 0.25, 1.0 / 3.0, 1e300]), rng),
            Text => one_of(json!(["", "Y", "Q", "1"]), rng),
            Bytes | Set => (0..rng.u32(..4)).map(|_| rng.u8(..4)).collect(),
            Maybe if rng.bool() => Value::Null,
            Maybe | Newtype => hole(0, rng),
            List => (0..rng.u32(..4)).map(|_| hole(0, rng)).collect(),
            Single => json!([hole(0, rng)]),
            Pair => json!([hole(0, rng), hole(1, rng)]),
            Map => ["a", "b"][..rng.usize(..3)].iter().map(|&key| (key, hole(0, rng))).collect(),
            Sparse if rng.bool() => json!({ "a": hole(0, rng) }),
            Ab | Ba | Zb | Ac | OnlyA | Sparse | FlatAb | FlatAc | FlatZb | UntaggedA => fields(rng),
            Xy | Yx | Zy | CatchAll => one_of(json!(["X", "Y", { "W": fields(rng) }]), rng),
            BesideXy | BesideZy | BesideAc => {
                one_of(json!([{ "tag": "X" }, { "tag": "Y" }, { "tag": "W", "with": fields(rng) }]), rng)
            }
            Carrying | CarryingZ => one_of(json!([{ "X": hole(0, rng) }, { "Y": [hole(0, rng), hole(1, rng)] }]), rng),
            TagXy | TagZy | TagAc | TagCatchAll => {
                let mut value = fields(rng);
                value["tag"] = one_of(json!(["X", "Y", "W", "W"]), rng);
                value
            }
        }
    }
}
