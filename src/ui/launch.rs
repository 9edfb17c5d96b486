//! The launch: which kernel, how many workgroups, the subgroup width, the schedule, sizes and overrides.

use super::field::{choice, field};
use super::state::State;
use base::scalar::Scalar;
use course::Control;
use experiment::{Experiment, SUBGROUP_SIZES, Schedule, Size, parse};
use leptos::prelude::*;

/// A field over one part of the experiment. The change is made on a copy, and kept only if the launches still work out.
fn setting(
    state: State,
    label: String,
    read: impl Fn(&Experiment) -> String + Send + Sync + 'static,
    write: impl Fn(&mut Experiment, &str) -> Result<(), String> + Send + Sync + 'static,
) -> AnyView {
    let commit = move |text: String| {
        let mut changed = state.experiment.get_untracked();
        write(&mut changed, text.trim())?;
        changed.dispatches()?;
        state.edit(|experiment| *experiment = changed);
        Ok(())
    };
    field(label, Memo::new(move |_| state.experiment.with(&read)).into(), Callback::new(commit))
}

fn labelled(name: String, control: impl IntoView + 'static) -> AnyView {
    view! { <span class="setting">{name}{control}</span> }.into_any()
}

fn axes(state: State, name: &'static str, sizes: fn(&mut Experiment) -> &mut Vec<Size>) -> AnyView {
    let axis = |axis: usize| {
        let read = move |experiment: &Experiment| {
            let Experiment { workgroups, workgroup_size, .. } = experiment;
            sizes(&mut Experiment {
                workgroups: workgroups.clone(),
                workgroup_size: workgroup_size.clone(),
                ..Experiment::default()
            })
            .get(axis)
            .map_or("1".into(), Size::text)
        };
        setting(
            state,
            format!("{name} along {}", ["x", "y", "z"][axis]),
            read,
            move |experiment, text| {
                sizes(experiment).resize(3, 1.into());
                sizes(experiment)[axis] = Size::from_text(text);
                Ok(())
            },
        )
    };
    labelled(name.into(), view! { {axis(0)} "×" {axis(1)} "×" {axis(2)} })
}

fn shared_bytes(state: State) -> AnyView {
    let read = |experiment: &Experiment| {
        experiment.shared_bytes.as_ref().map(Size::text).unwrap_or_default()
    };
    let write = |experiment: &mut Experiment, text: &str| {
        experiment.shared_bytes = Some(Size::from_text(text));
        Ok(())
    };
    labelled("Shared bytes".into(), setting(state, "Dynamic shared bytes".into(), read, write))
}

fn schedule(state: State) -> AnyView {
    let chosen = Memo::new(move |_| state.experiment.with(|experiment| experiment.schedule));
    let options = [
        None,
        Some(Schedule::LockStep),
        Some(Schedule::WarpByWarp),
        Some(Schedule::Reversed),
        Some(Schedule::Random(1)),
    ];
    let position = Signal::derive(move || {
        options.iter().position(|option| *option == chosen.get()).unwrap_or(4)
    });
    let names =
        ["automatic", "lock-step", "warp by warp", "reversed", "random"].map(str::to_owned).into();
    let read_seed = |experiment: &Experiment| {
        if let Some(Schedule::Random(seed)) = experiment.schedule {
            seed.to_string()
        } else {
            String::new()
        }
    };
    let seed = setting(state, "Seed".into(), read_seed, |experiment, text| {
        parse(Scalar::U32, text)
            .map(|seed| experiment.schedule = Some(Schedule::Random(seed as u32)))
            .map_err(String::from)
    });
    let list = choice(
        "Schedule",
        names,
        position,
        Callback::new(move |index: usize| {
            state.edit(|experiment| experiment.schedule = options[index])
        }),
    );
    labelled(
        "Schedule".into(),
        view! { {list} <span hidden=move || position.get() != 4>"seed " {seed}</span> },
    )
}

#[component]
pub fn Launch() -> impl IntoView {
    let state = State::shared();
    let interface = Memo::new(move |_| {
        state.interface.with(|it| {
            it.as_ref().map(|it| (it.entries.clone(), it.overrides.clone())).unwrap_or_default()
        })
    });
    let sizes = Memo::new(move |_| {
        state.experiment.with(|experiment| experiment.sizes.keys().cloned().collect::<Vec<_>>())
    });
    let is_single =
        Memo::new(move |_| state.experiment.with(|experiment| experiment.launches.is_empty()));
    let language = Memo::new(move |_| state.experiment.read().language);
    let has_shared_bytes = Memo::new(move |_| state.experiment.read().shared_bytes.is_some());
    let entry = move || {
        let entries = interface.get().0;
        let position = Signal::derive(move || {
            state.experiment.with(|it| {
                interface
                    .read()
                    .0
                    .iter()
                    .position(|name| Some(name) == it.entry.as_ref())
                    .unwrap_or(0)
            })
        });
        let choose = Callback::new(move |index: usize| {
            state.edit(|experiment| {
                experiment.entry = interface.get_untracked().0.get(index).cloned()
            })
        });
        (entries.len() > 1 && is_single.get()).then(|| {
            labelled("Kernel".into(), choice("Kernel to launch", entries, position, choose))
        })
    };
    let width = choice(
        "Subgroup width",
        SUBGROUP_SIZES.map(|width| width.to_string()).into(),
        Signal::derive(move || {
            state.experiment.with(|it| {
                SUBGROUP_SIZES.iter().position(|&width| width == it.width()).unwrap_or(0)
            })
        }),
        Callback::new(move |index: usize| {
            state.edit(|experiment| experiment.subgroup_size = Some(SUBGROUP_SIZES[index]))
        }),
    );
    let size = move |name: String| {
        let (read_key, key) = (name.clone(), name.clone());
        let read = move |experiment: &Experiment| {
            experiment.sizes.get(&read_key).map(i64::to_string).unwrap_or_default()
        };
        labelled(
            name.clone(),
            setting(state, name, read, move |experiment, text| {
                parse(Scalar::U32, text)
                    .map(|size| _ = experiment.sizes.insert(key.clone(), size as i64))
                    .map_err(String::from)
            }),
        )
    };
    let overridden = move |(name, _): (String, bool)| {
        let (read_key, key) = (name.clone(), name.clone());
        let read = move |experiment: &Experiment| {
            experiment
                .overrides
                .get(&read_key)
                .map(|value| Size(value.clone()).text())
                .unwrap_or_default()
        };
        let write = move |experiment: &mut Experiment, text: &str| match text {
            "" => Ok(_ = experiment.overrides.shift_remove(&key)),
            _ => parse(Scalar::F64, text)
                .map(|_| _ = experiment.overrides.insert(key.clone(), text.into()))
                .map_err(String::from),
        };
        labelled(name.clone(), setting(state, format!("Override {name}"), read, write))
    };
    view! {
        <div class="launch" role="group" aria-label="Launch" hidden=move || !state.offers(Control::Launch)>
            {entry}
            {move || (is_single.get() && language.get().has_grid()).then(|| axes(state, "Workgroups", |it| &mut it.workgroups))}
            {move || (is_single.get() && language.get().has_workgroup_size()).then(|| axes(state, "Lanes", |it| &mut it.workgroup_size))}
            {move || has_shared_bytes.get().then(|| shared_bytes(state))}
            {labelled("Width".into(), width)}
            {schedule(state)}
            {move || sizes.get().into_iter().map(size).collect_view()}
            {move || interface.get().1.into_iter().map(overridden).collect_view()}
        </div>
    }
}
