//! The commands of `docs/tutorial.md`.
