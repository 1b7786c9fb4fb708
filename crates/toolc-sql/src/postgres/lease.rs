//! One use of a connection. The connection goes back to the pool only if the use ended cleanly.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use deadpool::managed::Object;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connect::{Connection, Connector};
use super::prepare::{self, Prepared};
use crate::failure::Failure;
use crate::tables::Declared;

/// A handler may make its statements from pieces.
const MOST_PREPARED: usize = 256;
const CLEAN_UP: Duration = Duration::from_secs(2);

pub(super) struct Lease {
    /// The one connection. The list is empty only as the lease ends.
    connection: Vec<Object<Connector>>,
    tls: MakeRustlsConnect,
}

impl Deref for Lease {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection[0]
    }
}

impl Lease {
    pub fn new(connection: Object<Connector>, tls: MakeRustlsConnect) -> Self {
        Self {
            connection: vec![connection],
            tls,
        }
    }

    pub async fn prepared(
        &mut self,
        sql: &str,
        declared: &Declared,
    ) -> Result<Arc<Prepared>, Failure> {
        if let Some(known) = self.prepared.get(sql) {
            return Ok(Arc::clone(known));
        }
        let prepared =
            Arc::new(prepare::prepare(&self.client, sql, declared, self.is_direct()).await?);
        let known = &mut self.connection[0].prepared;
        if known.len() >= MOST_PREPARED {
            known.clear();
        }
        known.insert(sql.to_owned(), Arc::clone(&prepared));
        Ok(prepared)
    }

    /// Ends the lease. After a failure, the connection is kept only if a rollback succeeds. After a conflict or unfit
    /// rows it is never kept, since its prepared statements may be stale.
    pub async fn end_after(mut self, failure: Option<&Failure>) {
        let is_clean = match failure {
            None => true,
            Some(Failure::Conflict(_) | Failure::Unfit(_)) => false,
            Some(_) => matches!(
                tokio::time::timeout(CLEAN_UP, self.client.batch_execute("rollback")).await,
                Ok(Ok(()))
            ),
        };
        if is_clean {
            self.connection.clear();
        }
    }
}

/// A statement may be running, and the server would not notice a closed socket until it wrote to it.
/// The connection is never used again, so the cancel cannot hit another call's statement.
impl Drop for Lease {
    fn drop(&mut self) {
        struct Doomed(Option<Object<Connector>>);

        impl Drop for Doomed {
            fn drop(&mut self) {
                drop(self.0.take().map(Object::take));
            }
        }

        let Some(connection) = self.connection.pop() else {
            return;
        };
        let (token, tls) = (connection.client.cancel_token(), self.tls.clone());
        let doomed = Doomed(Some(connection));
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move {
                let Some(connection) = &doomed.0 else { return };
                // A cancel that comes between two statements is lost, so it is repeated.
                let cancel = async {
                    loop {
                        let _ = token.cancel_query(tls.clone()).await;
                        tokio::time::sleep(CLEAN_UP / 4).await;
                    }
                };
                // A pooler passes a cancel on only while the connection that it is for is open.
                tokio::select! {
                    _ = connection.client.batch_execute("rollback") => {}
                    _ = tokio::time::timeout(CLEAN_UP, cancel) => {}
                }
            });
        }
    }
}
