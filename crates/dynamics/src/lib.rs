//! Free flight, the impact law and the contact solver of the Carom simulator.
