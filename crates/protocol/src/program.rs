//! What the page shows of a program, and of the launches that lead to the workgroup being stepped.

use experiment::report::{Focus, Stream};
use serde::{Deserialize, Serialize};

/// What a program printed, and how it ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Console {
    pub pieces: Vec<Piece>,
    /// Such as "Exited with 0."
    pub ending: String,
    pub has_failed: bool,
    /// The verdict if no error was found, which says how much was checked.
    pub all_clear: String,
    pub is_all_checked: bool,
    /// What the verdict leaves out, and what else the reader of the output should know.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    /// `None` where Lanelab itself says that it has left some out.
    pub stream: Option<Stream>,
    pub text: String,
}

/// A run's copies and launches in order, as far as they are near the one that is shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    pub stages: Vec<Stage>,
    /// How many were made in all.
    pub launches: u32,
    /// `None` while all of an experiment is shown, or if nothing was launched.
    pub focus: Option<Focus>,
    /// That of the launch in focus, or else of the first.
    pub grid: [u32; 3],
}

/// One call, or several alike in a row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub text: String,
    /// Its lines and sizes.
    pub detail: String,
    pub kind: StageKind,
    /// The launch that a click opens.
    pub opens: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StageKind {
    Transfer,
    Launch,
    ShownLaunch,
    FailedLaunch,
    /// It stands for those that there is no room for.
    Gap,
}

impl Strip {
    /// The x, y and z of a workgroup of the grid.
    pub fn coordinates(&self, index: u32) -> [u32; 3] {
        base::grid::coordinates(index, self.grid)
    }

    pub fn index(&self, [x, y, z]: [u32; 3]) -> u32 {
        (z * self.grid[1] + y) * self.grid[0] + x
    }

    /// How many of the grid's axes are in use.
    pub fn rank(&self) -> usize {
        rank(self.grid)
    }

    /// Such as "3,000" or "(2, 1)".
    pub fn name_of(&self, index: u32) -> String {
        match &self.coordinates(index)[..self.rank()] {
            &[only] => base::words::grouped(only.into()),
            several => {
                format!("({})", several.iter().map(u32::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// How many axes it takes to write these sizes.
pub fn rank(sizes: [u32; 3]) -> usize {
    1 + sizes.iter().rposition(|&size| size != 1).unwrap_or(0)
}
