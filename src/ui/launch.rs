//! The launch: which kernel, how many workgroups, the subgroup width, the schedule, sizes and
//! overrides.

use super::controls::{Choice, EditError, Field};
use super::state::State;
use base::scalar::Scalar;
use course::Control;
use experiment::{Experiment, SUBGROUP_SIZES, Schedule, Size, parse};
use leptos::prelude::*;

#[component]
pub fn Launch() -> impl IntoView {
    let state = State::shared();
    // Memos, so that typing in one setting does not rebuild them all.
    let is_single = Memo::new(move |_| state.experiment.read().launches.is_empty());
    let language = Memo::new(move |_| state.experiment.read().language);
    let has_shared_bytes = Memo::new(move |_| state.experiment.read().shared_bytes.is_some());
    let size_names =
        Memo::new(move |_| state.experiment.read().sizes.keys().cloned().collect::<Vec<_>>());
    let entries = Memo::new(move |_| match &*state.interface.read() {
        Some(interface) => interface.entries.clone(),
        None => Vec::new(),
    });
    let override_names = Memo::new(move |_| match &*state.interface.read() {
        Some(interface) => interface.overrides.iter().map(|(name, _)| name.clone()).collect(),
        None => Vec::new(),
    });

    let entry = move || {
        let options = entries.get();
        let is_offered = options.len() > 1 && is_single.get();
        is_offered.then(|| view! { <EntryChoice options entries /> })
    };
    let workgroups = move || {
        let is_offered = is_single.get() && language.get().has_grid();
        is_offered.then(|| view! { <Axes extent=Extent::Workgroups /> })
    };
    let lanes = move || {
        let is_offered = is_single.get() && language.get().has_workgroup_size();
        is_offered.then(|| view! { <Axes extent=Extent::Lanes /> })
    };
    let shared_bytes = move || has_shared_bytes.get().then(|| view! { <SharedBytes /> });
    let sizes = move || {
        size_names.get().into_iter().map(|name| view! { <NamedSize name /> }).collect_view()
    };
    let overrides = move || {
        override_names.get().into_iter().map(|name| view! { <Override name /> }).collect_view()
    };
    let is_hidden = move || !state.offers(Control::Launch);

    view! {
        <div class="launch" role="group" aria-label="Launch" hidden=is_hidden>
            {entry}
            {workgroups}
            {lanes}
            {shared_bytes}
            <WidthChoice />
            <ScheduleChoice />
            {sizes}
            {overrides}
        </div>
    }
}

/// A control with its name before it.
#[component]
fn Setting(#[prop(into)] name: String, children: Children) -> impl IntoView {
    view! { <span class="setting">{name}{children()}</span> }.into_any()
}

/// A field over one part of the experiment. The change is made on a copy, and kept only if the
/// launches still work out.
#[component]
fn LaunchField(
    #[prop(into)] label: String,
    read: impl Fn(&Experiment) -> String + Send + Sync + 'static,
    write: impl Fn(&mut Experiment, &str) -> Result<(), EditError> + Send + Sync + 'static,
) -> impl IntoView {
    let state = State::shared();
    let value = Memo::new(move |_| state.experiment.with(&read));
    let commit = Callback::new(move |text: String| {
        let mut changed = state.experiment.get_untracked();
        write(&mut changed, text.trim())?;
        changed.dispatches()?;
        state.edit(|experiment| *experiment = changed);
        Ok(())
    });
    view! { <Field label value commit /> }
}

#[component]
fn EntryChoice(options: Vec<String>, entries: Memo<Vec<String>>) -> impl IntoView {
    let state = State::shared();
    let chosen = Signal::derive(move || {
        let experiment = state.experiment.read();
        let is_chosen = |name: &String| experiment.entry.as_ref() == Some(name);
        entries.read().iter().position(is_chosen).unwrap_or(0)
    });
    let choose = Callback::new(move |index: usize| {
        let entry = entries.get_untracked().get(index).cloned();
        state.edit(|experiment| experiment.entry = entry);
    });
    view! {
        <Setting name="Kernel">
            <Choice label="Kernel to launch" options chosen choose />
        </Setting>
    }
}

/// What a launch has along each of three axes.
#[derive(Clone, Copy)]
enum Extent {
    Workgroups,
    Lanes,
}

impl Extent {
    fn name(self) -> &'static str {
        match self {
            Extent::Workgroups => "Workgroups",
            Extent::Lanes => "Lanes",
        }
    }

    fn sizes(self, experiment: &Experiment) -> &[Size] {
        match self {
            Extent::Workgroups => &experiment.workgroups,
            Extent::Lanes => &experiment.workgroup_size,
        }
    }

    fn sizes_mut(self, experiment: &mut Experiment) -> &mut Vec<Size> {
        match self {
            Extent::Workgroups => &mut experiment.workgroups,
            Extent::Lanes => &mut experiment.workgroup_size,
        }
    }
}

#[component]
fn Axes(extent: Extent) -> impl IntoView {
    view! {
        <Setting name=extent.name()>
            <Axis extent index=0 letter="x" />
            "×"
            <Axis extent index=1 letter="y" />
            "×"
            <Axis extent index=2 letter="z" />
        </Setting>
    }
}

