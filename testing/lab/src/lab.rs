//! Handlers that fail, wait and report in every way that a handler can.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context as _;
use toolc::{Block, Call, Content, Context, Limits, Outcome, Progress, Result, Server, ToolError};

use tools::*;

pub mod tools {
    toolc::include_tools!("lab");
}

/// Who is calling. Only a host can set it.
#[derive(Clone)]
pub struct Caller(pub &'static str);

/// Records what its handlers and hooks did, for the tool `events`.
#[derive(Clone, Default)]
pub struct Lab(Arc<Mutex<Vec<String>>>);

pub fn server(lab: &Lab) -> Server {
    tools::server(lab.clone())
}

/// The lab with the policies and limits that `LAB_*` settings ask for.
pub fn configured(setting: impl Fn(&str) -> Option<usize>) -> Server {
    type Set<T> = fn(Limits, T) -> Limits;
    let sizes: [(_, Set<usize>); 7] = [
        ("LAB_TASKS", Limits::tasks_per_caller),
        ("LAB_CALLS", Limits::calls_in_flight),
        ("LAB_SIZE", Limits::message_size),
        ("LAB_RESULT", Limits::result_size),
        ("LAB_UNREAD", Limits::unread_replies),
        ("LAB_CONNECTIONS", Limits::connections),
        ("LAB_HEADER_SIZE", Limits::header_size),
    ];
    let times: [(_, Set<Duration>); 8] = [
        ("LAB_TASK_MS", Limits::task_lifetime),
        ("LAB_GRACE_MS", Limits::grace),
        ("LAB_ANSWER_MS", Limits::answer_timeout),
        ("LAB_STALL_MS", Limits::stall_timeout),
        ("LAB_HEADER_MS", Limits::header_timeout),
        ("LAB_IDLE_MS", Limits::idle_timeout),
        ("LAB_QUEUE_MS", Limits::queue_timeout),
        ("LAB_KEEP_ALIVE_MS", Limits::keep_alive),
    ];
    let mut limits = Limits::new();
    for (name, set) in sizes {
        limits = setting(name).map_or(limits, |size| set(limits, size));
    }
    for (name, set) in times {
        limits = setting(name).map_or(limits, |ms| set(limits, Duration::from_millis(ms as u64)));
    }
    if setting("LAB_EVERYTHING").is_some() {
        return crate::everything::server().limits(limits);
    }
    let make = if setting("LAB_POLICIES").is_some() {
        with_policies
    } else {
        server
    };
    make(&Lab::default()).limits(limits)
}

/// The lab behind a filter, an audit log, a gatekeeper and reworded errors.
pub fn with_policies(lab: &Lab) -> Server {
    let audit = lab.clone();
    server(lab)
        .filter(|tool, cx| tool.name() != "secret" || cx.get::<Caller>().is_some())
        .hook(move |call: Call| {
            let audit = audit.clone();
            async move {
                let outcome = call.run().await;
                audit.note(
                    call.tool().name(),
                    &format!("hook saw {}", outcome.status().as_str()),
                );
                outcome
            }
        })
        .hook(|call: Call| async move {
            assert!(
                !call.arguments().contains("break the hook"),
                "at db.internal"
            );
            if call.arguments().contains("forbidden") {
                return Outcome::refused("Not today.");
            }
            if call.arguments().contains("left behind") {
                drop(tokio::time::timeout(Duration::from_millis(1), call.run()).await);
                return Outcome::refused("It goes on.");
            }
            call.with(7_u8).run().await
        })
        .show_errors(|error: &std::num::ParseIntError| Some(format!("Not a number: {error}")))
        .mask_errors(|id| format!("出错了 (id {id})"))
}

/// Notes that a handler was dropped before its end.
struct Unfinished<'a>(Option<(&'a Lab, &'a str)>);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.0.inspect(|(lab, label)| lab.note(label, "dropped"));
    }
}

impl Lab {
    fn note(&self, label: &str, what: &str) {
        if !label.is_empty() {
            self.0.lock().unwrap().push(format!("{label}: {what}"));
        }
    }

    pub fn has(&self, event: &str) -> bool {
        self.0.lock().unwrap().iter().any(|known| known == event)
    }

    /// Waits, or once cancelled takes a moment more to finish, as a write that commits would.
    async fn wait(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.start(&args.label);
        let mut unfinished = Unfinished(Some((self, &args.label)));
        if tokio::time::timeout(Duration::from_millis(args.ms.into()), cx.cancelled())
            .await
            .is_ok()
        {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        unfinished.0 = None;
        self.finish(&args.label, cx)
    }

    fn start(&self, label: &str) {
        self.note(label, "started");
        if !label.is_empty() {
            eprintln!("{label} started");
        }
    }

    fn finish(&self, label: &str, cx: &Context) -> Result<Content> {
        self.note(
            label,
            if cx.is_cancelled() {
                "finished, though cancelled"
            } else {
                "finished"
            },
        );
        if !label.is_empty() {
            eprintln!("{label} finished");
        }
        Ok(label.into())
    }
}

impl SlowTools for Lab {
    async fn read(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.wait(args, cx).await
    }

