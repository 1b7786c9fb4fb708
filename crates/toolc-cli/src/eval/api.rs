//! The requests and replies of Anthropic's Messages API and of OpenAI's chat completions.

use serde_json::{Value, json};
use toolc_build::__private::model;

use super::suite::Suite;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Api {
    Anthropic,
    Openai,
}

/// What every request of a run has in common.
#[derive(clap::Args)]
pub struct Sampling {
    /// The API that the provider speaks.
    #[arg(long, value_enum)]
    pub api: Api,
    /// The model's name.
    #[arg(long, value_name = "NAME")]
    pub model: String,
    /// Send the strict form of the definitions.
    #[arg(long)]
    strict: bool,
    /// The most tokens of one reply.
    #[arg(long, value_name = "N", default_value = "4096")]
    max_tokens: std::num::NonZeroU32,
    /// [default: the provider's]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
}

pub struct Reply {
    /// The assistant's message, as the next request repeats it.
    pub message: Value,
    pub text: String,
    pub calls: Vec<Call>,
    pub ending: Ending,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

pub struct Call {
    pub id: Value,
    pub tool: String,
    /// JSON text, unless the model wrote something else.
    pub arguments: String,
}

#[derive(PartialEq)]
pub enum Ending {
    Whole,
    Cut,
    Refused,
}

impl Sampling {
    pub fn export(&self) -> model::Api {
        match (self.api, self.strict) {
            (Api::Anthropic, false) => model::Api::Anthropic,
            (Api::Anthropic, true) => model::Api::AnthropicStrict,
            (Api::Openai, false) => model::Api::OpenAi,
            (Api::Openai, true) => model::Api::OpenAiStrict,
        }
    }

    /// The body of a request.
    pub fn request(&self, suite: &Suite, messages: &[Value]) -> String {
        let mut messages = messages.to_vec();
        let mut body = json!({"model": self.model});
        let limit = if self.api == Api::Anthropic {
            "max_tokens"
        } else {
            "max_completion_tokens"
        };
        body[limit] = self.max_tokens.get().into();
        if let Some(temperature) = self.temperature {
            body["temperature"] = temperature.into();
        }
        match (&suite.instructions, self.api) {
            (Some(text), Api::Anthropic) => body["system"] = json!(text),
            (Some(text), Api::Openai) => {
                messages.insert(0, json!({"role": "system", "content": text}))
            }
            (None, _) => {}
        }
        body["messages"] = messages.into();
        let members = body.to_string();
        format!(
            "{},\"tools\":{}}}",
            &members[..members.len() - 1],
            suite.definitions
        )
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn string(text: &Value) -> String {
    text.as_str().unwrap_or_default().to_owned()
}

impl Api {
    /// `None` if it is no reply of this API.
    pub fn read(self, body: &Value) -> Option<Reply> {
        match self {
            Self::Anthropic => read_message(body),
            Self::Openai => read_completion(body),
        }
    }

    /// The messages that answer a reply's calls: each call, with its result or its error.
    pub fn results(self, answers: &[(&Call, Result<String, String>)]) -> Vec<Value> {
        let each = answers.iter().map(|(call, answer)| {
            let (Ok(text) | Err(text)) = answer;
            match self {
                Self::Anthropic => json!({"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": answer.is_err()}),
                Self::Openai => json!({"role": "tool", "tool_call_id": call.id, "content": text}),
            }
        });
        match self {
            Self::Anthropic => vec![json!({"role": "user", "content": Vec::from_iter(each)})],
            Self::Openai => each.collect(),
        }
    }
}

fn read_message(body: &Value) -> Option<Reply> {
    let blocks = body["content"].as_array()?;
    let of_type = |wanted: &'static str| blocks.iter().filter(move |block| block["type"] == wanted);
    let call = |block: &Value| Call {
        id: block["id"].clone(),
        tool: string(&block["name"]),
        arguments: block["input"].to_string(),
    };
    let tokens = |key| body["usage"][key].as_u64().unwrap_or_default();
    // The API refuses empty text blocks, and wants its thinking blocks back unchanged.
    let kept = blocks.iter().filter(|block| block["text"] != "");
    Some(Reply {
        message: json!({"role": "assistant", "content": Vec::from_iter(kept)}),
        text: of_type("text")
            .map(|block| string(&block["text"]))
            .collect(),
        calls: of_type("tool_use").map(call).collect(),
        ending: match body["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Ending::Cut,
            Some("refusal") => Ending::Refused,
            _ => Ending::Whole,
        },
        input_tokens: [
            "input_tokens",
            "cache_creation_input_tokens",
            "cache_read_input_tokens",
        ]
        .map(tokens)
        .into_iter()
        .fold(0, u64::saturating_add),
        output_tokens: tokens("output_tokens"),
    })
}

fn read_completion(body: &Value) -> Option<Reply> {
    let choice = &body["choices"][0];
    let message = Some(&choice["message"]).filter(|message| message.is_object())?;
    let call = |call: &Value| Call {
        id: call["id"].clone(),
        tool: string(&call["function"]["name"]),
        // Local servers send an object, or nothing for no arguments.
        arguments: match &call["function"]["arguments"] {
            Value::String(text) if !text.trim().is_empty() => text.clone(),
            Value::String(_) | Value::Null => "{}".to_owned(),
            other => other.to_string(),
        },
    };
    let refusal = string(&message["refusal"]);
    Some(Reply {
        message: json!({"role": "assistant", "content": message["content"], "tool_calls": message["tool_calls"]}),
        text: string(&message["content"]) + &refusal,
        calls: items(&message["tool_calls"]).iter().map(call).collect(),
        ending: match choice["finish_reason"].as_str() {
            Some("length") => Ending::Cut,
            Some("content_filter") => Ending::Refused,
            _ if !refusal.is_empty() => Ending::Refused,
            _ => Ending::Whole,
        },
        input_tokens: body["usage"]["prompt_tokens"].as_u64().unwrap_or_default(),
        output_tokens: body["usage"]["completion_tokens"]
            .as_u64()
            .unwrap_or_default(),
    })
}
