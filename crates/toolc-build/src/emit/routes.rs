//! The upstream and the routes, as the static tables that the forwarder runs.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::ident;
use super::specs::{parts, spec_static};
use super::text::{json, literal};
use crate::model::{
    Encoding, Grant, Kind, Model, Operation, Paging, Parameter, Setting, Term, Upstream, Way,
};

pub fn route_static(tool: &Operation) -> Ident {
    ident(&format!("{}_route", tool.method).to_uppercase())
}

pub fn accessor() -> TokenStream {
    quote! {
        /// The API that `upstream` names, for a handler's own requests.
        pub fn upstream(cx: &::toolc::Context) -> ::toolc::Upstream { rt::upstream(&rules::UPSTREAM, cx) }
    }
}

fn setting(setting: &Setting) -> TokenStream {
    let terms = setting.iter().map(|term| match term {
        Term::Literal(text) => {
            let text = literal(text);
            quote!(Term::Literal(#text))
        }
        Term::Variable(name) => quote!(Term::Variable(#name)),
        Term::OptionalVariable(name) => quote!(Term::OptionalVariable(#name)),
        Term::Caller(source, is_optional) => {
            let source = super::bindings::source(source);
            quote!(Term::Caller(#source, #is_optional))
        }
    });
    quote!(&[#(#terms),*])
}

/// A call of `method` with the pairs, unless there are none.
fn pairs(method: &str, list: &[(String, Setting)]) -> Option<TokenStream> {
    let method = ident(method);
    let names = list.iter().map(|(name, _)| literal(name));
    let values = list.iter().map(|(_, value)| setting(value));
    (!list.is_empty()).then(|| quote!(.#method(&[#((#names, #values)),*])))
}

pub fn api(model: &Model, upstream: &Upstream) -> TokenStream {
    let url = setting(&upstream.url);
    let lists = [
        pairs("headers", &upstream.headers),
        pairs("query", &upstream.query),
    ];
    let settings = model
        .settings
        .as_ref()
        .map(|_| quote!(.settings(&SETTINGS)));
    let basic = upstream.basic.iter().map(|settings| {
        let settings = settings.iter().map(setting);
        quote!(.basic(#(#settings),*))
    });
    let oauth = upstream.oauth.iter().map(|oauth| {
        let client = oauth.client.iter().map(setting);
        let scopes = literal(&oauth.scopes);
        let params = pairs("token_params", &oauth.params);
        let in_body = oauth
            .sends_secret_in_body
            .then(|| quote!(.secret_in_body()));
        let grant = (oauth.grant != Grant::default())
            .then(|| variant(oauth.grant))
            .into_iter();
        quote!(.oauth(#(#client,)* #scopes) #params #in_body #(.grant(Grant::#grant))*)
    });
    let not_secret = (!upstream.not_secret.is_empty()).then(|| {
        let places = upstream.not_secret.iter().map(|(place, _)| variant(place));
        let names = upstream.not_secret.iter().map(|(_, name)| literal(name));
        quote!(.not_secret(&[#((Place::#places, #names)),*]))
    });
    let redirects = (!upstream.redirects.is_empty()).then(|| {
        let origins = upstream.redirects.iter().map(setting);
        quote!(.redirects(&[#(#origins),*]))
    });
    quote!(pub static UPSTREAM: Api = Api::new(#url) #(#lists)* #(#basic)* #(#oauth)* #not_secret #redirects #settings;)
}

fn variant(value: impl std::fmt::Debug) -> Ident {
    ident(&format!("{value:?}"))
}

fn parameter(parameter: &Parameter) -> TokenStream {
    let place = variant(parameter.place);
    let name = literal(&parameter.name);
    let source = literal(&parameter.source);
    let source = match parameter.is_fixed {
        true => Some(quote!(.fixed(#source))),
        false => (parameter.source != parameter.name).then(|| quote!(.from(#source))),
    };
    let usual = Parameter::new(parameter.place, "", parameter.span);
    let explodes = parameter.explodes;
    let style = ((parameter.style, explodes) != (usual.style, usual.explodes))
        .then(|| variant(parameter.style))
        .into_iter();
    let reserved = parameter.allows_reserved.then(|| quote!(.allow_reserved()));
    let empty = parameter.allows_empty.then(|| quote!(.allow_empty()));
    let filename = parameter.filename.iter().map(|field| literal(field));
    let media_type = parameter.media_type.iter().map(|text| literal(text));
    quote! {
        Place::#place.field(#name) #source #(.style(Style::#style, #explodes))* #reserved #empty
        #(.filename(#filename))* #(.media_type(#media_type))*
    }
}

fn paging(paging: &Paging) -> Option<TokenStream> {
    let way = match &paging.way {
        Way::Link(at) => quote!(link(#at)),
        Way::Token(at) => quote!(token(#at)),
        Way::Number(first) => quote!(number(#first)),
        Way::Offset => quote!(offset()),
        Way::Handler | Way::Key(_) => return None,
    };
    let [items, total, more] = [&paging.items, &paging.total, &paging.more].map(Option::iter);
    Some(quote!(Paging::#way #(.items(#items))* #(.total(#total))* #(.more(#more))*))
}

pub fn route(model: &Model, tool: &Operation) -> Option<TokenStream> {
    let route = tool.route.as_ref()?;
    let item = route_static(tool);
    let spec = spec_static(Kind::Tool, &tool.method);
    let method = &route.method;
    let path = parts(model, &route.path, tool.full_input, &quote!());
    let with_default = |each: &Parameter| {
        let is_sent = route.sends_defaults == Some(true) && !each.is_fixed;
        let default = is_sent
            .then(|| model.default_of(tool.full_input, &each.source))
            .flatten();
        let (each, default) = (parameter(each), default.map(json).into_iter());
        quote!(#each #(.default(#default))*)
    };
    let parameters = route.parameters.iter().map(with_default);
    let paging = tool.paging.iter().filter_map(paging);
    let headers = &route.reply_headers;
    let headers = (!headers.is_empty()).then(|| quote!(.reply_headers(&[#(#headers),*])));
    let body = route.body.iter().map(|body| {
        let encoding = variant(Encoding::of(&body.media_type));
        let media_type = literal(&body.media_type);
        let is_required = body.is_required;
        let whole = body.whole.iter().map(with_default);
        quote!(.body(Encoding::#encoding, #media_type, #is_required) #(.whole_body(#whole))*)
    });
    let rest = route.rest.iter().map(parameter);
    let url = route.url.iter().map(|url| literal(url));
    let accept = route.accept.iter().map(|accept| literal(accept));
    let anonymous = (!route.has_credentials).then(|| quote!(.no_credentials()));
    let wrapped = tool
        .output
        .iter()
        .filter(|output| output.is_wrapped)
        .map(|_| quote!(.wrapped()));
    Some(quote! {
        pub static #item: Route = Route::new(&#spec, &UPSTREAM, #method, #path, &[#(#parameters),*])
            #(#body)* #(.rest(#rest))* #(.url(#url))* #(.accept(#accept))* #anonymous #(#wrapped)* #(.paging(&#paging))* #headers;
    })
}
