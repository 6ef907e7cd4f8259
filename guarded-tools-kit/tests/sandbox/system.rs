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
        "group\nhosts\npasswd\n"
    );
}
