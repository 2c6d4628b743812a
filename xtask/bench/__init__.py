"""The measurements of `cargo xtask bench`, as Markdown tables."""
