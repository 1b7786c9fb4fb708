//! Clients use a fleet while a seeded schedule breaks it. A checker then reads the whole history.

mod check;
mod clients;
mod history;
mod schedule;

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use crate::fleet::Fleet;
use crate::{release, today};
use history::Violation;
use schedule::{Fault, Schedule, World};

/// Gives what the checker found, and how many jobs were done.
fn run(
    seed: u64,
    fleet: Fleet,
    programs: &[&Path],
    schedule: &Schedule,
) -> (Vec<Violation>, usize) {
    let world = World::new(fleet, programs, schedule);
    std::thread::scope(|scope| {
        let subscribers = clients::subscribe_to_each(&world, scope);
        std::thread::scope(|scope| {
            scope.spawn(|| world.follow(schedule));
            clients::work(&world, seed, scope);
        });
        // Long enough for a replica to find a dead connection, and to make a new one.
        let mut patience = 0..100;
        while !check::unheard(&world.history()).is_empty() && patience.next().is_some() {
            std::thread::sleep(Duration::from_millis(100));
        }
        subscribers.hang_up();
    });
    let effects = world.effects();
    (check::check(&world.history(), &effects), effects.len())
}

/// Every fifth seed has a cluster. `RUN_SECONDS` is for the time of faults; tasks then get time to end.
fn run_seeds(seeds: std::ops::Range<u64>, seconds: u64, at_once: usize, program: &Path) {
    let count = seeds.end - seeds.start;
    let seeds = Mutex::new(seeds);
    let failed = Mutex::new(Vec::new());
    let next = || seeds.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let schedule = Schedule::seeded(seed, seconds);
                    let fleet = Fleet::with_nodes(if seed % 5 == 4 { 3 } else { 1 });
                    let programs = vec![program; 2 + seed as usize % 2];
                    let (violations, done) = run(seed, fleet, &programs, &schedule);
                    println!(
                        "seed {seed}: {done} jobs done, {} violations",
                        violations.len()
                    );
                    if !violations.is_empty() || done == 0 {
                        println!("{schedule:?}\n{violations:#?}");
                        failed.lock().unwrap().push(seed);
                    }
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap();
    assert!(
        failed.is_empty(),
        "{} of {count} seeds failed: {failed:?}",
        failed.len()
    );
}

/// `TOOLC_SEEDS=0..200` makes it a long run.
#[test]
#[ignore = "needs TOOLC_VALKEY and TOOLC_FAKETIME"]
fn seeded_faults_cause_no_violation() {
    let Ok(seeds) = std::env::var("TOOLC_SEEDS") else {
        return run_seeds(0..5, 15, 5, today());
    };
    let (start, end) = seeds.split_once("..").expect("a range such as 0..200");
    run_seeds(
        start.parse().unwrap()..end.parse().unwrap(),
        30,
        12,
        today(),
    );
}

#[test]
#[ignore = "needs TOOLC_VALKEY, TOOLC_FAKETIME and git's history"]
fn the_checker_finds_the_lost_tasks_of_1afed82_and_none_of_todays() {
    let released = release::program();
    let outage = Duration::from_secs(8);
    let schedules = [
        Schedule::of(&[Fault::PauseStore(outage)], [0, 0]),
        Schedule::of(&[Fault::FillStore(outage)], [0, 0]),
        Schedule::of(&[Fault::Calm(outage / 2)], [0, 7]),
    ];
    std::thread::scope(|scope| {
        for schedule in &schedules {
            scope.spawn(move || {
                let (violations, _) = run(0, Fleet::new(), &[released, released], schedule);
                let is_lost = |violation: &Violation| matches!(violation, Violation::FalseReason(_, said) if said.contains("is gone"));
                assert!(violations.iter().any(is_lost), "{schedule:?}: {violations:?}");
            });
            scope.spawn(move || {
                assert_eq!(
                    run(0, Fleet::new(), &[today(), today()], schedule).0,
                    [],
                    "{schedule:?}"
                )
            });
        }
    });
}

#[test]
#[ignore = "needs TOOLC_VALKEY and git's history"]
fn a_rolling_deploy_from_1afed82_causes_no_violation() {
    let calm = Fault::Calm(Duration::from_secs(4));
    let schedule = Schedule::of(&[calm, Fault::Upgrade(0), calm], [0, 0, 0]);
    let released = release::program();
    let (violations, done) = run(0, Fleet::new(), &[released, released, today()], &schedule);
    assert_eq!(violations, []);
    assert!(done > 10);
}
