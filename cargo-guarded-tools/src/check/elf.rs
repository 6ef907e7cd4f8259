//! Reads the graph from the relocations that `--emit-relocs` leaves in an ELF binary.
//!
//! Each call and each address in code or data has one, in C as in Rust, so nothing is disassembled.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use object::{
    Architecture, File, NameOrOrdinal, Object, ObjectSection, ObjectSymbol, Relocation,
    RelocationKind, RelocationTarget, SectionKind, SymbolKind,
};

use super::graph::{Graph, Id, Node, Place};

/// The shared libraries whose ways out the rules list.
const SYSTEM_LIBRARIES: &[&str] =
    &["libc.", "libm.", "libgcc_s.", "libpthread.", "libdl.", "librt.", "ld-linux"];
const WORD: u64 = 8;

struct Section<'a> {
    start: u64,
    end: u64,
    bytes: &'a [u8],
    is_code: bool,
}

/// One relocation.
struct Reference {
    at: u64,
    to: Target,
}

enum Target {
    Node(Id),
    Address(u64),
    /// An instruction reads the word at this address, which may lie inside a constant.
    Word(u64),
}

#[derive(Default)]
struct Reader<'a> {
    sections: Vec<Section<'a>>,
    nodes: Vec<Node<'a>>,
    /// By position in the symbol table.
    symbols: HashMap<usize, Id>,
    /// The node that starts at each address, and where its symbol says that it ends.
    starts: BTreeMap<u64, (Id, u64)>,
    /// Each further name of an address, with the first.
    aliases: Vec<(Id, Id)>,
}

pub fn read(bytes: &[u8]) -> Result<Graph<'_>> {
    let file = File::parse(bytes).context("it is not an ELF binary")?;
    let machine = file.architecture();
    ensure!(machine == Architecture::X86_64, "it is for {machine:?}, and not for x86-64");
    ensure!(file.symbol_table().is_some(), "it is stripped of its symbols");
    let has_relocations = |text: object::Section| text.relocations().next().is_some();
    ensure!(
        file.section_by_name(".text").is_some_and(has_relocations),
        "it has no relocations: the linker ignored `--emit-relocs`, or they were stripped"
    );

    let sections = file.sections().filter_map(|section| Section::of(&section)).collect();
    let mut reader = Reader { sections, ..Reader::default() };
    reader.add_symbols(&file)?;
    let references = reader.references(&file)?;
    Ok(reader.link(&references))
}

impl<'a> Section<'a> {
    /// Nothing, for a section that holds neither code nor the program's own data.
    fn of(section: &object::Section<'a, '_>) -> Option<Self> {
        use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text, UninitializedData};
        let (kind, start) = (section.kind(), section.address());
        let is_unwinding = matches!(section.name(), Ok(".eh_frame" | ".gcc_except_table"));
        let is_wanted =
            matches!(kind, Text | Data | ReadOnlyData | ReadOnlyString | UninitializedData);
        let (end, bytes) = (start + section.size(), section.data().ok()?);
        (is_wanted && !is_unwinding).then_some(Self { start, end, bytes, is_code: kind == Text })
    }

    fn bytes_from(&self, address: u64) -> &'a [u8] {
        self.bytes.get(address.wrapping_sub(self.start) as usize..).unwrap_or_default()
    }
}

