//! `lanelab grade`: marks a class, and writes the marks.

use super::render::printable;
use base::words;
use experiment::Language;
use grader::Grader;
use indicatif::ParallelProgressIterator;
use protocol::Grade;
use rayon::prelude::*;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    /// Gradescope's results.json, with one point for each file.
    Gradescope,
}

pub fn class(exercise: &str, files: &[PathBuf], format: Format) -> Result<(String, bool), String> {
    let lesson = course::built_in(&format!("#/exercise/{exercise}")).or_else(|_| {
        let names: Vec<String> = course::contents()
            .into_iter()
            .filter_map(|entry| Some(entry.address.strip_prefix("#/exercise/")?.into()))
            .collect();
        let unknown = format!(
            "`{exercise}` is neither a built-in exercise nor a folder.{}",
            words::suggestion(exercise, names.iter().map(String::as_str))
        );
        if Path::new(exercise).exists() {
            super::lesson_at(exercise.as_ref())
        } else {
            Err(unknown)
        }
    })?;
    let grader =
        Grader::new(lesson.exercise.as_ref().ok_or(format!("{exercise} has no exercise.md."))?)?;
    let marks: Vec<(String, Grade)> = files
        .par_iter()
        .progress()
        .map(|file| (file.display().to_string(), mark(&grader, file)))
        .collect();
    Ok((write(&marks, format), marks.iter().all(|(_, grade)| grade.passed())))
}

fn mark(grader: &Grader, file: &Path) -> Grade {
    let Some(language) = Language::of_file(&file.to_string_lossy()) else {
        return Grade::new(
            "unreadable",
            format!(
                "Its name must end in {}.",
                words::code_list(Language::ALL.map(|it| format!(".{}", it.extension())))
            ),
        );
    };
    match super::read(file) {
        Ok(source) => std::panic::catch_unwind(|| grader.grade(language, &source))
            .unwrap_or(Grade::new("unreadable", "Lanelab failed on this file.".into())),
        Err(reason) => Grade::new("unreadable", reason),
    }
}

fn write(marks: &[(String, Grade)], format: Format) -> String {
    let passed = marks.iter().filter(|(_, grade)| grade.passed()).count();
    match format {
        Format::Table => {
            let width = marks.iter().map(|(file, _)| file.chars().count()).max().unwrap_or(0);
            let row = |(file, grade): &(String, Grade)| {
                printable(&format!("{file:width$}  {:18}  {}", grade.reason, grade.message))
                    .replace('\n', " ")
                    + "\n"
            };
            marks.iter().map(row).collect::<String>()
                + &format!("{passed} of {} passed.", marks.len())
        }
        Format::Json => {
            let row = |(file, grade): &(String, Grade)| json!({ "file": file, "passed": grade.passed(), "reason": grade.reason, "message": grade.message });
            format!("{:#}", json!(marks.iter().map(row).collect::<Vec<_>>()))
        }
        Format::Gradescope => {
            let test = |(file, grade): &(String, Grade)| {
                let status = if grade.passed() { "passed" } else { "failed" };
                json!({ "name": file, "score": u8::from(grade.passed()), "max_score": 1, "status": status, "output": grade.message, "output_format": "text" })
            };
            format!(
                "{:#}",
                json!({ "score": passed, "tests": marks.iter().map(test).collect::<Vec<_>>() })
            )
        }
        Format::Csv => {
            // A spreadsheet would run a cell that starts like a formula.
            let inert = |text: &str| {
                if text.starts_with(['=', '+', '-', '@', '\t']) {
                    format!("'{}", printable(text))
                } else {
                    printable(text)
                }
            };
            let mut table = csv::Writer::from_writer(vec![]);
            _ = table.write_record(["file", "passed", "reason", "message"]);
            marks.iter().for_each(|(file, grade)| {
                _ = table.write_record([
                    inert(file),
                    grade.passed().to_string(),
                    grade.reason.clone(),
                    inert(&grade.message),
                ])
            });
            String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into()
        }
    }
}
