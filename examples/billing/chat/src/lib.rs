//! A stand-in for the model, so that the chat can be tried with no API key.

use toolc::json;
use toolc_agent::ContentBlock;
use toolc_agent::testing::{Request, Turn};

/// It understands `credit AMOUNT on NUMBER` and `show NUMBER`, and repeats anything else.
pub fn scripted_reply(request: &Request) -> Turn {
    let latest = request.latest().into_iter().find_map(|block| match block {
        ContentBlock::ToolResult(result) => Some(Err(result.text())),
        ContentBlock::Text { text, .. } => Some(Ok(text)),
        _ => None,
    });
    let prompt = match latest.unwrap_or(Ok(String::new())) {
        Ok(prompt) => prompt,
        Err(result) => return Turn::new().text(format!("The tool said: {result}")),
    };
    match prompt.split_whitespace().collect::<Vec<_>>()[..] {
        ["credit", amount, "on", number, ..] => {
            let arguments = json!({"number": number, "amount": amount, "reason": "Asked for in the chat"});
            Turn::new().tool("billing", "issue_credit_note", arguments)
        }
        ["show", number, ..] => Turn::new().tool("billing", "get_invoice", json!({"number": number})),
        _ => Turn::new().text(format!("You said: {prompt}\nI am a script, since ANTHROPIC_API_KEY is not set. Try: credit 20 on INV-1")),
    }
}
