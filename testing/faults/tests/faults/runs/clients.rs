//! Clients that start, poll, cancel and answer tasks, confirm writes and subscribe, on any replica.

use std::net::{Shutdown, TcpStream};
use std::thread::{Scope, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};
use toolc_testkit::http::{mirrored, post_bytes};
use toolc_testkit::socket::Socket;
use toolc_testkit::{about_task, askable, call, modern, request, with_yes};

use super::history::{Change, Job, Subscription, Task};
use super::schedule::World;

const BOARDS: usize = 200;
const PACE: Duration = Duration::from_millis(250);
/// How many polls a task gets after the last fault. A lost one takes six seconds to be noticed.
const LAST_POLLS: usize = 120;

/// Begins a job at every beat, until the last fault is over.
pub fn work<'a>(world: &'a World, seed: u64, scope: &'a Scope<'a, '_>) {
    let mut random = Rng::with_seed(seed);
    for number in (0..).take_while(|_| !world.is_healed()) {
        let mut client = Client {
            world,
            random: random.fork(),
            job: Job::default(),
        };
        scope.spawn(move || {
            client.touch(number % BOARDS);
            client.do_job(format!("job-{number}"));
            world.history().jobs.push(client.job);
        });
        sleep(PACE);
    }
}

struct Client<'a> {
    world: &'a World,
    random: Rng,
    job: Job,
}

/// The words of a result or an error.
fn words(reply: &Value) -> String {
    let text = reply["result"]["content"][0]["text"].as_str();
    text.or(reply["error"]["message"].as_str())
        .unwrap_or_default()
        .to_owned()
}

impl Client<'_> {
    /// The process that was asked, and its reply unless the connection broke.
    fn send(&mut self, message: &Value) -> (usize, Option<Value>) {
        let (process, url) = self.random.choice(self.world.replicas()).unwrap();
        let response = post_bytes(&url, &mirrored(message, ""), message.to_string().as_bytes());
        let reply = response
            .ok()
            .and_then(|response| match response.messages().pop() {
                None if response.status == 503 => {
                    Some(json!({"error": {"message": response.body}}))
                }
                reply => reply,
            });
        (process, reply)
    }

    fn touch(&mut self, board: usize) {
        let asked_for = Instant::now();
        if let (process, Some(reply)) =
            self.send(&modern(call(1, "touch", json!({"board": board}))))
            && words(&reply) == "Touched."
        {
            self.world.history().changes.push(Change {
                board,
                process,
                asked_for,
            });
        }
    }

    fn do_job(&mut self, label: String) {
        let tool = self
            .random
            .choice([
                "work",
                "work",
                "work_on",
                "work_and_ask",
                "confirm_and_work",
                "confirm",
            ])
            .unwrap();
        let ms = if tool == "confirm" {
            0
        } else {
            self.random.u32(..6000)
        };
        let size = self.random.choice([0, 0, 20_000]);
        let mut message = askable(call(
            1,
            tool,
            json!({"label": label, "ms": ms, "size": size, "weight": 1.0}),
        ));
        self.job.label = label;
        self.job.needs_yes = !matches!(tool, "work" | "work_on");
        let mut attempts = 1;
        if tool.starts_with("confirm") {
            let Some(asked) = self
                .send(&message)
                .1
                .filter(|reply| reply["result"]["requestState"].is_string())
            else {
                return;
            };
            sleep(Duration::from_millis(self.random.u64(..2000)));
            message = with_yes(message, &asked);
            if self.answer() != "accept" {
                message["params"]["inputResponses"]["confirm"]["action"] = "decline".into();
            }
            // An impatient client sends the same answer again, whatever it was told.
            attempts = self.random.u8(1..4);
        }
        let mut begun = None;
        for _ in 0..attempts {
            let asked_for = Instant::now();
            match self.send(&message) {
                (process, Some(reply))
                    if reply["result"]["taskId"].is_string() && begun.is_none() =>
                {
                    begun = Some((process, asked_for, reply));
                }
                (_, reply) => self.job.replies.push(reply.as_ref().map(words)),
            }
        }
        if let Some((process, asked_for, reply)) = begun {
            let mut task = Task {
                process,
                asked_for,
                end: None,
                ended: asked_for,
                lost_a_poll: false,
            };
            task.end = self.poll(&reply, &mut task);
            task.ended = Instant::now();
            self.job.task = Some(task);
        }
    }

    fn answer(&mut self) -> &'static str {
        // A person who is asked again says the same.
        if !self.job.got_yes && !self.job.got_no {
            self.job.got_no = self.random.u8(..4) == 0;
            self.job.got_yes = !self.job.got_no;
        }
        if self.job.got_yes {
            "accept"
        } else {
            "decline"
        }
    }

    fn poll(&mut self, begun: &Value, task: &mut Task) -> Option<(String, String)> {
        let mut polls_left = LAST_POLLS;
        while polls_left > 0 {
            polls_left -= usize::from(self.world.is_healed());
            sleep(PACE * self.random.u32(1..4));
            if self.random.u8(..40) == 0 {
                self.job.was_cancelled = true;
                self.send(&about_task("cancel", begun));
            }
            let Some(reply) = self.send(&about_task("get", begun)).1 else {
                task.lost_a_poll = true;
                continue;
            };
            let state = &reply["result"];
            match state["status"].as_str() {
                None if reply["error"]["code"] == -32602 => {
                    return Some(("unknown".to_owned(), words(&reply)));
                }
                None | Some("working") => {}
                Some("input_required") => {
                    let key = state["inputRequests"].as_object()?.keys().next()?;
                    let mut update = about_task("update", begun);
                    update["params"]["inputResponses"] = json!({key: {"action": self.answer()}});
                    self.send(&update);
                }
                Some(status) => return Some((status.to_owned(), words(state))),
            }
        }
        None
    }
}

pub struct Subscribers(Vec<TcpStream>);

impl Subscribers {
    pub fn hang_up(self) {
        self.0
            .iter()
            .for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
    }
}

/// One subscriber on each replica, to every board.
pub fn subscribe_to_each<'a>(world: &'a World, scope: &'a Scope<'a, '_>) -> Subscribers {
    let uris: Vec<_> = (0..BOARDS)
        .map(|board| format!("replica://boards/{board}"))
        .collect();
    let message = modern(request(
        1,
        "subscriptions/listen",
        json!({"notifications": {"resourceSubscriptions": uris}}),
    ));
    let subscribe = |(process, url): (usize, String)| {
        let mut socket = Socket::open(&url);
        socket.send("POST /mcp", &mirrored(&message, ""), message.to_string());
        let stream = socket.0.get_ref().try_clone().unwrap();
        let mut place = None;
        scope.spawn(move || {
            socket.each_message(|text| {
                let mut history = world.history();
                let place = *place.get_or_insert_with(|| {
                    history.subscriptions.push(Subscription {
                        process,
                        acknowledged: Instant::now(),
                        heard: Vec::new(),
                    });
                    history.subscriptions.len() - 1
                });
                let notice: Value = serde_json::from_str(&text).unwrap();
                let board = notice["params"]["uri"]
                    .as_str()
                    .and_then(|uri| uri.rsplit('/').next()?.parse().ok());
                history.subscriptions[place]
                    .heard
                    .extend(board.map(|board| (board, Instant::now())));
            })
        });
        stream
    };
    Subscribers(world.replicas().into_iter().map(subscribe).collect())
}
