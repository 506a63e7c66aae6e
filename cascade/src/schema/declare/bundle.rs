//! The outputs that an entity is born with.

use std::mem::MaybeUninit;

use super::{Access, Contents, Output, TypeInfo, Usage};
use crate::{
    base::each,
    storage::{Borrowed, Owned},
};

/// The outputs of a new entity: one output, or a tuple of outputs or of other bundles. `()` is none.
///
/// An `Option` of a bundle gives its outputs only if it is `Some`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a bundle of outputs",
    label = "expected an output, or a tuple of outputs",
    note = "an entity is born with outputs only: spawn it first, then emit facts on it"
)]
pub trait Bundle {
    #[doc(hidden)]
    const ACCESS: Access;

    #[doc(hidden)]
    const CONTENTS: Contents;

    /// Shows each output to `visit`.
    #[doc(hidden)]
    fn peek(&self, visit: &mut dyn FnMut(&'static TypeInfo, Borrowed<'_>));

    /// Passes each output to `take`.
    #[doc(hidden)]
    fn unpack(self, take: &mut dyn FnMut(&'static TypeInfo, Owned<'_>));
}

#[diagnostic::do_not_recommend]
impl<S: Output> Bundle for S {
    const ACCESS: Access = Access::Type(Usage::Spawn, S::INFO);
    const CONTENTS: Contents = Contents::Output(S::INFO, S::REQUIRES);

    #[inline]
    fn peek(&self, visit: &mut dyn FnMut(&'static TypeInfo, Borrowed<'_>)) {
        visit(S::INFO, Borrowed::new(self, &S::INFO.shape));
    }

    #[inline]
    fn unpack(self, take: &mut dyn FnMut(&'static TypeInfo, Owned<'_>)) {
        take(S::INFO, Owned::new(&mut MaybeUninit::uninit(), self, &S::INFO.shape));
    }
}

#[diagnostic::do_not_recommend]
impl<B: Bundle> Bundle for Option<B> {
    const ACCESS: Access = B::ACCESS;
    const CONTENTS: Contents = Contents::Maybe(&B::CONTENTS);

    #[inline]
    fn peek(&self, visit: &mut dyn FnMut(&'static TypeInfo, Borrowed<'_>)) {
        self.iter().for_each(|bundle| bundle.peek(visit));
    }

    #[inline]
    fn unpack(self, take: &mut dyn FnMut(&'static TypeInfo, Owned<'_>)) {
        if let Some(bundle) = self {
            bundle.unpack(take);
        }
    }
}

macro_rules! tuple {
    ($($B:ident $index:tt),*) => {
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($B: Bundle),*> Bundle for ($($B,)*) {
            const ACCESS: Access = without_repeats(Access::Many(&[$($B::ACCESS),*]));
            const CONTENTS: Contents = Contents::All(&[$($B::CONTENTS),*]);

            #[inline]
            fn peek(&self, visit: &mut dyn FnMut(&'static TypeInfo, Borrowed<'_>)) {
                $(self.$index.peek(visit);)*
            }

            #[inline]
            fn unpack(self, take: &mut dyn FnMut(&'static TypeInfo, Owned<'_>)) {
                $(self.$index.unpack(take);)*
            }
        }
    };
}

crate::base::for_each_tuple!(tuple);

const fn without_repeats(bundle: Access) -> Access {
    const fn check(part: &Access, bundle: &Access) {
        match part {
            Access::Type(_, info) => assert!(
                bundle.count(info) == 1,
                "a bundle has one output twice: an entity holds one value of each, so drop one"
            ),
            _ => each!(part in part.parts() => { check(part, bundle) }),
        }
    }
    check(&bundle, &bundle);
    bundle
}