impl<'a> Reader<'a> {
    fn section_at(&self, address: u64) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| (section.start..section.end).contains(&address))
    }

    fn place_at(&self, address: u64) -> Option<Place<'a>> {
        let section = self.section_at(address)?;
        Some(if section.is_code { Place::Code } else { Place::Data(section.bytes_from(address)) })
    }

    fn add_node(&mut self, symbol: &'a str, place: Place<'a>) -> Id {
        self.nodes.push(Node::new(symbol, place));
        self.nodes.len() - 1
    }

    fn add_symbols(&mut self, file: &File<'a>) -> Result<()> {
        let imports = imports(file)?;
        for symbol in file.symbols() {
            // Some linkers add the version, as in `open@GLIBC_2.2.5`.
            let name = symbol.name()?.split('@').next().unwrap_or_default();
            if name.is_empty()
                || matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File | SymbolKind::Tls)
            {
                continue;
            }
            let address = symbol.address();
            let node = if symbol.is_undefined() {
                self.add_node(name, imports.get(name.as_bytes()).copied().unwrap_or(Place::System))
            } else if let Some(place) = self.place_at(address) {
                let node = self.add_node(name, place);
                let end = address + symbol.size();
                let (first, known_end) = self.starts.entry(address).or_insert((node, end));
                *known_end = end.max(*known_end);
                self.aliases.extend((*first != node).then_some((node, *first)));
                node
            } else {
                continue;
            };
            self.symbols.insert(symbol.index().0, node);
        }
        Ok(())
    }

    fn references(&self, file: &File<'a>) -> Result<Vec<Reference>> {
        let mut references = Vec::new();
        for source in file.sections() {
            let Some(section) = Section::of(&source) else { continue };
            for (at, relocation) in source.relocations() {
                // In data, only a jump table is relative, and it stays within its function.
                if section.is_code || relocation.kind() == RelocationKind::Absolute {
                    let to = self.target(file, &section, at, &relocation)?;
                    references.extend(to.map(|to| Reference { at, to }));
                }
            }
        }
        references.sort_by_key(|reference| reference.at);
        Ok(references)
    }

    fn target(
        &self,
        file: &File,
        from: &Section,
        at: u64,
        relocation: &Relocation,
    ) -> Result<Option<Target>> {
        const LEA: u8 = 0x8d;
        let RelocationTarget::Symbol(index) = relocation.target() else { return Ok(None) };
        if let Some(&node) = self.symbols.get(&index.0) {
            return Ok(Some(Target::Node(node)));
        }
        let symbol = file.symbol_by_index(index)?;
        if symbol.kind() != SymbolKind::Section {
            return Ok(None);
        }
        let address = symbol.address().wrapping_add_signed(relocation.addend());
        if relocation.kind() == RelocationKind::Absolute {
            return Ok(Some(Target::Address(address)));
        }
        // x86 counts from the end of the four bytes, which follow the opcode and one more byte.
        let takes_address = from.bytes_from(at.wrapping_sub(2)).first() == Some(&LEA);
        let target = if takes_address { Target::Address } else { Target::Word };
        Ok(Some(target(address.wrapping_add(4))))
    }

    /// A constant without a symbol starts where something points, and ends where the next starts.
    fn link(mut self, references: &[Reference]) -> Graph<'a> {
        let pointers: HashSet<u64> = (references.iter().map(|reference| reference.at))
            .filter(|at| self.section_at(*at).is_some_and(|section| !section.is_code))
            .collect();
        for reference in references {
            match reference.to {
                Target::Node(_) => {}
                Target::Address(address) => self.start_at(address),
                Target::Word(at) => self.start_at(self.vtable_around(at, &pointers).unwrap_or(at)),
            }
        }
        for Reference { at, to } in references {
            let to = match *to {
                Target::Node(node) => Some(node),
                Target::Address(address) | Target::Word(address) => self.node_at(address),
            };
            if let (Some(from), Some(to)) = (self.node_at(*at), to) {
                self.nodes[from].edges.push(to);
            }
        }
        for (alias, first) in self.aliases {
            self.nodes[alias].edges = self.nodes[first].edges.clone();
        }
        Graph { nodes: self.nodes }
    }

    /// A call may read one method straight from a vtable, which must not be cut in two there.
    /// A vtable is a destructor, a size and an alignment, and then a pointer for each method.
    fn vtable_around(&self, word: u64, pointers: &HashSet<u64>) -> Option<u64> {
        let words = (0..).map_while(|back| word.checked_sub(back * WORD));
        let first_method = words.take_while(|word| pointers.contains(word)).last()?;
        let start = first_method.checked_sub(3 * WORD)?;
        let alignment = self.section_at(start)?.bytes_from(start + 2 * WORD).first_chunk()?;
        let has_header = u64::from_le_bytes(*alignment).is_power_of_two();
        (has_header && !pointers.contains(&(start + WORD))).then_some(start)
    }

    fn start_at(&mut self, address: u64) {
        let before = self.starts.range(..=address).next_back();
        let is_known = before.is_some_and(|(start, (_, end))| *start == address || address < *end);
        if !is_known && let Some(place) = self.place_at(address) {
            let node = self.add_node("", place);
            self.starts.insert(address, (node, address));
        }
    }

    fn node_at(&self, address: u64) -> Option<Id> {
        let (&start, &(node, end)) = self.starts.range(..=address).next_back()?;
        let has_no_size = start == end && start >= self.section_at(address)?.start;
        (address < end || has_no_size).then_some(node)
    }
}

fn imports<'a>(file: &File<'a>) -> Result<HashMap<&'a [u8], Place<'a>>> {
    let mut places = HashMap::new();
    for import in file.imports()? {
        let import = import?;
        let NameOrOrdinal::Name(name) = import.name() else { continue };
        // The standard library imports weakly what only a newer C library has.
        let is_system = import.is_weak()
            || SYSTEM_LIBRARIES.iter().any(|known| import.library().starts_with(known.as_bytes()));
        places.insert(name, if is_system { Place::System } else { Place::Library });
    }
    Ok(places)
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn a_file_that_is_no_binary_is_refused() {
        let error = read(b"#!/bin/sh\necho this is a script\n").err().unwrap();
        assert_eq!(error.to_string(), "it is not an ELF binary");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_binary_without_relocations_is_refused() {
        let bytes = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        assert!(read(&bytes).err().unwrap().to_string().contains("no relocations"));
    }
}
