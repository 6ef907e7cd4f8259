//! Times several jobs against each other on a machine that may be busy.

use std::env;
use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// Shorter than a scheduler's time slice, so that most batches run undisturbed.
const BATCH: Duration = Duration::from_micros(500);
const ROUNDS: usize = 1001;
/// Large inputs get fewer rounds.
const MOST: Duration = Duration::from_secs(10);

pub type Job<'a> = Box<dyn FnMut() + 'a>;

pub fn job<'a, T>(mut work: impl FnMut() -> T + 'a) -> Job<'a> {
    Box::new(move || drop(black_box(work())))
}

/// With `--smoke` every result is still checked, but the times mean nothing.
pub fn is_smoke_run() -> bool {
    env::args().any(|argument| argument == "--smoke")
}

/// A job's cost: the medians over all rounds.
pub struct Timing {
    pub nanos: f64,
    /// To the first job. It is taken within each round, since the machine's speed drifts.
    pub ratio: f64,
}

impl Timing {
    /// From the nanoseconds of each job in each round.
    pub fn of(rounds: &[Vec<f64>]) -> Vec<Self> {
        let timing = |job| Self {
            nanos: median(rounds.iter().map(|round| round[job]).collect()),
            ratio: median(rounds.iter().map(|round| round[job] / round[0]).collect()),
        };
        (0..rounds[0].len()).map(timing).collect()
    }
}

/// In each round, every job runs one short batch.
pub fn interleave<'a>(jobs: impl IntoIterator<Item = Job<'a>>) -> Vec<Timing> {
    let mut jobs: Vec<_> = jobs.into_iter().map(|mut job| (batch_size(&mut job), job)).collect();
    let time =
        |(runs, job): &mut (u32, Job)| batch(job, *runs).as_nanos() as f64 / f64::from(*runs);
    let rounds = if is_smoke_run() { 1 } else { ROUNDS };
    let start = Instant::now();
    let rounds = (0..rounds).take_while(|&round| round == 0 || start.elapsed() < MOST);
    Timing::of(&rounds.map(|_| jobs.iter_mut().map(time).collect()).collect::<Vec<_>>())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn batch_size(job: &mut Job) -> u32 {
    let fastest = (0..10).map(|_| batch(job, 1)).min().unwrap_or(BATCH);
    BATCH.div_duration_f64(fastest).clamp(1.0, 10_000.0) as u32
}

fn batch(job: &mut Job, runs: u32) -> Duration {
    let start = Instant::now();
    (0..runs).for_each(|_| job());
    start.elapsed()
}

/// No tool here waits, so one poll does, and no contender pays for an executor.
#[inline(always)]
pub fn ready<F: Future>(future: F) -> F::Output {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("a contender waited"),
    }
}
