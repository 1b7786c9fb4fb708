//! The fixture's resources and prompts.

use toolc::{Block, Completion, Contents, Context, Listed, Messages, Page, Result, ToolError};

use super::Handlers;
use super::tools::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

impl EverythingResources for Handlers {
    async fn static_binary(&self, _: StaticBinaryResourceArgs, _: &Context) -> Result<Contents> {
        Ok(PNG.to_vec().into())
    }

    async fn data(&self, args: DataResourceArgs, _: &Context) -> Result<DataResourceOutput> {
        match args.id {
            404 => Err(ToolError::new("There is no such thing.")),
            500 => Err(std::io::Error::other("the password is hunter2").into()),
            666 => panic!("the password is hunter2"),
            id => Ok(DataResourceOutput {
                id,
                template_test: true,
                data: format!("Data for ID: {id}"),
            }),
        }
    }

    /// Three pages of one.
    async fn list_data(&self, cursor: Option<String>, _: &Context) -> Result<Page> {
        let id: u8 = cursor.map_or(Ok(1), |cursor| cursor.parse())?;
        let listed = Listed::new(format!("test://template/{id}/data"), format!("thing {id}"));
        Ok(Page::from_iter([listed]).next_cursor((id < 3).then(|| (id + 1).to_string())))
    }

    async fn complete_data_id(&self, typed: Completion, _: &Context) -> Result<Vec<String>> {
        Ok((0..150)
            .map(|end| format!("{}{end}", typed.value))
            .collect())
    }

    async fn file(&self, args: FileResourceArgs, _: &Context) -> Result<Contents> {
        Ok(format!("{} | {}", args.folder, args.path).into())
    }
}

impl EverythingPrompts for Handlers {
    async fn complete_test_prompt_with_arguments_arg1(
        &self,
        typed: Completion,
        _: &Context,
    ) -> Result<Vec<String>> {
        let others = typed.arguments.into_values();
        Ok(others.chain([format!("{}!", typed.value)]).collect())
    }

    async fn test_prompt_with_embedded_resource(
        &self,
        args: TestPromptWithEmbeddedResourcePromptArgs,
        _: &Context,
    ) -> Result<Messages> {
        let resource = Block::text_resource(args.resource_uri, "Embedded.", "text/plain");
        Ok(Messages::new()
            .user(resource)
            .user("Read the resource above."))
    }

    async fn test_prompt_with_image(
        &self,
        _: TestPromptWithImagePromptArgs,
        _: &Context,
    ) -> Result<Messages> {
        let image = Block::image(PNG, "image/png");
        Ok(Messages::new().user(image).assistant("It is an image."))
    }

    async fn test_input_required_result_prompt(
        &self,
        _: TestInputRequiredResultPromptPromptArgs,
        cx: &Context,
    ) -> Result<Messages> {
        let setting = cx
            .ask::<Setting>("user_context", "In what context?")
            .await?;
        Ok(Messages::new().user(format!("{setting:?}")))
    }
}
