//! `lanelab grade`: marks a class, and writes the marks.

use super::files::{lesson_at, read};
use super::render::printable;
use super::{Error, Outcome};
use base::words::{self, Suggestion};
use course::Lesson;
use experiment::Language;
use grader::Grader;
use indicatif::ParallelProgressIterator;
use protocol::{Grade, Reason};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const EXERCISE_ADDRESS: &str = "#/exercise/";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    /// Gradescope's results.json, with one point for each file.
    Gradescope,
}

/// Why nothing could be marked.
#[derive(Debug, thiserror::Error)]
pub enum GradeError {
    #[error("`{name}` is neither a built-in exercise nor a folder.{suggestion}")]
    Unknown { name: String, suggestion: Suggestion },
    #[error("{name} has no exercise.md.")]
    WithoutTask { name: String },
    #[error(transparent)]
    Faulty(#[from] grader::ExerciseError),
}

struct Mark {
    file: String,
    grade: Grade,
}

/// It is fine if every file passed.
pub(super) fn class(exercise: &str, files: &[PathBuf], format: Format) -> Result<Outcome, Error> {
    let grader = grader_for(exercise)?;
    let mark = |file: &PathBuf| Mark {
        file: file.display().to_string(),
        grade: grade_file(&grader, file),
    };
    let marks: Vec<Mark> = files.par_iter().progress().map(mark).collect();
    let text = match format {
        Format::Table => as_table(&marks),
        Format::Json => as_json(&marks),
        Format::Csv => as_csv(&marks),
        Format::Gradescope => as_gradescope(&marks),
    };
    Ok(Outcome::new(&text, count_passed(&marks) == marks.len()))
}

fn grader_for(name: &str) -> Result<Grader, Error> {
    match find_lesson(name)?.exercise {
        Some(exercise) => Ok(Grader::new(&exercise).map_err(GradeError::from)?),
        None => Err(GradeError::WithoutTask { name: name.to_owned() }.into()),
    }
}

/// `name` is that of a built-in exercise, or else a path.
fn find_lesson(name: &str) -> Result<Lesson, Error> {
    if let Ok(lesson) = course::built_in(&format!("{EXERCISE_ADDRESS}{name}")) {
        return Ok(lesson);
    }
    let path = Path::new(name);
    if path.exists() {
        return lesson_at(path);
    }
    let entries = course::contents();
    let known = entries.iter().filter_map(|entry| entry.address.strip_prefix(EXERCISE_ADDRESS));
    let suggestion = words::suggestion(name, known);
    Err(GradeError::Unknown { name: name.to_owned(), suggestion }.into())
}

fn grade_file(grader: &Grader, file: &Path) -> Grade {
    let Some(language) = Language::of_file(&file.to_string_lossy()) else {
        let endings = Language::ALL.map(|language| format!(".{}", language.extension()));
        let message = format!("Its name must end in {}.", words::code_list(endings));
        return Grade::new(Reason::Unreadable, message);
    };
    let source = match read(file) {
        Ok(source) => source,
        Err(error) => return Grade::new(Reason::Unreadable, error),
    };
    // A bug that one file meets must not cost the rest of the class their marks.
    std::panic::catch_unwind(|| grader.grade(language, &source))
        .unwrap_or_else(|_| Grade::new(Reason::Unreadable, "Lanelab failed on this file."))
}

fn count_passed(marks: &[Mark]) -> usize {
    marks.iter().filter(|mark| mark.grade.passed()).count()
}

fn as_table(marks: &[Mark]) -> String {
    let width = marks.iter().map(|mark| mark.file.chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for Mark { file, grade } in marks {
        let row = format!("{file:width$}  {:18}  {}", grade.reason, grade.message);
        lines.push(printable(&row).replace('\n', " "));
    }
    lines.push(format!("{} of {} passed.", count_passed(marks), marks.len()));
    lines.join("\n")
}

fn as_json(marks: &[Mark]) -> String {
    let mut rows = Vec::new();
    for Mark { file, grade } in marks {
        rows.push(json!({
            "file": file,
            "passed": grade.passed(),
            "reason": grade.reason,
            "message": grade.message,
        }));
    }
    format!("{:#}", Value::Array(rows))
}

fn as_gradescope(marks: &[Mark]) -> String {
    let mut tests = Vec::new();
    for Mark { file, grade } in marks {
        tests.push(json!({
            "name": file,
            "score": u8::from(grade.passed()),
            "max_score": 1,
            "status": if grade.passed() { "passed" } else { "failed" },
            "output": grade.message,
            "output_format": "text",
        }));
    }
    format!("{:#}", json!({ "score": count_passed(marks), "tests": tests }))
}

fn as_csv(marks: &[Mark]) -> String {
    // Writing to memory cannot fail.
    let mut table = csv::Writer::from_writer(Vec::new());
    _ = table.write_record(["file", "passed", "reason", "message"]);
    for Mark { file, grade } in marks {
        _ = table.write_record([
            inert_cell(file),
            grade.passed().to_string(),
            grade.reason.to_string(),
            inert_cell(&grade.message),
        ]);
    }
    let bytes = table.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A spreadsheet would run a cell that starts like a formula.
fn inert_cell(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t']) {
        format!("'{}", printable(text))
    } else {
        printable(text)
    }
}
