//! The attributes of facts, outputs and events, and the derives for their fields.

mod body;
mod index;
mod kind;
mod methods;

pub use kind::Kind;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Error, GenericParam, ext::IdentExt, parse_quote};

use self::body::Body;
use crate::{
    blame,
    runtime::{self, Sort, with_bounds},
    scan::{self, Outline},
};

/// The inert attribute by which [`forward`] tells the derive that the item derives `Clone`.
const DERIVES_CLONE: &str = "__cascade_derives_clone";

/// Hands the item to a derive that runs after all its other attributes. So the table of fields
/// is made from the final struct, with `#[cfg]` already applied.
pub fn forward(kind: Kind, options: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens = scan::tokens(item);
    let surplus = scan::take_attributes(&mut tokens, Kind::is_named);
    let errors = surplus.iter().map(|attribute| Error::new_spanned(attribute, kind::SEVERAL).into_compile_error());
    let (outline, name) = (Outline::of(&tokens), kind.attribute());
    if !outline.is("struct") && !outline.is("enum") {
        let error =
            Error::new(Span::call_site(), format!("`#[{name}]` belongs on a struct or an enum")).into_compile_error();
        return quote!(#error #(#tokens)*);
    }
    let (private, (attributes, rest)) = (runtime::private(), tokens.split_at(outline.attributes_end));
    let marker = attributes.chunks(2).filter_map(scan::attribute).any(derives_clone).then(|| {
        let marker = Ident::new(DERIVES_CLONE, Span::call_site());
        quote!(#[#marker])
    });
    quote!(#(#errors)* #(#attributes)* #[derive(#private::Describe)] #[cascade(#name #options)] #marker #(#rest)*)
}

fn derives_clone(attribute: TokenStream) -> bool {
    matches!(&scan::tokens(attribute)[..], [TokenTree::Ident(name), TokenTree::Group(list)]
        if name == "derive" && list.stream().to_string().split(',').any(|name| name.trim() == "Clone"))
}

/// The last arguments of the type's `Shape`: its `OwnOps`, and whether they must have a `Clone`.
fn own_ops(input: &DeriveInput, body: &Body<'_>) -> TokenStream {
    let priority = body.priority();
    // The table of fields clones as a derived `Clone` does, so the derived one need not be compiled.
    if input.attrs.iter().any(|attribute| attribute.path().is_ident(DERIVES_CLONE)) {
        quote!(__cascade::OwnOps::<Self>::NONE #priority, false)
    } else {
        quote!(__cascade::Probe::<Self>::OWN_OPS #priority, __cascade::Probe::<Self>::HAS_DROP)
    }
}

pub fn describe(item: TokenStream) -> TokenStream {
    let parsed = syn::parse2(item).and_then(|input: DeriveInput| Ok((Kind::of(&input)?, input)));
    let ((kind, options), input) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = format!(
            "a `#[{}]` type owns its values: drop the lifetime, and use an owned field or an `Arc`",
            kind.attribute()
        );
        return stub(kind, &input, &Error::new_spanned(lifetime, message));
    }

    let (body, mut errors) = Body::of(&input, Some(kind));
    let indexes = index::all(&input, kind, &mut errors);
    let (info, pin, members) = kind.info(options, &indexes).unwrap_or_else(|error| {
        errors.push(error);
        kind.info(TokenStream::new(), &indexes).unwrap_or_default()
    });
    let ident = &input.ident;
    let generics = with_bounds(&input.generics, &quote!(__cascade::Named + __cascade::Send + __cascade::Sync));
    let (impl_generics, arguments, where_clause) = generics.split_for_impl();
    let unlisted = runtime::unlisted_if_shipped();
    let implement = |name: TokenStream, members: TokenStream| {
        quote! {
            #unlisted
            impl #impl_generics __cascade::#name for #ident #arguments #where_clause { #members }
        }
    };

    let (name, own_ops) = (name(kind.sort(), &input), own_ops(&input, &body));
    let (shape, operations) = if body.is_enum {
        (
            quote!(__cascade::Shape::of_enum(#own_ops)),
            Some(implement(quote!(FieldType<__cascade::Generated>), body.operations())),
        )
    } else {
        let (label, fields) = (ident.unraw().to_string(), body.table());
        (quote!(unsafe { __cascade::Shape::of_struct(#label, #fields, #own_ops) }), None)
    };
    let codec = quote!(__cascade::Probe::<Self>::CODEC);
    let info = quote!(&__cascade::TypeInfo { name: #name #pin, kind: #info, shape: #shape, codec: #codec });
    let members = || TokenStream::from_iter([members.clone(), body.same(&quote!(unchanged))]);
    let impls = kind.impls(&info, members).into_iter().map(|(name, members)| implement(name, members));
    let constants = indexes.iter().map(|index| &index.constant);
    let constants =
        (!indexes.is_empty()).then(|| quote!(impl #impl_generics #ident #arguments #where_clause { #(#constants)* }));
    finish(errors, quote!(#(#impls)* #operations #constants))
}

/// For a type with lifetimes, which is an error: implements its traits for `'static`, so that its uses still compile.
fn stub(kind: Kind, input: &DeriveInput, error: &Error) -> TokenStream {
    let (ident, mut generics) = (&input.ident, with_bounds(&input.generics, &quote!('static)));
    generics.lifetimes_mut().for_each(|param| param.lifetime = parse_quote!('static));
    let arguments = generics.split_for_impl().1.into_token_stream();
    generics.params = generics.params.into_iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).collect();
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let unchanged = || {
        quote!(
            fn unchanged(&self, _: &Self) -> __cascade::bool {
                true
            }
        )
    };
    let (names, members): (Vec<_>, Vec<_>) = kind.impls(&blame::poison(error), unchanged).into_iter().unzip();
    runtime::scope(quote!(#(impl #impl_generics __cascade::#names for #ident #arguments #where_clause { #members })*))
}

pub fn derive_value(item: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(item) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let (body, errors) = Body::of(&input, None);
    let generics = with_bounds(
        &input.generics,
        &quote!(__cascade::Value + __cascade::FieldType<__cascade::ByValue> + __cascade::Clone + __cascade::Debug),
    );
    let (ident, (impl_generics, arguments, where_clause)) = (&input.ident, generics.split_for_impl());
    let (same, hash) = (body.same(&quote!(same)), body.hash(&quote!(hash_value)));
    finish(errors, quote!(impl #impl_generics __cascade::Value for #ident #arguments #where_clause { #same #hash }))
}

pub fn derive_named(item: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(item) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let (generics, name) = (with_bounds(&input.generics, &quote!(__cascade::Named)), name(Sort::Named, &input));
    let (ident, (impl_generics, arguments, where_clause)) = (&input.ident, generics.split_for_impl());
    runtime::scope(quote! {
        impl #impl_generics __cascade::Named for #ident #arguments #where_clause {
            const NAME: __cascade::Name = #name;
        }
    })
}

fn finish(errors: Vec<Error>, impls: TokenStream) -> TokenStream {
    let (errors, impls) = (errors.into_iter().map(Error::into_compile_error), runtime::scope(impls));
    quote!(#(#errors)* #impls)
}

/// The type's `Name`, with its generic arguments.
fn name(sort: Sort, input: &DeriveInput) -> TokenStream {
    let site = runtime::site(sort, Some(&input.ident));
    let arguments = input.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(<#ident as __cascade::Named>::NAME)),
        GenericParam::Const(syn::ConstParam { ident, .. }) => Some(quote!(__cascade::Name::constant(#ident as _))),
        GenericParam::Lifetime(_) => None,
    });
    let arguments = (!input.generics.params.is_empty()).then(|| quote!(.with_arguments(&[#(#arguments),*])));
    quote!(__cascade::Name::new(#site) #arguments)
}
