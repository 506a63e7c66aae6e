//! What follows `on =`: a fact, or a pattern of one.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{
    Error, Ident, Pat, Path, Token, Type,
    parse::{Parse, ParseStream, discouraged::Speculative},
};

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
        let Some(path) = path_of(&pattern) else {
            return Err(Error::new_spanned(
                pattern,
                "expected a fact, or a pattern of one, as in `Effect::Attack(..)`",
            ));
        };
        let (colon, segments) =
            (path.leading_colon, path.segments.iter().take(path.segments.len() - usize::from(is_variant(path))));
        Ok(Self { fact: syn::parse_quote!(#colon #(#segments)::*), pattern: Some(pattern) })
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
