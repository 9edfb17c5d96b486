//! The `lanelab` command, and running an experiment from Rust.

mod files;
mod grade;
pub mod render;
pub mod verify;

use clap::{Args, Parser, Subcommand};
use engine::{Backend, Engine, Options, Report, Target};
use experiment::Experiment;
use files::{Part, experiment_at, lesson_at};
use protocol::link::{Link, LinkError};
use serde_json::json;
use std::io::{IsTerminal, Write};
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
    /// Run an experiment, a CUDA program, or a kernel file on made-up inputs.
    ///
    /// Exits with 0 if no error is found in it, 1 if one is, and 2 if it could not be run.
    Run {
        #[command(flatten)]
        input: Input,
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
    /// Time a kernel at other sizes, as the page's Scale view does. Prints a line of JSON for each.
    Time {
        file: PathBuf,
        /// The values in its largest buffer.
        #[arg(long, value_delimiter = ',', default_value = "1000,100000,10000000")]
        elements: Vec<u32>,
        #[arg(long, value_enum, value_delimiter = ',', default_value = "one-lane,simd,gpu")]
        on: Vec<Target>,
    },
    /// Print a link that opens an experiment or a source file in the page.
    Link {
        #[command(flatten)]
        input: Input,
        /// Where the site is served.
        #[arg(long, default_value = "http://127.0.0.1:8080/")]
        site: String,
    },
}

#[derive(Args)]
struct Input {
    file: PathBuf,
    /// Take this kernel alone, and not the file's `main()`.
    #[arg(long, value_name = "KERNEL", conflicts_with = "arguments")]
    entry: Option<String>,
    /// A further folder that quoted `#include`s may read from.
    #[arg(short = 'I', value_name = "FOLDER")]
    header_folders: Vec<PathBuf>,
    /// The command line for the file's `main()`.
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

impl Input {
    fn load(&self) -> Result<Experiment, Error> {
        let part = self.entry.as_deref().map_or(Part::Whatever, |entry| Part::Kernel(Some(entry)));
        let mut experiment = experiment_at(&self.file, part, &self.header_folders)?;
        if !self.arguments.is_empty() {
            experiment.main = Some(self.arguments.clone());
        }
        Ok(experiment)
    }
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{} cannot be read: {cause}.", .path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{}: {cause}", .path.display())]
    Lesson { path: PathBuf, cause: Box<course::Error> },
    #[error("An experiment needs exactly one of `kernel` and `source`.")]
    KernelOrSource,
    #[error(transparent)]
    Experiment(#[from] experiment::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Grade(#[from] grade::GradeError),
}

/// What a command has to say.
struct Outcome {
    stdout: String,
    stderr: String,
    is_fine: bool,
}

impl Outcome {
    fn new(text: &str, is_fine: bool) -> Outcome {
        Outcome { stdout: format!("{}\n", text.trim_end()), stderr: String::new(), is_fine }
    }
}

pub fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    match pool.expect("threads can be started").install(|| execute(command)) {
        Ok(Outcome { stdout, stderr, is_fine }) => {
            // A reader that has seen enough, such as `head`, is no error.
            _ = std::io::stdout()
                .write_all(stdout.as_bytes())
                .and_then(|()| std::io::stdout().flush());
            _ = std::io::stderr().write_all(stderr.as_bytes());
            ExitCode::from(u8::from(!is_fine))
        }
        Err(error) => {
            eprintln!("lanelab: {}", render::printable(&error.to_string()));
            ExitCode::from(2)
        }
    }
}

fn execute(command: Command) -> Result<Outcome, Error> {
    match command {
        Command::Run { input, backend, json } => run_file(&input, backend, json),
        Command::Grade { exercise, files, format, json } => {
            grade::class(&exercise, &files, if json { grade::Format::Json } else { format })
        }
        Command::Check { folders } => check_lessons(&folders),
        Command::Time { file, elements, on } => time(&file, &elements, &on),
        Command::Link { input, site } => {
            let experiment = Experiment { kernel: None, ..input.load()? };
            let fragment = Link { experiment, ..Link::default() }.fragment()?;
            Ok(Outcome::new(&format!("{site}{fragment}"), true))
        }
    }
}

fn run_file(input: &Input, backend: Backend, as_json: bool) -> Result<Outcome, Error> {
    let mut experiment = input.load()?;
    let file_name = experiment.kernel.get_or_insert(input.file.display().to_string()).clone();
    let most_listed = if as_json { usize::MAX } else { render::SHOWN };
    let options = Options { backend, most_listed, ..Options::default() };
    let report = pollster::block_on(engine().run(&experiment, &options))?;
    let is_fine = !report.has_errors();
    if as_json {
        let text = serde_json::to_string(&report).expect("a report is plain data");
        return Ok(Outcome::new(&text, is_fine));
    }
    let text = render::report(&report, &file_name, &experiment);
    if experiment.main.is_none() {
        return Ok(Outcome::new(&text, is_fine));
    }
    // A program's own output stays apart from what Lanelab says of it, so that it can be piped.
    let program = report.program.unwrap_or_default();
    let is_on_screen = std::io::stdout().is_terminal();
    let stdout = if is_on_screen { render::printable(&program.stdout) } else { program.stdout };
    let stderr = format!("{}\n{text}\n", render::printable(&program.stderr));
    Ok(Outcome { stdout, stderr, is_fine })
}

fn check_lessons(folders: &[PathBuf]) -> Result<Outcome, Error> {
    let mut text = String::new();
    let mut all_hold = true;
    for folder in folders {
        for check in verify::verify(&lesson_at(folder)?) {
            let mark = if check.holds { "ok  " } else { "FAIL" };
            text += &format!("{mark} {}: {}\n", folder.display(), check.text);
            all_hold &= check.holds;
        }
    }
    Ok(Outcome::new(&render::printable(&text), all_hold))
}

fn time(file: &Path, sizes: &[u32], targets: &[Target]) -> Result<Outcome, Error> {
    let experiment = experiment_at(file, Part::Kernel(None), &[])?;
    let mut engine = engine();
    let mut text = String::new();
    for &size in sizes {
        for &target in targets {
            let line = match pollster::block_on(engine.time(&experiment, size, target)) {
                Ok(timing) => json!({ "on": target, "timing": timing }),
                Err(error) => json!({ "on": target, "refused": error.to_string() }),
            };
            text += &format!("{line}\n");
        }
    }
    Ok(Outcome::new(&text, true))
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
    let options = Options { backend, ..Options::default() };
    pollster::block_on(engine().run(experiment, &options)).map_err(|error| error.to_string())
}

/// Reads an experiment with its kernel, or makes one round a source file: a program if it has a
/// `main()`, and otherwise a kernel on made-up inputs.
pub fn load(path: &Path) -> Result<Experiment, String> {
    experiment_at(path, Part::Whatever, &[]).map_err(|error| error.to_string())
}
