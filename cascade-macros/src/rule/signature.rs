//! The function under a rule's attribute.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Error, FnArg, GenericArgument, Generics, Lifetime, PatType, PathArguments, ReturnType, Safety, Signature, Type,
    TypeReference, Visibility,
    parse::{ParseStream, Parser},
};

use super::{Attribute, LISTED};
use crate::{
    blame, options,
    scan::{self, Outline},
};

const MUTABLE: &str = "only a `#[committer(on = F)]` takes `&mut`: to change an output, emit a fact that its \
                       committer reads; take `Emit<F>` and the like by value";

pub struct Function {
    visibility: Visibility,
    pub signature: Signature,
    is_listed: bool,
    /// Any further rule attributes on the function. They have been taken off the item, and `check` refuses them.
    surplus: Vec<TokenStream>,
}

impl Function {
    /// Returns the item, and its signature. The body is not parsed.
    pub fn parse(attribute: Attribute, item: TokenStream) -> (TokenStream, syn::Result<Self>) {
        let mut tokens = scan::tokens(item);
        let is_listed = !scan::take_attributes(&mut tokens, |name| name == LISTED).is_empty();
        let surplus = scan::take_attributes(&mut tokens, Attribute::is_named);
        let outline = Outline::of(&tokens);

        let function = match &tokens[outline.attributes_end..] {
            [head @ .., TokenTree::Group(body)] if outline.is("fn") && body.delimiter() == Delimiter::Brace => {
                let parser = |input: ParseStream<'_>| {
                    Ok(Self { visibility: input.parse()?, signature: input.parse()?, is_listed, surplus })
                };
                parser.parse2(head.iter().cloned().collect()).and_then(Self::refuse_method)
            }
            _ => Err(Error::new(
                Span::call_site(),
                format!("`#[{}]` belongs on a function with a body", attribute.name()),
            )),
        };
        (tokens.into_iter().collect(), function)
    }

    fn refuse_method(self) -> syn::Result<Self> {
        match self.signature.receiver() {
            Some(receiver) => {
                let message = "a rule cannot be a method: make it a free function, and take shared values as `Res<T>`";
                Err(Error::new_spanned(receiver, message))
            }
            None => Ok(self),
        }
    }

    /// Refuses a signature that no loop can call.
    pub fn check(&self, attribute: Attribute) -> syn::Result<()> {
        let Signature { asyncness, safety, generics, output, ident, .. } = &self.signature;
        let mut errors = Vec::new();
        let mut refuse = |tokens: &dyn ToTokens, message: &str| errors.push(Error::new_spanned(tokens, message));
        for attribute in &self.surplus {
            refuse(
                attribute,
                "a function is one rule: write another for this attribute, and let both call one function",
            );
        }
        if let Some(token) = asyncness {
            refuse(
                token,
                "a rule cannot be `async`: it runs to its end within the tick, \
                 so keep a long job's progress in an output",
            );
        }
        if let Safety::Unsafe(token) = safety {
            refuse(token, "a rule cannot be `unsafe`, since cascade calls it: put an `unsafe` block inside");
        }
        if generics.const_params().next().is_some() {
            refuse(generics, "a rule is generic only over types: take a type whose trait has the constant");
        } else if generics.lifetimes().next().is_some() {
            refuse(generics, "a rule names no lifetime, as its parameters last for one call: leave the lifetime out");
        }
        let returned = if let ReturnType::Type(_, returned) = output { Some(&**returned) } else { None };
        for ty in self.params().map(|param| &*param.ty).chain(returned) {
            if let Type::ImplTrait(_) = ty {
                refuse(
                    ty,
                    "a rule's signature must name its types, as they are what it reads and emits: \
                     replace `impl ..`, and for any number of facts take `Emit<F>`",
                );
            } else if edited(ty).is_some() && attribute == Attribute::Modifier && returned.is_none() {
                // The error below, for a modifier that returns nothing, gives the remedy.
            } else if edited(ty).is_some() && attribute != Attribute::CommitterOn {
                refuse(ty, MUTABLE);
            } else if let Some(lifetime) = outer_lifetime(ty).filter(|lifetime| lifetime.ident == "static") {
                refuse(lifetime, "a rule's references last for one call: drop `'static`, and clone what must be kept");
            }
        }
        if attribute == Attribute::CommitterOn {
            let mut outputs = self.params().map(|param| &*param.ty).filter(|ty| edited(ty).is_some());
            match (outputs.next(), outputs.next()) {
                (None, _) => refuse(
                    ident,
                    "a committer with `on =` changes its output in place: take `&mut S` or `&mut Option<S>`, \
                     or drop `on` and return the output",
                ),
                (_, Some(second)) => refuse(
                    second,
                    "a committer changes one output: write another for this one, or return a fact that its committer takes",
                ),
                _ => {}
            }
        }
        match (attribute, returned) {
            (Attribute::Batch, Some(ty)) if !matches!(ty, Type::Tuple(unit) if unit.elems.is_empty()) => {
                refuse(
                    ty,
                    "a batch rule has no single subject for a return value to land on: \
                     take `Emit<F>` and emit on each entity",
                );
            }
            (Attribute::Committer, None) => {
                refuse(ident, "a committer returns its output: add `-> S` or `-> Commit<S>`")
            }
            (Attribute::Derived, None) => {
                refuse(ident, "a derived rule returns its output: add `-> S` or `-> Option<S>`")
            }
            (Attribute::Invariant, None) => refuse(ident, "an invariant returns whether it holds: add `-> bool`"),
            (Attribute::Modifier, None) => refuse(
                ident,
                "a modifier takes its fact by value and returns it: add `-> F`, or `-> Option<F>` to drop some",
            ),
            (Attribute::Veto, None) => refuse(ident, "a veto returns whether to drop the fact: add `-> bool`"),
            _ => {}
        }
        options::combine(errors)
    }

    /// The function's generics. Empty unless all are types, since `check` refuses the others.
    pub fn generics(&self) -> Generics {
        let generics = &self.signature.generics;
        if generics.type_params().count() == generics.params.len() { generics.clone() } else { Generics::default() }
    }

    pub fn params(&self) -> impl Iterator<Item = &PatType> {
        self.signature
            .inputs
            .iter()
            .filter_map(|input| if let FnArg::Typed(param) = input { Some(param) } else { None })
    }

    /// A call with one argument for each parameter.
    pub fn call(&self, mut arguments: Vec<TokenStream>) -> TokenStream {
        let (name, generics) = (&self.signature.ident, self.generics());
        let types = Vec::from_iter(generics.type_params().map(|param| &param.ident));
        let is_batch = |param: &PatType| param.attrs.is_empty() && options::spelling(&param.ty).contains("Batch<");
        let Some((batch, argument)) = self.params().zip(&mut arguments).find(|(param, _)| is_batch(param)) else {
            let types = (!types.is_empty()).then(|| quote!(::<#(#types),*>));
            return quote!(#name #types(#(#arguments),*));
        };
        // A `Batch` with a bad member is not a valid type, so the call and the argument would each repeat that error.
        // Blaming both on the type merges the errors. Both are written with several tokens, which `blame` needs.
        *argument = blame::call(&batch.ty, quote!(__cascade::identity), argument.clone());
        blame::call(&batch.ty, quote!(#name::<#(#types),*>), quote!(#(#arguments),*))
    }

    pub fn returned(&self) -> TokenStream {
        match &self.signature.output {
            ReturnType::Default => quote_spanned!(self.signature.ident.span()=> ()),
            ReturnType::Type(_, returned) => returned.to_token_stream(),
        }
    }

    /// A listed rule's description is `pub`, so that another crate's `without` can name it. An unlisted rule's is
    /// `pub` only if the function is, so that the compiler warns if nothing lists the rule.
    pub fn description_visibility(&self) -> TokenStream {
        if self.is_listed || matches!(self.visibility, Visibility::Public(_)) {
            quote!(pub)
        } else {
            quote!(pub(crate))
        }
    }
}

/// The `T` of `&mut T`.
pub fn edited(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Reference(TypeReference { mutability: Some(_), elem, .. }) => Some(elem),
        Type::Group(group) => edited(&group.elem),
        _ => None,
    }
}

/// The `'a` of `&'a T` or of `State<'a>`.
fn outer_lifetime(ty: &Type) -> Option<&Lifetime> {
    match ty {
        Type::Reference(reference) => reference.lifetime.as_ref(),
        Type::Path(path) => match &path.path.segments.last()?.arguments {
            PathArguments::AngleBracketed(list) => match list.args.first()? {
                GenericArgument::Lifetime(lifetime) => Some(lifetime),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}
