//! The options of `#[fact]`, `#[output]` and `#[event]`.

use darling::{FromMeta, util::Flag};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    DeriveInput, Error, Expr, Ident, LitStr, Path, Token,
    parse::{Parse, ParseStream},
    token,
};

use super::index::Index;
use crate::{
    blame,
    options::{self, List},
    runtime::Sort,
};

pub const SEVERAL: &str = "a type is a `#[fact]`, an `#[output]` or an `#[event]`, not several: keep one";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fact,
    Output,
    Event,
}

#[derive(FromMeta)]
struct FactOptions {
    set: Flag,
    bag: Flag,
    name: Option<LitStr>,
    version: Option<u32>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct OutputOptions {
    affected_by: List<Affecting>,
    policy: Option<List<Ident>>,
    requires: List<Path>,
    unsaved: Flag,
    name: Option<LitStr>,
    version: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Policy {
    Fold,
    Priority,
    Latest,
    Marker,
}

/// `Fact` or `Fact(priority = 1)`.
struct Affecting {
    fact: Path,
    rank: Option<(priority, Expr)>,
}

syn::custom_keyword!(priority);

impl Parse for Affecting {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let fact = input.parse()?;
        if !input.peek(token::Paren) {
            return Ok(Self { fact, rank: None });
        }
        let inside;
        syn::parenthesized!(inside in input);
        let keyword =
            inside.parse().map_err(|error| Error::new(error.span(), "a rank is written `Fact(priority = 1)`"))?;
        inside.parse::<Token![=]>()?;
        Ok(Self { fact, rank: Some((keyword, inside.parse()?)) })
    }
}

impl Kind {
    /// Whether `name` is the name of a kind's attribute.
    pub fn is_named(name: &str) -> bool {
        matches!(name, "fact" | "output" | "event")
    }

    pub fn attribute(self) -> Ident {
        let name = match self {
            Self::Fact => "fact",
            Self::Output => "output",
            Self::Event => "event",
        };
        Ident::new(name, Span::call_site())
    }

    pub fn sort(self) -> Sort {
        match self {
            Self::Fact => Sort::Fact,
            Self::Output => Sort::Output,
            Self::Event => Sort::Event,
        }
    }

