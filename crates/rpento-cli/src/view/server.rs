//! HTTP. Every path starts with the token, and none is ever taken as the name of a file.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};

use super::session::Session;
use crate::failure::{Failure, Outcome};

const LONGEST_REQUEST: usize = 1 << 20;
const LONGEST_FILE: usize = 64 << 20;

const SCRIPT: &str = "text/javascript; charset=utf-8";

macro_rules! page_file {
    ($name:literal, $kind:expr) => {
        (concat!("/", $name), $kind, include_str!(concat!("page/", $name)))
    };
}

const FILES: [(&str, &str, &str); 11] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    page_file!("style.css", "text/css; charset=utf-8"),
    page_file!("icon.svg", "image/svg+xml"),
    page_file!("main.js", SCRIPT),
    page_file!("board.js", SCRIPT),
    page_file!("camera.js", SCRIPT),
    page_file!("chart.js", SCRIPT),
    page_file!("dom.js", SCRIPT),
    page_file!("gestures.js", SCRIPT),
    page_file!("lesson.js", SCRIPT),
    page_file!("server.js", SCRIPT),
];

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
pub fn serve(listener: TcpListener, token: String, session: Session) -> io::Result<()> {
    let calls: [(&str, Call, usize); 6] = [
        ("/act", Session::act, LONGEST_REQUEST),
        ("/load", Session::load, LONGEST_FILE),
        ("/frame", Session::frame, LONGEST_REQUEST),
        ("/export", Session::export, LONGEST_REQUEST),
        ("/state", |session, _| Ok(session.state().to_string().into()), 0),
        ("/cancel", Session::cancel, 0),
    ];
    let calls = calls
        .into_iter()
        .map(|(path, call, longest)| (path, handler(call).layer(DefaultBodyLimit::max(longest))));
    let files = FILES
        .into_iter()
        .map(|(path, kind, text)| (path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) })));
    let router = calls
        .chain(files)
        .fold(Router::new(), |router, (path, route)| router.route(&format!("/{token}{path}"), route));
    let router =
        router.fallback(async || forbidden()).layer(middleware::from_fn(guard)).with_state(Arc::new(session));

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

type Call = fn(&Session, &[u8]) -> Outcome<Vec<u8>>;

/// Each call has a thread, so that a frame or a cancellation never waits for a computation.
fn handler(call: Call) -> MethodRouter<Arc<Session>> {
    post(move |State(session): State<Arc<Session>>, body: Bytes| async move {
        let outcome = tokio::task::spawn_blocking(move || call(&session, &body)).await;
        outcome
            .unwrap_or_else(|fault| Err(Failure::new(fault)))
            .map_err(|failure| (StatusCode::BAD_REQUEST, failure.to_string()))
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