    async fn write(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.wait(args, cx).await
    }

    async fn hasty_read(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.wait(args, cx).await
    }

    async fn hasty_write(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.wait(args, cx).await
    }

    fn hasty_block(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.block(args, cx)
    }

    fn block(&self, args: Wait, cx: &Context) -> Result<Content> {
        self.start(&args.label);
        let end = Instant::now() + Duration::from_millis(args.ms.into());
        while !cx.is_cancelled() && Instant::now() < end {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.finish(&args.label, cx)
    }
}

impl LabTools for Lab {
    async fn add(&self, args: AddArgs, _: &Context) -> Result<Content> {
        Ok((i128::from(args.a) + i128::from(args.b)).to_string().into())
    }

    async fn echo(&self, args: EchoArgs, _: &Context) -> Result<Content> {
        Ok(args.text.repeat(args.repeat as usize).into())
    }

    async fn fail(&self, args: FailArgs, _: &Context) -> Result<Content> {
        let secret = || std::io::Error::other("no route to db.internal");
        match args.how {
            FailArgsHow::Shown => Err(ToolError::new("Try another way.")),
            FailArgsHow::Boxed => Err(ToolError::internal("no route to db.internal")),
            FailArgsHow::Io => Err(secret().into()),
            FailArgsHow::Anyhow => {
                Err(anyhow::Error::new(secret()).context("while loading").into())
            }
            FailArgsHow::Mapped => Ok("x"
                .parse::<u8>()
                .context("at db.internal")?
                .to_string()
                .into()),
            FailArgsHow::Panic => panic!("at db.internal"),
            FailArgsHow::LatePanic => {
                tokio::task::yield_now().await;
                panic!("at db.internal")
            }
        }
    }

    fn fail_blocking(&self, _: FailBlockingArgs, _: &Context) -> Result<Content> {
        panic!("at db.internal")
    }

    async fn every_block(&self, _: EveryBlockArgs, _: &Context) -> Result<Content> {
        Ok(Content::from([
            Block::text("中文 \"\n\u{1}"),
            Block::image([1, 2, 3], "image/png"),
            Block::audio([4], "audio/wav"),
            Block::described_link("file:///a", "a", "The letter.", "text/plain"),
            Block::text_resource("file:///b", "b", "text/plain"),
            Block::blob_resource("file:///c", [5, 6], "application/octet-stream"),
        ]))
    }

    async fn measure(&self, args: MeasureArgs, cx: &Context) -> Result<MeasureOutput> {
        cx.attach(Block::image([1], "image/png"));
        Ok(MeasureOutput {
            value: Some(args.value.unwrap_or(f64::NAN)),
        })
    }

    async fn count(&self, args: CountArgs, cx: &Context) -> Result<Vec<i64>> {
        for done in (1..=args.to).chain([1]) {
            cx.progress(
                Progress::new(done as f64)
                    .of(args.to as f64)
                    .message("Counting"),
            );
            if args.pause_ms > 0 {
                let pause = Duration::from_millis(args.pause_ms.into());
                let _ = tokio::time::timeout(pause, cx.cancelled()).await;
            }
        }
        Ok((1..=args.to).collect())
    }

    async fn whoami(&self, _: WhoamiArgs, cx: &Context) -> Result<Content> {
        let caller = cx.get::<Caller>().map_or("nobody", |caller| caller.0);
        Ok(format!(
            "{caller} {:?} {}",
            cx.get::<u8>(),
            cx.meta("trace").unwrap_or_default()
        )
        .into())
    }

    async fn noisy(&self, _: NoisyArgs, _: &Context) -> Result<Content> {
        println!("noise from println");
        let [shell, flag, script] = if cfg!(windows) {
            ["cmd", "/c", "echo noise from a child& more"]
        } else {
            ["sh", "-c", "echo noise from a child; cat"]
        };
        std::process::Command::new(shell)
            .args([flag, script])
            .status()?;
        Ok("quiet".into())
    }

    async fn absorb(&self, args: AbsorbArgs, _: &Context) -> Result<Content> {
        Ok(format!("{} numbers", args.numbers.unwrap_or_default().len()).into())
    }

    /// It does not look whether it was cancelled.
    fn stuck(&self, args: Wait, _: &Context) -> Result<Content> {
        self.block(args, &Context::new())
    }

    fn bulk(&self, args: BulkArgs, _: &Context) -> Result<Content> {
        Ok("x".repeat(args.bytes as usize).into())
    }

    async fn locate(&self, args: LocateArgs, _: &Context) -> Result<Content> {
        Ok(format!("{:?}", args.place.and_then(|place| place.zone)).into())
    }

    async fn events(&self, _: EventsArgs, _: &Context) -> Result<Vec<String>> {
        Ok(self.0.lock().unwrap().clone())
    }

    async fn secret(&self, _: SecretArgs, _: &Context) -> Result<Content> {
        Ok("the secret".into())
    }
}
