//! Replays, pictures and glTF for the Carom simulator.
