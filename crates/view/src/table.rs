//! Flow and Memory as tables, for a screen reader or the keyboard.

use super::{Action, Picture, Scene};
use ir::Space;
use protocol::markup::{does, put, text};
use trace::flow::{Flow, Kind, NodeId};

const MOST_ROWS: usize = 300;

fn picture(caption: &str, headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Picture {
    let mut markup = format!(r#"<table class="listed"><caption>{caption}</caption><tr>"#);
    headings.iter().for_each(|heading| put!(markup, r#"<th scope="col">{heading}</th>"#));
    rows.take(MOST_ROWS)
        .for_each(|cells| put!(markup, "</tr><tr><td>{}</td>", cells.join("</td><td>")));
    Picture { markup: markup + "</tr></table>", ..Picture::default() }
}

pub(super) fn flow(scene: &Scene, flow: &Flow, step: u32) -> Picture {
    let name = |id: NodeId| {
        let node = flow.node(id);
        let cell = if let Kind::Input(memory, offset) = node.kind {
            Some((memory, offset))
        } else {
            node.cell
        };
        let row = &flow.rows[node.home.unwrap_or_default().0 as usize];
        text(&cell.map_or(format!("{} of lane {}", row.name, node.lane), |(memory, offset)| {
            scene.now.program.memory(memory).element(offset, node.scalar.size())
        }))
        .to_string()
    };
    let value = |id: NodeId| scene.show(flow.node(id).scalar, flow.node(id).bits);
    let mut made: Vec<NodeId> =
        flow.sources.keys().copied().filter(|&id| flow.node(id).step <= step).collect();
    made.sort_unstable_by_key(|&id| (std::cmp::Reverse(flow.node(id).step), id));
    let row = |id: NodeId| {
        let (node, from) = (
            flow.node(id),
            flow.sources[&id]
                .iter()
                .take(8)
                .map(|&source| format!("{} = {}", name(source), value(source)))
                .collect::<Vec<_>>(),
        );
        let visit = format!(
            "<button {}>{}</button>",
            does(&Action::Node { id, lane: node.lane.into(), step: node.step, is_lit: true }),
            node.step
        );
        vec![visit, node.lane.to_string(), name(id), value(id), from.join(", ")]
    };
    picture(
        "The latest values first, each with what it was made from",
        &["Step", "Lane", "Place", "Value", "Made from"],
        made.into_iter().map(row),
    )
}

pub(super) fn memory(scene: &Scene) -> Picture {
    let (now, accesses) = (&scene.now, scene.detail.map_or(&[][..], |detail| &detail.accesses));
    let memories = [Space::Workgroup, Space::Buffer]
        .into_iter()
        .flat_map(|space| now.program.memories_in(space))
        .filter(|(id, _)| !now.bytes(*id, 0).is_empty());
    let rows = memories.flat_map(|(id, memory)| {
        let touched = move || {
            accesses.iter().filter(move |it| it.memory == id).flat_map(|it| {
                it.lanes.iter().map(move |&(lane, offset, _)| {
                    (offset..offset.saturating_add(it.bytes), lane, it.access)
                })
            })
        };
        let first = touched()
            .map(|(bytes, ..)| bytes.start)
            .filter(|&start| start < memory.size)
            .min()
            .unwrap_or(0)
            / 256
            * 256;
        (first..memory.size.min(first + 256)).filter_map(move |offset| {
            let scalar = Some(memory.ty.leaf(offset.into(), 1))
                .filter(|leaf| leaf.offset == i64::from(offset))?
                .scalar?;
            let value = scene.show(
                scalar,
                scalar.read(
                    now.bytes(id, 0).get(offset as usize..(offset + scalar.size()) as usize)?,
                ),
            );
            let doing: Vec<String> = touched()
                .filter(|(bytes, ..)| bytes.contains(&offset))
                .take(4)
                .map(|(_, lane, access)| format!("lane {lane} {} it", access.verb()))
                .collect();
            Some(vec![text(&memory.element(offset, 1)).to_string(), value, doing.join(", ")])
        })
    });
    picture("Memory near this step's accesses", &["Element", "Value", "This step"], rows)
}
