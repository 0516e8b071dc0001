//! Shapes, contacts, rays and times of impact for the Carom simulator.
