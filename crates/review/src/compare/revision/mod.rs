//! Compares the project at a git revision with the working tree, on every route.

mod command;
mod pairing;
mod referenced;
mod skill;
mod versions;

pub use command::compare;
