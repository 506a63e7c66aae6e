//! Makes a doctest of each Rust block in the README and under `docs/`.

#[cfg(test)]
mod tests;

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*

        #[cfg(test)]
        const PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    choosing: "docs/choosing.md",
    contract: "docs/contract.md",
    copies: "docs/copies.md",
    csharp: "docs/csharp.md",
    debugging: "docs/debugging.md",
    derived: "docs/derived.md",
    history: "docs/history.md",
    host: "docs/host.md",
    moving: "docs/moving.md",
    network: "docs/network.md",
    performance: "docs/performance.md",
    recipes: "docs/recipes.md",
    reference: "docs/reference.md",
    saves: "docs/saves.md",
    shipped_features: "docs/shipped-features.md",
    steps: "docs/steps.md",
    threads: "docs/threads.md",
    time: "docs/time.md",
    tutorial: "docs/tutorial.md",
    web: "docs/web.md",
}
