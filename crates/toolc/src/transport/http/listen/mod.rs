//! toolc's own HTTP server: `/mcp` and `/health`, on hyper.

mod activity;
mod connections;
mod linger;

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::sync::Arc;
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
use crate::questions::unanswered::STOPPED;
use crate::support::future::run_until;
use crate::support::log;
use crate::tool::Operation;
use crate::tool::binding::Source;
use crate::transport::SMALL;
use crate::{Context, Server};
use activity::{Activity, Socket};
use connections::Connections;

/// How often the timeouts of connections are looked at.
const SWEEP: Duration = Duration::from_millis(100);
const BACKLOG: u32 = 1024;
/// How long the last replies get, after the grace period.
const LAST_WRITE: Duration = Duration::from_millis(500);

pub(super) struct Listener {
    socket: TcpListener,
    site: Arc<Site>,
}

struct Site {
    endpoint: Endpoint,
    protocol: http1::Builder,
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
        super::check_services(server, &options).await?;
        let bound = listen_at(address, options.is_guarded()).await;
        let socket = bound.map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        let bound = socket.local_addr()?;
        if !bound.ip().is_unspecified() {
            options = options.allow_host(bound.to_string());
        }
        // A subscriber's connection is silent and never closed, so subscriptions may take only part of the cap.
        let limits = *server.get_limits();
        let cap = connections::cap(&limits);
        let subscriptions = (cap / 4 * 3).max(1);
        let limits = limits
            .connections(cap)
            .subscriptions(limits.subscriptions.min(subscriptions));
        let mut protocol = http1::Builder::new();
        // `Connections` keeps the time, which spares each request a timer.
        protocol
            .header_read_timeout(None)
            .max_header_size(limits.header_size)
            .max_buf_size(limits.header_size + SMALL);
        let site = Site {
            endpoint: Endpoint::new(&server.clone().limits(limits), options),
            protocol,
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
        let endpoint = &self.site.endpoint;
        let _grace = endpoint.server.begin_shutdown();
        endpoint.stopping.cancel();
        // No answer can arrive any more.
        endpoint.unanswered.close(STOPPED);
        for stream in take_backlog(self.socket) {
            self.site.admit(stream, &mut connections);
        }
        let finish = async {
            connections.close_when_done().await;
            endpoint.server.supervisor().running.idle().await;
        };
        if timeout(limits.grace, finish).await.is_err() {
            log::grace_ended();
            endpoint.abandoning.cancel();
            let _ = timeout(LAST_WRITE, connections.close_when_done()).await;
        }
        Ok(())
    }

    async fn accept_all(&self, connections: &mut Connections) {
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
                Ok((stream, _)) => self.site.admit(stream, connections),
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    log::warning_once(format_args!("cannot accept a connection: {error}"));
                    connections.evict_one();
                    sleep(SWEEP / 10).await;
                }
            }
        }
    }
}

/// Closes the listener. The clients that were waiting to be accepted would otherwise get a bare reset.
fn take_backlog(socket: TcpListener) -> Vec<TcpStream> {
    let Ok(socket) = socket.into_std() else {
        return Vec::new();
    };
    let waiting = socket
        .incoming()
        .map_while(Result::ok)
        .take(BACKLOG as usize);
    let register = |stream: std::net::TcpStream| {
        stream
            .set_nonblocking(true)
            .and_then(|()| TcpStream::from_std(stream))
            .ok()
    };
    waiting.filter_map(register).collect()
}

impl Site {
    fn admit(self: &Arc<Self>, mut stream: TcpStream, connections: &mut Connections) {
        let _ = stream.set_nodelay(true);
        let site = Arc::clone(self);
        let activity = Arc::new(Activity::default());
        if !connections.make_room(&stream) {
            return;
        }
        connections.add(Arc::clone(&activity), async move {
            let socket = TokioIo::new(Socket::new(&mut stream, &activity));
            let service = service_fn(|request| site.respond(request, &activity));
            // The result is ignored, since only a client's own behaviour makes a connection fail.
            run_until(
                activity.dismissed(),
                site.protocol.serve_connection(socket, service),
            )
            .await;
            linger::close(stream, &activity, site.endpoint.limits.stall_timeout).await;
        });
    }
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
        let mut body = activity.watch_upload(body);
        let mut response = match parts.uri.path() {
            "/mcp" | "/mcp/" => self.endpoint.handle(parts, &mut body).await,
            "/health" => self.health(&parts.method),
            _ if self.endpoint.metadata(&parts).is_some() => {
                Box::pin(self.endpoint.handle(parts, &mut body)).await
            }
            _ => response::empty(StatusCode::NOT_FOUND),
        };
        // hyper hangs up on a body that was not read to its end, and would not say so.
        if !body.skip_what_has_arrived() || self.endpoint.stopping.is_cancelled() {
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
        } else if self.endpoint.stopping.is_cancelled() {
            response::text(StatusCode::SERVICE_UNAVAILABLE, "stopping\n")
        } else if !self.endpoint.options.can_check_tokens() {
            response::text(
                StatusCode::SERVICE_UNAVAILABLE,
                "no keys: the issuer has not been reached\n",
            )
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
    let needs_caller = |item: &Operation| {
        let mut bindings = item.spec.bindings.iter().flat_map(|bindings| bindings.1);
        #[cfg(feature = "forward")]
        if crate::forward::needs_caller(item.spec) {
            return Some((item.name(), "an upstream that acts as the caller"));
        }
        let need = if !item.scopes().is_empty() {
            "scopes"
        } else if !item.spec.roles.is_empty() {
            "roles"
        } else if item
            .spec
            .service
            .is_some_and(|service| service.needs_caller())
        {
            "a database setting from the caller"
        } else {
            bindings
                .any(|binding| !matches!(binding.source, Source::Setting(_)))
                .then_some("a field from the caller")?
        };
        Some((item.name(), need))
    };
    match server.registry().all().find_map(needs_caller) {
        Some((name, need)) if !options.checks_tokens() && !has_caller => Err(format!(
            "{name} has {need}, and nothing says who is calling; pass --issuer and --resource, add a Verifier, or set TOOLC_TOKEN, whose holder has every scope and role but no claims",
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
            // Linux would take megabytes at once, and then seem stalled while a slow client read them.
            #[cfg(target_os = "linux")]
            let _ = socket2::SockRef::from(&socket).set_tcp_notsent_lowat(2 * SMALL as u32);
            socket.bind(address)?;
            socket.listen(BACKLOG)
        });
    }
    bound
}
