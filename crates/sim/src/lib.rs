//! The world, the step and the energy ledger of the Carom simulator.
