//! Games and patterns written in cascade.
