//! The attributes of rules.

mod conditions;
mod signature;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use self::{conditions::Conditions, signature::Function};
use crate::{
    options,
    runtime::{self, Sort},
};

/// The inert attribute by which `#[cascade::feature]` tells a rule that it is listed.
pub const LISTED: &str = "__cascade_listed";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Reducer,
    Join,
    Batch,
    Veto,
    Committer,
}

impl Attribute {
    fn name(self) -> &'static str {
        match self {
            Self::Reducer => "reducer",
            Self::Join => "reduce_when",
            Self::Batch => "reduce_batch_when",
            Self::Veto => "veto",
            Self::Committer => "committer",
        }
    }

    /// The role of its parameters, and the trait of its return type.
    fn traits(self) -> (TokenStream, TokenStream) {
        match self {
            Self::Reducer | Self::Join => (quote!(Reducer), quote!(Outcome)),
            Self::Batch => (quote!(Batch), quote!(Outcome)),
            Self::Veto => (quote!(Reducer), quote!(Verdict)),
            Self::Committer => (quote!(Committer), quote!(Decision)),
        }
    }
}

pub fn expand(attribute: Attribute, options: TokenStream, item: TokenStream) -> TokenStream {
    let (item, function) = Function::parse(attribute, item);
    let function = match function {
        Ok(function) => function,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };
    let (error, members) = match (Conditions::parse(attribute, options), function.check(attribute)) {
        (Ok(conditions), Ok(())) => (None, describe(attribute, &conditions, &function)),
        (conditions, checked) => {
            let error = options::combine(conditions.err().into_iter().chain(checked.err())).err();
            (
                error.map(syn::Error::into_compile_error),
                quote!(
                    pub const __CASCADE: __cascade::Item<'static> = __cascade::Item::Broken;
                ),
            )
        }
    };

    // A type can share the function's name, and so carry its description wherever that is imported.
    let (visibility, name) = (function.carrier_visibility(), &function.signature.ident);
    let carrier =
        Ident::new_raw(&syn::ext::IdentExt::unraw(name).to_string(), name.span().resolved_at(Span::call_site()));
    let descriptor = runtime::scope(quote!(impl #carrier { #members }));
    quote! {
        #error
        #item
        #[doc(hidden)]
        #visibility enum #carrier {}
        #descriptor
    }
}

fn describe(attribute: Attribute, conditions: &Conditions, function: &Function) -> TokenStream {
    let (role, landing) = attribute.traits();
    let name = &function.signature.ident;
    let (site, kind, accesses) = (runtime::site(Sort::Rule, Some(name)), &conditions.kind, &conditions.accesses);
    let returned = function.returned();
    let outcome = quote!(<#returned as __cascade::#landing>);

    let params: Vec<_> = function.params().collect();
    let conditional: Vec<_> = params
        .iter()
        .map(|param| param.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")))
        .map(|cfg| quote!(#(#cfg)*))
        .collect();
    let types: Vec<_> = params
        .iter()
        .map(|param| &param.ty)
        .map(|ty| quote!(<#ty as __cascade::Param<__cascade::role::#role>>))
        .collect();
    let locals: Vec<_> =
        (0..params.len()).map(|position| format_ident!("__{position}", span = Span::mixed_site())).collect();
    let [cx, call, outlet] = ["__cx", "__call", "__outlet"].map(|name| Ident::new(name, Span::mixed_site()));

    let mut rule = quote! {
        __cascade::Rule {
            site: #site,
            kind: __cascade::RuleKind::#kind,
            conditions: &[#(#accesses),*],
            signature: &[#(#conditional #types::ACCESS,)* #outcome::ACCESS],
            run: Self::run,
        }
    };
    if attribute == Attribute::Committer {
        // Each check reports at its own span.
        for (position, param) in params.iter().take_while(|param| param.attrs.is_empty()).enumerate() {
            rule = quote_spanned!(param.ty.span()=> __cascade::Rule::check_param(#rule, #position));
        }
        rule = quote_spanned!(returned.span()=> __cascade::Rule::check_output(#rule));
    }
    quote! {
        pub const __CASCADE: __cascade::Item<'static> = __cascade::Item::Rule(&#rule);

        fn run(#cx: &__cascade::Context<'_>) {
            #(#conditional let #locals = #types::bind(#cx);)*
            let #outlet = #outcome::bind(#cx);
            while let __cascade::Some(#call) = #cx.next_call() {
                #(#conditional let __cascade::Some(#locals) = #locals.fetch(#call) else { #cx.skip(); continue };)*
                #outcome::land(#name(#(#conditional #locals),*), &#outlet, #call);
            }
        }
    }
}
