//! Makes the compiler report a mistake once, and on the user's own tokens.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

/// Gives the expression `tokens` the span of `culprit`, so that its errors underline `culprit`.
///
/// The compiler also merges errors that have the same cause and span. Stable Rust cannot join two
/// spans, but an expression reaches from its first token to its last, which has the same effect.
pub fn on(culprit: &impl ToTokens, tokens: TokenStream) -> TokenStream {
    let spans: Vec<Span> = culprit.to_token_stream().into_iter().map(|token| token.span()).collect();
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    if let (Some(start), Some(end), [first, .., last]) = (spans.first(), spans.last(), &mut tokens[..]) {
        first.set_span(*start);
        // A fresh group, since `set_span` leaves an existing one's delimiters where they were.
        if let TokenTree::Group(group) = last {
            *group = Group::new(group.delimiter(), group.stream());
        }
        last.set_span(*end);
    }
    tokens.into_iter().collect()
}

/// `function(arguments)`, with both the path and the call blamed on `culprit`.
pub fn call(culprit: &impl ToTokens, function: TokenStream, arguments: TokenStream) -> TokenStream {
    let function = on(culprit, function);
    on(culprit, quote!(#function(#arguments)))
}

/// The value of a constant that could not be described.
///
/// The compiler evaluates nothing that depends on this value. So no schema is linked with the item missing, which
/// would add further errors, such as that an output has no committer.
pub fn poison(error: &syn::Error) -> TokenStream {
    let error = error.to_compile_error();
    quote!({ #error })
}
