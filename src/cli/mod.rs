//! The `lanelab` command, and running an experiment from Rust.

mod grade;
pub mod render;
pub mod verify;

use clap::{Parser, Subcommand};
use course::{Files, Lesson};
use engine::{Backend, Engine, Options, Report, Target};
use experiment::{Experiment, Language};
use protocol::link::Link;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Instant;

/// Some systems give a thread less stack than deeply nested code needs.
pub const STACK_BYTES: usize = 64 << 20;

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
    /// Mark solutions to an exercise, in any of the languages.
    ///
    /// Exits with 0 if all pass, 1 if any fails, and 2 if the exercise could not be read.
    Grade {
        /// The name of a built-in exercise, or the folder of your own.
        exercise: String,
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[arg(long, value_enum, default_value = "table")]
        format: grade::Format,
        /// Short for `--format json`.
        #[arg(long, conflicts_with = "format")]
        json: bool,
    },
    /// Check the lessons or exercises in these folders: their kernels, facts, links and answers.
    Check {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Time an experiment at other sizes, as the page's Scale view does. Prints a line of JSON for each.
    Time {
        file: PathBuf,
        /// The values in its largest buffer.
        #[arg(long, value_delimiter = ',', default_value = "1000,100000,10000000")]
        elements: Vec<u32>,
        #[arg(long, value_enum, value_delimiter = ',', default_value = "one-lane,simd,gpu")]
        on: Vec<Target>,
    },
    /// Print a link that opens an experiment or a kernel file in the page.
    Link {
        file: PathBuf,
        /// Where the site is served.
        #[arg(long, default_value = "http://127.0.0.1:8080/")]
        site: String,
    },
}

pub fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build()
        .expect("threads can be started");
    match pool.install(|| execute(command)) {
        Ok((text, is_fine)) => {
            // A reader that has seen enough, such as `head`, is no error.
            _ = writeln!(std::io::stdout(), "{}", text.trim_end());
            ExitCode::from(u8::from(!is_fine))
        }
        Err(reason) => {
            eprintln!("lanelab: {}", render::printable(&reason));
            ExitCode::from(2)
        }
    }
}

/// What to print, and whether all is well.
fn execute(command: Command) -> Result<(String, bool), String> {
    match command {
        Command::Run { file, backend, json } => {
            let experiment = load(&file)?;
            let options = Options {
                backend,
                most_listed: if json { usize::MAX } else { render::SHOWN },
                ..Options::default()
            };
            let report = pollster::block_on(engine().run(&experiment, &options))?;
            let name = experiment.kernel.clone().unwrap_or(file.display().to_string());
            let text = if json {
                serde_json::to_string(&report).map_err(|error| error.to_string())?
            } else {
                render::report(&report, &name, &experiment)
            };
            Ok((text, !report.has_errors()))
        }
        Command::Grade { exercise, files, format, json } => {
            grade::class(&exercise, &files, if json { grade::Format::Json } else { format })
        }
        Command::Check { folders } => {
            let checks: Vec<_> = folders
                .iter()
                .map(|folder| lesson_at(folder).map(|lesson| verify::verify(&lesson)))
                .collect::<Result<_, _>>()?;
            let lines = folders.iter().zip(&checks).flat_map(|(folder, checks)| {
                checks.iter().map(|check| {
                    format!(
                        "{} {}: {}\n",
                        if check.holds { "ok  " } else { "FAIL" },
                        folder.display(),
                        check.text
                    )
                })
            });
            Ok((
                render::printable(&lines.collect::<String>()),
                checks.iter().flatten().all(|check| check.holds),
            ))
        }
        Command::Time { file, elements, on } => {
            let (experiment, mut engine) = (load(&file)?, engine());
            let line =
                |(size, target)| match pollster::block_on(engine.time(&experiment, size, target)) {
                    Ok(timing) => serde_json::json!({ "on": target, "timing": timing }).to_string(),
                    Err(reason) => {
                        serde_json::json!({ "on": target, "refused": reason }).to_string()
                    }
                };
            Ok((
                elements
                    .iter()
                    .flat_map(|&size| on.iter().map(move |&target| (size, target)))
                    .map(line)
                    .collect::<Vec<_>>()
                    .join("\n"),
                true,
            ))
        }
        Command::Link { file, site } => {
            let link =
                Link { experiment: Experiment { kernel: None, ..load(&file)? }, ..Link::default() };
            Ok((format!("{site}{}", link.fragment()?), true))
        }
    }
}

fn read(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path)
        .map_err(|error| format!("{} cannot be read: {error}.", path.display()))
}

/// The lesson or exercise in a folder, or beside a file.
fn lesson_at(path: &Path) -> Result<Lesson, String> {
    let folder = if path.is_file() { path.with_file_name(".") } else { path.into() };
    let entries = std::fs::read_dir(&folder)
        .map_err(|error| format!("{} cannot be read: {error}.", folder.display()))?;
    let named = |entry: std::fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, read(&entry.path()).ok()?))
    };
    Lesson::read("#/own", Files::new(entries.flatten().filter_map(named)))
        .map_err(|reason| format!("{}: {reason}", path.display()))
}

fn engine() -> Engine {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Engine::new(|| START.elapsed().as_secs_f64() * 1000.0)
}

/// Runs an experiment to its end. This is the way to test kernels of your own without a browser:
///
/// ```
/// use lanelab::engine::Backend;
///
/// let experiment = lanelab::cli::load("lessons/tree-sum/cuda.json".as_ref())?;
/// let report = lanelab::cli::run(&experiment, Backend::Step)?;
/// assert_eq!(report.findings, []);
/// assert_eq!(serde_json::json!(report.outputs), serde_json::json!({ "total": { "u32": [80] } }));
/// # Ok::<(), String>(())
/// ```
pub fn run(experiment: &Experiment, backend: Backend) -> Result<Report, String> {
    pollster::block_on(engine().run(experiment, &Options { backend, ..Options::default() }))
}

/// Reads an experiment with its kernel, or makes one round a kernel file.
pub fn load(path: &Path) -> Result<Experiment, String> {
    let text = read(path)?;
    if let Some(language) = Language::of_file(&path.to_string_lossy()) {
        let mut experiment = Experiment::new(language, &text);
        // A kernel that does not compile has no inputs to make up, and running it says why.
        if engine::fit(&mut experiment, None).is_err() && language.has_workgroup_size() {
            experiment.workgroup_size = vec![1.into()];
        }
        return Ok(experiment);
    }
    let mut experiment = Experiment::from_json(&text)?;
    match (&experiment.kernel, &experiment.source) {
        (Some(kernel), None) => {
            experiment.source = Some(read(&path.with_file_name("").join(kernel))?)
        }
        (None, Some(_)) => {}
        _ => return Err("An experiment needs exactly one of `kernel` and `source`.".into()),
    }
    Ok(experiment)
}
