//! What a program printed, cut down to what a page can show.

use base::words;
use engine::Output;
use experiment::report::{ProgramReport, Stream};
use protocol::{Console, Piece};

/// Of a longer output, so many bytes are shown from its start and as many from its end.
const SHOWN_BYTES: usize = 32 << 10;

pub(crate) fn console(output: &Output, report: &ProgramReport) -> Console {
    Console {
        pieces: shortened(output.pieces().collect(), SHOWN_BYTES),
        ending: report.ending(),
        has_failed: report.exit_code != Some(0),
        all_clear: report.coverage.all_clear(),
        is_all_checked: report.coverage.is_whole(),
        notes: report.coverage.note().into_iter().chain(report.notes()).collect(),
    }
}

fn shortened(pieces: Vec<(Stream, String)>, at_each_end: usize) -> Vec<Piece> {
    let total: usize = pieces.iter().map(|(_, text)| text.len()).sum();
    let part = |from: usize, to: usize| {
        let mut kept = vec![];
        let mut start = 0;
        for (stream, text) in &pieces {
            let [from, to] =
                [from, to].map(|at| text.floor_char_boundary(at.saturating_sub(start)));
            start += text.len();
            if from < to {
                kept.push(Piece { stream: Some(*stream), text: text[from..to].to_owned() });
            }
        }
        kept
    };
    if total <= 2 * at_each_end {
        return part(0, total);
    }
    let left_out = words::count(total - 2 * at_each_end, "byte");
    let gap = Piece {
        stream: None,
        text: format!("\n[{left_out} are left out here. `lanelab run` prints all.]\n"),
    };
    [part(0, at_each_end), vec![gap], part(total - at_each_end, total)].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_output_keeps_both_its_ends() {
        let pieces = vec![
            (Stream::Out, "abcdé".into()),
            (Stream::Error, "fg".into()),
            (Stream::Out, "h".into()),
        ];
        let texts = |each| {
            shortened(pieces.clone(), each).into_iter().map(|own| own.text).collect::<Vec<_>>()
        };
        assert_eq!(texts(5), ["abcdé", "fg", "h"]);
        assert_eq!(
            texts(2),
            ["ab", "\n[5 bytes are left out here. `lanelab run` prints all.]\n", "g", "h"]
        );
    }
}
