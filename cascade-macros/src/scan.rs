//! Reads the outline of an item from its tokens, which is far quicker than parsing it and survives
//! a body that is half typed.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

/// The start of an item.
pub struct Outline {
    /// How many tokens its outer attributes take.
    pub attributes_end: usize,
    /// Its keyword, if it is `fn`, `struct`, `enum`, `union` or `mod`, and that token's position.
    pub keyword: Option<(String, usize)>,
}

impl Outline {
    pub fn of(tokens: &[TokenTree]) -> Self {
        let attributes_end = 2 * tokens.chunks(2).take_while(|pair| attribute(pair).is_some()).count();
        let mut words = tokens.iter().enumerate().skip(attributes_end).filter_map(|(position, token)| match token {
            TokenTree::Ident(word) => Some((word.to_string(), position)),
            _ => None,
        });
        let first = words.find(|(word, _)| !matches!(&**word, "pub" | "const" | "async" | "unsafe" | "extern"));
        Self {
            attributes_end,
            keyword: first.filter(|(word, _)| matches!(&**word, "fn" | "struct" | "enum" | "union" | "mod")),
        }
    }

    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.as_ref().is_some_and(|(word, _)| word == keyword)
    }

    /// Whether a `<` follows its name.
    pub fn is_generic(&self, tokens: &[TokenTree]) -> bool {
        let next = self.keyword.as_ref().and_then(|(_, position)| tokens.get(position + 2));
        matches!(next, Some(TokenTree::Punct(angle)) if angle.as_char() == '<')
    }

    pub fn name<'a>(&self, tokens: &'a [TokenTree]) -> Option<&'a Ident> {
        match tokens.get(self.keyword.as_ref()?.1 + 1)? {
            TokenTree::Ident(name) => Some(name),
            _ => None,
        }
    }
}

/// What is inside the brackets, if `pair` is an outer attribute.
pub fn attribute(pair: &[TokenTree]) -> Option<TokenStream> {
    match pair {
        [TokenTree::Punct(pound), TokenTree::Group(group)]
            if pound.as_char() == '#' && group.delimiter() == Delimiter::Bracket =>
        {
            Some(group.stream())
        }
        _ => None,
    }
}

/// Takes from an item the outer attributes whose names are `wanted`.
pub fn take_attributes(item: &mut Vec<TokenTree>, wanted: impl Fn(&str) -> bool) -> Vec<TokenStream> {
    let (mut taken, mut position) = (Vec::new(), 0);
    while let Some(inside) = item.get(position..position + 2).and_then(attribute) {
        if wanted(&attribute_name(inside)) {
            taken.push(item.drain(position..position + 2).collect());
        } else {
            position += 2;
        }
    }
    taken
}

/// The last segment of an attribute's path.
pub fn attribute_name(inside: TokenStream) -> String {
    let mut name = String::new();
    for token in inside {
        match token {
            TokenTree::Ident(segment) => name = segment.to_string(),
            TokenTree::Punct(colon) if colon.as_char() == ':' => {}
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => return attribute_name(group.stream()),
            _ => break,
        }
    }
    name
}

/// The tokens, with each item or block that `macro_rules!` has wrapped in an invisible group unwrapped.
pub fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    let mut list = Vec::new();
    for token in stream {
        match &token {
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::None
                    && (list.last().is_none_or(ends_item) || follows_attribute(&list) || is_block(group)) =>
            {
                list.extend(tokens(group.stream()));
            }
            _ => list.push(token),
        }
    }
    list
}

fn is_block(wrapper: &Group) -> bool {
    matches!(&tokens(wrapper.stream())[..], [TokenTree::Group(only)] if only.delimiter() == Delimiter::Brace)
}

fn follows_attribute(tokens: &[TokenTree]) -> bool {
    tokens.last_chunk::<2>().is_some_and(|pair| attribute(pair).is_some())
}

/// Whether an item can end with this token.
pub fn ends_item(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(punct) => punct.as_char() == ';',
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => false,
    }
}
