//! Handlers for the conformance runner's scenarios beyond plain tools.

mod offers;

use std::time::Duration;

use tokio::time::sleep;
use toolc::{
    Asked, Content, Context, LogLevel, QuestionKind, Result, Server, ToolError, Value, json,
};

use tools::*;

mod tools {
    toolc::include_tools!("everything");
}

pub fn server() -> Server {
    let server = tools::server(Handlers)
        .with_tools(crate::conformance::tools())
        .expect("the names differ");
    // Clients hear of changed tools only from a server whose handle was taken.
    drop(server.changes());
    server
}

struct Handlers;

/// Long enough for a call to have become a task.
const WORK: Duration = Duration::from_millis(200);

fn sample(cx: &Context, key: &str, prompt: &str) -> Asked<Value> {
    let message = json!({"role": "user", "content": {"type": "text", "text": prompt}});
    cx.sample(key, &json!({"messages": [message], "maxTokens": 100}))
}

fn shown(answer: impl std::fmt::Debug) -> Result<Content> {
    Ok(format!("{answer:?}").into())
}

impl EverythingTools for Handlers {
    async fn test_sampling(&self, args: TestSamplingArgs, cx: &Context) -> Result<Content> {
        shown(sample(cx, "reply", &args.prompt).await?)
    }

    async fn test_elicitation(&self, args: TestElicitationArgs, cx: &Context) -> Result<Content> {
        shown(cx.ask::<Account>("account", args.message).await?)
    }

    async fn test_elicitation_sep1034_defaults(
        &self,
        _: TestElicitationSep1034DefaultsArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(cx.ask::<Defaults>("defaults", "Check these.").await?)
    }

    async fn test_elicitation_sep1330_enums(
        &self,
        _: TestElicitationSep1330EnumsArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(cx.ask::<Choices>("choices", "Choose.").await?)
    }

    async fn test_missing_capability(
        &self,
        _: TestMissingCapabilityArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(sample(cx, "reply", "Hello").await?)
    }

    async fn test_input_required_result_elicitation(
        &self,
        _: TestInputRequiredResultElicitationArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(cx.ask::<Name>("user_name", "What is your name?").await?)
    }

    async fn test_input_required_result_sampling(
        &self,
        _: TestInputRequiredResultSamplingArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(sample(cx, "capital_question", "What is the capital of France?").await?)
    }

    async fn test_input_required_result_list_roots(
        &self,
        _: TestInputRequiredResultListRootsArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(cx.roots("client_roots").await?)
    }

    async fn test_input_required_result_request_state(
        &self,
        _: TestInputRequiredResultRequestStateArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown((
            "state-ok",
            cx.ask::<Consent>("confirm", "Please confirm").await?,
        ))
    }

    async fn test_input_required_result_multiple_inputs(
        &self,
        _: TestInputRequiredResultMultipleInputsArgs,
        cx: &Context,
    ) -> Result<Content> {
        let name = cx.ask::<Name>("user_name", "What is your name?");
        let greeting = sample(cx, "greeting", "Generate a greeting");
        let roots = cx.roots("client_roots");
        shown((name.await?, greeting.await?, roots.await?))
    }

    async fn test_input_required_result_multi_round(
        &self,
        _: TestInputRequiredResultMultiRoundArgs,
        cx: &Context,
    ) -> Result<Content> {
        let name = cx.ask::<Name>("step1", "What is your name?").await?;
        shown((
            name,
            cx.ask::<Color>("step2", "What is your favorite color?")
                .await?,
        ))
    }

    async fn test_input_required_result_tampered_state(
        &self,
        _: TestInputRequiredResultTamperedStateArgs,
        cx: &Context,
    ) -> Result<Content> {
        shown(cx.ask::<Consent>("confirm", "Please confirm").await?)
    }

    async fn test_input_required_result_capabilities(
        &self,
        _: TestInputRequiredResultCapabilitiesArgs,
        cx: &Context,
    ) -> Result<Content> {
        if cx.can_ask(QuestionKind::Form) {
            shown(cx.ask::<Name>("user_name", "What is your name?").await?)
        } else {
            shown(sample(cx, "user_name", "Make up a name").await?)
        }
    }

    async fn test_tool_with_logging(
        &self,
        _: TestToolWithLoggingArgs,
        cx: &Context,
    ) -> Result<Content> {
        for step in ["Started", "Working", "Done"] {
            cx.log(LogLevel::Info, step);
        }
        Ok("Logged.".into())
    }

    async fn test_trigger_tool_change(
        &self,
        _: TestTriggerToolChangeArgs,
        cx: &Context,
    ) -> Result<Content> {
        cx.changes().tools_changed();
        Ok("Said.".into())
    }

    async fn test_trigger_prompt_change(
        &self,
        _: TestTriggerPromptChangeArgs,
        cx: &Context,
    ) -> Result<Content> {
        cx.changes().prompts_changed();
        Ok("Said.".into())
    }

    async fn greet(&self, args: GreetArgs, _: &Context) -> Result<Content> {
        Ok(format!("Hello, {}!", args.name).into())
    }

    async fn slow_compute(&self, args: SlowComputeArgs, _: &Context) -> Result<Content> {
        sleep(Duration::try_from_secs_f64(args.seconds)?).await;
        shown(args.label)
    }

    async fn failing_job(&self, _: FailingJobArgs, _: &Context) -> Result<Content> {
        sleep(WORK).await;
        Err(ToolError::new("This always fails."))
    }

    async fn protocol_error_job(&self, _: ProtocolErrorJobArgs, _: &Context) -> Result<Content> {
        panic!("on purpose")
    }

    async fn confirm_delete(&self, _: ConfirmDeleteArgs, cx: &Context) -> Result<Content> {
        sleep(WORK).await;
        shown(cx.ask::<Deletion>("delete", "Delete it?").await?)
    }

    async fn multi_input(&self, _: MultiInputArgs, cx: &Context) -> Result<Content> {
        sleep(WORK).await;
        let name = cx.ask::<Name>("name", "What is your name?");
        let deletion = cx.ask::<Deletion>("delete", "Delete it?");
        shown((name.await?, deletion.await?))
    }

    async fn test_tool_with_task(&self, _: TestToolWithTaskArgs, cx: &Context) -> Result<Content> {
        shown(cx.ask::<Name>("user_name", "What is your name?").await?)
    }

    async fn touch(&self, args: TouchArgs, cx: &Context) -> Result<Content> {
        (0..args.times).for_each(|_| cx.changes().resource_updated(&args.uri));
        Ok("Said.".into())
    }

    async fn pay(&self, _: PayArgs, cx: &Context) -> Result<Content> {
        shown(
            cx.ask_url("payment", "Pay here.", "https://pay.example/1")
                .await?,
        )
    }

    async fn erase(&self, _: EraseArgs, _: &Context) -> Result<Content> {
        Ok("Erased.".into())
    }
}
