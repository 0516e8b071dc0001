//! The geometry against closed forms, brute force and Parry.

mod whole;
