//! `#[cascade::feature]` and `register!`.

use darling::FromMeta;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ItemStruct, Type};

use crate::{
    blame,
    data::Kind,
    options::{self, List, Listed},
    rule::{Attribute, LISTED},
    runtime::{self, Sort},
    scan::{self, Outline},
};

#[derive(Default, FromMeta)]
#[darling(default)]
pub struct Options {
    include: List<Listed>,
    again: List<Type>,
    may_emit: Option<List<Listed>>,
    may_read: Option<List<Listed>>,
}

impl Options {
    pub fn again(again: List<Type>) -> Self {
        Self { again, ..Self::default() }
    }
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens = scan::tokens(item.clone());
    let outline = Outline::of(&tokens);
    if outline.is("struct")
        && outline.is_generic(&tokens)
        && let Ok(carrier) = syn::parse2(item.clone())
    {
        return generic(options, &carrier);
    }
    let (Some(TokenTree::Group(body)), true) = (tokens.last_mut(), outline.is("mod")) else {
        let message = "`#[cascade::feature]` belongs on an inline module, `mod name { .. }`; \
                       in a module that has its own file, list the rules with `cascade::register!(..)`";
        let error = syn::Error::new(proc_macro2::Span::call_site(), message).into_compile_error();
        return quote!(#error #item);
    };
    let (items, listed) = list_declarations(body.stream());
    let descriptor = match options::parse_named(options, "include = [other]") {
        Ok(options) => describe(&listed, &options),
        Err(error) => broken(&error),
    };
    replace_inside(body, quote!(#items #descriptor));
    tokens.into_iter().collect()
}

/// A module has no type parameters, so a struct stands for a generic feature.
fn generic(options: TokenStream, carrier @ ItemStruct { ident, generics, .. }: &ItemStruct) -> TokenStream {
    let item = match options::parse_named(options, "include = [rule<T>]") {
        Ok(options) => {
            let site = runtime::instance_site(Sort::Feature, Some(ident), generics);
            let feature = literal(&site, &[] as &[Listed], &options);
            quote!(__cascade::Item::Feature(&#feature))
        }
        Err(error) => blame::poison(&error),
    };
    let descriptor = runtime::describing(ident, generics, &constant(&item));
    quote!(#carrier #descriptor)
}

pub fn register(list: TokenStream) -> TokenStream {
    match options::parse::<Listed, Options>(list, |_| false) {
        Ok((listed, options)) => describe(&listed, &options),
        Err(error) => broken(&error),
    }
}

fn broken(error: &syn::Error) -> TokenStream {
    constant(&blame::poison(error))
}

fn describe(listed: &[impl ToTokens], options: &Options) -> TokenStream {
    let (import, feature) = (runtime::import(), literal(&runtime::site(Sort::Feature, None), listed, options));
    constant(&quote!({
        #import
        __cascade::Item::Feature(&#feature)
    }))
}

fn constant(item: &TokenStream) -> TokenStream {
    let private = runtime::private();
    quote! {
        #[doc(hidden)]
        pub const __CASCADE_FEATURE_OR_ITEM: #private::Item<'static> = #item;
    }
}

/// The `Feature` of these items.
pub fn literal(site: &TokenStream, listed: &[impl ToTokens], options: &Options) -> TokenStream {
    let (include, again) = (&options.include.items, &options.again.items);
    let [may_emit, may_read] = [&options.may_emit, &options.may_read].map(|allowed| match allowed {
        Some(List { items, .. }) => quote!(__cascade::Some(&[#(#items),*])),
        None => quote!(__cascade::None),
    });
    quote! {
        __cascade::Feature {
            site: #site,
            items: &[#(#listed,)* #(#include,)*],
            again: &[#(__cascade::Item::fact::<#again>()),*],
            confinement: __cascade::Confinement { may_emit: #may_emit, may_read: #may_read },
        }
    }
}

fn replace_inside(group: &mut Group, inside: TokenStream) {
    let span = group.span();
    *group = Group::new(Delimiter::Brace, inside);
    group.set_span(span);
}

/// Returns a module's items, and the `Item` of each declaration among them.
fn list_declarations(body: TokenStream) -> (TokenStream, Vec<TokenStream>) {
    let (mut items, mut listed) = (Vec::new(), Vec::new());
    let mut tokens = scan::tokens(body);
    let is_inner_attribute = |start: &[TokenTree]| match start {
        [hash, TokenTree::Punct(bang), _] => bang.as_char() == '!' && hash.to_string() == "#",
        _ => false,
    };
    let inner_attributes = 3 * tokens.chunks(3).take_while(|start| is_inner_attribute(start)).count();
    items.extend(tokens.drain(..inner_attributes));

    for item in tokens.split_inclusive_mut(scan::ends_item) {
        let outline = Outline::of(item);
        let (attributes, rest) = item.split_at(outline.attributes_end);
        let names: Vec<String> = attributes.chunks(2).filter_map(scan::attribute).map(scan::attribute_name).collect();
        let has = |is_wanted: fn(&str) -> bool| names.iter().any(|name| is_wanted(name));
        let conditions = attributes.chunks(2).zip(&names).filter(|(_, name)| *name == "cfg").flat_map(|(pair, _)| pair);
        let conditions: TokenStream = conditions.cloned().collect();
        items.extend_from_slice(attributes);

        let is_declared = match &outline.keyword {
            Some((keyword, _)) if keyword == "fn" => {
                let is_rule = has(Attribute::is_named);
                if is_rule {
                    let listed = syn::Ident::new(LISTED, proc_macro2::Span::call_site());
                    items.extend(quote!(#[#listed]));
                }
                items.extend_from_slice(rest);
                is_rule
            }
            Some((keyword, _)) if keyword == "mod" => {
                let mut rest = rest.to_vec();
                let is_test = conditions.to_string().replace(' ', "") == "#[cfg(test)]";
                let is_feature = has(|name| name == "feature") || (!is_test && make_feature(rest.last_mut()));
                items.extend(rest);
                is_feature
            }
            Some(_) => {
                items.extend_from_slice(rest);
                has(Kind::is_named)
            }
            None => {
                items.extend_from_slice(rest);
                false
            }
        };
        // A generic type is registered by the rules that use it, and a generic rule where it is given its types.
        if let (true, Some(name)) = (is_declared && !outline.is_generic(item), outline.name(item)) {
            listed.push(quote!(#conditions self::#name::__CASCADE_FEATURE_OR_ITEM));
        }
    }
    (items.into_iter().collect(), listed)
}

/// Makes a feature of a plain inline module, and tells whether it declares anything.
fn make_feature(body: Option<&mut TokenTree>) -> bool {
    let Some(TokenTree::Group(body)) = body else { return false };
    let is_register = |pair: &[TokenTree]| match pair {
        [TokenTree::Ident(name), TokenTree::Punct(bang)] => name == "register" && bang.as_char() == '!',
        _ => false,
    };
    if scan::tokens(body.stream()).windows(2).any(is_register) {
        return true;
    }
    let (items, listed) = list_declarations(body.stream());
    if !listed.is_empty() {
        let descriptor = describe(&listed, &Options::default());
        replace_inside(body, quote!(#items #descriptor));
    }
    !listed.is_empty()
}
