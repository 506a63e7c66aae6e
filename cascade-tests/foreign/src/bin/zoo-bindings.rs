//! Writes the bindings into the folder that is its argument.

fn main() -> Result<(), cascade::ffi::ExportError> {
    zoo::LIBRARY.write_bindings(std::env::args_os().nth(1).expect("name a folder"))
}
