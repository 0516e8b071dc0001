//! The scene file format of the Carom simulator.
