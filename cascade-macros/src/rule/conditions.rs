//! The options of a rule's attribute: when it runs.

use darling::{
    FromMeta,
    util::{Flag, SpannedValue},
};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{
    Error, Token, Type,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
    token,
};

use super::Attribute;
use crate::options::{self, List, refuse_repeats};

pub struct Conditions {
    /// A variant of `RuleKind`.
    pub kind: TokenStream,
    pub accesses: Vec<TokenStream>,
    /// The facts that make the rule run.
    pub causes: Vec<Type>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct ReducerOptions {
    on: Option<List<Type>>,
    each_tick: Flag,
    every: Option<SpannedValue<u32>>,
    unless: List<Type>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct JoinOptions {
    unless: List<Type>,
    each_pass: Flag,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct VetoOptions {
    unless: List<Type>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct CommitterOptions {
    on: Option<List<Type>>,
    unless: List<Type>,
    also_when_missing: Option<List<Type>>,
}

/// One entry of a join's list: a fact, or `any(..)` of several.
struct Term(Vec<Type>);

syn::custom_keyword!(any);

impl Parse for Term {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if !(input.peek(any) && input.peek2(token::Paren)) {
            return Ok(Self(vec![input.parse()?]));
        }
        let (keyword, inside): (any, _) = (input.parse()?, {
            let inside;
            syn::parenthesized!(inside in input);
            Punctuated::<Type, Token![,]>::parse_terminated(&inside)?
        });
        if inside.is_empty() {
            return Err(Error::new(
                keyword.span,
                "`any()` is empty: list the facts of which one is enough, as in `any(A, B)`",
            ));
        }
        Ok(Self(inside.into_iter().collect()))
    }
}

impl Conditions {
    pub fn parse(attribute: Attribute, tokens: TokenStream) -> syn::Result<Self> {
        match attribute {
            Attribute::Reducer => Self::of_reducer(options::parse_named(tokens, "on = Fact")?),
            Attribute::Join | Attribute::Batch => {
                let (terms, options) = options::parse(tokens, options::is_lower_case)?;
                Self::of_join(attribute, &terms, &options)
            }
            Attribute::Veto => {
                let (items, options): (_, VetoOptions) = options::parse(tokens, options::is_lower_case)?;
                if items.is_empty() {
                    return Err(Error::new(
                        Span::call_site(),
                        "a veto names the fact that it may drop: write `#[veto(Fact)]`",
                    ));
                }
                let fact = List { items, span: Span::call_site() }
                    .single("a veto is for one fact: write another veto for this one")?;
                Self::new(quote!(Veto), &[(quote!(Trigger), &fact)], &options.unless)
            }
            Attribute::Invariant if tokens.is_empty() => Self::new(quote!(Invariant), &[], &List::default()),
            Attribute::Invariant => {
                Err(Error::new_spanned(tokens, "an invariant has no options: write `#[invariant]`"))
            }
            Attribute::Committer | Attribute::CommitterOn => {
                Self::of_committer(options::parse_named(tokens, "on = Fact")?)
            }
        }
    }

    fn of_committer(CommitterOptions { on, unless, also_when_missing }: CommitterOptions) -> syn::Result<Self> {
        match (on, also_when_missing) {
            (Some(_), Some(missing)) => Err(Error::new(
                missing.span,
                "a committer with `on =` runs for each fact, so it cannot run for a missing one: \
                 drop `on` and return the output, or emit a fact from an `each_tick` reducer",
            )),
            (Some(on), None) => {
                let trigger = on.single("a committer is on one fact: write another committer for this one")?;
                Self::new(quote!(CommitterOn), &[(quote!(Trigger), &trigger)], &unless)
            }
            (None, _) if !unless.items.is_empty() => Err(Error::new(
                unless.span,
                "only a committer with `on =` takes `unless`: take the fact as `Facts<F>`, and return `Commit::Keep`",
            )),
            (None, missing) => {
                let missing = missing.map(|list| list.single("`also_when_missing` takes one fact")).transpose()?;
                Self::new(
                    quote!(Committer),
                    &Vec::from_iter(missing.iter().map(|fact| (quote!(Missing), fact))),
                    &unless,
                )
            }
        }
    }

    fn of_reducer(ReducerOptions { on, each_tick, every, unless }: ReducerOptions) -> syn::Result<Self> {
        match (on, each_tick.is_present(), every) {
            (Some(_), true, _) => {
                Err(Error::new(each_tick.span(), "a reducer has `on = ..` or `each_tick`, not both: drop one"))
            }
            (Some(_), _, Some(every)) => Err(Error::new(
                every.span(),
                "`every` spreads the calls of `each_tick`, and a reducer with `on` has none: drop it",
            )),
            (Some(on), _, None) => {
                let trigger = on.single(
                    "a reducer has one trigger: \
                     for several facts, use `#[reduce_when(A, B)]` or `#[reduce_when(any(A, B))]`",
                )?;
                Self::new(quote!(Reducer), &[(quote!(Trigger), &trigger)], &unless)
            }
            (None, true, Some(every)) if *every == 0 => {
                Err(Error::new(every.span(), "`every` counts ticks, so it is at least 1"))
            }
            (None, true, every) => {
                let every = every.map_or(1, |every| *every);
                Self::new(quote!(EachTick { every: #every }), &[], &unless)
            }
            (None, false, _) => Err(Error::new(
                Span::call_site(),
                "a reducer says when it runs: write `#[reducer(on = Fact)]` or `#[reducer(each_tick)]`",
            )),
        }
    }

    fn of_join(attribute: Attribute, terms: &[Term], options: &JoinOptions) -> syn::Result<Self> {
        if terms.is_empty() {
            let message = format!(
                "the list of facts is empty: write `#[{}(A, B)]`, with the facts that an entity must have",
                attribute.name()
            );
            return Err(Error::new(Span::call_site(), message));
        }
        let usage = |position: usize| if position == 0 { quote!(Joined) } else { quote!(OrJoined) };
        let facts: Vec<_> = terms
            .iter()
            .flat_map(|term| term.0.iter().enumerate())
            .map(|(position, fact)| (usage(position), fact))
            .collect();
        refuse_repeats(facts.iter().map(|(_, fact)| fact), |fact| {
            format!("`{fact}` is listed twice: list it once, and take `Facts<{fact}>` to count them")
        })?;
        let (kind, each_pass) =
            (if attribute == Attribute::Join { quote!(Join) } else { quote!(Batch) }, options.each_pass.is_present());
        Self::new(quote!(#kind { each_pass: #each_pass }), &facts, &options.unless)
    }

    /// `facts` are each a `Usage` and a type.
    fn new(kind: TokenStream, facts: &[(TokenStream, &Type)], unless: &List<Type>) -> syn::Result<Self> {
        if !unless.items.is_empty() {
            refuse_repeats(&unless.items, |fact| format!("`{fact}` is in `unless` twice: drop one"))?;
            refuse_repeats(facts.iter().map(|&(_, fact)| fact).chain(&unless.items), |fact| {
                format!("`{fact}` would both make the rule run and stop it: take it out of `unless`")
            })?;
        }
        let causes = facts.iter().map(|&(_, fact)| fact.clone()).collect();
        let facts = facts.iter().cloned().chain(unless.items.iter().map(|fact| (quote!(Unless), fact)));
        let accesses = facts.map(|(usage, fact)| quote!(__cascade::Access::fact::<#fact>(__cascade::Usage::#usage)));
        Ok(Self { kind, accesses: accesses.collect(), causes })
    }
}
