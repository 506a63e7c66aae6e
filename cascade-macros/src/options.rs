//! Parses what is inside an attribute's parentheses.
//!
//! darling reads a value as an expression, which `Mutation<S>` is not. So each `name = value` is
//! handed to it as `name(value)`, and [`List`] parses the value with syn.

use darling::{FromMeta, ast::NestedMeta};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{
    Ident, Meta, MetaList, Path, PathArguments, Token,
    buffer::Cursor,
    parse::{Parse, ParseStream, Parser},
    punctuated::Punctuated,
    spanned::Spanned,
    token,
};

/// Parses positional arguments `P` and options `O`. `is_flag` tells an option without a value from an argument.
pub fn parse<P: Parse, O: FromMeta>(tokens: TokenStream, is_flag: fn(&Ident) -> bool) -> syn::Result<(Vec<P>, O)> {
    let (mut positional, mut options) = (Vec::new(), Vec::new());
    let parser = |input: ParseStream<'_>| {
        while !input.is_empty() {
            let is_alone = || {
                input
                    .cursor()
                    .ident()
                    .is_some_and(|(name, rest)| is_flag(&name) && (rest.eof() || input.peek2(Token![,])))
            };
            if input.peek(Ident) && input.peek2(Token![=]) {
                options.push(NestedMeta::Meta(named(input)?));
            } else if is_alone() {
                options.push(NestedMeta::Meta(Meta::Path(input.parse()?)));
            } else if let Some(NestedMeta::Meta(Meta::List(option))) = options.last() {
                let name = spelling(&option.path);
                return Err(input.error(format!(
                    "expected an option: several values of `{name}` go in brackets, as in `{name} = [A, B]`"
                )));
            } else {
                positional.push(input.parse()?);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    };
    parser.parse2(tokens)?;
    Ok((positional, O::from_list(&options).map_err(reword)?))
}

/// Parses an attribute that takes only options.
pub fn parse_named<O: FromMeta>(tokens: TokenStream, example: &str) -> syn::Result<O> {
    let (positional, options) = parse::<syn::Type, O>(tokens, is_lower_case)?;
    match positional.first() {
        Some(stray) => Err(syn::Error::new_spanned(stray, format!("expected an option, as in `{example}`"))),
        None => Ok(options),
    }
}

pub fn is_lower_case(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_lowercase)
}

fn named(input: ParseStream<'_>) -> syn::Result<Meta> {
    if input.peek3(syn::Lit) {
        return Ok(Meta::NameValue(input.parse()?));
    }
    let (name, equals): (Ident, Token![=]) = (input.parse()?, input.parse()?);
    // A value may have commas of its own, as `Pair<A, B>` has. What does not parse ends at the first comma.
    let end = end_of(input, syn::Type::parse)
        .or_else(|| end_of(input, syn::Expr::parse))
        .or_else(|| end_of(input, syn::Pat::parse_multi));
    let mut tokens = TokenStream::new();
    while !input.is_empty() && end.map_or(!input.peek(Token![,]), |end| input.cursor() < end) {
        tokens.extend([input.parse::<proc_macro2::TokenTree>()?]);
    }
    if tokens.is_empty() {
        return Err(syn::Error::new(equals.span, format!("`{name}` needs a value after `=`")));
    }
    let delimiter = syn::MacroDelimiter::Paren(token::Paren(name.span()));
    Ok(Meta::List(MetaList { path: name.into(), delimiter, tokens }))
}

/// Where the next value ends, if `parse` takes all of it.
fn end_of<'a, T>(input: ParseStream<'a>, parse: fn(ParseStream<'_>) -> syn::Result<T>) -> Option<Cursor<'a>> {
    let ahead = input.fork();
    (parse(&ahead).is_ok() && (ahead.is_empty() || ahead.peek(Token![,]))).then(|| ahead.cursor())
}

/// Rewords darling's errors, which say "field" where the user has written an option.
fn reword(errors: darling::Error) -> syn::Error {
    let reworded = errors.flatten().into_iter().map(|error| {
        let text = error.to_string();
        let message = match text.strip_prefix("Unexpected meta-item format `list` at ") {
            Some(name) => format!("`{name}` cannot be given a name or an expression: write a literal after the `=`"),
            None => [
                ("Unknown field:", "unknown option"),
                ("Duplicate field", "repeated option"),
                (". Did you", ": did you"),
                (". Available values:", ": expected one of"),
            ]
            .iter()
            .fold(without_location(&text).to_owned(), |text, (old, new)| text.replace(old, new)),
        };
        syn::Error::new(error.span(), message)
    });
    combine(reworded).expect_err("darling reports at least one error")
}

/// darling may end a message with " at option", which the span already shows.
fn without_location(message: &str) -> &str {
    message.rsplit_once(" at ").filter(|(_, option)| !option.contains(' ')).map_or(message, |(message, _)| message)
}

/// Reports independent mistakes together.
pub fn combine(errors: impl IntoIterator<Item = syn::Error>) -> syn::Result<()> {
    let all = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    all.map_or(Ok(()), Err)
}

/// The value of an option: one `T`, or `[T, ..]`.
pub struct List<T> {
    pub items: Vec<T>,
    /// The span of the option's name.
    pub span: Span,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), span: Span::call_site() }
    }
}

impl<T: Parse> FromMeta for List<T> {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        let name = meta.path().to_token_stream();
        let Meta::List(list) = meta else {
            return Err(darling::Error::custom(format!(
                "expected `{name} = ..`, with a name after the `=` and no quotes"
            ))
            .with_span(meta));
        };
        let items = list.parse_args_with(|input: ParseStream<'_>| {
            if !input.peek(token::Bracket) {
                return Ok(vec![input.parse()?]);
            }
            let inside;
            syn::bracketed!(inside in input);
            Ok(Punctuated::<T, Token![,]>::parse_terminated(&inside)?.into_iter().collect())
        })?;
        Ok(Self { items, span: meta.path().span() })
    }
}

impl<T: ToTokens> List<T> {
    /// The only value. `several` is the error message if there are more.
    pub fn single(mut self, several: &str) -> syn::Result<T> {
        match self.items.get(1) {
            Some(second) => Err(syn::Error::new_spanned(second, several)),
            None => self.items.pop().ok_or_else(|| syn::Error::new(self.span, "expected one name, not an empty list")),
        }
    }
}

/// The tokens as text, for comparing them.
pub fn spelling(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

/// The path of a feature, rule or type. It expands to that thing's `Item`.
pub struct Listed(Path);

impl Listed {
    /// The `Item` of a rule in `without`.
    pub fn left_out(&self) -> TokenStream {
        quote_spanned!(self.0.segments.last().span()=> #self.left_out())
    }
}

impl Parse for Listed {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut path: Path = input.parse()?;
        for segment in &mut path.segments {
            if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                arguments.colon2_token.get_or_insert_default();
            }
        }
        Ok(Self(path))
    }
}

impl ToTokens for Listed {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let path = &self.0;
        tokens.extend(quote_spanned!(path.segments.last().span()=> #path::__CASCADE_FEATURE_OR_ITEM));
    }
}
