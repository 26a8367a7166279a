//! Serves the page and its socket on loopback, and nothing else, to whoever has the token.

use std::future::IntoFuture;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use axum::Router;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::source::{Diagnostic, Result};
use crate::view::html::page;

/// The most bytes in one message from a page. live.js has the same number.
const LONGEST_MESSAGE: usize = 1 << 20;

/// Messages that may wait for the game before the server stops reading more.
const MOST_WAITING: usize = 256;

/// What happened on a page's socket.
pub(super) enum SocketEvent {
    /// The game sends one update for each `ready` from the page, so this queue stays short.
    Opened(UnboundedSender<String>),
    Received(String),
    Closed,
}

pub(crate) struct Server {
    pub address: String,
    /// Leads to `address`, once. Other users can read a browser's command line, so it gets this.
    pub one_time_address: String,
    /// With a number for each page.
    pub(super) events: Receiver<(u64, SocketEvent)>,
}

struct ServerState {
    port: u16,
    /// The queries of the two addresses.
    token: String,
    one_time_token: String,
    one_time_token_used: AtomicBool,
    events: SyncSender<(u64, SocketEvent)>,
    pages: AtomicU64,
}

impl Server {
    /// Listens on `port`, or on any free one if that is 0, until the process ends.
    pub fn start(port: u16) -> Result<Self> {
        Self::listen(port).map_err(|error| {
            let problem = Diagnostic::new(format!("cannot listen on port {port}: {error}"));
            problem.help("give another `--port`, or none to take any that is free").into()
        })
    }

    fn listen(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let (sender, events) = sync_channel(MOST_WAITING);
        let (token, one_time_token) = (random_token()?, random_token()?);
        let server = Self {
            address: format!("http://{address}/?{token}"),
            one_time_address: format!("http://{address}/?{one_time_token}"),
            events,
        };
        let state = Arc::new(ServerState {
            port: address.port(),
            token,
            one_time_token,
            one_time_token_used: false.into(),
            events: sender,
            pages: 0.into(),
        });
        let app = Router::new()
            .route("/", get(([(header::X_FRAME_OPTIONS, "DENY")], Html(page(None)))))
            .route("/live", get(upgrade))
            .layer(from_fn_with_state(state.clone(), check_access))
            .with_state(state);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        // Without this option an update may wait a moment for the next, and that is all.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        std::thread::Builder::new()
            .spawn(move || runtime.block_on(axum::serve(listener, app).into_future()))?;
        Ok(server)
    }
}

/// A query with 144 random bits.
fn random_token() -> io::Result<String> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("token={}", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
}

/// It takes as long wherever the first difference is.
fn has_token(request: &Request, token: &str) -> bool {
    let query = request.uri().query().unwrap_or_default();
    let difference = query.bytes().zip(token.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b));
    query.len() == token.len() && difference == 0
}

/// Any site that the user visits can send requests to loopback. `Host` stops one whose name was
/// pointed here, and `Origin` stops one that opens a socket.
fn is_same_origin(headers: &HeaderMap, port: u16) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let (name, host_port) = host.split_once(':').unwrap_or((host, "80"));
    let origin_is_host = match text(header::ORIGIN) {
        Some(origin) => origin.strip_prefix("http://") == Some(host),
        None => !headers.contains_key(header::UPGRADE),
    };
    matches!(name, "127.0.0.1" | "localhost") && host_port.parse() == Ok(port) && origin_is_host
}

async fn check_access(
    State(state): State<Arc<ServerState>>,
    request: Request,
    next: Next,
) -> Response {
    if is_same_origin(request.headers(), state.port) {
        if has_token(&request, &state.token) {
            return next.run(request).await;
        }
        if has_token(&request, &state.one_time_token)
            && !state.one_time_token_used.swap(true, Ordering::Relaxed)
        {
            return Redirect::to(&format!("/?{}", state.token)).into_response();
        }
    }
    let refusal = "Open the whole address that `npcsim play` printed, with its token.\n";
    (StatusCode::FORBIDDEN, refusal).into_response()
}

async fn upgrade(State(state): State<Arc<ServerState>>, request: WebSocketUpgrade) -> Response {
    request.max_message_size(LONGEST_MESSAGE).on_upgrade(|socket| async move {
        let page = state.pages.fetch_add(1, Ordering::Relaxed);
        let notify = |event| state.events.send((page, event)).ok();
        relay(socket, notify).await;
        notify(SocketEvent::Closed);
    })
}

/// Passes messages both ways until either side has gone.
async fn relay(mut socket: WebSocket, notify: impl Fn(SocketEvent) -> Option<()>) -> Option<()> {
    let (sender, mut updates) = unbounded_channel();
    notify(SocketEvent::Opened(sender))?;
    loop {
        tokio::select! {
            update = updates.recv() => {
                let Some(update) = update else {
                    let end = CloseFrame { code: close_code::NORMAL, reason: "".into() };
                    socket.send(Message::Close(Some(end))).await.ok()?;
                    // Closing with a message unread would reset the connection, and the page
                    // would take that for a loss. So this reads up to the page's answer.
                    while socket.recv().await?.is_ok() {}
                    return None;
                };
                socket.send(Message::text(update)).await.ok()?;
            }
            message = socket.recv() => if let Message::Text(text) = message?.ok()? {
                notify(SocketEvent::Received(text.to_string()))?;
            },
        }
    }
}
