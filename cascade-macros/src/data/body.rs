//! The fields of a struct or enum, and how each is compared.

use darling::{FromMeta, util::Flag};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Ident, Member, Type};

use super::Kind;
use crate::options;

pub struct Body<'a> {
    pub is_enum: bool,
    /// A struct counts as one variant.
    pub variants: Vec<Variant<'a>>,
}

pub struct Variant<'a> {
    pub name: &'a Ident,
    /// `Self`, or `Self::Name`.
    pub path: TokenStream,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    /// The runtime's `Field<T>`, which is where a type that cannot be a field is refused.
    pub operations: TokenStream,
    pub is_priority: bool,
}

#[derive(FromMeta)]
struct ValueOptions {
    partial_eq: Flag,
}

impl<'a> Body<'a> {
    /// `kind` is `None` in `derive(Value)`. Returns a body even if there are errors.
    pub fn of(input: &'a DeriveInput, kind: Option<Kind>) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::of(&input.ident, quote!(Self), &data.fields, kind, &mut errors)],
            Data::Enum(data) => (data.variants.iter())
                .map(|syn::Variant { ident, fields, .. }| {
                    Variant::of(ident, quote!(Self::#ident), fields, kind, &mut errors)
                })
                .collect(),
            Data::Union(data) => {
                errors.push(Error::new(data.union_token.span, "a union cannot be compared: use an enum"));
                Vec::new()
            }
        };
        (Self { is_enum: !matches!(input.data, Data::Struct(_)), variants }, errors)
    }
}

impl<'a> Variant<'a> {
    fn of(name: &'a Ident, path: TokenStream, fields: &'a Fields, kind: Option<Kind>, errors: &mut Vec<Error>) -> Self {
        let mut has_priority = false;
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let (ty, mut is_priority) = (&field.ty, false);
            let mut way = match kind {
                Some(Kind::Event) => quote!(choose(__cascade::Uncompared)),
                _ => quote!(WAY),
            };
            for attribute in &field.attrs {
                let mut refuse = |message: &str| errors.push(Error::new_spanned(attribute, message));
                match attribute.path().get_ident().map(Ident::to_string).as_deref() {
                    Some("priority") if kind.is_none() => {}
                    Some("priority") if kind != Some(Kind::Fact) => {
                        refuse("only a fact has a priority: drop `#[priority]`")
                    }
                    Some("priority") if has_priority => {
                        refuse("a fact has one `#[priority]` field: combine them into one number")
                    }
                    Some("priority") => (is_priority, has_priority) = (true, true),
                    Some("value") => {
                        way = quote!(choose(__cascade::ByPartialEq));
                        let tokens = attribute.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
                        match options::parse_named::<ValueOptions>(tokens, "#[value(partial_eq)]") {
                            Ok(options) if options.partial_eq.is_present() => {}
                            Ok(_) => refuse("expected `#[value(partial_eq)]`"),
                            Err(error) => errors.push(error),
                        }
                    }
                    _ => {}
                }
            }
            Field { member, ty, operations: quote!(__cascade::Probe::<#ty>::#way.field::<#ty>()), is_priority }
        });
        Self { name, path, fields: fields.collect() }
    }
}
