//! Handlers that an async function makes as the server starts.
//!
//! Until then each operation has only its spec, which is all that `--help` and `list` need.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::supervise::on_blocking_thread;
use crate::handler::error::Failure;
use crate::json::{Document, Node};
use crate::support::future::{BoxFuture, catching};
use crate::support::log;
use crate::tool::Operation;
use crate::tool::dispatch::{Handlers, Job, Started};
use crate::tool::spec::ToolSpec;
use crate::{Context, PromptSet, ResourceSet, Result, Server, Tool, ToolError, ToolSet};

/// Makes the handlers if they have not been made, or says why that failed.
pub(crate) type Prepare = dyn Fn(Server) -> BoxFuture<Result<(), String>> + Send + Sync;

#[derive(Clone)]
pub struct Late(Arc<State>);

struct State {
    /// The future that makes the handlers. It stays here while it is awaited, so a dropped call loses none of its work.
    making: tokio::sync::Mutex<Making>,
    /// The real operations, by the addresses of their specs.
    made: OnceLock<Result<HashMap<usize, Operation>, String>>,
}

struct Making {
    begin: Option<Box<Begin>>,
    work: BoxFuture<Result<Server>>,
}

fn address(spec: &ToolSpec) -> usize {
    std::ptr::from_ref(spec).addr()
}

impl Late {
    pub fn new<H: 'static, F: Future<Output = Result<H>> + Send + 'static>(
        make: impl FnOnce(Context) -> F + Send + 'static,
        server: fn(H) -> Server,
    ) -> Self {
        let begin =
            move |cx| -> BoxFuture<_> { Box::pin(async move { make(cx).await.map(server) }) };
        let making = Making {
            begin: Some(Box::new(begin)),
            work: Box::pin(std::future::pending()),
        };
        Self(Arc::new(State {
            making: making.into(),
            made: OnceLock::new(),
        }))
    }

    pub fn tools(&self, specs: &[&'static ToolSpec]) -> ToolSet {
        ToolSet(
            self.operations(specs)
                .into_iter()
                .map(|operation| Tool { operation })
                .collect(),
        )
    }

    pub fn resources(&self, specs: &[&'static ToolSpec]) -> ResourceSet {
        ResourceSet(self.operations(specs))
    }

    pub fn prompts(&self, specs: &[&'static ToolSpec]) -> PromptSet {
        PromptSet(self.operations(specs))
    }

    pub fn attach(&self, server: Server) -> Server {
        let late = self.clone();
        let prepare = move |server: Server| -> BoxFuture<_> {
            let late = late.clone();
            Box::pin(async move { late.made(Some(&server)).await.map(drop) })
        };
        server.change(|inner| inner.prepare = Some(Arc::new(prepare)))
    }

    fn operations(&self, specs: &[&'static ToolSpec]) -> Vec<Operation> {
        let handlers: Arc<dyn Handlers> = Arc::new(self.clone());
        let operation = |&spec| Operation {
            spec,
            handlers: Arc::clone(&handlers),
            index: address(spec),
        };
        specs.iter().map(operation).collect()
    }

    async fn made(&self, server: Option<&Server>) -> Result<&HashMap<usize, Operation>, String> {
        let mut making = self.0.making.lock().await;
        if let Some(begin) = making.begin.take() {
            making.work = begin(server.into_iter().fold(Context::new(), Context::serving));
        }
        let made = match self.0.made.get() {
            Some(made) => made,
            None => {
                let made = catching(&mut making.work)
                    .await
                    .unwrap_or_else(|_| Err(ToolError::new("it panicked")));
                self.0
                    .made
                    .get_or_init(|| made.map(|server| by_address(&server)).map_err(cause))
            }
        };
        made.as_ref().map_err(String::clone)
    }
}

fn by_address(server: &Server) -> HashMap<usize, Operation> {
    let registry = server.registry();
    let tools = registry.tools().iter().map(|tool| &tool.operation);
    let all = tools.chain(&registry.resources).chain(&registry.prompts);
    all.map(|operation| (address(operation.spec), operation.clone()))
        .collect()
}

fn cause(error: ToolError) -> String {
    let cause = match &error.0 {
        Failure::Internal(error) => log::causes(error),
        _ => error.to_string(),
    };
    format!("the server's state could not be made: {cause}")
}

impl Handlers for Late {
    fn start(&self, index: usize, arguments: Node<'_>, cx: Context) -> Started {
        if let Some(Ok(made)) = self.0.made.get()
            && let Some(real) = made.get(&index)
        {
            return real.handlers.start(real.index, arguments, cx);
        }
        // A host with no start-up step, such as an agent, makes the handlers here, on its first call.
        let (late, arguments) = (self.clone(), arguments.raw().to_owned());
        Ok(Job::Async(Box::pin(async move {
            let made = late.made(cx.server()).await.map_err(ToolError::internal)?;
            let real = made
                .get(&index)
                .ok_or_else(|| ToolError::internal("no handler was made for this"))?;
            let job = {
                let document = Document::parse_own(&arguments)
                    .map_err(|error| ToolError::internal(error.to_string()))?;
                let started = real.handlers.start(real.index, document.root(), cx);
                started.map_err(|unfit| {
                    ToolError::new(format!("Invalid arguments: {}", unfit.0.text))
                })?
            };
            match job {
                Job::Async(work) => work.await,
                Job::Blocking(work) => on_blocking_thread(work).await,
            }
        })))
    }
}

type Begin = dyn FnOnce(Context) -> BoxFuture<Result<Server>> + Send;
