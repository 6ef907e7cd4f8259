//! The system calls that namespaces do not confine.
//!
//! A Unix socket is reached by its path, even on a read-only mount. A vsock reaches the hypervisor
//! from any network namespace, io_uring opens sockets by itself, and a keyring is inherited.

struct Calls {
    architecture: u32,
    socket: u32,
    socketpair: u32,
    /// `add_key`, which `request_key` and `keyctl` follow.
    add_key: u32,
}

const IO_URING_SETUP: u32 = 425;
/// Calls from here on are those of the x32 ABI.
const X32: u32 = 0x4000_0000;

// Offsets in `struct seccomp_data`, on a little-endian machine.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const SECOND_ARGUMENT: u32 = 24;

const AF_INET: u32 = 2;
const AF_INET6: u32 = 10;
const AF_NETLINK: u32 = 16;
const SOCK_STREAM: u32 = 1;
const SOCK_SEQPACKET: u32 = 5;

const ALLOW: u32 = 0x7fff_0000;
const EPERM: u32 = 0x0005_0001;

/// A `struct sock_filter`: the operation, how far to jump if true and if false, and the operand.
type Instruction = (u16, u8, u8, u32);

/// The filter in classic BPF, or `None` on a processor whose numbers are not known here.
pub(super) fn filter() -> Option<Vec<u8>> {
    let generic = |architecture| Calls { architecture, socket: 198, socketpair: 199, add_key: 217 };
    let calls = match std::env::consts::ARCH {
        "x86_64" => Calls { architecture: 0xc000_003e, socket: 41, socketpair: 53, add_key: 248 },
        "aarch64" => generic(0xc000_00b7),
        "riscv64" => generic(0xc000_00f3),
        _ => return None,
    };
    let load = |offset| vec![(0x20, 0, 0, offset)];
    let give = |verdict| vec![(0x06, 0, 0, verdict)];
    let when =
        |value, then: Vec<Instruction>| [vec![(0x15, 0, then.len() as u8, value)], then].concat();
    let only = |values: &[u32]| {
        let allowed = values.iter().flat_map(|value| when(*value, give(ALLOW)));
        allowed.chain(give(EPERM)).collect::<Vec<_>>()
    };
    let without_flags = vec![(0x54, 0, 0, 0xf)];

    let native = [
        load(NUMBER),
        [vec![(0x35, 0, 1, X32)], give(EPERM)].concat(),
        when(IO_URING_SETUP, give(EPERM)),
        (0..3).flat_map(|next| when(calls.add_key + next, give(EPERM))).collect(),
        when(calls.socket, [load(FIRST_ARGUMENT), only(&[AF_INET, AF_INET6, AF_NETLINK])].concat()),
        // One of a pair of datagram sockets can still send to any path.
        when(
            calls.socketpair,
            [load(SECOND_ARGUMENT), without_flags, only(&[SOCK_STREAM, SOCK_SEQPACKET])].concat(),
        ),
        give(ALLOW),
    ];
    let program = [load(ARCHITECTURE), when(calls.architecture, native.concat()), give(EPERM)];
    let bytes = |(code, yes, no, operand): Instruction| {
        [&code.to_ne_bytes()[..], &[yes, no], &operand.to_ne_bytes()].concat()
    };
    Some(program.concat().into_iter().flat_map(bytes).collect())
}
