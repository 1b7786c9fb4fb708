//! Tools, types and plain JSON Schema.

/// What a user may have added to generated types. A new derive or method would clash with it.
macro_rules! own_impls {
    () => {
        impl Default for types::Color {
            fn default() -> Self {
                Self::Red
            }
        }

        impl types::Color {
            pub const ALL: [Self; 2] = [Self::Red, Self::Green];
        }

        impl Default for tools::GreetArgs {
            fn default() -> Self {
                Self::new("world")
            }
        }

        impl Eq for tools::GreetArgs {}

        impl tools::GreetArgs {
            pub fn new(name: &str) -> Self {
                Self {
                    name: name.to_owned(),
                    times: 1,
                }
            }
        }
    };
}

macro_rules! handlers {
    () => {
        use toolc::{Content, Context, Result};

        pub struct Desk;

        impl tools::DeskTools for Desk {
            async fn greet(&self, args: tools::GreetArgs, _: &Context) -> Result<Content> {
                Ok(args.name.repeat(args.times.try_into()?).into())
            }
        }

        impl tools::TextTools for Desk {
            fn count(&self, args: tools::CountArgs, _: &Context) -> Result<i64> {
                Ok(args.word.len().try_into()?)
            }

            async fn halve(
                &self,
                args: tools::HalveArgs,
                _: &Context,
            ) -> Result<tools::HalveOutput> {
                Ok(tools::HalveOutput {
                    head: args.word,
                    tail: None,
                })
            }
        }

        impl types::ShapesTools for Desk {
            async fn draw(&self, args: types::DrawArgs, _: &Context) -> Result<types::Shape> {
                Ok(args.shape)
            }
        }

        impl schemas::RulesTools for Desk {
            async fn check(&self, args: schemas::CheckArgs, _: &Context) -> Result<Content> {
                Ok(format!("{:?}", args.point).into())
            }
        }

        pub fn servers() -> [toolc::Server; 3] {
            [
                tools::server(Desk),
                types::server(Desk),
                schemas::server(Desk),
            ]
        }
    };
}

pub mod committed {
    pub mod tools {
        include!("../5df11cd/generated/tools.rs");
    }
    pub mod types {
        include!("../5df11cd/generated/types.rs");
    }
    pub mod schemas {
        include!("../5df11cd/generated/schemas.rs");
    }

    own_impls!();
    handlers!();
}

pub mod rebuilt {
    pub mod tools {
        toolc::include_tools!("tools");
    }
    pub mod types {
        toolc::include_tools!("types");
    }
    pub mod schemas {
        toolc::include_tools!("schemas");
    }

    own_impls!();
    handlers!();
}
