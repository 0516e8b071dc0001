//! A rigid-body simulator with exact impacts and an energy ledger.
