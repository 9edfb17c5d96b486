use crate::small;
use engine::Session;
use experiment::Experiment;
use trace::flow::{Flow, Kind};

const LOAD: &str = "tile[i] = input[i]; workgroupBarrier();";

fn flow(experiment: &Experiment) -> Flow {
    Session::open(experiment, false).unwrap().trace.flow
}

/// For each row that combines values: each node's column, with the columns it was made from.
fn edges(flow: &Flow) -> Vec<Vec<(u32, Vec<u32>)>> {
    let edge = |&id: &u32| {
        let mut from: Vec<u32> =
            flow.sources[&id].iter().map(|&source| flow.column(source)).collect();
        from.sort_unstable();
        (from.len() > 1).then_some((flow.column(id), from))
    };
    flow.rows
        .iter()
        .map(|row| row.nodes.iter().filter_map(edge).collect::<Vec<_>>())
        .filter(|row| !row.is_empty())
        .collect()
}

fn tree(first_stride: u32, operator: &str, partner: &str) -> String {
    format!(
        "{LOAD}
         for (var s = {first_stride}u; s > 0; s /= 2) {{
             if i < s {{ tile[i] {operator}= tile[{partner}]; }}
             workgroupBarrier();
         }}
         if i == 0 {{ out[0] = tile[0]; }}"
    )
}

#[test]
fn a_sum_and_an_or_make_the_halving_tree() {
    for operator in ["+", "|"] {
        let flow = flow(&small(8, &tree(4, operator, "i + s")));
        let wanted = [4, 2, 1]
            .map(|stride| (0..stride).map(|i| (i, vec![i, i + stride])).collect::<Vec<_>>());
        assert_eq!((edges(&flow), flow.work, flow.depth), (wanted.to_vec(), 7, 3));
        let reduction = flow.reduction.unwrap();
        assert!(reduction.dropped.is_empty() && reduction.repeated.is_empty());
    }
}

#[test]
fn a_scan_reaches_back_by_doubling_distances() {
    let body = "
        for (var d = 1u; d < 8; d *= 2) {
            var x = tile[i];
            if i >= d { x += tile[i - d]; }
            workgroupBarrier();
            tile[i] = x;
            workgroupBarrier();
        }
        out[i] = tile[i];";
    let flow = flow(&small(8, &format!("{LOAD} {body}")));
    let wanted = [1, 2, 4].map(|d| (d..8).map(|i| (i, vec![i - d, i])).collect::<Vec<_>>());
    assert_eq!((edges(&flow), flow.work, flow.depth), (wanted.to_vec(), 17, 3));
}

#[test]
fn shuffles_make_a_butterfly() {
    let body = "
        var v = input[i];
        for (var m = 1u; m < 8; m *= 2) { v += subgroupShuffleXor(v, m); }
        out[i] = v;";
    let flow = flow(&small(8, body));
    let wanted = [1, 2, 4].map(|m| (0..8).map(|i| (i, vec![i & !m, i | m])).collect::<Vec<_>>());
    assert_eq!((edges(&flow), flow.depth), (wanted.to_vec(), 3));
}

#[test]
fn a_sorting_network_has_every_comparator_swap_or_no_swap() {
    let body = "
        for (var round = 0u; round < 4; round++) {
            let a = 2 * i + round % 2;
            if a < 3 {
                let x = tile[a];
                let y = tile[a + 1];
                if x > y { tile[a] = y; tile[a + 1] = x; }
            }
            workgroupBarrier();
        }
        out[i] = tile[i];";
    for input in [[1, 2, 3, 4], [4, 3, 2, 1], [2, 1, 4, 3]] {
        let mut experiment = small(4, &format!("{LOAD} {body}"));
        experiment.args["input"] =
            serde_json::from_value(serde_json::json!({ "u32": input })).unwrap();
        let flow = flow(&experiment);
        let pair = |&id: &u32| match flow.node(id).kind {
            Kind::Sorted { partner } if flow.column(id) < flow.column(partner) => {
                Some((flow.column(id), flow.column(partner)))
            }
            _ => None,
        };
        let pairs: Vec<_> =
            flow.rows.iter().flat_map(|row| row.nodes.iter().filter_map(pair)).collect();
        assert_eq!(pairs, [(0, 1), (2, 3), (1, 2)].repeat(2), "{input:?}");
    }
}

#[test]
fn inputs_that_are_dropped_or_counted_twice_are_marked() {
    let indices = |list: &[(_, u32)]| list.iter().map(|(_, offset)| offset / 4).collect::<Vec<_>>();
    let odd = flow(&small(9, &tree(4, "+", "i + s"))).reduction.unwrap();
    assert_eq!((indices(&odd.dropped), indices(&odd.repeated)), (vec![8], vec![]));
    let clamped = flow(&small(7, &tree(4, "+", "min(i + s, 6)"))).reduction.unwrap();
    assert_eq!((indices(&clamped.dropped), indices(&clamped.repeated)), (vec![], vec![6]));
}

#[test]
fn workgroups_and_launches_join_into_one_tree() {
    let experiment = crate::support::case("wgsl/two-launches-sum-any-size").experiment;
    let flow = flow(&experiment);
    let root = *flow.rows.last().unwrap().nodes.last().unwrap();
    let leaves = flow
        .ancestry(root)
        .into_iter()
        .filter(|&id| matches!(flow.node(id).kind, Kind::Input(..)))
        .count();
    assert_eq!(leaves as i64, experiment.sizes["n"]);
}
