//! The geometry against closed forms, brute force and Parry.

mod pairs;
mod samples;
mod whole;
