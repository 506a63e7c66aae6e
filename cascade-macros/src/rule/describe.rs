//! The description of a rule, and its loop.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Lifetime, Pat, PatType, ReturnType, Type};

use super::{
    Attribute, Conditions, Function,
    conditions::Priority,
    constant,
    signature::edited,
    trigger::{binds, whole_variants},
};
use crate::{
    blame, options,
    runtime::{self, Sort},
};

fn local(name: &str) -> Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}

/// The label of one call's block. Unlike `continue`, breaking out of it gives the loop one back edge and shorter code.
fn label() -> Lifetime {
    Lifetime::new("'__call", Span::mixed_site())
}

/// What the parameters add to each part of the expansion.
#[derive(Default)]
struct Params {
    signature: Vec<TokenStream>,
    checks: Vec<TokenStream>,
    binds: Vec<TokenStream>,
    /// For an `each_tick` rule, the statements that narrow each source to a block of calls.
    narrowings: Vec<TokenStream>,
    fetches: Vec<TokenStream>,
    arguments: Vec<TokenStream>,
    /// The calls of `Rule`'s constant checks: a type to blame, the method, and the position in `signature`.
    const_checks: Vec<(Type, TokenStream, usize)>,
    /// The names in the trigger's pattern that parameters take, each with the parameter's local.
    bound: Vec<(Ident, Ident)>,
    /// Whether a committer takes the old value of what it returns.
    replaces: bool,
    /// In a committer with `on =`, its `&mut` parameter and the type behind that.
    edited: Option<(Ident, Type)>,
}

