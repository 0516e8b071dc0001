//! Benchmarks, and the comparison with peer engines.