    /// The traits of this kind, each with its members. `info` is the type's `&TypeInfo`.
    pub fn impls(self, info: &TokenStream, unchanged: impl Fn() -> TokenStream) -> Vec<(TokenStream, TokenStream)> {
        let info = quote!(const INFO: &'static __cascade::TypeInfo = #info;);
        let data = |class| (quote!(Data), quote!(#info type Class = __cascade::#class;));
        match self {
            Self::Fact => vec![data(quote!(IsFact)), (quote!(Fact), quote!())],
            Self::Output => vec![data(quote!(IsOutput)), (quote!(Output), unchanged())],
            Self::Event => vec![(quote!(Event), info)],
        }
    }

    /// The kind and the options that `forward` has left on the item.
    pub fn of(input: &DeriveInput) -> syn::Result<(Self, TokenStream)> {
        let mut attributes = input.attrs.iter().filter(|attribute| attribute.path().is_ident("cascade"));
        let (Some(attribute), None) = (attributes.next(), attributes.next()) else {
            return Err(Error::new_spanned(&input.ident, SEVERAL));
        };
        attribute.parse_args_with(|input: ParseStream<'_>| {
            let name: Ident = input.parse()?;
            let kind = [Self::Output, Self::Event].into_iter().find(|kind| kind.attribute() == name);
            Ok((kind.unwrap_or(Self::Fact), input.parse()?))
        })
    }

    /// Returns three parts for these options: the runtime's `Kind`, the calls to add to the type's `Name`, and the
    /// members to add to its `Output` impl.
    pub fn info(self, tokens: TokenStream, indexes: &[Index]) -> syn::Result<(TokenStream, TokenStream, TokenStream)> {
        match self {
            Self::Fact => {
                let FactOptions { set, bag, name, version } = options::parse_named(tokens, "#[fact(bag)]")?;
                let kind = match (set.is_present(), bag.is_present()) {
                    (true, true) => {
                        return Err(Error::new(bag.span(), "a fact is a `set` or a `bag`, not both: keep one"));
                    }
                    (false, true) => quote!(__cascade::Kind::Bag),
                    (is_chosen, false) => quote!(__cascade::Kind::Set { is_chosen: #is_chosen }),
                };
                Ok((kind, pin(name, version), quote!()))
            }
            Self::Output => {
                let options: OutputOptions = options::parse_named(tokens, "affected_by = Fact")?;
                let (pin, members) = (pin(options.name.clone(), options.version), required(&options.requires));
                Ok((output_info(options, indexes)?, pin, members))
            }
            Self::Event if tokens.is_empty() => Ok((quote!(__cascade::Kind::Event), quote!(), quote!())),
            Self::Event => Err(Error::new_spanned(tokens, "an event has no options: write `#[event]`")),
        }
    }
}

fn pin(name: Option<LitStr>, version: Option<u32>) -> TokenStream {
    let (name, version) = (name.into_iter(), version.into_iter());
    quote!(#(.pinned(#name))* #(.version(#version))*)
}

fn required(requires: &List<Path>) -> TokenStream {
    let outputs = requires.items.iter().map(|output| (output, quote!(__cascade::Required::of::<#output>())));
    let outputs = distinct(quote!(Required), outputs);
    let constant = quote!(const REQUIRES: &'static [__cascade::Required] = #outputs;);
    if requires.items.is_empty() { quote!() } else { constant }
}

/// A slice of `entry` values, one for each type. It does not compile if a type is listed twice.
fn distinct(entry: TokenStream, entries: impl Iterator<Item = (impl ToTokens, TokenStream)>) -> TokenStream {
    let (types, entries): (Vec<_>, Vec<_>) = entries.unzip();
    let list = quote!(&[#(#entries),*]);
    if types.len() < 2 {
        return list;
    }
    blame::call(&quote!(#(#types)*), quote!(__cascade::#entry::distinct), quote!(const { #list }))
}

fn output_info(options: OutputOptions, indexes: &[Index]) -> syn::Result<TokenStream> {
    let OutputOptions { affected_by, policy, requires, unsaved, .. } = options;
    let policy = policy
        .map(|list| Policy::named(&list.single("an output has one policy")?))
        .transpose()?
        .unwrap_or(Policy::Fold);
    if let Some((keyword, _)) =
        affected_by.items.iter().find_map(|item| item.rank.as_ref()).filter(|_| policy != Policy::Priority)
    {
        return Err(Error::new(
            keyword.span,
            "a rank counts only under `policy = priority`: add that option, or drop the rank",
        ));
    }
    let facts = affected_by.items.iter().map(|Affecting { fact, rank }| {
        let rank = rank.as_ref().map_or(quote!(0), |(_, rank)| rank.to_token_stream());
        (fact, quote!(__cascade::Affecting::of::<#fact>(#rank)))
    });
    let facts = distinct(quote!(Affecting), facts);
    let has_unique_index = indexes.iter().any(|index| index.is_unique);
    let indexes = indexes.iter().map(|index| &index.info);
    let policy = Ident::new(&format!("{policy:?}"), Span::call_site());
    let requires = if requires.items.is_empty() {
        quote!(__cascade::None)
    } else {
        quote!(__cascade::Some(|| <Self as __cascade::Output>::REQUIRES))
    };
    let is_unsaved = unsaved.is_present();
    Ok(quote! {
        __cascade::Kind::Output(__cascade::OutputInfo {
            policy: __cascade::Policy::#policy,
            affected_by: #facts,
            indexes: &[#(#indexes),*],
            has_unique_index: #has_unique_index,
            requires: #requires,
            is_unsaved: #is_unsaved
        })
    })
}

impl Policy {
    fn named(name: &Ident) -> syn::Result<Self> {
        match name.to_string().as_str() {
            "fold" => Ok(Self::Fold),
            "priority" => Ok(Self::Priority),
            "latest" => Ok(Self::Latest),
            "marker" => Ok(Self::Marker),
            _ => Err(Error::new(
                name.span(),
                format!("unknown policy `{name}`: expected `fold`, `priority`, `latest` or `marker`"),
            )),
        }
    }
}
