//! The `lanelab` command.

mod render;

use crate::engine::{Backend, Engine, Options, Report};
use crate::experiment::{Experiment, Language};
use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Instant;

#[derive(Parser)]
#[command(name = "lanelab", version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an experiment, or a kernel file on made-up inputs.
    ///
    /// Exits with 0 if no error is found in the kernel, 1 if one is, and 2 if it could not be run.
    Run {
        file: PathBuf,
        #[arg(long, value_enum, default_value = "step")]
        backend: Backend,
        /// Print the report as JSON.
        #[arg(long)]
        json: bool,
    },
}

pub fn main() -> ExitCode {
    let Command::Run { file, backend, json } = Arguments::parse().command;
    let outcome = load(&file).and_then(|experiment| {
        let report = run(&experiment, backend)?;
        let name = experiment.kernel.clone().unwrap_or(file.display().to_string());
        let text = if json {
            serde_json::json!(report).to_string()
        } else {
            render::report(&report, &name, experiment.text())
        };
        // A reader that has seen enough, such as `head`, is no error.
        _ = writeln!(std::io::stdout(), "{text}");
        Ok(report.has_errors())
    });
    outcome.map(|has_errors| ExitCode::from(u8::from(has_errors))).unwrap_or_else(|reason| {
        eprintln!("lanelab: {}", render::printable(&reason));
        ExitCode::from(2)
    })
}

/// Runs an experiment to its end, on this thread.
pub fn run(experiment: &Experiment, backend: Backend) -> Result<Report, String> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let mut engine = Engine::new(|| START.elapsed().as_secs_f64() * 1000.0);
    pollster::block_on(engine.run(experiment, &Options { backend, ..Options::default() }))
}

/// Reads an experiment with its kernel, or makes one round a kernel file.
pub fn load(path: &Path) -> Result<Experiment, String> {
    let read = |path: &Path| {
        std::fs::read_to_string(path).map_err(|error| format!("{} cannot be read: {error}.", path.display()))
    };
    let text = read(path)?;
    if let Some(language) = Language::of_file(&path.to_string_lossy()) {
        let mut experiment = Experiment::new(language, &text);
        // A kernel that does not compile has no inputs to make up, and running it says why.
        _ = crate::engine::fit(&mut experiment, None);
        return Ok(experiment);
    }
    let mut experiment = Experiment::from_json(&text)?;
    match (&experiment.kernel, &experiment.source) {
        (Some(kernel), None) => experiment.source = Some(read(&path.with_file_name("").join(kernel))?),
        (None, Some(_)) => {}
        _ => return Err("An experiment needs exactly one of `kernel` and `source`.".into()),
    }
    Ok(experiment)
}
