//! Switches installed skills from BMAD's Python scripts to this program, and back.

pub mod calls;
pub mod record;
