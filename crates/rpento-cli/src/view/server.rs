//! HTTP. Every path starts with the token, and none is ever taken as the name of a file.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, RawQuery, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use rpento_viewer::PAGE;

use super::tabs::Tabs;

const LONGEST_REQUEST: usize = 1 << 20;
const LONGEST_FILE: usize = 64 << 20;

const CALLS: [&str; 15] = [
    "act", "ask", "cancel", "choices", "close", "export", "force", "frame", "labels", "lesson", "loss",
    "nearest", "open", "state", "states",
];
const CALLS_WITH_A_FILE: [&str; 2] = ["load", "paste"];

const TRANSPORT: (&str, &str) = ("transport.js", include_str!("transport.js"));

const HEADERS: [(header::HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Runs until the program is ended.
pub fn serve(listener: TcpListener, token: String, tabs: Tabs) -> io::Result<()> {
    let mut router = Router::new();
    for (names, longest) in [(&CALLS[..], LONGEST_REQUEST), (&CALLS_WITH_A_FILE, LONGEST_FILE)] {
        for name in names {
            router = router
                .route(&format!("/{token}/{name}"), handler(name).layer(DefaultBodyLimit::max(longest)));
        }
    }
    for &(name, text) in PAGE.iter().chain([&TRANSPORT]) {
        let (path, kind) = match name.rsplit('.').next() {
            Some("html") => ("", "text/html; charset=utf-8"),
            Some("css") => (name, "text/css; charset=utf-8"),
            Some("svg") => (name, "image/svg+xml"),
            _ => (name, "text/javascript; charset=utf-8"),
        };
        router = router
            .route(&format!("/{token}/{path}"), get(async move || ([(header::CONTENT_TYPE, kind)], text)));
    }
    let router =
        router.fallback(async || forbidden()).layer(middleware::from_fn(guard)).with_state(Arc::new(tabs));

    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(16)
        .thread_stack_size(8 << 20)
        .build()?;
    runtime.block_on(async {
        let listener =
            axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
                _ = stream.set_nodelay(true)
            });
        axum::serve(listener, router).await
    })
}

/// Each call has a thread, so that none waits for an analysis, or for another tab. The query is the tab's id.
fn handler(name: &'static str) -> MethodRouter<Arc<Tabs>> {
    post(move |State(tabs): State<Arc<Tabs>>, RawQuery(query): RawQuery, body: Bytes| async move {
        let id = query.and_then(|id| id.parse().ok()).unwrap_or(0);
        let outcome = tokio::task::spawn_blocking(move || tabs.call(id, name, &body)).await;
        outcome
            .unwrap_or_else(|fault| Err(fault.into()))
            .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))
    })
}

fn forbidden() -> Response {
    (StatusCode::FORBIDDEN, "Open the address that rpento view printed.\n").into_response()
}

/// Another site can point its own name at 127.0.0.1, or send requests there from its pages. The first shows in
/// `Host`, and the second in `Origin`. Any port will do, since one may have been forwarded.
fn is_ours(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or(""));
    let host = text(header::HOST).unwrap_or("");
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["127.0.0.1", "localhost"].contains(&name)
        && text(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

async fn guard(request: Request, next: Next) -> Response {
    let mut response = if is_ours(request.headers()) { next.run(request).await } else { forbidden() };
    response.headers_mut().extend(HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
