//! Reads experiments, sources and lessons from disk.

use super::Error;
use base::source::Source;
use course::{Files, Lesson};
use experiment::{Experiment, Language, header_names};
use std::path::{Path, PathBuf};

pub(super) fn read(path: &Path) -> Result<String, Error> {
    std::fs::read_to_string(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })
}

/// The lesson or exercise in a folder, or beside a file.
pub(super) fn lesson_at(path: &Path) -> Result<Lesson, Error> {
    let folder = if path.is_file() { path.with_file_name(".") } else { path.into() };
    let entries =
        std::fs::read_dir(&folder).map_err(|cause| Error::Unreadable { path: folder, cause })?;
    let named = |entry: std::fs::DirEntry| {
        Some((entry.file_name().into_string().ok()?, read(&entry.path()).ok()?))
    };
    let files = Files::new(entries.flatten().filter_map(named));
    Lesson::read("#/own", files)
        .map_err(|cause| Error::Lesson { path: path.into(), cause: cause.into() })
}

/// What to run of a file.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// A program if it has a `main`, and otherwise a kernel.
    Whatever,
    /// A kernel even so, by its name if one is given.
    Kernel(Option<&'a str>),
}

/// Reads an experiment with its kernel, or makes one round a source file.
pub(super) fn experiment_at(
    path: &Path,
    part: Part,
    header_folders: &[PathBuf],
) -> Result<Experiment, Error> {
    let text = read(path)?;
    let language = Language::of_file(&path.to_string_lossy());
    let mut experiment = match language {
        Some(language) => with_headers(Experiment::new(language, &text), path, header_folders),
        None => with_kernel(Experiment::from_json(&text)?, path)?,
    };
    let is_bare = language.is_some();
    let fitted = match part {
        Part::Whatever if is_bare => engine::fit(&mut experiment, None).map(drop),
        Part::Kernel(entry) if is_bare || experiment.main.is_some() => {
            fit_alone(&mut experiment, entry)
        }
        Part::Kernel(Some(entry)) => {
            experiment.entry = Some(entry.into());
            Ok(())
        }
        Part::Whatever | Part::Kernel(None) => Ok(()),
    };
    // A kernel that does not compile has no inputs to make up, and running it says why.
    if fitted.is_err() && experiment.language.has_workgroup_size() {
        experiment.workgroup_size = vec![1.into()];
    }
    Ok(experiment)
}

fn fit_alone(experiment: &mut Experiment, entry: Option<&str>) -> Result<(), engine::Failure> {
    experiment.main = None;
    experiment.entry = entry.map(Into::into);
    let fitted = engine::fit_kernel(experiment);
    // Fitting replaces a name that is no kernel's, which must be refused instead.
    if let Some(entry) = entry {
        let name = entry.split('<').next().unwrap_or_default().trim();
        if fitted.as_ref().is_ok_and(|interface| interface.entry != name) {
            experiment.entry = Some(entry.into());
        }
    }
    fitted.map(drop)
}

fn with_kernel(mut experiment: Experiment, path: &Path) -> Result<Experiment, Error> {
    match (&experiment.kernel, &experiment.source) {
        (Some(kernel), None) => {
            experiment.source = Some(read(&path.with_file_name("").join(kernel))?)
        }
        (None, Some(_)) => {}
        _ => return Err(Error::KernelOrSource),
    }
    Ok(experiment)
}

/// Adds the headers that the source at `path` includes in quotes. A submission must not be able to
/// read just any file, so they come only from inside its own folder and the `others`.
fn with_headers(mut experiment: Experiment, path: &Path, others: &[PathBuf]) -> Experiment {
    let own_folder = path.with_file_name(".");
    let folders = [&own_folder].into_iter().chain(others);
    let folders: Vec<PathBuf> = folders.filter_map(|folder| folder.canonicalize().ok()).collect();
    let is_allowed = |path: &PathBuf| folders.iter().any(|folder| path.starts_with(folder));
    let read_inside = |name: &str| {
        let mut paths = folders.iter().filter_map(|folder| folder.join(name).canonicalize().ok());
        read(&paths.find(is_allowed)?).ok()
    };
    let mut unread = vec![(None, experiment.text().to_owned())];
    while let Some((includer, text)) = unread.pop() {
        for written in quoted_includes(&Source::new(&text)) {
            let mut names = header_names(includer.as_deref(), written).into_iter();
            let found = names.find_map(|name| Some((read_inside(&name)?, name)));
            if let Some((header, name)) =
                found.filter(|(_, name)| !experiment.files.contains_key(name))
            {
                experiment.files.insert(name.clone(), header.clone());
                unread.push((Some(name), header));
            }
        }
    }
    experiment
}

/// Also those that an `#if` leaves out, which does no harm.
fn quoted_includes(source: &Source) -> impl Iterator<Item = &str> {
    source.text().lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        rest.trim_start().strip_prefix('"')?.split('"').next()
    })
}
