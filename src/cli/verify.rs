//! Checks a lesson or an exercise as its author would: by running all that it offers and says.

use base::finding::Finding;
use course::{Lesson, Script};
use engine::{self, Verdict};
use engine::{Failure, Session};
use experiment::Experiment;
use grader::{Grader, answer};
use protocol::Fact;

pub struct Check {
    pub holds: bool,
    pub text: String,
}

type Opened = Result<Session, Failure>;

fn findings(opened: &Opened) -> &[Finding] {
    match opened {
        Ok(session) => session.findings(),
        Err(Failure::Kernel(findings)) => findings,
        Err(Failure::Experiment(_)) => &[],
    }
}

fn session(opened: &Opened) -> Result<&Session, String> {
    opened.as_ref().map_err(|failure| match failure {
        Failure::Kernel(findings) => {
            format!("line {:?}: {}", findings[0].lines, findings[0].message)
        }
        Failure::Experiment(reason) => reason.clone(),
    })
}

fn ask(fact: &Fact, opened: &Opened) -> Result<String, String> {
    let other = fact.about.as_ref().map(|about| Session::open(about, false));
    Ok(answer(&fact.query, session(other.as_ref().unwrap_or(opened))?)?.text)
}

pub fn verify(lesson: &Lesson) -> Vec<Check> {
    let mut checks = vec![];
    let mut record = |subject: String, outcome: Result<String, String>| {
        let (Ok(text) | Err(text)) = &outcome;
        checks.push(Check { holds: outcome.is_ok(), text: format!("{subject}: {text}") });
    };
    for (index, variant) in lesson.variants.iter().enumerate() {
        let (name, opened) = (&variant.name, Session::open(&variant.experiment, false));
        let claims = |owner: &str| {
            lesson
                .expectations
                .iter()
                .filter(|(own, _)| own == owner)
                .map(|(_, claim)| claim.clone())
                .collect::<Vec<_>>()
        };
        if lesson.exercise.is_none() {
            record(
                name.clone(),
                expect(
                    lesson,
                    Some(claims(name)).filter(|own| !own.is_empty()).unwrap_or(claims("")),
                    &opened,
                ),
            );
        }
        for fact in lesson.facts.iter().filter(|fact| index == 0 || fact.about.is_none()) {
            record(format!("{name}, `={}`", fact.query), ask(fact, &opened));
        }
        for (text, label) in lesson
            .links
            .iter()
            .filter(|(text, _)| Script::opens(text).is_none_or(|opens| opens == name))
        {
            record(format!("{name}, [{label}]"), follow(lesson, text, &variant.experiment));
        }
    }
    for (text, label) in &lesson.links {
        if Script::opens(text)
            .is_some_and(|opens| lesson.variants.iter().all(|variant| variant.name != opens))
        {
            record(
                format!("[{label}]"),
                Err("what it opens is not among the `experiments`".into()),
            );
        }
    }
    match lesson.exercise.as_ref().map(Grader::new) {
        Some(Ok(grader)) => {
            for (name, language, source) in ["solution", "starter", "wrong"]
                .into_iter()
                .flat_map(|stem| lesson.files.kernels(stem))
            {
                let grade = grader.grade(language, source);
                let holds =
                    match source.lines().next().and_then(|line| line.strip_prefix("// Fails:")) {
                        _ if name.starts_with("solution") => grade.passed(),
                        _ if name.starts_with("starter") => {
                            !["passed", "compile-error", "does-not-fit", "unsupported"]
                                .contains(&&*grade.reason)
                        }
                        reason => reason.is_some_and(|reason| {
                            reason.split_whitespace().next() == Some(&grade.reason)
                        }),
                    };
                let said = format!("{}. {}", grade.reason, grade.message);
                record(name.into(), if holds { Ok(said) } else { Err(said) });
            }
        }
        Some(Err(reason)) => record("sequential.cpp".into(), Err(reason)),
        None => {}
    }
    checks
}

