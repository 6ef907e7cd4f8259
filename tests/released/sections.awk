# Copies the Rust blocks under each heading of the given pages to `work`/N.md. It lists each as
# "N<tab>page: heading" in `work`/index, and prints the item that has it as its documentation.
# The first file has the sections that should fail, in the same form.

FILENAME == ARGV[1] { outdated[$0]; next }

# The guide's blocks are one program, which needs a model to run.
FNR == 1 { is_guide = FILENAME == "docs/guide.md" }

/^#/ && !in_block && !(is_guide && FNR > 1) {
    section = $0
    sub(/^#+ */, FILENAME ": ", section)
    file = ""
}

/^```/ {
    in_block = !in_block
    if (!in_block) {
        if (is_rust && !is_guide) print > file
        is_rust = 0
        next
    }
    is_rust = /^```rust/ && !/ignore/
    if (!is_rust || is_guide && file) next
    if (!file) {
        file = work "/" ++count ".md"
        print count "\t" section > (work "/index")
        printf "#[doc = include_str!(\"%s\")]\nstruct Released%d;\n", file, count
    }
    # rustdoc builds the others as one program, which is quick unless one of them fails to build.
    $0 = $0 (is_guide ? ",no_run" : "") (section in outdated ? ",standalone_crate" : "")
}

is_rust { print > file }
