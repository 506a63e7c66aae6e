//! The code that goes over a type's fields.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Member, ext::IdentExt};

use super::body::{Body, Field, Variant};

impl Field<'_> {
    /// The field's name, or an empty string for a tuple field.
    fn label(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(_) => String::new(),
        }
    }
}

fn bindings(prefix: &str, count: usize) -> Vec<Ident> {
    (0..count).map(|position| format_ident!("__{prefix}{position}", span = Span::mixed_site())).collect()
}

impl Variant<'_> {
    /// A pattern that binds each field, and the bindings.
    fn pattern(&self, prefix: &str) -> (TokenStream, Vec<Ident>) {
        let names = bindings(prefix, self.fields.len());
        let (path, members) = (&self.path, self.fields.iter().map(|field| &field.member));
        (quote!(#path { #(#members: ref #names,)* .. }), names)
    }

    fn operations(&self) -> impl Iterator<Item = &TokenStream> {
        self.fields.iter().map(|field| &field.operations)
    }
}

impl Body<'_> {
    /// A struct's table of fields, for an `unsafe` block.
    ///
    /// The compiler takes each field's type and offset from a pattern over an uninitialised `Self`. It
    /// refuses that pattern if a field is missing or is not aligned.
    pub fn table(&self) -> TokenStream {
        let fields = || self.variants.iter().flat_map(|variant| &variant.fields);
        let (members, labels) = (fields().map(|field| &field.member), fields().map(Field::label));
        let (names, operations) = (bindings("a", fields().count()), fields().map(|field| &field.operations));
        quote!(const {
            let mut __room = __cascade::MaybeUninit::<Self>::uninit();
            let __value = &raw mut __room as *mut Self;
            let Self { #(#members: ref mut #names),* } = *__value;
            &[#(#operations.at(#labels, __value as _, #names)),*]
        })
    }

    /// The call that adds the function that reads the `#[priority]` field, if there is one.
    pub fn priority(&self) -> Option<TokenStream> {
        let arms = self.variants.iter().filter_map(|Variant { path, fields, .. }| {
            let Field { member, ty, .. } = fields.iter().find(|field| field.is_priority)?;
            Some(quote!(#path { #member: __priority, .. } => <#ty as __cascade::Priority>::widen(__priority),))
        });
        let arms: Vec<_> = arms.collect();
        let others = (arms.len() < self.variants.len()).then(|| quote!(_ => 0,));
        (!arms.is_empty()).then(|| quote!(.with_priority(|__fact| match __fact { #(#arms)* #others })))
    }

    /// A `match` on `self`, with `arm` for each variant and the bindings of its fields.
    fn match_self(&self, mut arm: impl FnMut(&Variant<'_>, &[Ident]) -> TokenStream) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let (pattern, names) = variant.pattern("a");
            let body = arm(variant, &names);
            quote!(#pattern => #body,)
        });
        quote!(match *self { #(#arms)* })
    }

    pub fn same(&self, method: &TokenStream) -> TokenStream {
        let body = match self.variants.as_slice() {
            [variant] if !self.is_enum => {
                let (operations, members) = (variant.operations(), variant.fields.iter().map(|field| &field.member));
                quote!(true #(&& #operations.same(&self.#members, &__other.#members))*)
            }
            _ => self.match_self(|variant, ours| {
                let (operations, (pattern, theirs)) = (variant.operations(), variant.pattern("b"));
                quote!(__cascade::matches!(*__other, #pattern if true #(&& #operations.same(#ours, #theirs))*))
            }),
        };
        quote! {
            #[inline]
            fn #method(&self, __other: &Self) -> __cascade::bool { #body }
        }
    }

    pub fn hash(&self, method: &TokenStream) -> TokenStream {
        let mut position = 0_u64;
        let body = self.match_self(|variant, names| {
            let operations = variant.operations();
            let variant = self.is_enum.then(|| quote!(__cascade::Value::hash_value(&#position, __hasher);));
            position += 1;
            quote!({ #variant #(#operations.hash(#names, __hasher);)* })
        });
        quote! {
            #[inline]
            fn #method(&self, __hasher: &mut __cascade::ValueHasher) { #body }
        }
    }

    /// The methods of `FieldType`, for an enum.
    pub fn operations(&self) -> TokenStream {
        let (same, hash) = (self.same(&quote!(same)), self.hash(&quote!(hash)));
        let duplicate = self.match_self(|variant, names| {
            let (path, operations, members) =
                (&variant.path, variant.operations(), variant.fields.iter().map(|field| &field.member));
            quote!(#path { #(#members: #operations.duplicate(#names)),* })
        });
        let debug = self.match_self(|variant, names| {
            let (name, operations, labels) =
                (variant.name.unraw().to_string(), variant.operations(), variant.fields.iter().map(Field::label));
            match variant.fields.first().map(|field| &field.member) {
                Some(Member::Named(_)) => {
                    quote!(__f.debug_struct(#name)#(.field(#labels, &#operations.debug(#names)))*.finish())
                }
                _ => quote!(__f.debug_tuple(#name)#(.field(&#operations.debug(#names)))*.finish()),
            }
        });
        quote! {
            #same
            #hash
            fn duplicate(&self) -> Self { #duplicate }
            fn debug(&self, __f: &mut __cascade::Formatter<'_>) -> __cascade::FmtResult { #debug }
        }
    }
}
