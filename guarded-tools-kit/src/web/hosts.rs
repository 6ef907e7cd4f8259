//! Which hosts a client may reach. Nothing here does I/O.

use std::fmt;
use std::io::{self, ErrorKind};
use std::net::IpAddr;

use url::{Host, Url};

use super::address::is_public;
use crate::error::{Result, refuse};

const PRIVATE: &str = "is not a public address, and only public ones can be fetched";

#[derive(Clone, Debug, Default)]
pub(super) struct Hosts {
    any_public: bool,
    listed: Vec<Pattern>,
}

#[derive(Clone, Debug)]
struct Pattern {
    host: Host,
    is_wildcard: bool,
    /// Without one, the scheme's own.
    port: Option<u16>,
    may_be_private: bool,
}

impl Hosts {
    pub fn any_public() -> Self {
        Self { any_public: true, listed: Vec::new() }
    }

    pub fn add(&mut self, text: &str, may_be_private: bool) -> io::Result<()> {
        let pattern = Pattern::parse(text.trim(), may_be_private).map_err(|why| {
            io::Error::new(
                ErrorKind::InvalidInput,
                format!("cannot allow the host {text:?}: {why}"),
            )
        })?;
        self.listed.push(pattern);
        Ok(())
    }

    /// Judges what can be judged before the name is resolved, which already tells its owner.
    pub fn admit(&self, url: &Url) -> Result<()> {
        if !self.any_public && !self.lists(url) {
            let (host, listed) = (url.authority(), self.listed.iter().map(Pattern::to_string));
            return match Vec::from_iter(listed).join(", ").as_str() {
                "" => {
                    refuse(format_args!("`{host}` is not allowed, and neither is any other host"))
                }
                all => {
                    refuse(format_args!("`{host}` is not allowed. The allowed hosts are: {all}"))
                }
            };
        }
        self.admit_addresses(url, url.host().and_then(|host| literal(&host)).as_slice())
    }

    /// One private address among public ones refuses them all.
    pub fn admit_addresses(&self, url: &Url, addresses: &[IpAddr]) -> Result<()> {
        let may_be_private = self.listed.iter().any(|it| it.may_be_private && it.matches(url));
        if may_be_private || addresses.iter().copied().all(is_public) {
            return Ok(());
        }
        refuse(format_args!("`{}` {PRIVATE}", url.authority()))
    }

    /// A human may have approved `asked`, and knew of no other host.
    pub fn admit_redirect(&self, asked: &Url, next: &Url) -> Result<()> {
        self.admit(next)?;
        if next.host() == asked.host() || self.lists(next) {
            return Ok(());
        }
        refuse("that is another host. To go there, fetch that URL")
    }

    fn lists(&self, url: &Url) -> bool {
        self.listed.iter().any(|pattern| pattern.matches(url))
    }
}

pub(super) fn literal<S>(host: &Host<S>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}

