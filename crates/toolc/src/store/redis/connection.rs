//! The connections to a Redis: one server, or the nodes of a cluster once it says that it is one.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;

use futures_core::Stream;
use redis::aio::MultiplexedConnection;
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, ErrorKind, FromRedisValue,
    InfoDict, RedisError, RedisResult, ServerErrorKind, Value,
};
use tokio::sync::OnceCell;
use tokio::time::timeout;

use crate::store::{Heard, PassOn};
use crate::support::{is_untrusted_certificate, lock, log};

const PATIENCE: Duration = Duration::from_secs(2);
/// A subscription that is this quiet is tested with a ping.
const QUIET: Duration = Duration::from_secs(5);

pub(super) struct Connections {
    /// The server that the URL names.
    client: Client,
    single: Mutex<Option<MultiplexedConnection>>,
    /// The cluster's connection recovers by itself from a failure or a failover, so it is never replaced.
    cluster: OnceCell<Cluster>,
}

struct Cluster {
    connection: ClusterConnection,
    nodes: Vec<ConnectionInfo>,
}

/// Whether the error may pass with time, and without a change to this server's settings.
pub(super) fn is_outage(error: &RedisError) -> bool {
    const PASSING: [&str; 8] = [
        "LOADING",
        "BUSY",
        "CLUSTERDOWN",
        "MASTERDOWN",
        "TRYAGAIN",
        "READONLY",
        "MISCONF",
        "NOREPLICAS",
    ];
    let said = error.to_string();
    let is_unreachable =
        error.is_io_error() || error.kind() == ErrorKind::ClusterConnectionNotFound;
    is_unreachable && !is_untrusted_certificate(&said)
        || error.code().is_some_and(|code| PASSING.contains(&code))
        || said.contains("max number of clients")
}

impl Connections {
    pub fn new(url: &str) -> io::Result<Self> {
        let invalid = |_| {
            io::Error::new(
                io::ErrorKind::InvalidInput,
                "a store's URL looks like redis://host:6379",
            )
        };
        let client = Client::open(url).map_err(invalid)?;
        if matches!(
            client.get_connection_info().addr(),
            ConnectionAddr::TcpTls { .. }
        ) {
            // This fails if the program has installed a crypto provider of its own, which is then used.
            let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        }
        Ok(Self {
            client,
            single: Mutex::default(),
            cluster: OnceCell::new(),
        })
    }

    /// The command must be safe to repeat.
    pub async fn run<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        if !self.cluster.initialized() {
            match self.run_on_single(command).await {
                Err(error) if error.redirect_node().is_some() => {}
                reply => return reply,
            }
        }
        let mut connection = self.join_cluster().await?;
        command.query_async(&mut connection).await
    }

    /// Runs a command on a single server.
    /// It reconnects if the connection is dead, or the server is no longer the primary.
    async fn run_on_single<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        let needs_new = |error: &RedisError| {
            error.is_io_error()
                || error.is_unrecoverable_error()
                || error.kind() == ErrorKind::Server(ServerErrorKind::ReadOnly)
                || error.code() == Some("NOAUTH")
        };
        let kept = lock(&self.single).clone();
        if let Some(mut connection) = kept {
            match command.query_async(&mut connection).await {
                Err(error) if needs_new(&error) => *lock(&self.single) = None,
                reply => return reply,
            }
        }
        let patient = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let mut connection = self
            .client
            .get_multiplexed_async_connection_with_config(&patient)
            .await?;
        let reply = command.query_async(&mut connection).await;
        if !reply.as_ref().is_err_and(needs_new) {
            *lock(&self.single) = Some(connection);
        }
        reply
    }

    pub async fn info(&self) -> Option<InfoDict> {
        self.run_on_single(&redis::cmd("INFO")).await.ok()
    }

    pub async fn join_cluster(&self) -> RedisResult<ClusterConnection> {
        let join = || async {
            let nodes = self.nodes().await?;
            let client = ClusterClient::builder(nodes.clone())
                .connection_timeout(PATIENCE)
                .response_timeout(PATIENCE)
                .overall_response_timeout(Some(PATIENCE * 2))
                .min_retry_wait(20)
                .max_retry_wait(200)
                .build()?;
            let connection = client.get_async_connection().await?;
            RedisResult::Ok(Cluster { connection, nodes })
        };
        // Callers try to join one at a time,
        // so the timeout keeps a caller from waiting out every attempt before its own.
        let joined = timeout(PATIENCE * 2, self.cluster.get_or_try_init(join)).await;
        Ok(joined.map_err(io::Error::from)??.connection.clone())
    }

    /// The node that the URL names, and then the others, with its credentials.
    async fn nodes(&self) -> RedisResult<Vec<ConnectionInfo>> {
        let named = self.client.get_connection_info();
        let ranges: Vec<Vec<Value>> = self
            .run_on_single(redis::cmd("CLUSTER").arg("SLOTS"))
            .await?;
        let mut nodes = vec![named.clone()];
        for node in ranges.iter().flatten().filter_map(Value::as_sequence) {
            let mut address = named.addr().clone();
            if let [Value::BulkString(name), Value::Int(number), ..] = node
                && let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
                    &mut address
            {
                // An empty name stands for the host that was asked.
                if !name.is_empty() {
                    *host = String::from_utf8_lossy(name).into_owned();
                }
                *port = u16::try_from(*number).unwrap_or(*port);
            }
            if nodes.iter().all(|known| *known.addr() != address) {
                nodes.push(named.clone().set_addr(address));
            }
        }
        Ok(nodes)
    }

    /// Listens to a channel for ever. Every node of a cluster hears every message, so each attempt tries the next node.
    pub async fn listen(&self, channel: &str, pass_on: PassOn<'_>) {
        for attempt in 0.. {
            let node = match self.cluster.get() {
                Some(Cluster { nodes, .. }) => &nodes[attempt % nodes.len()],
                None => self.client.get_connection_info(),
            };
            if let Err(error) = relay(node.clone(), channel, pass_on).await {
                log::warning_once(format_args!(
                    "cannot hear the changes of other replicas: {error}"
                ));
            }
            tokio::time::sleep(PATIENCE / 4).await;
        }
    }
}

/// Passes messages on until the connection fails.
async fn relay(node: ConnectionInfo, channel: &str, pass_on: PassOn<'_>) -> anyhow::Result<()> {
    let client = Client::open(node)?;
    let (mut commands, mut messages) = timeout(PATIENCE, client.get_async_pubsub()).await??.split();
    timeout(PATIENCE, commands.subscribe(channel)).await??;
    pass_on(Heard::Connected);
    loop {
        match timeout(QUIET, poll_fn(|cx| Pin::new(&mut messages).poll_next(cx))).await {
            Ok(Some(message)) => pass_on(Heard::Message(&String::from_utf8_lossy(
                message.get_payload_bytes(),
            ))),
            Ok(None) => anyhow::bail!("the store closed the connection"),
            Err(_) => drop(timeout(PATIENCE, commands.ping::<Value>()).await??),
        }
    }
}
