use cargo_metadata::MetadataCommand;

use crate::{check_here, root};

#[test]
fn every_example_keeps_to_its_declarations() {
    let metadata = MetadataCommand::new().current_dir(root()).no_deps().exec().unwrap();
    let targets = metadata
        .packages
        .iter()
        .filter(|it| it.name == "guarded-tools-examples")
        .flat_map(|it| &it.targets);
    let examples: Vec<_> = targets.filter(|target| target.is_example()).collect();
    assert!(examples.len() >= 9);
    check_here(&["--examples"]).ended_with(0).says("0 errors, 0 warnings.");
    // By itself, an example without tools would end with status 2.
    for example in examples {
        let output = check_here(&["--example", &example.name]);
        println!("== {}\n{}", example.name, output.stdout);
        output.ended_with(0);
    }
}
