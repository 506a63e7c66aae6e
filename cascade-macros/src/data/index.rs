//! `#[index]` on the field of an output.

use darling::{
    FromMeta,
    util::{Flag, SpannedValue},
};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Field, Lit, Member, Meta, ext::IdentExt};

use super::Kind;
use crate::{blame, options};

pub struct Index {
    /// The associated constant that names the index.
    pub constant: TokenStream,
    /// The runtime's `IndexInfo`.
    pub info: TokenStream,
    pub is_unique: bool,
    name: String,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct Options {
    unique: Flag,
    spatial: Flag,
    cell: Option<SpannedValue<Lit>>,
}

/// The indexes of a type. An index with a mistake is left out, and adds to `errors`.
pub fn all(input: &DeriveInput, kind: Kind, errors: &mut Vec<Error>) -> Vec<Index> {
    let lists = match &input.data {
        Data::Struct(data) => vec![&data.fields],
        Data::Enum(data) => data.variants.iter().map(|variant| &variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    };
    let mut indexes: Vec<Index> = Vec::new();
    for (field, member, is_alone) in lists
        .iter()
        .flat_map(|list| list.iter().zip(list.members()).map(|(field, member)| (field, member, list.len() == 1)))
    {
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("index")) {
            let refuse = |message: &str| Err(Error::new_spanned(attribute, message));
            let index = match Index::of(attribute, field, &member, is_alone, indexes.len()) {
                _ if kind != Kind::Output => {
                    refuse("only an output has indexes, as only outputs last: drop `#[index]`")
                }
                _ if matches!(input.data, Data::Enum(_)) => refuse(
                    "every value must have the indexed field: put the enum in a field of a struct, and index that",
                ),
                Ok(index) if indexes.iter().any(|other| other.name == index.name) => {
                    refuse("the field already has an index of this kind: drop one")
                }
                index => index,
            };
            index.map_or_else(|error| errors.push(error), |index| indexes.push(index));
        }
    }
    indexes
}

impl Index {
    fn of(attribute: &Attribute, field: &Field, member: &Member, is_alone: bool, position: usize) -> syn::Result<Self> {
        let Options { unique, spatial, cell } = match &attribute.meta {
            Meta::Path(_) => Options::default(),
            meta => options::parse_named(meta.require_list()?.tokens.clone(), "#[index(unique)]")?,
        };
        let (label, stem) = match member {
            Member::Named(name) => (name.unraw().to_string(), name.unraw().to_string().to_uppercase()),
            Member::Unnamed(place) => {
                (place.index.to_string(), if is_alone { "VALUE".to_owned() } else { place.index.to_string() })
            }
        };
        let (handle, prefix, argument) = match (unique.is_present(), spatial.is_present(), cell) {
            (true, true, _) => {
                return Err(Error::new(
                    spatial.span(),
                    "these are two indexes: write `#[index(unique)] #[index(spatial)]`",
                ));
            }
            (_, false, Some(cell)) => {
                return Err(Error::new(cell.span(), "only a spatial index has cells: add `spatial`, or drop `cell`"));
            }
            (true, false, None) => (quote!(UniqueIndex), "BY", quote!(#label)),
            (false, false, None) => (quote!(MultiIndex), "BY", quote!(#label)),
            (false, true, cell) => {
                let side = cell.map_or(Ok(1.0), |cell| side(&cell))?;
                (quote!(SpatialIndex), "NEAR", quote!(#side))
            }
        };
        let (Field { vis, ty, .. }, name) = (field, format_ident!("{prefix}_{stem}", span = Span::call_site()));
        let doc = format!("The index on `{label}`, for `State::index`.");
        let getter = blame::on(ty, quote!(|__output| { &__output.#member }));
        let create = blame::call(ty, quote!(__cascade::#handle::<Self, #ty>::create), quote!(#argument, #getter));
        Ok(Self {
            constant: quote! {
                #[doc = #doc]
                #vis const #name: __cascade::#handle<Self, #ty> = __cascade::#handle::at(#position);
            },
            info: quote!(|| #create),
            is_unique: unique.is_present(),
            name: name.to_string(),
        })
    }
}

fn side(cell: &Lit) -> syn::Result<f64> {
    let side = match cell {
        Lit::Int(number) => number.base10_parse().ok(),
        Lit::Float(number) => number.base10_parse().ok(),
        _ => None,
    };
    side.filter(|side: &f64| side.is_normal() && *side > 0.0)
        .ok_or_else(|| Error::new(cell.span(), "the side of a cell is a number above 0"))
}