impl Params {
    fn of(attribute: Attribute, conditions: &Conditions, function: &Function) -> Self {
        let ([cx, ports, call, trigger, outlet], role) =
            (["cx", "ports", "call", "trigger", "outlet"].map(local), attribute.traits().0);
        let (mut params, label) = (Self::default(), label());
        // After a `#[cfg]`, the macro cannot know a parameter's position.
        let mut is_certain = true;
        for (position, PatType { attrs, pat, ty, .. }) in function.params().enumerate() {
            let cfgs = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
            let (cfgs, name) = (quote!(#(#cfgs)*), local(&position.to_string()));
            if let (Some(pattern), Pat::Ident(param)) = (&conditions.pattern, &**pat)
                && binds(pattern, &param.ident)
            {
                let name = Ident::new(&name.to_string(), name.span().located_at(param.ident.span()));
                let value = if matches!(**ty, Type::Reference(_)) {
                    quote!(#name)
                } else {
                    quote!(__cascade::clone_field(#name))
                };
                let value = blame::on(ty, value);
                params.arguments.push(quote!(#cfgs #value));
                params.bound.push((param.ident.clone(), name));
                continue;
            }
            if attribute == Attribute::Modifier && options::spelling(ty) == options::spelling(&conditions.causes[0]) {
                let value = blame::call(&conditions.causes[0], quote!(__cascade::duplicate), quote!(#trigger.1));
                params.arguments.push(quote!(#cfgs #value));
                continue;
            }
            let cause = cause_behind(ty, attribute, conditions);
            if cause.is_some() && attribute != Attribute::Join {
                params.arguments.push(quote!(#cfgs #trigger.1));
                continue;
            }
            is_certain &= cfgs.is_empty();
            let const_check = match attribute {
                Attribute::Committer => Some(quote!(check_param)),
                Attribute::CommitterOn => edited(ty).map(|_| quote!(check_edited)),
                Attribute::Derived => Some(quote!(check_derived_param)),
                Attribute::Invariant => Some(quote!(check_invariant_param)),
                _ => None,
            };
            let counts_facts = options::spelling(ty).contains("Facts<").then(|| quote!(check_facts));
            let const_checks = const_check.into_iter().chain(counts_facts).filter(|_| is_certain);
            params.const_checks.extend(const_checks.map(|check| ((**ty).clone(), check, params.signature.len())));
            params.arguments.push(quote!(#cfgs #name));
            if let Some(output) = edited(ty) {
                params.add_edited(output, name);
                continue;
            }

            let (access, bind) = match cause {
                Some(fact) => (
                    quote!(__cascade::Access::fact::<#fact>(__cascade::Usage::One)),
                    quote!(__cascade::FactSource::<#fact>::bind(#ports)),
                ),
                None => {
                    let param = quote!(<#ty as __cascade::Param<__cascade::role::#role>>);
                    params.checks.push(quote!(#cfgs #param::ACCESS));
                    (quote!(#param::ACCESS), blame::call(ty, quote!(#param::bind), quote!(#ports)))
                }
            };
            params.signature.push(quote!(#cfgs #access));
            let is_old = attribute == Attribute::Committer && cfgs.is_empty() && refers_to(ty, &function.returned());
            let (bind, fetch) = if is_old && !std::mem::replace(&mut params.replaces, true) {
                (quote!(#ports.skip();), quote!(#outlet.old(#call)))
            } else if conditions.is_each_tick(attribute) {
                let calls = local("calls");
                params.narrowings.push(quote!(#cfgs let #name = #name.in_block(&#calls);));
                (quote!(#cfgs let #name = #bind;), quote!(#name(#call)))
            } else {
                (quote!(#cfgs let #name = #bind;), quote!(#name.fetch(#call)))
            };
            params.binds.push(bind);
            params.fetches.push(quote!(#cfgs let __cascade::Some(#name) = #fetch else { #cx.skip(); break #label };));
        }
        params
    }

    fn add_edited(&mut self, output: &Type, name: Ident) {
        let (ports, edited) = (local("ports"), quote!(<#output as __cascade::Edited>));
        let bind = blame::call(output, quote!(#edited::bind), quote!(#ports));
        let values = blame::call(output, quote!(#edited::values), blame::on(output, quote!(&mut (#name))));
        self.signature.push(quote!(#edited::ACCESS));
        self.checks.push(quote!(#edited::ACCESS));
        self.binds.push(quote!(let mut #name = #bind; let mut #name = #values;));
        self.edited = Some((name, output.clone()));
    }
}

/// The members of the type that carries the rule.
pub fn members(attribute: Attribute, conditions: &Conditions, function: &Function) -> TokenStream {
    let params = Params::of(attribute, conditions, function);
    let (returned, landing) = (function.returned(), attribute.traits().1);
    let modified = conditions.causes.first().filter(|_| attribute == Attribute::Modifier).into_iter();
    let outcome = quote!(<#returned as __cascade::#landing #(<#modified>)*>);
    let constant = constant(function, &item(attribute, conditions, function, &params, &outcome));
    let run = run(attribute, conditions, function, params, &outcome);
    quote!(#constant #run)
}

fn item(
    attribute: Attribute,
    conditions @ Conditions { kind, accesses, causes, pattern, priority, name, .. }: &Conditions,
    function: &Function,
    Params { signature, const_checks, replaces, .. }: &Params,
    outcome: &TokenStream,
) -> TokenStream {
    let site = runtime::instance_site(Sort::Rule, Some(&function.signature.ident), &function.generics());
    let mut rule = quote! {
        __cascade::Rule::new(
            #site,
            __cascade::RuleKind::#kind,
            &[#(#accesses),*],
            &[#(#signature,)* #outcome::ACCESS],
            #replaces,
            &__cascade::Loop(Self::run),
        )
    };
    if let (Some(pattern), Some(fact)) = (pattern, causes.first()) {
        let value = local("value");
        let matches = quote!(#[allow(unused_variables)] |#value| __cascade::matches!(#value, #pattern));
        let variants = whole_variants(pattern);
        rule = quote!(#rule.with_pattern(&[#(#variants),*], __cascade::Pattern::new::<#fact>(#matches)));
    }
    if let Some(name) = name {
        rule = quote!(#rule.with_name(#name));
    }
    if let Some(Priority(priority)) = priority {
        rule = blame::call(priority, quote!(__cascade::Rule::with_priority), quote!(#rule, #priority));
    }
    rule = conditions.check(rule);
    for (ty, check, position) in const_checks {
        rule = blame::call(ty, quote!(__cascade::Rule::#check), quote!(#rule, #position));
    }
    match attribute {
        Attribute::Committer => rule = blame::call(&function.returned(), quote!(__cascade::Rule::check_output), rule),
        Attribute::CommitterOn => rule = blame::call(&causes[0], quote!(__cascade::Rule::check_committed_fact), rule),
        Attribute::Invariant => {
            rule = blame::call(&function.returned(), quote!(__cascade::Rule::check_invariant), rule)
        }
        _ => {}
    }
    quote!(__cascade::Item::Rule(&#rule))
}

fn run(
    attribute: Attribute,
    conditions: &Conditions,
    function: &Function,
    Params { mut checks, binds, narrowings, fetches, arguments, bound, replaces, edited, .. }: Params,
    outcome: &TokenStream,
) -> TokenStream {
    let [cx, table, ports, call, trigger, outlet, result] =
        ["cx", "table", "ports", "call", "trigger", "outlet", "result"].map(local);
    let (returned, label) = (function.returned(), label());

    let destructure = conditions.pattern.as_ref().map(|pattern| {
        let skip = if attribute == Attribute::CommitterOn { quote!(skip_unmatched) } else { quote!(skip) };
        let (names, locals): (Vec<_>, Vec<_>) = bound.into_iter().unzip();
        quote! {
            #[allow(unreachable_patterns)]
            let (#(#locals,)*) = match #trigger.1 { #pattern => (#(#names,)*), _ => { #cx.#skip(); break #label } };
        }
    });

    let mut value = function.call(arguments);
    let edit = edited.map(|(values, output)| {
        let value = std::mem::replace(&mut value, quote!(#result));
        let (edit, lent) = (quote!(<#output as __cascade::Edited>::edit), blame::on(&output, quote!(&mut (#values))));
        let edit = blame::call(&output, edit, quote!(#lent, #call, |#values| #value));
        quote!(let __cascade::Some(#result) = #edit else { #cx.skip(); break #label };)
    });
    let lent = blame::on(&returned, quote!(&mut (#outlet)));
    let calls = local("calls");
    let landed_call = if conditions.is_each_tick(attribute) { quote!(#calls.call(#call)) } else { quote!(#call) };
    let land = blame::call(&returned, quote!(#outcome::land), quote!(#value, #lent, #landed_call));
    let has_result = matches!(function.signature.output, ReturnType::Type(..));
    let has_outlet = has_result
        || !matches!(attribute, Attribute::Reducer | Attribute::OnChange | Attribute::Join | Attribute::Batch);
    let land = match (replaces, attribute) {
        _ if !has_outlet => quote!(#value;),
        (true, _) => quote!(let #result = #value; #outlet.replace(#result, #call);),
        (false, Attribute::Committer | Attribute::CommitterOn | Attribute::Invariant) => quote!(if !#land { return }),
        (false, _) => quote!(#land;),
    };

    // An unfit type fails in the constant and again in `run`, and the compiler merges the two errors only if they are
    // equal. To make them equal, `run` first uses the type exactly as the constant does.
    checks.extend(has_result.then(|| quote!(#outcome::ACCESS)));
    let checks = (!checks.is_empty()).then(|| quote!(let _ = (#(#checks,)*);));
    let bind_outlet = blame::call(&returned, quote!(#outcome::bind), quote!(#ports));
    let bind_outlet = has_outlet.then(|| quote!(let mut #outlet = #bind_outlet;));
    let body = quote!(#label: { #destructure #(#fetches)* #edit #land });
    let each_call = each_call(attribute, conditions, &narrowings, &body);
    quote! {
        fn run(#cx: &__cascade::Context<'_>, #table: __cascade::Lent<'_>) {
            #checks
            let #ports = &mut __cascade::Ports::new(#cx, #table);
            #(#binds)*
            #bind_outlet
            #each_call
        }
    }
}

/// The loop that runs `body` for each call.
fn each_call(
    attribute: Attribute,
    conditions: &Conditions,
    narrowings: &[TokenStream],
    body: &TokenStream,
) -> TokenStream {
    let [cx, ports, blocks, calls, next, call, trigger] =
        ["cx", "ports", "blocks", "calls", "next", "call", "trigger"].map(local);
    if conditions.is_each_tick(attribute) {
        return quote! {
            let mut #blocks = #ports.blocks();
            while let __cascade::Some(#calls) = #blocks.next_block() {
                #(#narrowings)*
                for #call in #calls.iter() { #body }
            }
        };
    }
    let (find_calls, end, take_call) = match conditions.causes.first().filter(|_| attribute.has_trigger()) {
        Some(fact) => (
            quote!(#cx.triggers().of::<#fact>()),
            quote!(#calls.len()),
            quote!(let #trigger = #calls.row(#next); let #call = __cascade::Call::new(#next, #trigger.0);),
        ),
        None => (quote!(#cx.causes()), quote!(#calls.end()), quote!(let #call = #calls.call(#next);)),
    };
    quote! {
        let (#calls, mut #next) = (#find_calls, #cx.start());
        while #next < #end {
            #take_call
            #body
            #next += 1;
        }
    }
}

/// Whether `ty` is a reference to a type that is spelt like `other`.
fn refers_to(ty: &Type, other: &impl ToTokens) -> bool {
    matches!(ty, Type::Reference(reference) if options::spelling(&reference.elem) == options::spelling(other))
}

/// If `ty` is `&F` and `F` makes the rule run, returns `F` as the attribute spells it.
///
/// Such a parameter needs no check of its own, so a forgotten `#[fact]` is one error and not two.
fn cause_behind<'a>(ty: &Type, attribute: Attribute, conditions: &'a Conditions) -> Option<&'a Type> {
    let may_take_cause = attribute.has_trigger() || attribute == Attribute::Join;
    conditions.causes.iter().find(|cause| may_take_cause && edited(ty).is_none() && refers_to(ty, cause))
}
