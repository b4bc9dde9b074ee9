//! A seeded simulation of the real authority. `SCHEDULES` sets how many seeds run, and `SEED` the first.

mod audit;
mod page;
mod world;

use std::env;
use std::panic::catch_unwind;

use world::{Counts, World};

const STEPS: usize = 80;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

fn run(seed: u64) -> Counts {
    let mut world = World::new(seed);
    for _ in 0..STEPS {
        world.step();
    }
    world.stop_faults();
    world.release_all()
}

#[test]
fn every_schedule_is_safe_and_settles() {
    let (first, schedules) = (setting("SEED", 0), setting("SCHEDULES", 300));
    let mut total = Counts::new();
    for seed in first..first + schedules {
        let counts = catch_unwind(|| run(seed)).unwrap_or_else(|_| panic!("replay with SEED={seed} SCHEDULES=1"));
        for (what, count) in counts {
            *total.entry(what).or_default() += count;
        }
    }
    println!("{schedules} schedules: {total:#?}");
    if schedules >= 300 {
        let wanted = "commit stale-page stale-epoch stale-state foreign-origin foreign-task released checkpoint-replayed \
                      reload reload-held hung recreate app-killed crash-loop trim return-from-trim";
        for what in wanted.split(' ') {
            assert!(total.contains_key(what), "no schedule reached {what}");
        }
    }
}
