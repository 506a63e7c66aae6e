//! `#[cascade::schema]`.

use darling::FromMeta;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{ItemStruct, Type};

use crate::{
    feature,
    options::{self, List, Listed},
    runtime::{self, Sort},
};

#[derive(Default, FromMeta)]
#[darling(default)]
struct Options {
    without: List<Listed>,
    again: List<Type>,
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let Some(name) = syn::parse2::<ItemStruct>(item.clone())
        .ok()
        .filter(|item| item.generics.params.is_empty())
        .map(|item| item.ident)
    else {
        let message = "`#[cascade::schema(..)]` belongs on a unit struct, such as `pub struct Game;`";
        let error = syn::Error::new(Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    let (error, (listed, options)) = match options::parse::<Listed, Options>(options, |_| false) {
        Ok(parsed) => (None, parsed),
        Err(error) => (Some(error.into_compile_error()), Default::default()),
    };
    let without = left_out(&options.without.items);
    let root = feature::literal(&runtime::site(Sort::Schema, None), &listed, &feature::Options::again(options.again));
    let (import, site) = (runtime::import(), runtime::site(Sort::Schema, Some(&name)));
    let descriptor = quote! {
        #import
        const ROOT: &__cascade::Root<'static> = &__cascade::Root { feature: &#root, without: __WITHOUT };
        #[allow(long_running_const_eval)]
        const TOTALS: __cascade::Totals = __cascade::Totals::of(ROOT);
        #[allow(long_running_const_eval)]
        static TABLES: __cascade::tables!(TOTALS) = __cascade::Tables::link::<{ TOTALS.scratch() }>(ROOT, TOTALS);
        static SCHEMA: __cascade::Schema = TABLES.schema();

        impl #name {
            /// The rules, linked at compile time.
            pub const SCHEMA: &'static __cascade::Schema = &SCHEMA;
            #[doc(hidden)]
            pub const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = __cascade::Item::Schema(&#site);
        }

        impl __cascade::From<#name> for __cascade::Schema {
            fn from(_: #name) -> Self {
                __cascade::From::from(#name::SCHEMA)
            }
        }
    };
    // `without` stays outside the block with the import, whose traits would compete with the fallback in `left_out`.
    quote!(#error #item const _: () = { #without { #descriptor } };)
}

/// The constant `__WITHOUT`, with the `Item`s of these rules.
fn left_out(rules: &[Listed]) -> TokenStream {
    let (private, rules) = (runtime::private(), rules.iter().map(Listed::left_out));
    // The compiler falls back on a trait's constant if the type's own is private. The trait is declared here and
    // not in the runtime, because the compiler would suggest importing it wherever such a constant is missing.
    let fallback = (rules.len() > 0).then(|| {
        quote! {
            trait __OrPrivate<T> {
                const __CASCADE_FEATURE_OR_ITEM: #private::PrivateRule<T> = #private::PrivateRule::NEW;
            }
            impl<T> __OrPrivate<T> for T {}
        }
    });
    quote!(const __WITHOUT: &[#private::Item<'static>] = { #fallback &[#(#rules),*] };)
}