impl Pattern {
    fn parse(text: &str, may_be_private: bool) -> Result<Self, &'static str> {
        const FORM: &str = "write it as example.com, *.example.com or example.com:8443";
        let (text, is_wildcard) =
            text.strip_prefix("*.").map_or((text, false), |rest| (rest, true));
        let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((name, port)) => (name, Some(port.parse().or(Err(FORM))?)),
            None => (text, None),
        };
        let host = Host::parse(name.strip_suffix('.').unwrap_or(name)).or(Err(FORM))?;
        let is_label = |label: &str| {
            !label.is_empty()
                && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let (is_well_formed, is_private) = match &host {
            Host::Domain(name) => (name.split('.').all(is_label), name == "localhost"),
            address => (!is_wildcard, !literal(address).is_some_and(is_public)),
        };
        match (is_well_formed, may_be_private) {
            (false, _) => Err(FORM),
            (_, false) if is_private => Err("it is not public, so give it to `allow_private`"),
            (_, true) if is_wildcard => Err("a private host needs its whole name"),
            _ => Ok(Self { host, is_wildcard, port, may_be_private }),
        }
    }

    fn matches(&self, url: &Url) -> bool {
        let port = if self.port.is_some() { url.port_or_known_default() } else { url.port() };
        let is_host = match (&self.host, url.domain()) {
            (Host::Domain(parent), Some(name)) if self.is_wildcard => {
                name.strip_suffix(parent).is_some_and(|start| start.ends_with('.'))
            }
            (host, _) => url.host().is_some_and(|it| *host == it),
        };
        is_host && port == self.port
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_wildcard { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[cfg(test)]
mod tests {
    use super::Hosts;
    use crate::web::location::parse;

    fn list(patterns: &[&str]) -> Hosts {
        let mut hosts = Hosts::default();
        patterns.iter().for_each(|pattern| hosts.add(pattern, false).unwrap());
        hosts
    }

    fn assert_all(hosts: &Hosts, urls: &str, expected: bool) {
        for url in urls.split_whitespace() {
            assert_eq!(hosts.admit(&parse(url).unwrap()).is_ok(), expected, "{url}");
        }
    }

    #[test]
    fn a_name_matches_in_each_spelling_and_no_other_name_does() {
        let hosts = list(&["Docs.Example.", "*.wiki.example", "bücher.example:8443"]);
        assert_all(&hosts, "docs.example http://DOCS.example./a a.b.wiki.example", true);
        assert_all(&hosts, "xn--bcher-kva.example:8443 BÜCHER.example:8443", true);
        assert_all(&hosts, "evildocs.example a.docs.example docs.example.evil.example", false);
        assert_all(&hosts, "wiki.example evilwiki.example dοcs.example", false);
        assert_all(&hosts, "docs.example:22 bücher.example", false);
    }

    #[test]
    fn an_empty_list_allows_nothing() {
        assert_all(&list(&[]), "example.com 1.1.1.1", false);
    }

    #[test]
    fn a_private_address_is_refused_in_each_spelling() {
        let hosts = Hosts::any_public();
        assert_all(&hosts, "127.0.0.1 127.1 0177.0.0.1 0x7f.0.0.1 0x7f000001 2130706433", false);
        assert_all(&hosts, "127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 0 [::1] [::ffff:7f00:1]", false);
        assert_all(&hosts, "1.1.1.1 example.com:8443", true);
    }

    #[test]
    fn each_range_is_judged_alike_in_every_notation() {
        let private = "0.0.0.1 10.0.0.1 100.64.0.1 127.0.0.1 169.254.0.1 172.16.0.1 192.168.0.1 \
            198.18.0.1 224.0.0.1 255.255.255.255";
        for (address, expected) in
            private.split(' ').map(|it| (it, false)).chain([("1.1.1.1", true)])
        {
            let number = u32::from(address.parse::<std::net::Ipv4Addr>().unwrap());
            let (first, rest, high, low) =
                (number >> 24, number & 0xff_ffff, number >> 16, number & 0xffff);
            let spellings = format!(
                "{address} {number} {number:#x} 0{number:o} {first}.{rest} {first:#x}.0{rest:o} \
                 [::ffff:{address}] [64:ff9b::{address}] [2002:{high:x}:{low:x}::1]"
            );
            assert_all(&Hosts::any_public(), &spellings, expected);
        }
    }

    #[test]
    fn each_address_of_a_name_must_be_public() {
        let [public, private] = ["1.1.1.1", "10.0.0.1"].map(|address| address.parse().unwrap());
        let (hosts, url) = (list(&["example.com"]), parse("example.com").unwrap());
        assert!(hosts.admit_addresses(&url, &[public]).is_ok());
        assert!(hosts.admit_addresses(&url, &[public, private]).is_err());
    }

    #[test]
    fn a_redirect_stays_on_the_host_or_on_the_list() {
        let follows = |hosts: Hosts, next| {
            hosts.admit_redirect(&parse("http://a.example").unwrap(), &parse(next).unwrap()).is_ok()
        };
        assert!(follows(Hosts::any_public(), "https://a.example/b"));
        assert!(!follows(Hosts::any_public(), "www.a.example"));
        assert!(follows(list(&["a.example", "b.example"]), "b.example"));
        assert!(!follows(list(&["a.example"]), "a.example:8443"));
    }

    #[test]
    fn a_pattern_that_could_never_match_is_an_error() {
        let patterns =
            ["", "*", ".example.com", "a.*.com", "https://a.com", "a.com/b", "a.com,b.com"];
        for pattern in patterns.into_iter().chain(["*.1.1.1.1", "a.com:x", "localhost", "10.0.0.1"])
        {
            assert!(Hosts::default().add(pattern, false).is_err(), "{pattern}");
        }
        assert!(Hosts::default().add("*.corp", true).is_err());
        assert!(Hosts::default().add("[::1]:8080", true).is_ok());
    }
}
