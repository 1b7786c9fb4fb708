//! The faults of a run, and the fleet that suffers them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::thread::sleep;
use std::time::{Duration, Instant};

use toolc_testkit::stdio::Process;

use super::history::{History, Life};
use crate::fleet::Fleet;

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Calm(Duration),
    PauseStore(Duration),
    FillStore(Duration),
    /// It is killed, and comes back with its data.
    RestartStore(Duration),
    /// It is killed, and comes back empty.
    WipeStore(Duration),
    /// The replica in this place gets this signal, and a new one takes its place.
    Replace(usize, &'static str),
    /// The same with SIGTERM, and the new one is of today's code.
    Upgrade(usize),
}

/// The faults of the store and those of replicas follow timelines of their own, so they overlap.
#[derive(Debug)]
pub struct Schedule {
    timelines: Vec<Vec<Fault>>,
    /// How many seconds the clock in each place is off by.
    skews: Vec<i32>,
}

impl Schedule {
    pub fn of(faults: &[Fault], skews: impl Into<Vec<i32>>) -> Self {
        let calm = Fault::Calm(Duration::from_secs(2));
        Self {
            timelines: vec![[&[calm], faults].concat()],
            skews: skews.into(),
        }
    }

    pub fn seeded(seed: u64, seconds: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut timeline = |longest: u64, draw: fn(&mut fastrand::Rng, Duration) -> Fault| {
            let mut faults = Vec::new();
            let mut left = Duration::from_secs(seconds);
            while !left.is_zero() {
                let [calm, fault] = [1500..5000, 100..longest]
                    .map(|range| Duration::from_millis(random.u64(range)));
                faults.extend([Fault::Calm(calm), draw(&mut random, fault)]);
                left = left.saturating_sub(calm + fault);
            }
            faults
        };
        let of_store = timeline(9000, |random, time| {
            [
                Fault::PauseStore,
                Fault::FillStore,
                Fault::RestartStore,
                Fault::WipeStore,
            ][random.usize(..4)](time)
        });
        let of_replicas = timeline(6000, |random, time| match random.u8(..4) {
            0 => Fault::Replace(random.usize(..2), "TERM"),
            1 => Fault::Replace(random.usize(..2), "KILL"),
            _ => Fault::Calm(time),
        });
        let skews = (0..3)
            .map(|_| [0, 0, 7, -7, 90, -90][random.usize(..6)])
            .collect();
        Self {
            timelines: vec![of_store, of_replicas],
            skews,
        }
    }
}

pub struct World {
    fleet: Mutex<Fleet>,
    places: Mutex<Vec<Place>>,
    /// Those that were signalled, and may still be finishing.
    replaced: Mutex<Vec<Process>>,
    history: Mutex<History>,
    is_healed: AtomicBool,
}

struct Place {
    program: PathBuf,
    skew: i32,
    /// Its number in the history, and itself.
    replica: Option<(usize, Process)>,
}

impl World {
    pub fn new(fleet: Fleet, programs: &[&Path], schedule: &Schedule) -> Self {
        let place = |(program, &skew): (&&Path, _)| Place {
            program: program.into(),
            skew,
            replica: None,
        };
        let world = Self {
            fleet: Mutex::new(fleet),
            places: Mutex::new(programs.iter().zip(&schedule.skews).map(place).collect()),
            replaced: Mutex::default(),
            history: Mutex::default(),
            is_healed: AtomicBool::new(false),
        };
        (0..programs.len()).for_each(|place| world.start(place));
        world
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap()
    }

    fn fleet(&self) -> MutexGuard<'_, Fleet> {
        self.fleet.lock().unwrap()
    }

    pub fn effects(&self) -> Vec<String> {
        self.fleet().effects()
    }

    /// Whether the last fault is over.
    pub fn is_healed(&self) -> bool {
        self.is_healed.load(Ordering::Relaxed)
    }

    /// The number and the URL of each replica that is meant to be up.
    pub fn replicas(&self) -> Vec<(usize, String)> {
        let places = self.places.lock().unwrap();
        let numbers = places
            .iter()
            .filter_map(|place| Some(place.replica.as_ref()?.0));
        numbers
            .map(|number| (number, self.history().processes[number].url.clone()))
            .collect()
    }

    fn start(&self, place: usize) {
        let (program, skew) = {
            let place = &self.places.lock().unwrap()[place];
            (place.program.clone(), place.skew)
        };
        let offset = format!("{skew:+}s");
        let clock = (skew != 0).then_some(("FAKETIME", &*offset));
        let (process, url) = self.fleet().replica_of(&program, clock.as_slice());
        let mut history = self.history();
        history.processes.push(Life {
            url,
            signalled: None,
        });
        let number = history.processes.len() - 1;
        drop(history);
        self.places.lock().unwrap()[place].replica = Some((number, process));
    }

    fn replace(&self, place: usize, signal: &str) {
        let (number, process) = self.places.lock().unwrap()[place].replica.take().unwrap();
        self.history().processes[number].signalled = Some(Instant::now());
        process.signal(signal);
        self.replaced.lock().unwrap().push(process);
        self.start(place);
    }

    pub fn follow(&self, schedule: &Schedule) {
        struct Heal<'a>(&'a AtomicBool);

        // Also after a panic, or the clients would go on for ever.
        impl Drop for Heal<'_> {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }

        let _heal = Heal(&self.is_healed);
        std::thread::scope(|scope| {
            for timeline in &schedule.timelines {
                scope.spawn(|| timeline.iter().for_each(|fault| self.cause(*fault)));
            }
        });
    }

    fn cause(&self, fault: Fault) {
        match fault {
            Fault::Calm(time) => sleep(time),
            Fault::PauseStore(time) => {
                self.fleet().store.signal("STOP");
                sleep(time);
                self.fleet().store.signal("CONT");
            }
            Fault::FillStore(time) => {
                self.history().fills.push(Instant::now());
                self.fleet().store.set_full(true);
                sleep(time);
                self.fleet().store.set_full(false);
            }
            Fault::RestartStore(time) | Fault::WipeStore(time) => {
                self.fleet().store.kill();
                if matches!(fault, Fault::WipeStore(_)) {
                    self.history().wipes.push(Instant::now());
                    self.fleet().store.wipe();
                }
                sleep(time);
                self.fleet().store.restart();
            }
            Fault::Replace(place, signal) => self.replace(place, signal),
            Fault::Upgrade(place) => {
                self.places.lock().unwrap()[place].program = crate::today().into();
                self.replace(place, "TERM");
            }
        }
    }
}
