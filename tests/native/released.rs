//! What the first release stored, in `tests/released`, still opens. The browser scenarios do the
//! same through the page.

use engine::Session;
use experiment::Experiment;
use protocol::link::Link;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct SharedLink {
    about: String,
    fragment: String,
    step: u32,
    sentence: String,
}

fn without_tags(markup: &str) -> String {
    let text: String = markup.split('<').map(|piece| piece.rsplit('>').next().unwrap()).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[test]
fn links_open_at_the_same_statement_with_the_same_values() {
    let links: Vec<SharedLink> =
        serde_json::from_str(include_str!("../released/links.json")).unwrap();
    assert_eq!(links.len(), 4);
    for shared in links {
        let link = Link::read(&shared.fragment).unwrap();
        let session = Session::open(&link.experiment, false).unwrap();
        let frame = view::frame(&session, &link.viewing.unwrap(), &[]);
        assert_eq!(frame.step, shared.step, "{}", shared.about);
        assert_eq!(without_tags(&frame.sentence), shared.sentence, "{}", shared.about);
    }
}

#[test]
fn stored_experiments_keep_every_field_and_run() {
    let backup: Value =
        serde_json::from_str(include_str!("../released/lanelab-work.json")).unwrap();
    let kept = backup["kept"].as_object().unwrap();
    let experiments: Vec<&Value> = kept.values().filter(|value| value.is_object()).collect();
    assert_eq!(experiments.len(), 3);
    for stored in experiments {
        let experiment = Experiment::from_json(&stored.to_string()).unwrap();
        assert_eq!(serde_json::json!(experiment), *stored);
        assert!(!crate::step(&experiment).has_errors());
    }
}
