//! Async handlers that answer in text, share state, and return an image.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use toolc::{Block, Content, Context, Result, ToolError};

use tools::{Operands, RetrieveArgs, StoreArgs, SwatchArgs};

mod tools {
    toolc::include_tools!();
}

#[derive(Default)]
struct Calculator {
    memory: Mutex<HashMap<String, f64>>,
}

fn answer(value: f64) -> Result<Content> {
    if value.is_finite() {
        Ok(value.to_string().into())
    } else {
        Err(ToolError::new("The result is too large."))
    }
}

impl tools::CalculatorTools for Calculator {
    async fn add(&self, args: Operands, _cx: &Context) -> Result<Content> {
        answer(args.a + args.b)
    }

    async fn multiply(&self, args: Operands, _cx: &Context) -> Result<Content> {
        answer(args.a * args.b)
    }

    async fn divide(&self, args: Operands, _cx: &Context) -> Result<Content> {
        if args.b == 0.0 {
            return Err(ToolError::new("Cannot divide by zero."));
        }
        answer(args.a / args.b)
    }

    async fn store(&self, args: StoreArgs, _cx: &Context) -> Result<Content> {
        let message = format!("Stored {} as {}.", args.value, args.name);
        self.memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(args.name, args.value);
        Ok(message.into())
    }

    async fn retrieve(&self, args: RetrieveArgs, _cx: &Context) -> Result<Content> {
        let value = self
            .memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&args.name)
            .copied();
        answer(value.ok_or_else(|| {
            ToolError::new(format!(
                "Nothing is stored as {}. Use store first.",
                args.name
            ))
        })?)
    }

    async fn swatch(
        &self,
        SwatchArgs { red, green, blue }: SwatchArgs,
        _cx: &Context,
    ) -> Result<Content> {
        let link = Block::link(
            "https://www.w3.org/TR/css-color-4/#hex-notation",
            format!("#{red:02x}{green:02x}{blue:02x}"),
        );
        Ok([
            Block::image(one_pixel_gif([red, green, blue]), "image/gif"),
            link,
        ]
        .into())
    }
}

fn one_pixel_gif(colour: [u8; 3]) -> Vec<u8> {
    let screen = b"GIF89a\x01\x00\x01\x00\x80\x00\x00";
    let pixel = b",\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02\x44\x01\x00;";
    [&screen[..], &colour, &colour, pixel].concat()
}

fn main() -> ExitCode {
    tools::server(Calculator::default()).run()
}
