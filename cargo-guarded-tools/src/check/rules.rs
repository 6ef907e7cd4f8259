//! Which functions are a way out of the program, and which are harmless wherever they lead.
//!
//! Each entry is a pattern for [`Name::is_under`].

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::name::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Files,
    Network,
    Process,
    Environment,
}

pub type Kinds = BTreeSet<Kind>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// The walk ends here with a finding.
    Reaches(Kind),
    /// What this function does is not held against its caller, but what the caller gives it is.
    Harmless,
    /// This function may read its own settings from the environment. The rest of it is walked.
    ReadsSettings,
}

/// The C library's calls that open or change a file. `read` and `write` serve pipes and the
/// terminal too, so the types that use them on a file stand in for them.
const FILES: &str = "
    open open64 openat openat64 __open_2 __open64_2 __openat_2 __openat64_2 creat creat64
    fopen fopen64 freopen freopen64 opendir fdopendir readdir readdir64 scandir scandir64 glob glob64
    stat stat64 lstat lstat64 fstatat fstatat64 statx __xstat __xstat64 __lxstat __lxstat64
    statfs statfs64 statvfs statvfs64 access faccessat readlink readlinkat realpath __realpath_chk
    unlink unlinkat remove rename renameat renameat2 mkdir mkdirat rmdir mkfifo mknod mknodat
    link linkat symlink symlinkat chmod fchmod fchmodat chown fchown lchown fchownat
    truncate truncate64 ftruncate ftruncate64 utime utimes utimensat futimens fsync fdatasync
    mkstemp mkstemp64 mkostemp mkostemp64 mkdtemp tmpfile tmpfile64 shm_open shm_unlink
    getxattr lgetxattr setxattr lsetxattr removexattr inotify_add_watch mount umount umount2 chroot dlopen
    std::fs::File::read* std::fs::File::write* std::fs::File::seek* std::fs::File::lock*
    rustix::backend::fs::syscalls
    sqlite3_open* sqlite3_prepare* sqlite3_step sqlite3_exec sqlite3_backup_step sqlite3_blob_*";

const NETWORK: &str = "
    socket connect bind listen accept accept4 send sendto sendmsg sendmmsg
    recv recvfrom recvmsg recvmmsg __recv_chk __recvfrom_chk
    getaddrinfo getnameinfo gethostbyname* gethostbyaddr* res_query
    std::net::tcp::TcpStream::read* std::net::tcp::TcpStream::write*
    std::os::unix::net::stream::UnixStream::read* std::os::unix::net::stream::UnixStream::write*
    rustix::backend::net::syscalls
    PQconnect* PQexec* PQsend* mysql_real_* mysql_query mysql_stmt_execute curl_easy_perform curl_multi_perform";

/// Starting a child also opens pipes and reads `PATH`, so the walk ends before it sees that.
const PROCESS: &str = "
    fork vfork execl execle execlp execv execve execveat execvp execvpe fexecve
    posix_spawn posix_spawnp system popen kill killpg ptrace
    std::process::Command::spawn std::process::Command::output std::process::Command::status
    std::process::Command::exec std::process::exit
    std::process::Child::kill std::process::Child::wait* std::process::Child::try_wait
    std::process::ChildStdin::write* tokio::process::Command::spawn* tokio::process::Child::wait*
    tokio::process::ChildStdin::poll_write* tokio::process::ChildStdout::poll_read
    tokio::process::ChildStderr::poll_read
    rustix::backend::process::syscalls::kill*";

const ENVIRONMENT: &str = "
    getenv secure_getenv setenv putenv unsetenv clearenv environ __environ getcwd chdir fchdir
    std::env::var std::env::var_os std::env::vars* std::env::args* std::env::home_dir
    rustix::backend::process::syscalls::getcwd rustix::backend::process::syscalls::chdir";

