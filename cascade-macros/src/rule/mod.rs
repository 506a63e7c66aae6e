//! The attributes of rules.

mod conditions;
mod describe;
mod signature;
mod trigger;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use self::{conditions::Conditions, signature::Function};
use crate::{blame, runtime};

/// The inert attribute by which `#[cascade::feature]` tells a rule that it is listed.
pub const LISTED: &str = "__cascade_listed";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Reducer,
    /// A reducer whose options have `on_change`.
    OnChange,
    Join,
    Batch,
    Modifier,
    Veto,
    Committer,
    /// A committer whose options have `on`, or by mistake `on_change` or `each_tick`.
    CommitterOn,
    Derived,
    Invariant,
}

impl Attribute {
    /// Whether `name` is the name of a rule's attribute.
    pub fn is_named(name: &str) -> bool {
        [
            Self::Reducer,
            Self::Join,
            Self::Batch,
            Self::Modifier,
            Self::Veto,
            Self::Committer,
            Self::Derived,
            Self::Invariant,
        ]
        .iter()
        .any(|known| known.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Reducer | Self::OnChange => "reducer",
            Self::Modifier => "modifier",
            Self::Join => "reduce_when",
            Self::Batch => "reduce_batch_when",
            Self::Veto => "veto",
            Self::Committer | Self::CommitterOn => "committer",
            Self::Derived => "derived",
            Self::Invariant => "invariant",
        }
    }

    /// Whether the rule runs for each fact of one type.
    fn has_trigger(self) -> bool {
        matches!(self, Self::Reducer | Self::OnChange | Self::Modifier | Self::Veto | Self::CommitterOn)
    }

    /// The role of its parameters, and the trait of its return type.
    fn traits(self) -> (TokenStream, TokenStream) {
        match self {
            Self::Reducer | Self::Join => (quote!(Reducer), quote!(Outcome)),
            Self::OnChange => (quote!(OnChange), quote!(Outcome)),
            Self::Modifier => (quote!(Reducer), quote!(Revision)),
            Self::Batch => (quote!(Batch), quote!(Outcome)),
            Self::Veto => (quote!(Reducer), quote!(Verdict)),
            Self::Committer => (quote!(Committer), quote!(Decision)),
            Self::CommitterOn => (quote!(CommitterOn), quote!(Sequel)),
            Self::Derived => (quote!(Derived), quote!(Derivation)),
            Self::Invariant => (quote!(Invariant), quote!(Judgement)),
        }
    }
}

pub fn expand(attribute: Attribute, options: TokenStream, item: TokenStream) -> TokenStream {
    let has = |option: &str| {
        options.clone().into_iter().any(|token| matches!(token, TokenTree::Ident(name) if name == option))
    };
    let attribute = match attribute {
        Attribute::Committer if has("on") || has("on_change") || has("each_tick") => Attribute::CommitterOn,
        Attribute::Reducer if has("on_change") => Attribute::OnChange,
        attribute => attribute,
    };
    let (item, function) = Function::parse(attribute, item);
    let function = match function {
        Ok(function) => function,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };
    let members = match (Conditions::parse(attribute, options), function.check(attribute)) {
        (Ok(conditions), Ok(())) => describe::members(attribute, &conditions, &function),
        (Err(mut error), Err(other)) => {
            error.combine(other);
            constant(&function, &blame::poison(&error))
        }
        (Err(error), _) | (_, Err(error)) => constant(&function, &blame::poison(&error)),
    };

    // A type can share the function's name, and so carries the description to wherever the function is imported.
    let name = &function.signature.ident;
    let carrier =
        Ident::new_raw(&syn::ext::IdentExt::unraw(name).to_string(), name.span().resolved_at(Span::call_site()));
    let generics = function.generics();
    let descriptor = runtime::describing(&carrier, &generics, &members);
    let params = Vec::from_iter(generics.type_params().map(|param| &param.ident));
    // Inside an `impl` the compiler refuses the enum and drops it with its attributes, so a rule there gives one error.
    let private = runtime::private();
    let carrier = if params.is_empty() {
        quote!(enum #carrier {})
    } else {
        quote!(struct #carrier<#(#params),*> { _arguments: #private::PhantomData<(#(#params,)*)> })
    };
    quote! {
        #item
        #[#private::followed_by(#descriptor)]
        #[doc(hidden)]
        pub #carrier
    }
}

fn constant(function: &Function, item: &TokenStream) -> TokenStream {
    let visibility = function.description_visibility();
    quote!(#visibility const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = #item;)
}
