//! How expansions reach the runtime.

use proc_macro_crate::{Error, FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Generics, ext::IdentExt, parse_quote};

/// The path of `cascade::__private`, under whatever name the user's manifest gives the crate.
///
/// A crate that does not depend on cascade must import another crate's re-export of `cascade` at its own root.
pub fn private() -> TokenStream {
    let name = match crate_name("cascade") {
        Ok(FoundCrate::Name(name)) => name,
        Err(Error::CrateNotFound { .. }) => return quote!(crate::cascade::__private),
        Ok(FoundCrate::Itself) | Err(_) => "cascade".to_owned(),
    };
    let name = Ident::new(&name, Span::call_site());
    quote!(::#name::__private)
}

/// Makes `__cascade` the runtime.
pub fn import() -> TokenStream {
    let private = private();
    quote!(use #private::{self as __cascade, traits::*};)
}

/// Puts `items` in an anonymous scope in which `__cascade` is the runtime.
pub fn scope(items: TokenStream) -> TokenStream {
    let import = import();
    quote!(const _: () = { #import #items };)
}

/// An attribute that keeps cascade's own types out of the compiler's "other types implement `Fact`", where they would
/// crowd out the game's types. Other crates do not get the attribute, because it needs the implicit prelude.
pub fn unlisted_if_shipped() -> Option<TokenStream> {
    matches!(crate_name("cascade"), Ok(FoundCrate::Itself)).then(|| quote!(#[diagnostic::do_not_recommend]))
}

/// Which kind of item a site belongs to. Sites of different kinds never share a key.
#[derive(Clone, Copy)]
pub enum Sort {
    Fact,
    Output,
    Event,
    Named,
    Rule,
    Feature,
    Schema,
}

/// The `Site` of the item `name` in the calling module, or of that module.
pub fn site(sort: Sort, name: Option<&Ident>) -> TokenStream {
    // The salt includes the crate's version, to tell apart two versions of one crate in a program.
    let version = std::env::var("CARGO_PKG_VERSION").unwrap_or_default();
    let salt =
        version.bytes().fold(0_u32, |salt, byte| salt.wrapping_mul(31).wrapping_add(byte.into())) << 3 | sort as u32;
    let name = name.map(|name| name.unraw().to_string()).into_iter();
    quote!(__cascade::site!(#salt #(, #name)*))
}

/// The `Site` of a rule or feature. For a generic one, each choice of type arguments has its own key.
pub fn instance_site(sort: Sort, name: Option<&Ident>, generics: &Generics) -> TokenStream {
    let (site, params) = (site(sort, name), generics.type_params().map(|param| &param.ident));
    quote!(#site #(.with_argument::<#params>())*)
}

/// `generics`, with these bounds on each type parameter.
pub fn with_bounds(generics: &Generics, bounds: &TokenStream) -> Generics {
    let mut bounded = generics.clone();
    for syn::TypeParam { ident, .. } in generics.type_params() {
        bounded.make_where_clause().predicates.push(parse_quote!(#ident: #bounds));
    }
    bounded
}

/// The `impl` that describes the rule or feature `name`, for each choice of its type parameters.
pub fn describing(name: &Ident, generics: &Generics, members: &TokenStream) -> TokenStream {
    let generics = with_bounds(generics, &quote!(__cascade::Named));
    let (impl_generics, arguments, where_clause) = generics.split_for_impl();
    scope(quote!(impl #impl_generics #name #arguments #where_clause { #members }))
}
