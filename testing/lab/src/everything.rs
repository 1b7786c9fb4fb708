//! Handlers for the conformance runner's scenarios beyond plain tools.

use toolc::{Asked, Content, Context, QuestionKind, Result, Server, Value, json};

use tools::*;

mod tools {
    toolc::include_tools!("everything");
}

pub fn server() -> Server {
    tools::server(Handlers)
        .with_tools(crate::conformance::tools())
        .expect("the names differ")
}

struct Handlers;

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