const HARMLESS: &[&str] = &[
    // A panic prints a backtrace, for which it reads a variable and the binary.
    "core::panicking std::panicking::begin_panic* std::panicking::panic_with_hook
     std::panicking::rust_panic* std::panicking::resume_unwind std::panicking::default_hook
     std::backtrace std::backtrace_rs backtrace std::process::abort",
    // The allocator is the program's choice. `__rustc` holds the calls to it.
    "__rustc std::alloc alloc::alloc::handle_alloc_error",
    // Random numbers fall back on `/dev/urandom`, and a thread pool counts the processors.
    "getrandom std::sys::random std::thread::available_parallelism
     std::thread::functions::available_parallelism num_cpus",
    // The local time zone is a variable and some files.
    "chrono::offset::local iana_time_zone num_threads jiff::tz::system jiff::tz::db::db
     jiff::tz::db::TimeZoneDatabase::get jiff::tz::db::TimeZoneDatabase::available",
    // A runtime wakes its threads through descriptors of its own.
    "mio::waker tokio::runtime::driver tokio::runtime::signal tokio::runtime::process",
    // SQLite's other calls only handle values, but each can lead to its start-up code.
    "sqlite3_*",
];

/// These read the size of a stack or of a pool from the environment.
const READS_SETTINGS: &str = "std::thread tokio::loom tokio::runtime::builder rayon_core";

/// Every pattern with its rule. The first that fits a function counts.
pub struct Rules(Vec<(&'static str, Rule)>);

impl Rules {
    pub fn new() -> Self {
        let reaching = Kind::ALL.map(|kind| (kind.patterns(), Rule::Reaches(kind)));
        let harmless = HARMLESS.iter().map(|patterns| (*patterns, Rule::Harmless));
        let lists =
            reaching.into_iter().chain(harmless).chain([(READS_SETTINGS, Rule::ReadsSettings)]);
        let rules =
            lists.flat_map(|(list, rule)| list.split_whitespace().map(move |it| (it, rule)));
        Self(rules.collect())
    }

    pub fn of(&self, name: &Name) -> Option<Rule> {
        // A crate or a module called `link` is not the C function.
        let is_rust = name.path.contains("::");
        let applies = |(pattern, rule): &&(&str, Rule)| {
            name.is_under(pattern)
                && (!matches!(rule, Rule::Reaches(_)) || pattern.contains("::") == is_rust)
        };
        self.0.iter().find(applies).map(|(_, rule)| *rule)
    }
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Files, Self::Network, Self::Process, Self::Environment];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Network => "network",
            Self::Process => "process",
            Self::Environment => "environment",
        }
    }

    fn patterns(self) -> &'static str {
        match self {
            Self::Files => FILES,
            Self::Network => NETWORK,
            Self::Process => PROCESS,
            Self::Environment => ENVIRONMENT,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The kinds as `ambient = "…"` lists them.
pub fn listed(kinds: &Kinds) -> String {
    kinds.iter().map(|kind| kind.as_str()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(name: &str) -> Option<Rule> {
        Rules::new().of(&Name::written(name))
    }

    #[test]
    fn a_crate_may_share_its_name_with_a_c_function() {
        assert_eq!(rule("glob"), Some(Rule::Reaches(Kind::Files)));
        assert_eq!(rule("glob::Pattern::matches"), None);
    }

    #[test]
    fn a_childs_pipe_is_no_file() {
        let write =
            "<tokio::process::ChildStdin as tokio::io::async_write::AsyncWrite>::poll_write";
        assert_eq!(rule(write), Some(Rule::Reaches(Kind::Process)));
    }

    #[test]
    fn the_way_into_a_thread_or_a_catch_is_not_cut() {
        assert_eq!(rule("std::panicking::catch_unwind::do_call<app::F>"), None);
        assert_eq!(rule("std::sys::backtrace::__rust_begin_short_backtrace<app::F>"), None);
        assert_eq!(rule("<std::thread::local::LocalKey<u8>>::with"), Some(Rule::ReadsSettings));
    }
}
