//! The benchmark's tools on rmcp.

#[cfg(feature = "offers")]
mod offers;
mod tools;

use rmcp::{ServerHandler, tool_handler};

type Outcome = Result<(), Box<dyn std::error::Error>>;

struct Peer;

#[cfg(feature = "readme")]
#[tool_handler]
impl ServerHandler for Peer {}

#[cfg(not(feature = "readme"))]
static ROUTER: std::sync::LazyLock<rmcp::handler::server::tool::ToolRouter<Peer>> =
    std::sync::LazyLock::new(Peer::tool_router);

#[cfg(not(feature = "readme"))]
#[tool_handler(router = ROUTER)]
impl ServerHandler for Peer {}

#[cfg(feature = "readme")]
#[tokio::main]
async fn main() -> Outcome {
    rmcp::ServiceExt::serve(Peer, rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}

#[cfg(not(any(feature = "readme", feature = "http")))]
#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    use std::os::fd::AsFd;

    #[cfg(feature = "offers")]
    use offers::Peer;
    use rmcp::ServiceExt;

    let socket =
        std::os::unix::net::UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let running = if socket.local_addr().is_ok() {
        socket.set_nonblocking(true)?;
        Peer.serve(tokio::net::UnixStream::from_std(socket)?.into_split())
            .await?
    } else {
        Peer.serve(rmcp::transport::io::stdio_pipes()).await?
    };
    running.waiting().await?;
    Ok(())
}

#[cfg(feature = "http")]
#[tokio::main]
async fn main() -> Outcome {
    use axum::serve::ListenerExt;
    use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
    use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service = StreamableHttpService::<Peer, NeverSessionManager>::new(
        || Ok(Peer),
        Default::default(),
        config,
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?)
}
