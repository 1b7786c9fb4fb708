//! The handler that a team would write on the same driver: a pool, and a statement that stays prepared.

use deadpool_postgres::tokio_postgres::NoTls;
use deadpool_postgres::{Manager, Pool};
use toolc::{Context, Result, Server};

mod tools {
    toolc::include_tools!();
}

struct Bench(Pool);

pub fn server() -> Server {
    let config = std::env::var("DATABASE_URL").unwrap().parse().unwrap();
    let pool = Pool::builder(Manager::new(config, NoTls)).max_size(10);
    tools::server(Bench(pool.build().unwrap()))
}

impl tools::BenchTools for Bench {
    async fn get_user_by_hand(
        &self,
        args: tools::GetUserByHandArgs,
        _: &Context,
    ) -> Result<tools::User> {
        let client = self.0.get().await?;
        let sql = "select id, name from users where id = $1";
        let statement = client.prepare_cached(sql).await?;
        let row = client.query_one(&statement, &[&args.id]).await?;
        Ok(tools::User {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
        })
    }
}
