//! The shop's assistant: Claude, with the shop's tools in-process and no others.

use std::io::{BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use shop::tools::{self, ToolCall, names};
use toolc_agent::{
    Client, ContentBlock, Decision, Delta, Message, Options, PermissionMode, Rule, ToolUse, query,
};

/// Ask the shop's assistant a question.
#[derive(Parser)]
struct Arguments {
    /// Where Claude Code is.
    #[arg(long, value_name = "PATH", default_value = "claude")]
    claude: PathBuf,
    /// Let the assistant refund orders.
    #[arg(long)]
    allow_refunds: bool,
    /// Ask at the terminal before each refund.
    #[arg(long, conflicts_with = "allow_refunds")]
    confirm_refunds: bool,
    /// With none, it chats until the end of the input.
    question: Option<String>,
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    let options = Options::new()
        .cli_path(arguments.claude)
        .mcp_server("shop", tools::server(shop::Shop::from_env()?))
        .no_built_in_tools()
        .system_prompt(shop::SYSTEM_PROMPT)
        .allowed_tools([Rule::read_only("shop")])
        .allowed_tools(
            arguments
                .allow_refunds
                .then(|| Rule::tool("shop", names::REFUND_ORDER)),
        );
    let options = if arguments.confirm_refunds {
        options
            .permission_mode(PermissionMode::Default)
            .can_use_tool(confirm)
    } else {
        options.permission_mode(PermissionMode::DontAsk)
    };

    match arguments.question {
        Some(question) => answer(question, options).await,
        None => chat(options).await.map(|()| ExitCode::SUCCESS),
    }
}

async fn answer(question: String, options: Options) -> anyhow::Result<ExitCode> {
    let mut messages = query(question, options);
    while let Some(message) = messages.next().await {
        match message? {
            Message::Assistant(body) | Message::User(body) => body.content.iter().for_each(show),
            Message::Result(result) => {
                println!("{}", result.text.unwrap_or(result.subtype));
                println!("Cost: ${:.4}", result.cost_usd.unwrap_or(0.0));
                return Ok(ExitCode::from(u8::from(result.is_error)));
            }
            _ => {}
        }
    }
    Ok(ExitCode::FAILURE)
}

async fn chat(options: Options) -> anyhow::Result<()> {
    let client = Client::connect(options.stream_deltas()).await?;
    while let Some(line) = read_line("> ").await? {
        if line.trim().is_empty() {
            continue;
        }
        client.query(line)?;
        let mut response = client.receive_response();
        while let Some(message) = response.next().await {
            let message = message?;
            if let Some(Delta::Text(piece)) = message.delta() {
                print!("{piece}");
                std::io::stdout().flush()?;
            }
            match message {
                Message::Assistant(body) | Message::User(body) => {
                    body.content.iter().for_each(show)
                }
                Message::Result(result) => {
                    println!("\n(${:.4})", result.turn_cost_usd().unwrap_or(0.0))
                }
                _ => {}
            }
        }
    }
    client.close().await;
    Ok(())
}

async fn read_line(prompt: &str) -> std::io::Result<Option<String>> {
    print!("{prompt}");
    std::io::stdout().flush()?;
    tokio::task::spawn_blocking(|| std::io::stdin().lock().lines().next())
        .await?
        .transpose()
}

fn show(block: &ContentBlock) {
    match block {
        ContentBlock::ToolUse(call) => println!("→ {} {}", call.name, call.input),
        ContentBlock::ToolResult(result) => {
            println!(
                "← {}{}",
                if result.is_error { "error: " } else { "" },
                result.text()
            )
        }
        _ => {}
    }
}

async fn confirm(call: ToolUse) -> toolc::Result<Decision> {
    let refund = match call.parse("shop") {
        Some(Ok(ToolCall::RefundOrder(refund))) => refund,
        Some(Err(invalid)) => return Ok(Decision::Deny(invalid.to_string())),
        _ => return Ok(Decision::Deny("This tool is not available.".into())),
    };
    // The model wrote these, so they are shown quoted and cannot drive the terminal.
    let question = format!(
        "Refund order {:?} because {:?}? [y/N] ",
        refund.order_id, refund.reason
    );
    let answer = read_line(&question).await?;
    let is_yes =
        answer.is_some_and(|answer| matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"));
    Ok(if is_yes {
        Decision::Allow
    } else {
        Decision::Deny("The operator declined this refund.".into())
    })
}
