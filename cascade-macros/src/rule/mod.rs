//! The attributes of rules.

mod conditions;
mod signature;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{PatType, ReturnType, Type};

use self::{conditions::Conditions, signature::Function};
use crate::{
    blame, options,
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
    Invariant,
}

impl Attribute {
    /// Whether `name` is that of a rule's attribute.
    pub fn is_named(name: &str) -> bool {
        [Self::Reducer, Self::Join, Self::Batch, Self::Veto, Self::Committer, Self::Invariant]
            .iter()
            .any(|known| known.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Reducer => "reducer",
            Self::Join => "reduce_when",
            Self::Batch => "reduce_batch_when",
            Self::Veto => "veto",
            Self::Committer => "committer",
            Self::Invariant => "invariant",
        }
    }

    /// The role of its parameters, and the trait of its return type.
    fn traits(self) -> (TokenStream, TokenStream) {
        match self {
            Self::Reducer | Self::Join => (quote!(Reducer), quote!(Outcome)),
            Self::Batch => (quote!(Batch), quote!(Outcome)),
            Self::Veto => (quote!(Reducer), quote!(Verdict)),
            Self::Committer => (quote!(Committer), quote!(Decision)),
            Self::Invariant => (quote!(Invariant), quote!(Judgement)),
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
    let members = match (Conditions::parse(attribute, options), function.check(attribute)) {
        (Ok(conditions), Ok(())) => describe(attribute, &conditions, &function),
        (Err(mut error), Err(other)) => {
            error.combine(other);
            constant(&blame::poison(&error))
        }
        (Err(error), _) | (_, Err(error)) => constant(&blame::poison(&error)),
    };

    // A type can share the function's name, and so carry its description wherever that is imported.
    let (visibility, name) = (function.carrier_visibility(), &function.signature.ident);
    let carrier =
        Ident::new_raw(&syn::ext::IdentExt::unraw(name).to_string(), name.span().resolved_at(Span::call_site()));
    let descriptor = runtime::scope(quote!(impl #carrier { #members }));
    quote! {
        #item
        #[doc(hidden)]
        #visibility enum #carrier {}
        #descriptor
    }
}

fn constant(item: &TokenStream) -> TokenStream {
    quote!(pub const __CASCADE_FEATURE_OR_ITEM: __cascade::Item<'static> = #item;)
}

fn describe(attribute: Attribute, conditions: &Conditions, function: &Function) -> TokenStream {
    let [cx, calls, call, value, outlet] =
        ["__cx", "__calls", "__call", "__trigger", "__outlet"].map(|name| Ident::new(name, Span::mixed_site()));
    let (role, landing) = attribute.traits();
    let (name, returned) = (&function.signature.ident, function.returned());
    let outcome = quote!(<#returned as __cascade::#landing>);

    let trigger = conditions.causes.first().filter(|_| matches!(attribute, Attribute::Reducer | Attribute::Veto));
    let mut old = None;
    let [mut signature, mut checks, mut binds, mut fetches, mut arguments] = [const { Vec::new() }; 5];
    for (position, PatType { attrs, ty, .. }) in function.params().enumerate() {
        let cfgs = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let (cfgs, local) = (quote!(#(#cfgs)*), format_ident!("__{position}", span = Span::mixed_site()));
        let cause = cause_behind(ty, attribute, conditions);
        let (access, bind) = match cause {
            Some(fact) => (
                quote!(__cascade::Access::fact::<#fact>(__cascade::Usage::One)),
                quote!(__cascade::FactSource::<#fact>::bind(#cx)),
            ),
            None => {
                let param = quote!(<#ty as __cascade::Param<__cascade::role::#role>>);
                checks.push(quote!(#cfgs #param::ACCESS));
                (quote!(#param::ACCESS), blame::call(ty, quote!(#param::bind), quote!(#cx)))
            }
        };
        signature.push(quote!(#cfgs #access));
        if cause.is_some() && trigger.is_some() {
            binds.push(quote!(#cfgs #cx.pass_port();));
            arguments.push(quote!(#cfgs #value.1));
            continue;
        }
        binds.push(quote!(#cfgs let #local = #bind;));
        fetches.push(quote!(#cfgs let __cascade::Some(#local) = #local.fetch(#call) else { #cx.skip(); continue };));
        if attribute == Attribute::Committer && cfgs.is_empty() && refers_to(ty, &returned) {
            old = Some(local.clone());
        }
        arguments.push(quote!(#cfgs #local));
    }

    let (site, kind, accesses) = (runtime::site(Sort::Rule, Some(name)), &conditions.kind, &conditions.accesses);
    let mut rule = quote! {
        __cascade::Rule {
            site: #site,
            kind: __cascade::RuleKind::#kind,
            conditions: &[#(#accesses),*],
            signature: &[#(#signature,)* #outcome::ACCESS],
            run: Self::run,
        }
    };
    let const_checks = match attribute {
        Attribute::Committer => Some((quote!(check_param), quote!(check_output))),
        Attribute::Invariant => Some((quote!(check_invariant_param), quote!(check_invariant))),
        _ => None,
    };
    if let Some((each, last)) = const_checks {
        // After a `#[cfg]`, the macro cannot know a parameter's position.
        let is_certain = |param: &&PatType| !param.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
        for (position, param) in function.params().take_while(is_certain).enumerate() {
            rule = blame::call(&param.ty, quote!(__cascade::Rule::#each), quote!(#rule, #position));
        }
        rule = blame::call(&returned, quote!(__cascade::Rule::#last), rule);
    }
    let constant = constant(&quote!(__cascade::Item::Rule(&#rule)));
    let bind_outlet = blame::call(&returned, quote!(#outcome::bind), quote!(#cx));
    let lent = blame::on(&returned, quote!(&(#outlet)));
    let land = blame::call(&returned, quote!(#outcome::land), quote!(#name(#(#arguments),*), #lent, #call));
    let can_fail = matches!(attribute, Attribute::Committer | Attribute::Invariant);
    let land = match old {
        Some(old) => quote!(#outlet.replace(#old, #name(#(#arguments),*), #call);),
        None if can_fail => quote!(if !#land { break }),
        None => quote!(#land;),
    };
    let triggers = Ident::new("__triggers", Span::mixed_site());
    binds.extend(trigger.map(|fact| quote!(let #triggers = #cx.triggers().of::<#fact>();)));
    let next = match trigger {
        Some(_) => quote! {
            let #call = #calls.next_index();
            let #value = #triggers.row(#call);
            let #call = __cascade::Call::new(#call, #value.0);
        },
        None => quote!(let #call = #calls.next_call();),
    };
    // An unfit type fails in the constant and again in `run`, and the compiler merges the two errors
    // only if they are equal. They are if `run` first meets the type just as the constant does.
    checks.extend(matches!(function.signature.output, ReturnType::Type(..)).then(|| quote!(#outcome::ACCESS)));
    let checks = (!checks.is_empty()).then(|| quote!(let _ = (#(#checks,)*);));
    quote! {
        #constant

        fn run(#cx: &__cascade::Context<'_>) {
            #checks
            #(#binds)*
            let #outlet = #bind_outlet;
            let mut #calls = #cx.calls();
            while #calls.has_next() {
                #next
                #(#fetches)*
                #land
            }
        }
    }
}

/// Whether `ty` is a reference to a type that is spelt like `other`.
fn refers_to(ty: &Type, other: &impl ToTokens) -> bool {
    matches!(ty, Type::Reference(reference) if options::spelling(&reference.elem) == options::spelling(other))
}

/// If `ty` is `&F` of a fact that makes the rule run, that fact as the attribute spells it.
///
/// Such a parameter needs no check of its own, so a forgotten `#[fact]` is one error and not two.
fn cause_behind<'a>(ty: &Type, attribute: Attribute, conditions: &'a Conditions) -> Option<&'a Type> {
    let (Type::Reference(reference), Attribute::Reducer | Attribute::Join | Attribute::Veto) = (ty, attribute) else {
        return None;
    };
    let spelling = options::spelling(&reference.elem);
    conditions.causes.iter().find(|cause| options::spelling(cause) == spelling)
}
