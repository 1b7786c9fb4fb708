#![allow(dead_code)]

use rmcp::handler::server::wrapper::Parameters;
use rmcp::schemars::{self, JsonSchema};
use rmcp::{tool, tool_router};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Add {
    a: f64,
    b: f64,
}

#[derive(Deserialize, JsonSchema)]
struct Address {
    #[schemars(length(min = 1, max = 100))]
    street: String,
    city: String,
    #[schemars(pattern("^[0-9]{5}$"))]
    postcode: String,
    #[schemars(pattern("^[A-Z]{2}$"))]
    country: String,
}

#[derive(Deserialize, JsonSchema)]
struct Customer {
    #[schemars(length(min = 1, max = 100))]
    name: String,
    #[schemars(pattern("^[^@ ]+@[^@ ]+$"))]
    email: String,
    address: Address,
}

#[derive(Deserialize, JsonSchema)]
struct Line {
    #[schemars(pattern("^[A-Z]{3}-[0-9]{4}$"))]
    sku: String,
    #[schemars(range(min = 1, max = 100))]
    quantity: i64,
    #[schemars(range(min = 0))]
    price: f64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    Low,
    Normal,
    High,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    customer: Customer,
    #[schemars(length(min = 1, max = 50))]
    lines: Vec<Line>,
    priority: Priority,
    #[schemars(length(max = 200))]
    note: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Echo {
    text: String,
}

#[tool_router(vis = "pub")]
impl crate::Peer {
    #[tool(description = "Add two numbers.")]
    async fn add(&self, Parameters(args): Parameters<Add>) -> String {
        (args.a + args.b).to_string()
    }

    #[tool(description = "Place an order.")]
    async fn order(&self, Parameters(args): Parameters<Order>) -> String {
        let total: f64 = args
            .lines
            .iter()
            .map(|line| line.quantity as f64 * line.price)
            .sum();
        format!("{} owes {total}", args.customer.name)
    }

    #[tool(description = "Repeat a text.")]
    async fn echo(&self, Parameters(args): Parameters<Echo>) -> String {
        args.text
    }
}
