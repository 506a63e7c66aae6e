//! Macros that give one text two readings: the engine's attributes, and the model's descriptions.

/// Declares types as facts, outputs and events, and lists them in `fn ports`.
///
/// Each named field of a struct must have an index. An event `(Timer<F>, &'static str)` tells the model a handle that a rule got.
macro_rules! data {
    ($(#[$kind:ident $(($($option:tt)*))?] $item:ident $name:ident $fields:tt $(;)?)*) => {
        $(
            data!(@declare [cascade::$kind $(($($option)*))?] $item $name $fields);

            impl crate::model::Datum for $name {
                data!(@kind $kind $($($option)*)?);
                data!(@fields $item $fields);
            }
        )*

        fn ports() -> Vec<crate::host::Port> {
            vec![$(crate::host::Port::$kind::<$name>()),*]
        }
    };

    (@declare [$attribute:meta] $item:ident $name:ident { $($fields:tt)* }) => {
        #[$attribute]
        #[derive(Clone, Debug, PartialEq)]
        pub $item $name { $($fields)* }
    };
    (@declare [$attribute:meta] struct $name:ident $fields:tt) => {
        #[$attribute]
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name $fields;
    };

    (@kind fact) => { data!(@is Set); };
    (@kind fact set) => { data!(@is Set); };
    (@kind fact bag) => { data!(@is Bag); };
    (@kind event) => { data!(@is Event); };
    (@kind output $(policy = fold)?) => { data!(@is Output(crate::model::Policy::Fold)); };
    (@kind output policy = latest) => { data!(@is Output(crate::model::Policy::Latest)); };
    (@kind output policy = marker) => { data!(@is Output(crate::model::Policy::Marker)); };
    (@kind output policy = priority, affected_by = [$($fact:ident $((priority = $rank:literal))?),*]) => {
        data!(@is Output(crate::model::Policy::Priority(|| {
            vec![$($((crate::model::type_of::<$fact>(), $rank),)?)*]
        })));
    };
    (@is $($kind:tt)*) => { const KIND: crate::model::Kind = crate::model::Kind::$($kind)*; };

    (@fields struct (#[priority] $($fields:tt)*)) => { fn priority(&self) -> i64 { self.0.into() } };
    (@fields struct (Timer<$fact:ident>, &'static str)) => {
        fn announced_timer(&self) -> Option<(&'static str, crate::model::Value)> {
            Some((self.1, crate::model::Value::new(self.0)))
        }
    };
    (@fields struct { $(#[index $(($($option:tt)*))?] $field:ident: $ty:ty),* $(,)? }) => {
        fn keys(&self) -> Vec<crate::model::Key> {
            vec![$(data!(@key &self.$field, $($($option)*)?)),*]
        }
    };
    (@fields struct ($($fields:tt)*)) => {};
    (@fields enum $variants:tt) => {};

    (@key $key:expr,) => { crate::model::Key::shared::<Self, _>($key) };
    (@key $key:expr, unique) => { crate::model::Key::unique::<Self, _>($key) };
    (@key $key:expr, spatial) => { data!(@key $key, spatial, cell = 1) };
    (@key $key:expr, spatial, cell = $cell:literal) => { crate::model::Key::spatial::<Self, _>($key, $cell.into()) };
}

/// Declares features in `mod engine` and in `mod naive`, and gathers both in `fn program`.
///
/// A committer with `on =` must take its `&mut` first, a modifier takes `&F`, and a pattern binds no name.
/// A function after the features is a look-up that the host makes between ticks.
macro_rules! rules {
    ($(
        #[cascade::feature $((again = [$($again:ident),*]))?]
        mod $feature:ident {$(
            #[$kind:ident $(($($option:tt)*))?]
            fn $name:ident($($($argument:ident)+: $ty:ty),* $(,)?) $(-> $outcome:ty)? { $($body:tt)* }
        )*}
    )* $(
        fn $look_up:ident($state:ident: State) -> String $answer:block
    )*) => {
        mod engine {
            $(
                #[cascade::feature $((again = [$($again),*]))?]
                pub mod $feature {
                    use cascade::prelude::*;
                    use super::super::*;

                    $(#[$kind $(($($option)*))?] fn $name($($($argument)+: $ty),*) $(-> $outcome)? { $($body)* })*
                }
            )*

            #[cascade::schema($($feature),*)]
            pub struct Forwards;

            rules!(@backwards [$($feature)*]);
        }

        const MODULE: &str = module_path!();

        mod naive {
            use super::*;
            use crate::model::prelude::*;

            $($(fn $name($($($argument)+: $ty),*) $(-> $outcome)? { $($body)* })*)*

            pub fn rules() -> Vec<Rule> {
                vec![$($({
                    let module = MODULE.split_once("::").expect("a module of this crate").1;
                    let path = format!("{module}::engine::{}::{}", stringify!($feature), stringify!($name));
                    let mut rule = Rule::new(path, stringify!($name), |call| {
                        $(let rules!(@name $($argument)+) = <$ty as Param>::bind(call)?;)*
                        call.enter(|| self::$name($(rules!(@name $($argument)+)),*));
                        rules!(@keep call $kind [$($($option)*)?] $([$($argument)+])*);
                        Some(())
                    });
                    $(<$ty as Param>::declare(&mut rule);)*
                    $(<$outcome as Outcome>::declare(&mut rule);)?
                    rule.role = rules!(@role $kind);
                    rules!(@options rule $($($option)*,)?);
                    rule
                }),*),*]
            }
        }

        fn program() -> crate::host::Program {
            crate::host::Program {
                schemas: [engine::Forwards.into(), engine::Backwards.into()],
                features: vec![$(cascade::feature_of!(engine::$feature)),*],
                ports: ports().into_iter().chain(crate::host::Port::common()).collect(),
                rules: naive::rules(),
                look_ups: vec![$({
                    fn $look_up($state: cascade::State) -> String $answer
                    crate::host::LookUp { engine: $look_up, model: |$state| $answer }
                }),*],
                again: vec![$($($(crate::model::type_of::<$again>(),)*)?)*],
            }
        }
    };

    (@backwards [$next:ident $($rest:ident)*] $($done:ident)*) => { rules!(@backwards [$($rest)*] $next $($done)*); };
    (@backwards [] $($feature:ident)*) => {
        #[cascade::schema($($feature),*)]
        pub struct Backwards;
    };

    (@name mut $argument:ident) => { $argument };
    (@name $argument:ident) => { $argument };

    (@keep $call:ident committer [on $($option:tt)*] [$edited:ident] $($others:tt)*) => { $edited.keep($call) };
    (@keep $($other_rule:tt)*) => {};

    (@role reducer) => { Role::Reducer };
    (@role modifier) => { Role::Modifier };
    (@role veto) => { Role::Veto };
    (@role reduce_when) => { Role::Join };
    (@role reduce_batch_when) => { Role::Batch };
    (@role committer) => { Role::Committer };
    (@role invariant) => { Role::Invariant };

    (@options $rule:ident) => {};
    (@options $rule:ident each_tick, $($rest:tt)*) => {
        $rule.role = Role::EachTick;
        rules!(@options $rule $($rest)*);
    };
    // The model runs every join of a cycle in each pass, and leaves it to the engine to demand the mark.
    (@options $rule:ident each_pass, $($rest:tt)*) => { rules!(@options $rule $($rest)*); };
    (@options $rule:ident every = $ticks:literal, $($rest:tt)*) => {
        $rule.every = $ticks;
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident priority = $priority:literal, $($rest:tt)*) => {
        $rule.priority = $priority;
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident on_change = $($rest:tt)*) => {
        $rule.is_on_change = true;
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident also_when_missing = $fact:ty, $($rest:tt)*) => {
        $rule.also_when_missing = Some(type_of::<$fact>());
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident unless = [$($fact:ty),*], $($rest:tt)*) => {
        $rule.unless = vec![$(type_of::<$fact>()),*];
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident unless = $fact:ty, $($rest:tt)*) => { rules!(@options $rule unless = [$fact], $($rest)*); };
    (@options $rule:ident any($($fact:ty),*), $($rest:tt)*) => {
        $rule.when.push(vec![$(type_of::<$fact>()),*]);
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident on = $($rest:tt)*) => {
        if $rule.role == Role::Committer {
            $rule.role = Role::CommitterOn;
        }
        rules!(@options $rule $($rest)*);
    };
    (@options $rule:ident $fact:ident::$variant:ident $fields:tt, $($rest:tt)*) => {
        $rule.pattern = |fact| matches!(fact.get(), $fact::$variant $fields);
        rules!(@options $rule any($fact), $($rest)*);
    };
    (@options $rule:ident $fact:ty, $($rest:tt)*) => { rules!(@options $rule any($fact), $($rest)*); };
}
