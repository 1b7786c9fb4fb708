//! Sorts a customer's message into a Rust value: `triage "Where is A1002?" [PATH_OF_CLAUDE]`.

use shop::tools::Triage;
use toolc_agent::{Options, ask};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let message = arguments
        .next()
        .ok_or_else(|| anyhow::anyhow!("give the customer's message"))?;
    let options = Options::new()
        .cli_path(arguments.next().unwrap_or_else(|| "claude".into()))
        .no_built_in_tools()
        .system_prompt("Sort this message to a shop's support desk.");
    let triage: Triage = ask(message, options).await?;
    println!(
        "{}, urgency {}, order {:?}",
        triage.wish, triage.urgency, triage.order_id
    );
    Ok(())
}
