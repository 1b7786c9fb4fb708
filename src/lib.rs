//! An online shop's order support, as MCP tools over SQLite.

mod database;
mod orders;

use std::path::Path;

use toolc::{Context, ToolError};

use orders::{Orders, Refund};
use tools::{FindOrdersArgs, GetOrderArgs, Order, OrderResourceArgs, RefundOrderArgs, Status};

/// The types and the handler trait that `tools.yaml` gives.
pub mod tools {
    toolc::include_tools!();
}

/// The support agent's system prompt. It is rendered from the manifest, so it cannot drift from the tools.
pub const SYSTEM_PROMPT: &str = toolc::include_template!("system_prompt.md");

/// The handlers and their database.
#[non_exhaustive]
pub struct Shop {
    orders: Orders,
}

impl Shop {
    /// Opens the file that `SHOP_DB` names, or else a database in memory.
    pub fn from_env() -> anyhow::Result<Self> {
        Self::open(
            std::env::var_os("SHOP_DB")
                .filter(|path| !path.is_empty())
                .as_deref()
                .map(Path::new),
        )
    }

    /// Opens a database file, or one in memory. A new database gets the sample orders.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        Ok(Self {
            orders: Orders::open(path)?,
        })
    }
}

fn no_such_order(id: &str) -> ToolError {
    ToolError::new(format!(
        "There is no order {id}. Look the customer's orders up with find_orders."
    ))
}

impl tools::ShopTools for Shop {
    fn find_orders(&self, args: FindOrdersArgs, _cx: &Context) -> toolc::Result<Vec<Order>> {
        Ok(self.orders.of_customer(args.customer.trim(), args.status)?)
    }

    fn get_order(&self, args: GetOrderArgs, _cx: &Context) -> toolc::Result<Order> {
        self.orders
            .find(args.order_id.trim())?
            .ok_or_else(|| no_such_order(&args.order_id))
    }

    fn refund_order(&self, args: RefundOrderArgs, _cx: &Context) -> toolc::Result<Order> {
        let id = args.order_id.trim();
        match self.orders.refund(id, &args.reason)? {
            Refund::Made(order) => Ok(order),
            Refund::NoSuchOrder => Err(no_such_order(id)),
            Refund::Refused(Status::Refunded) => Err(ToolError::new(format!(
                "Order {id} has already been refunded."
            ))),
            Refund::Refused(status) => Err(ToolError::new(format!(
                "Order {id} is {status}. Only a paid or shipped order can be refunded."
            ))),
        }
    }
}

/// Whatever can get an order as a tool can give it as a resource.
impl<T: tools::ShopTools> tools::ShopResources for T {
    fn order(&self, args: OrderResourceArgs, cx: &Context) -> toolc::Result<Order> {
        let order_id = args.order_id;
        self.get_order(GetOrderArgs { order_id }, cx)
    }
}
