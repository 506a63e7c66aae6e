//! The options of a rule's attribute: when it runs, and the name that it pins.

use darling::{
    FromMeta,
    util::{Flag, SpannedValue},
};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Error, LitStr, Meta, Pat, Token, Type,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
    token,
};

use super::{
    Attribute,
    trigger::{Trigger, Whole},
};
use crate::{
    blame,
    options::{self, List},
};

pub struct Conditions {
    /// A variant of `RuleKind`.
    pub kind: TokenStream,
    pub accesses: Vec<TokenStream>,
    /// The facts that make the rule run.
    pub causes: Vec<Type>,
    unless: Vec<Type>,
    /// The pattern that the trigger must match, if any.
    pub pattern: Option<Pat>,
    pub priority: Option<Priority>,
    pub name: Option<LitStr>,
}

/// Any constant expression. darling hands over a literal and any other expression in different forms.
pub struct Priority(pub TokenStream);

impl FromMeta for Priority {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        match meta {
            Meta::NameValue(option) => Ok(Self(option.value.to_token_stream())),
            Meta::List(option) => Ok(Self(option.tokens.clone())),
            Meta::Path(_) => Err(darling::Error::custom("expected a number, as in `priority = 10`").with_span(meta)),
        }
    }
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct ReducerOptions {
    on: Option<List<Trigger>>,
    on_change: Option<List<Type>>,
    each_tick: Flag,
    every: Option<SpannedValue<u32>>,
    unless: List<Whole>,
    priority: Option<Priority>,
    name: Option<LitStr>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct JoinOptions {
    unless: List<Whole>,
    each_pass: Flag,
    priority: Option<Priority>,
    name: Option<LitStr>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct InterceptorOptions {
    unless: List<Whole>,
    priority: Option<Priority>,
    name: Option<LitStr>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct CommitterOptions {
    on: Option<List<Trigger>>,
    on_change: Option<List<Type>>,
    each_tick: Flag,
    unless: List<Whole>,
    also_when_missing: Option<List<Type>>,
    priority: Option<Priority>,
    name: Option<LitStr>,
}

#[derive(FromMeta)]
struct NameOption {
    name: Option<LitStr>,
}

/// One entry of a join's list: a fact, or `any(..)` of several.
struct Term(Vec<Type>);

syn::custom_keyword!(any);

impl Parse for Term {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if !(input.peek(any) && input.peek2(token::Paren)) {
            return Ok(Self(vec![input.parse::<Whole>()?.0]));
        }
        let (keyword, inside): (any, _) = (input.parse()?, {
            let inside;
            syn::parenthesized!(inside in input);
            Punctuated::<Whole, Token![,]>::parse_terminated(&inside)?
        });
        if inside.is_empty() {
            return Err(Error::new(
                keyword.span,
                "`any()` is empty: list the facts of which one is enough, as in `any(A, B)`",
            ));
        }
        Ok(Self(inside.into_iter().map(|fact| fact.0).collect()))
    }
}

impl Conditions {
    pub fn parse(attribute: Attribute, tokens: TokenStream) -> syn::Result<Self> {
        let (conditions, priority, name) = match attribute {
            Attribute::Reducer | Attribute::OnChange => {
                let mut options: ReducerOptions = options::parse_named(tokens, "on = Fact")?;
                let (priority, name) = (options.priority.take(), options.name.take());
                (Self::of_reducer(options)?, priority, name)
            }
            Attribute::Join | Attribute::Batch => {
                let (terms, options) = options::parse(tokens, options::is_lower_case)?;
                (Self::of_join(attribute, &terms, &options)?, options.priority, options.name)
            }
            Attribute::Modifier | Attribute::Veto => {
                let (items, InterceptorOptions { unless, priority, name }) =
                    options::parse(tokens, options::is_lower_case)?;
                (Self::of_interceptor(attribute, items, &unless)?, priority, name)
            }
            Attribute::Derived | Attribute::Invariant => {
                let NameOption { name } = options::parse_named(tokens, "name = \"..\"")?;
                let kind = if attribute == Attribute::Derived { quote!(Derived) } else { quote!(Invariant) };
                (Self::new(kind, &[], &List::default()), None, name)
            }
            Attribute::Committer | Attribute::CommitterOn => {
                let mut options: CommitterOptions = options::parse_named(tokens, "on = Fact")?;
                let (priority, name) = (options.priority.take(), options.name.take());
                (Self::of_committer(options)?, priority, name)
            }
        };
        Ok(Self { priority, name, ..conditions })
    }

    pub fn is_each_tick(&self, attribute: Attribute) -> bool {
        attribute == Attribute::Reducer && self.causes.is_empty()
    }

    fn of_interceptor(attribute: Attribute, items: Vec<Trigger>, unless: &List<Whole>) -> syn::Result<Self> {
        let (kind, verb) =
            if attribute == Attribute::Veto { (quote!(Veto), "drop") } else { (quote!(Modifier), "change") };
        let name = attribute.name();
        if items.is_empty() {
            let message = format!("a {name} names the fact that it may {verb}: write `#[{name}(Fact)]`");
            return Err(Error::new(Span::call_site(), message));
        }
        let several = format!("a {name} is for one fact: write another {name} for this one");
        Ok(Self::of_trigger(kind, List { items, span: Span::call_site() }.single(&several)?, unless))
    }

    fn of_trigger(kind: TokenStream, Trigger { fact, pattern }: Trigger, unless: &List<Whole>) -> Self {
        Self { pattern, ..Self::new(kind, &[(quote!(Trigger), &fact)], unless) }
    }

    fn of_change(output: &Type, unless: &List<Whole>) -> Self {
        let mut conditions = Self::new(quote!(Reducer), &[], unless);
        conditions.accesses.insert(0, quote!(__cascade::Access::change::<#output>()));
        conditions.causes.push(syn::parse_quote!(__cascade::Changed<#output>));
        conditions
    }

    fn of_committer(
        CommitterOptions { on, on_change, each_tick, unless, also_when_missing, .. }: CommitterOptions,
    ) -> syn::Result<Self> {
        let of_reducer = on_change.map(|outputs| ("on_change", outputs.span));
        if let Some((option, span)) = of_reducer.or(each_tick.is_present().then(|| ("each_tick", each_tick.span()))) {
            let message =
                format!("only a reducer has `{option}`: let one return a fact, and put this committer `on` that");
            return Err(Error::new(span, message));
        }
        match (on, also_when_missing) {
            (Some(_), Some(missing)) => Err(Error::new(
                missing.span,
                "a committer with `on =` runs for each fact, so it cannot run for a missing one: \
                 drop `on` and return the output, or emit a fact from an `each_tick` reducer",
            )),
            (Some(on), None) => {
                let trigger = on.single("a committer is on one fact: write another committer for this one")?;
                Ok(Self::of_trigger(quote!(CommitterOn), trigger, &unless))
            }
            (None, _) if !unless.items.is_empty() => Err(Error::new(
                unless.span,
                "only a committer with `on =` takes `unless`: take the fact as `Facts<F>`, and return `Commit::Keep`",
            )),
            (None, missing) => {
                let missing = missing.map(|list| list.single("`also_when_missing` takes one fact")).transpose()?;
                Ok(Self::new(
                    quote!(Committer),
                    &Vec::from_iter(missing.iter().map(|fact| (quote!(Missing), fact))),
                    &unless,
                ))
            }
        }
    }

    fn of_reducer(ReducerOptions { on, on_change, each_tick, every, unless, .. }: ReducerOptions) -> syn::Result<Self> {
        if let Some(outputs) = on_change {
            if on.is_some() || each_tick.is_present() || every.is_some() {
                let message = "`on_change` says when the reducer runs: drop `on`, `each_tick` or `every`";
                return Err(Error::new(outputs.span, message));
            }
            let output = outputs
                .single("a reducer follows one output: write another for this one, and let both call one function")?;
            return Ok(Self::of_change(&output, &unless));
        }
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
                Ok(Self::of_trigger(quote!(Reducer), trigger, &unless))
            }
            (None, true, Some(every)) if *every == 0 => {
                Err(Error::new(every.span(), "`every` counts ticks, so it is at least 1"))
            }
            (None, true, every) => {
                let every = every.map_or(1, |every| *every);
                Ok(Self::new(quote!(EachTick { every: #every }), &[], &unless))
            }
            (None, false, _) => Err(Error::new(
                Span::call_site(),
                "a reducer says when it runs: write `#[reducer(on = Fact)]`, `#[reducer(on_change = Output)]` \
                 or `#[reducer(each_tick)]`",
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
        let (kind, each_pass) =
            (if attribute == Attribute::Join { quote!(Join) } else { quote!(Batch) }, options.each_pass.is_present());
        Ok(Self::new(quote!(#kind { each_pass: #each_pass }), &facts, &options.unless))
    }

    /// Each of `facts` is a variant of `Usage`, and the fact's type.
    fn new(kind: TokenStream, facts: &[(TokenStream, &Type)], unless: &List<Whole>) -> Self {
        let unless = Vec::from_iter(unless.items.iter().map(|fact| fact.0.clone()));
        let causes = facts.iter().map(|&(_, fact)| fact.clone()).collect();
        let facts = facts.iter().cloned().chain(unless.iter().map(|fact| (quote!(Unless), fact)));
        let accesses = facts.map(|(usage, fact)| quote!(__cascade::Access::fact::<#fact>(__cascade::Usage::#usage)));
        Self { kind, accesses: accesses.collect(), causes, unless, pattern: None, priority: None, name: None }
    }

    /// Wraps the constant `rule` in a check of each fact that could repeat or contradict another.
    pub fn check(&self, rule: TokenStream) -> TokenStream {
        let facts = self.causes.iter().chain(&self.unless).enumerate().skip(self.causes.len().min(1));
        facts.fold(rule, |rule, (position, fact)| {
            blame::call(fact, quote!(__cascade::Rule::check_condition), quote!(#rule, #position))
        })
    }
}
