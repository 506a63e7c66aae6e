//! Prints the transcript.

fn main() {
    println!("{}", portable::transcript());
}
