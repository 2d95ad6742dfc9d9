//! The attribute and the derive behind `raywright-lanes`, which re-exports them.

use proc_macro::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Data, DeriveInput, Expr, ImplItem, Item, parse_macro_input, parse_quote};

/// Marks a function, or every function of an `impl`, as lane-generic code.
///
/// SIMD instructions are only available to code that is inlined into a function compiled for them,
/// so this inlines the function and each closure in it. One closure left out costs a factor of 3.
///
/// `#[kernel(call)]` makes a large function, generic over `L`, a function of its own that is compiled
/// for `L`'s instructions. That builds far faster than inlining it.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let is_call = match arguments.to_string().as_str() {
        "" => false,
        "call" => true,
        _ => return quote!(compile_error!("expected `#[kernel]` or `#[kernel(call)]`");).into(),
    };
    let rewrite = |attributes: &mut Vec<syn::Attribute>, body: &mut syn::Block| {
        attributes.push(parse_quote!(#[inline(always)]));
        if is_call {
            *body = parse_quote!({ <L as ::raywright_lanes::Lanes>::call(|| #body) });
        }
        InlineClosures.visit_block_mut(body);
    };
    let mut item = parse_macro_input!(item as Item);
    match &mut item {
        Item::Fn(function) => rewrite(&mut function.attrs, &mut function.block),
        Item::Impl(block) => {
            for member in &mut block.items {
                if let ImplItem::Fn(method) = member
                    && !method.attrs.iter().any(|attribute| attribute.path().is_ident("kernel"))
                {
                    rewrite(&mut method.attrs, &mut method.block);
                }
            }
        }
        _ => return quote!(compile_error!("`#[kernel]` goes on a function or an impl");).into(),
    }
    quote!(#item).into()
}

struct InlineClosures;

impl VisitMut for InlineClosures {
    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        visit_mut::visit_expr_closure_mut(self, closure);
        closure.attrs.push(parse_quote!(#[inline(always)]));
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        visit_mut::visit_local_init_mut(self, init);
        // Stable Rust takes an attribute on a closure only where the closure is an argument.
        if let Expr::Closure(closure) = &*init.expr {
            *init.expr = parse_quote!(::core::convert::identity(#closure));
        }
    }
}

/// Implements `Value<L>` for a struct of `Value`s that is generic over `L`.
///
/// Its packed layout is that of its fields, in order, with no padding.
#[proc_macro_derive(Value)]
pub fn derive_value(item: TokenStream) -> TokenStream {
    let DeriveInput { ident, generics, data, .. } = parse_macro_input!(item as DeriveInput);
    let Data::Struct(data) = data else {
        return quote!(compile_error!("`Value` is derived for structs");).into();
    };
    let names: Vec<_> = data.fields.members().collect();
    let types = data.fields.iter().map(|field| &field.ty);
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let lanes = quote!(::raywright_lanes);
    quote! {
        impl #parameters #lanes::Value<L> for #ident #arguments #bounds {
            const WORDS: usize = 0 #(+ <#types as #lanes::Value<L>>::WORDS)*;

            #[inline(always)]
            fn blend(mask: #lanes::Mask<L>, yes: Self, no: Self) -> Self {
                Self { #(#names: #lanes::Value::blend(mask, yes.#names, no.#names)),* }
            }

            #[inline(always)]
            fn from_words(next: &mut impl FnMut() -> #lanes::Uint<L>) -> Self {
                Self { #(#names: #lanes::Value::from_words(next)),* }
            }

            #[inline(always)]
            fn to_words(self, put: &mut impl FnMut(#lanes::Uint<L>)) {
                #(#lanes::Value::to_words(self.#names, put);)*
            }
        }
    }
    .into()
}
