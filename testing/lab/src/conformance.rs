//! Handlers for the official conformance runner.

use std::time::Duration;

use toolc::{Block, Content, Context, Progress, Result, Server, ToolError};

use tools::*;

mod tools {
    toolc::include_tools!("conformance");
}

pub fn server() -> Server {
    tools::server(Handlers)
}

pub fn tools() -> toolc::ToolSet {
    tools::conformance_tools(std::sync::Arc::new(Handlers))
}

struct Handlers;

fn image() -> Block {
    Block::image(b"\x89PNG\r\n\x1a\n", "image/png")
}

fn resource() -> Block {
    Block::text_resource(
        "test://embedded-resource",
        "An embedded resource.",
        "text/plain",
    )
}

impl ConformanceTools for Handlers {
    async fn test_simple_text(&self, _: TestSimpleTextArgs, _: &Context) -> Result<Content> {
        Ok("Some text.".into())
    }

    async fn test_image_content(&self, _: TestImageContentArgs, _: &Context) -> Result<Content> {
        Ok(image().into())
    }

    async fn test_audio_content(&self, _: TestAudioContentArgs, _: &Context) -> Result<Content> {
        Ok(Block::audio(b"RIFF", "audio/wav").into())
    }

    async fn test_embedded_resource(
        &self,
        _: TestEmbeddedResourceArgs,
        _: &Context,
    ) -> Result<Content> {
        Ok(resource().into())
    }

    async fn test_multiple_content_types(
        &self,
        _: TestMultipleContentTypesArgs,
        _: &Context,
    ) -> Result<Content> {
        Ok([Block::text("Several:"), image(), resource()].into())
    }

    async fn test_error_handling(&self, _: TestErrorHandlingArgs, _: &Context) -> Result<Content> {
        Err(ToolError::new("This always fails."))
    }

    async fn test_tool_with_progress(
        &self,
        _: TestToolWithProgressArgs,
        cx: &Context,
    ) -> Result<Content> {
        for done in [0.0, 50.0, 100.0] {
            cx.progress(Progress::new(done).of(100.0));
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok("Done.".into())
    }

    async fn test_logging_tool(&self, _: TestLoggingToolArgs, _: &Context) -> Result<Content> {
        Ok("Done.".into())
    }

    async fn test_streaming_elicitation(
        &self,
        _: TestStreamingElicitationArgs,
        _: &Context,
    ) -> Result<Content> {
        Ok("Done.".into())
    }

    async fn test_custom_headers(
        &self,
        args: TestCustomHeadersArgs,
        _: &Context,
    ) -> Result<Content> {
        Ok(args.region.into())
    }

    async fn json_schema_2020_12_tool(
        &self,
        args: JsonSchema2020_12ToolArgs,
        _: &Context,
    ) -> Result<Content> {
        Ok(format!("{args:?}").into())
    }
}
