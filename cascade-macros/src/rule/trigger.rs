//! What follows `on =`: a fact, or a pattern of one.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{
    Error, Ident, Pat, Path, Token, Type,
    parse::{Parse, ParseStream, discouraged::Speculative},
};

use crate::options::is_lower_case;

pub struct Trigger {
    pub fact: Type,
    pub pattern: Option<Pat>,
}

impl Parse for Trigger {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let fork = input.fork();
        if let Ok(fact) = fork.parse::<Type>()
            && (fork.is_empty() || fork.peek(Token![,]))
            && !matches!(&fact, Type::Path(fact) if is_variant(&fact.path))
        {
            input.advance_to(&fork);
            return Ok(Self { fact, pattern: None });
        }
        let pattern = Pat::parse_multi(input)?;
        if input.peek(Token![if]) {
            return Err(
                input.error("a pattern here has no `if`: test that in the function, or match a range such as `3..`")
            );
        }
        let Some(path) = path_of(&pattern) else {
            return Err(Error::new_spanned(
                pattern,
                "expected a fact, or a pattern of one, as in `Effect::Attack(..)`",
            ));
        };
        if let Pat::Or(alternatives) = &pattern
            && let Some(other) =
                alternatives.cases.iter().filter_map(path_of).find(|other| fact_of(other) != fact_of(path))
        {
            return Err(Error::new_spanned(other, "a pattern is of one fact: write another rule for this one"));
        }
        let (colon, segments) =
            (path.leading_colon, path.segments.iter().take(path.segments.len() - usize::from(is_variant(path))));
        Ok(Self { fact: syn::parse_quote!(#colon #(#segments)::*), pattern: Some(pattern) })
    }
}

/// A fact where no pattern may stand.
pub struct Whole(pub Type);

impl Parse for Whole {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let Ok(Trigger { pattern: Some(pattern), .. }) = input.fork().parse() else { return input.parse().map(Self) };
        let message = "only a trigger can be a pattern: name the whole fact here, or let a reducer on this pattern \
                       return a fact of its own";
        Err(Error::new_spanned(pattern, message))
    }
}

impl ToTokens for Trigger {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match &self.pattern {
            Some(pattern) => pattern.to_tokens(tokens),
            None => self.fact.to_tokens(tokens),
        }
    }
}

/// A macro sees no types, so an enum is told from a module by its capital letter.
fn is_variant(path: &Path) -> bool {
    path.segments.iter().rev().nth(1).is_some_and(|parent| parent.ident.to_string().starts_with(char::is_uppercase))
}

/// The name of the struct, or of the variant's enum.
fn fact_of(path: &Path) -> Option<&Ident> {
    path.segments.iter().rev().nth(usize::from(is_variant(path))).map(|segment| &segment.ident)
}

/// The struct or variant that the pattern, or its first alternative, names.
fn path_of(pattern: &Pat) -> Option<&Path> {
    match pattern {
        Pat::Path(pattern) => Some(&pattern.path),
        Pat::Struct(pattern) => Some(&pattern.path),
        Pat::TupleStruct(pattern) => Some(&pattern.path),
        Pat::Or(pattern) => path_of(pattern.cases.first()?),
        _ => None,
    }
}

/// Whether the pattern binds `name`.
pub fn binds(pattern: &Pat, name: &Ident) -> bool {
    let within = |inner: &Pat| binds(inner, name);
    match pattern {
        Pat::Ident(pattern) => pattern.ident == *name || pattern.subpat.iter().any(|(_, inner)| within(inner)),
        Pat::Or(pattern) => pattern.cases.iter().any(within),
        Pat::Paren(pattern) => within(&pattern.pat),
        Pat::Slice(pattern) => pattern.elems.iter().any(within),
        Pat::Struct(pattern) => pattern.fields.iter().any(|field| within(&field.pat)),
        Pat::Tuple(pattern) => pattern.elems.iter().any(within),
        Pat::TupleStruct(pattern) => pattern.elems.iter().any(within),
        _ => false,
    }
}

/// The names of the variants that the pattern matches whatever their fields hold.
pub fn whole_variants(pattern: &Pat) -> Vec<String> {
    let takes_all = |field: &Pat| match field {
        Pat::Ident(name) => name.subpat.is_none() && is_lower_case(&name.ident),
        field => matches!(field, Pat::Wild(_) | Pat::Rest(_)),
    };
    let is_whole = match pattern {
        Pat::Or(pattern) => return pattern.cases.iter().flat_map(whole_variants).collect(),
        Pat::Struct(pattern) => pattern.fields.iter().all(|field| takes_all(&field.pat)),
        Pat::TupleStruct(pattern) => pattern.elems.iter().all(takes_all),
        _ => true,
    };
    let name = path_of(pattern).and_then(|path| path.segments.last()).filter(|_| is_whole);
    Vec::from_iter(name.map(|name| name.ident.to_string()))
}
