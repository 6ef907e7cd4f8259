use guarded_tools_kit::sandbox::Sandbox;

use crate::project::Project;
use crate::succeeds;

#[test]
fn the_user_is_made_up_and_owns_the_draft() {
    let project = Project::with(&[("a", "")]);
    let sandbox = Sandbox::new(&project.draft()).unwrap();
    assert_eq!(
        succeeds(&sandbox, "whoami; id -gn; stat -c %U:%G a; echo ~sandbox"),
        "sandbox\nsandbox\nsandbox:sandbox\n/tmp\n"
    );
    assert_eq!(
        succeeds(&sandbox, "cut -d: -f1 /etc/passwd /etc/group"),
        "sandbox\nnobody\nsandbox\nnogroup\n"
    );
    assert_eq!(
        succeeds(&sandbox, "ls /etc | grep -Ev '^(alternatives|ld.so.cache)$'"),
        "group\nhosts\npasswd\nsandbox\n"
    );
}

#[test]
fn a_listed_file_takes_the_place_of_a_made_up_one() {
    let project = Project::with(&[]);
    let sandbox = Sandbox::builder(&project.draft()).read_only("/etc/group").build().unwrap();
    assert_eq!(
        succeeds(&sandbox, "cat /etc/group"),
        std::fs::read_to_string("/etc/group").unwrap()
    );
}
