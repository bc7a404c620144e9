//! `gimli-addr2line FILE [-C]` answers as `addr2line -a -f -i [-C] -e FILE` does.
//! It is gimli at its best: sections stay in the mapped file, and output is buffered.

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use addr2line::object::{self, Object, ObjectSection};
use std::error::Error;
use std::io::{BufRead, BufWriter, Write};

type Slice<'a> = EndianSlice<'a, LittleEndian>;

fn section<'a>(file: &object::File<'a>, id: SectionId) -> object::Result<Slice<'a>> {
    // Look-ups never read these, so inflating them would only slow the peer down.
    let unused = [SectionId::DebugLoc, SectionId::DebugLocLists].contains(&id);
    let data: &[u8] = match file.section_by_name(id.name()) {
        Some(found) if !unused => &**Box::leak(Box::new(found.uncompressed_data()?)),
        _ => &[],
    };
    Ok(Slice::new(data, LittleEndian))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: gimli-addr2line FILE [-C]")?;
    let demangle = std::env::args().any(|argument| argument == "-C");
    let map = Box::leak(Box::new(unsafe { memmap2::Mmap::map(&std::fs::File::open(path)?)? }));
    let file = object::File::parse(&map[..])?;
    let context = addr2line::Context::from_dwarf(Dwarf::load(|id| section(&file, id))?)?;

    let mut out = BufWriter::new(std::io::stdout().lock());
    for line in std::io::stdin().lock().lines() {
        let address = u64::from_str_radix(line?.trim_start_matches("0x"), 16)?;
        writeln!(out, "{:#018x}", address)?;
        let mut frames = context.find_frames(address)?;
        while let Some(frame) = frames.next()? {
            let name = match &frame.function {
                Some(function) if demangle => function.demangle()?,
                Some(function) => function.raw_name()?,
                None => "??".into(),
            };
            let (file, line) = frame.location.map_or((None, None), |at| (at.file, at.line));
            writeln!(out, "{}\n{}:{}", name, file.unwrap_or("??"), line.unwrap_or(0))?;
        }
    }
    out.flush()?;
    std::mem::forget(context);
    Ok(())
}
