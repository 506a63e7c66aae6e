mod combat {
    fn flinch() {}

    cascade::register!(flinch);
}

fn main() {}