/// An axis that the experiment leaves out has a size of 1.
#[component]
fn Axis(extent: Extent, index: usize, letter: &'static str) -> impl IntoView {
    let label = format!("{} along {letter}", extent.name());
    let read = move |experiment: &Experiment| match extent.sizes(experiment).get(index) {
        Some(size) => size.text(),
        None => "1".to_owned(),
    };
    let write = move |experiment: &mut Experiment, text: &str| {
        let sizes = extent.sizes_mut(experiment);
        sizes.resize(3, Size::from(1));
        sizes[index] = Size::from_text(text);
        Ok(())
    };
    view! { <LaunchField label read write /> }
}

#[component]
fn SharedBytes() -> impl IntoView {
    let read = |experiment: &Experiment| {
        experiment.shared_bytes.as_ref().map(Size::text).unwrap_or_default()
    };
    let write = |experiment: &mut Experiment, text: &str| {
        experiment.shared_bytes = Some(Size::from_text(text));
        Ok(())
    };
    view! {
        <Setting name="Shared bytes">
            <LaunchField label="Dynamic shared bytes" read write />
        </Setting>
    }
}

#[component]
fn WidthChoice() -> impl IntoView {
    let state = State::shared();
    let options = SUBGROUP_SIZES.map(|width| width.to_string());
    let chosen = Signal::derive(move || {
        let own = state.experiment.read().width();
        SUBGROUP_SIZES.iter().position(|&width| width == own).unwrap_or(0)
    });
    let choose = Callback::new(move |index: usize| {
        state.edit(|experiment| experiment.subgroup_size = Some(SUBGROUP_SIZES[index]));
    });
    view! {
        <Setting name="Width">
            <Choice label="Subgroup width" options chosen choose />
        </Setting>
    }
}

/// A schedule with a seed stands for all its seeds.
const SCHEDULES: [Option<Schedule>; 7] = [
    None,
    Some(Schedule::LockStep),
    Some(Schedule::WarpByWarp),
    Some(Schedule::Reversed),
    Some(Schedule::Random(1)),
    Some(Schedule::Overlapping),
    Some(Schedule::Interleaved(1)),
];

#[component]
pub fn ScheduleChoice() -> impl IntoView {
    let state = State::shared();
    let options =
        SCHEDULES.map(|schedule| schedule.map_or("automatic", Schedule::family).to_owned());
    let schedule = Memo::new(move |_| state.experiment.read().schedule);
    let chosen = Signal::derive(move || {
        let own = schedule.get().map(|schedule| schedule.with_seed(1));
        SCHEDULES.iter().position(|&schedule| schedule == own).unwrap_or(0)
    });
    let choose = Callback::new(move |index: usize| {
        state.edit(|experiment| experiment.schedule = SCHEDULES[index]);
    });
    let read_seed = |experiment: &Experiment| {
        experiment
            .schedule
            .and_then(Schedule::seed)
            .map(|seed| seed.to_string())
            .unwrap_or_default()
    };
    let write_seed = |experiment: &mut Experiment, text: &str| {
        let seed = parse(Scalar::U32, text)?;
        experiment.schedule = experiment.schedule.map(|schedule| schedule.with_seed(seed as u32));
        Ok(())
    };
    view! {
        <Setting name="Schedule">
            <Choice label="Schedule" options chosen choose />
            <span hidden=move || schedule.get().and_then(Schedule::seed).is_none()>
                "seed "
                <LaunchField label="Seed" read=read_seed write=write_seed />
            </span>
        </Setting>
    }
}

/// One of the experiment's `sizes`.
#[component]
fn NamedSize(name: String) -> impl IntoView {
    let read = {
        let name = name.clone();
        move |experiment: &Experiment| {
            experiment.sizes.get(&name).map(i64::to_string).unwrap_or_default()
        }
    };
    let write = {
        let name = name.clone();
        move |experiment: &mut Experiment, text: &str| {
            let size = parse(Scalar::U32, text)?;
            experiment.sizes.insert(name.clone(), size as i64);
            Ok(())
        }
    };
    let label = name.clone();
    view! {
        <Setting name>
            <LaunchField label read write />
        </Setting>
    }
}

/// A WGSL `override`. An empty field leaves it to its default.
#[component]
fn Override(name: String) -> impl IntoView {
    let read = {
        let name = name.clone();
        move |experiment: &Experiment| match experiment.overrides.get(&name) {
            Some(value) => Size(value.clone()).text(),
            None => String::new(),
        }
    };
    let write = {
        let name = name.clone();
        move |experiment: &mut Experiment, text: &str| {
            if text.is_empty() {
                experiment.overrides.shift_remove(&name);
            } else {
                // Only the compiler knows its type, so any number passes, and is kept as typed.
                parse(Scalar::F64, text)?;
                experiment.overrides.insert(name.clone(), text.into());
            }
            Ok(())
        }
    };
    let label = format!("Override {name}");
    view! {
        <Setting name>
            <LaunchField label read write />
        </Setting>
    }
}
