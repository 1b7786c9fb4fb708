//! Questions, resources, prompts, tasks, routes and the everyday types.

macro_rules! handlers {
    () => {
        use toolc::{Completion, Content, Contents, Context, Listed, Messages, Page, Result};

        pub struct Desk;

        impl access::GuardedTools for Desk {
            async fn delete(&self, args: access::DeleteArgs, cx: &Context) -> Result<Content> {
                let reason = cx.ask::<access::Reason>("reason", "Why?").await?;
                let reason = reason.accepted().map(|reason| reason.text);
                Ok(format!("{} is gone from {}: {reason:?}", args.key, args.place).into())
            }
        }

        impl offers::DeskTools for Desk {
            async fn rebuild(&self, _: offers::RebuildArgs, _: &Context) -> Result<Content> {
                Ok("Rebuilt.".into())
            }
        }

        impl offers::DeskResources for Desk {
            async fn page(&self, args: offers::PageResourceArgs, _: &Context) -> Result<Contents> {
                Ok(format!("{} of book {}", args.path, args.book).into())
            }

            async fn complete_page_book(&self, _: Completion, _: &Context) -> Result<Vec<String>> {
                Ok(vec!["7".to_owned()])
            }

            async fn list_page(&self, _: Option<String>, _: &Context) -> Result<Page> {
                Ok(Page::from_iter([Listed::new("desk://books/7/a", "A")]))
            }
        }

        impl offers::DeskPrompts for Desk {
            fn review(&self, _: offers::ReviewPromptArgs, _: &Context) -> Result<Messages> {
                Ok(Messages::new().user("Review it."))
            }
        }

        impl everyday::EverydayTools for Desk {
            async fn search(
                &self,
                args: everyday::SearchArgs,
                _: &Context,
            ) -> Result<everyday::PageIssueId> {
                Ok(everyday::PageIssueId {
                    items: Vec::new(),
                    next: Some(args.query),
                })
            }
        }

        pub fn servers() -> [toolc::Server; 4] {
            [
                access::server(Desk),
                offers::server(Desk),
                routes::server(),
                everyday::server(Desk),
            ]
        }
    };
}

pub mod committed {
    pub mod access {
        include!("../1afed82/generated/access.rs");
    }
    pub mod offers {
        include!("../1afed82/generated/offers.rs");
    }
    pub mod routes {
        include!("../1afed82/generated/routes.rs");
    }
    pub mod everyday {
        include!("../1afed82/generated/everyday.rs");
    }

    handlers!();
}

pub mod rebuilt {
    pub mod access {
        toolc::include_tools!("access");
    }
    pub mod offers {
        toolc::include_tools!("offers");
    }
    pub mod routes {
        toolc::include_tools!("routes");
    }
    pub mod everyday {
        toolc::include_tools!("everyday");
    }

    handlers!();
}
