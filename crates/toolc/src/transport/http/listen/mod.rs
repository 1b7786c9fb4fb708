//! toolc's own HTTP server: `/mcp` and `/health`, on hyper.

mod activity;
mod connections;

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::Duration;

use http::header::{self, HeaderValue};
use http::{Method, Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

use super::HttpOptions;
use super::endpoint::Endpoint;
use super::response::{self, Response};
use crate::server::hub::notices;
use crate::support::future::run_until;
use crate::support::log;
use crate::transport::SMALL;
use crate::{Context, Server};
use activity::{Activity, Socket};
use connections::Connections;

/// How often the timeouts of connections are looked at.
const SWEEP: Duration = Duration::from_millis(100);
const BACKLOG: u32 = 1024;

pub(super) struct Listener {
    socket: TcpListener,
    site: Arc<Site>,
}

struct Site {
    endpoint: Endpoint,
    is_stopping: AtomicBool,
}

impl Listener {
    pub async fn bind(
        server: &Server,
        address: &str,
        mut options: HttpOptions,
    ) -> io::Result<Self> {
        options
            .check()
            .and_then(|()| check_callers(server, &options))
            .map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem))?;
        crate::transport::check_start(server)?;
        let bound = listen_at(address, options.is_guarded()).await;
        let socket = bound.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        let bound = socket.local_addr()?;
        if !bound.ip().is_unspecified() {
            options = options.allow_host(bound.to_string());
        }
        // A subscriber is silent and is never closed, so some connections are kept for calls.
        let limits = *server.get_limits();
        let subscriptions = (connections::cap(&limits) / 4 * 3).max(1);
        let limits = limits.subscriptions(limits.subscriptions.min(subscriptions));
        let site = Site {
            endpoint: Endpoint::new(&server.clone().limits(limits), options),
            is_stopping: AtomicBool::new(false),
        };
        Ok(Self {
            socket,
            site: Arc::new(site),
        })
    }

    /// Serves until `stop` is cancelled, and then for the grace period at most.
    pub async fn serve(self, stop: &Context) -> io::Result<()> {
        log::info(format_args!(
            "listening on http://{}/mcp",
            self.socket.local_addr()?
        ));
        let limits = self.site.endpoint.limits;
        let mut connections = Connections::new(limits);
        run_until(stop.cancelled(), self.accept_all(&mut connections)).await;
        drop(self.socket);
        self.site.is_stopping.store(true, Ordering::Relaxed);
        self.site.endpoint.server.hub().tell_here(notices::CLOSING);
        // No answer can arrive any more.
        self.site.endpoint.unanswered.close();
        let finish = async {
            connections.close_when_done().await;
            self.site.endpoint.server.supervisor().running.idle().await;
        };
        if timeout(limits.grace, finish).await.is_err() {
            log::grace_ended();
        }
        Ok(())
    }

    async fn accept_all(&self, connections: &mut Connections) {
        let limits = &self.site.endpoint.limits;
        let mut protocol = http1::Builder::new();
        // `Connections` keeps the time, which spares each request a timer.
        protocol
            .header_read_timeout(None)
            .max_header_size(limits.header_size)
            .max_buf_size(limits.header_size + SMALL);
        let mut sweeps = interval(SWEEP);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let accepted = poll_fn(|cx| {
                while !connections.is_empty() && sweeps.poll_tick(cx).is_ready() {
                    connections.sweep();
                }
                match connections.poll_room(cx) {
                    Poll::Ready(()) => self.socket.poll_accept(cx),
                    Poll::Pending => Poll::Pending,
                }
            });
            match accepted.await {
                Ok((stream, _)) => {
                    let activity = Arc::new(Activity::default());
                    connections.add(
                        Arc::clone(&activity),
                        self.connection(&protocol, stream, activity),
                    );
                }
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    log::warning_once(format_args!("cannot accept a connection: {error}"));
                    connections.evict_one();
                    sleep(SWEEP / 10).await;
                }
            }
        }
    }

    fn connection(
        &self,
        protocol: &http1::Builder,
        stream: TcpStream,
        activity: Arc<Activity>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let _ = stream.set_nodelay(true);
        let protocol = protocol.clone();
        let site = Arc::clone(&self.site);
        let socket = TokioIo::new(Socket::new(stream, Arc::clone(&activity)));
        async move {
            let service = service_fn(|request| site.respond(request, &activity));
            // A connection fails only by its client's doing.
            let _ = protocol.serve_connection(socket, service).await;
        }
    }
}

impl Site {
    async fn respond(
        &self,
        request: Request<Incoming>,
        activity: &Arc<Activity>,
    ) -> Result<Response, Infallible> {
        if !activity.begin_request() {
            // The connection was closed this instant, and its task is about to be dropped.
            std::future::pending::<()>().await;
        }
        let (parts, body) = request.into_parts();
        let mut response = match parts.uri.path() {
            "/mcp" | "/mcp/" => {
                self.endpoint
                    .handle(parts, &mut activity.watch_upload(body))
                    .await
            }
            "/health" => self.health(&parts.method),
            _ if self.endpoint.metadata(&parts).is_some() => {
                Box::pin(
                    self.endpoint
                        .handle(parts, &mut activity.watch_upload(body)),
                )
                .await
            }
            _ => response::empty(StatusCode::NOT_FOUND),
        };
        if self.is_stopping.load(Ordering::Relaxed) {
            response
                .headers_mut()
                .insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        activity.end_request_after(response.body_mut());
        Ok(response)
    }

    fn health(&self, method: &Method) -> Response {
        if method != Method::GET && method != Method::HEAD {
            response::with(
                response::empty(StatusCode::METHOD_NOT_ALLOWED),
                header::ALLOW,
                "GET,HEAD",
            )
        } else if self.is_stopping.load(Ordering::Relaxed) {
            response::text(StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
        } else if self.endpoint.has_room() {
            response::text(StatusCode::OK, "ok\n")
        } else {
            response::text(
                StatusCode::SERVICE_UNAVAILABLE,
                "busy: at the limit of calls_in_flight\n",
            )
        }
    }
}

/// With no middleware in front, only the options can say who is calling.
fn check_callers(server: &Server, options: &HttpOptions) -> Result<(), String> {
    let has_caller = options
        .context
        .as_ref()
        .is_some_and(|cx| cx.caller().is_some());
    match server
        .registry()
        .all()
        .find(|item| !item.scopes().is_empty())
    {
        Some(item) if !options.checks_tokens() && !has_caller => Err(format!(
            "{} has scopes, and nothing says who is calling; pass --issuer and --resource, set TOOLC_TOKEN, or add a Verifier",
            item.name()
        )),
        _ => Ok(()),
    }
}

async fn listen_at(address: &str, is_guarded: bool) -> io::Result<TcpListener> {
    let addresses: Vec<_> = tokio::net::lookup_host(address).await?.collect();
    if !is_guarded && addresses.iter().any(|address| !address.ip().is_loopback()) {
        return Err(io::Error::other(
            "it is beyond loopback and there is no token; set TOOLC_TOKEN, or pass --behind-proxy if something in front checks callers",
        ));
    }
    let mut bound = Err(io::Error::other("it names no address"));
    for address in addresses {
        // The default backlog is too short for a burst of clients, who would each wait a second.
        bound = bound.or_else(|_| {
            let socket = if address.is_ipv4() {
                TcpSocket::new_v4()
            } else {
                TcpSocket::new_v6()
            }?;
            socket.set_reuseaddr(cfg!(unix))?;
            socket.bind(address)?;
            socket.listen(BACKLOG)
        });
    }
    bound
}