fn follow(lesson: &Lesson, text: &str, original: &Experiment) -> Result<String, String> {
    let mut experiment = original.clone();
    let script = Script::perform(text, &mut experiment, original)?;
    let opened = Session::open(&experiment, false);
    let step = script
        .step
        .map(|query| answer(&query, session(&opened)?))
        .transpose()?
        .and_then(|answer| answer.step);
    if let (Some(name), Some(step)) = (&script.bits, step) {
        let viewing = protocol::Viewing {
            step,
            value: Some(name.clone()),
            lane: script.lane,
            ..Default::default()
        };
        let frame = view::frame(
            session(&opened)?,
            &viewing,
            &[protocol::Pane { view: protocol::View::Lanes, ..Default::default() }],
        );
        frame
            .pictures
            .iter()
            .find(|picture| picture.caption.contains("Bits in lane"))
            .ok_or(format!("`{name}` has no value at that step"))?;
    }
    if experiment == *original && script.expectations.is_empty() {
        Ok("done".into())
    } else {
        expect(lesson, script.expectations, &opened)
    }
}

/// Unless the claims say otherwise, a run has no errors and agrees with the sequential answer.
fn expect(lesson: &Lesson, claims: Vec<String>, opened: &Opened) -> Result<String, String> {
    let (found, mut is_faulty) = (findings(opened), false);
    for claim in claims.iter().filter(|claim| *claim != "wrong") {
        let words = protocol::fact::split(claim)?;
        let Some(at) = words.iter().position(|word| ["=", "!=", "<", ">"].contains(&&**word))
        else {
            let finding = found.iter().find(|finding| finding.kind.name() == *claim);
            is_faulty |= finding
                .ok_or(format!(
                    "no {claim} among {:?}",
                    found.iter().map(|it| &it.message).collect::<Vec<_>>()
                ))?
                .kind
                .is_error();
            continue;
        };
        let side = |words: &[String]| match words
            .first()
            .is_some_and(|first| first.starts_with(char::is_alphabetic))
        {
            true => ask(
                &lesson
                    .files
                    .fact(&shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default())?,
                opened,
            ),
            false => Ok(words.join(" ")),
        };
        let (left, right) = (side(&words[..at])?, side(&words[at + 1..])?);
        let [a, b] = [&left, &right].map(|text| text.trim_end_matches('%').parse::<f64>().ok());
        let is_equal =
            protocol::Answer { text: left.clone(), ..Default::default() }.matches(&right);
        if ![
            is_equal,
            !is_equal,
            a.zip(b).is_some_and(|(a, b)| a < b),
            a.zip(b).is_some_and(|(a, b)| a > b),
        ][["=", "!=", "<", ">"].iter().position(|own| *own == words[at]).unwrap_or(0)]
        {
            return Err(format!(
                "`{}` does not hold: the sides are {left} and {right}",
                words.join(" ")
            ));
        }
    }
    if let Some(error) = found.iter().find(|finding| finding.kind.is_error()) {
        return if is_faulty {
            Ok(error.message.clone())
        } else {
            Err(format!("{} on line {:?}: {}", error.kind.name(), error.lines, error.message))
        };
    }
    let session = session(opened)?;
    let verdict = lesson
        .sequential()
        .map(|source| {
            engine::against_sequential(
                source,
                &session.experiment,
                &session.program,
                session.checked.outputs.as_ref(),
            )
        })
        .transpose()?;
    let advice: String =
        found.iter().map(|advice| format!(" (advice: {})", advice.message)).collect();
    match (verdict.and_then(|(_, verdict)| verdict), claims.iter().any(|claim| claim == "wrong")) {
        (Some(Verdict::Differs(it)), false) => Err(format!(
            "`{}` is {}, but sequential.cpp gives {}",
            it.element, it.values[0], it.values[1]
        )),
        (Some(Verdict::Identical | Verdict::Rounding(_)) | None, true) => {
            Err("it should be wrong, but does not differ from sequential.cpp".into())
        }
        _ => Ok(format!(
            "{}{advice}",
            view::summary(session).result.unwrap_or_default().replace('\n', "; ")
        )),
    }
}
