//! Load, render and publish agent skills.
