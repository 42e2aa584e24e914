//! The earlier draws of a run, in a file: draw after draw, and within each, chain after chain.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

const NUMBER: usize = size_of::<f64>();

/// Which bytes of the file hold the draws. Those that a restart discards are left before them, since the last checkpoint may need them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub start: u64,
    pub end: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Shelf {
    file: Arc<Mutex<File>>,
    pub extent: Extent,
}

impl Shelf {
    pub(crate) fn new(file: File, extent: Extent) -> io::Result<Shelf> {
        if file.metadata()?.len() < extent.end {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the checkpoint's draws are cut short"));
        }
        Ok(Shelf { file: Arc::new(Mutex::new(file)), extent })
    }

    pub(crate) fn numbers(&self) -> usize {
        (self.extent.end - self.extent.start) as usize / NUMBER
    }

    fn at<T>(&self, byte: u64, work: impl FnOnce(&File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().expect("nothing panics while it holds the lock");
        file.seek(SeekFrom::Start(byte))?;
        work(&file)
    }

    pub(crate) fn append<'a>(&mut self, rows: impl Iterator<Item = &'a [f64]>) -> io::Result<()> {
        self.extent.end = self.at(self.extent.end, |file| {
            let mut writer = BufWriter::new(file);
            rows.into_iter().try_for_each(|row| writer.write_all(bytemuck::cast_slice(row)))?;
            writer.stream_position()
        })?;
        Ok(())
    }

    /// Gives `take` some `columns` of each of `rows`, which are `width` long.
    pub(crate) fn read(
        &self,
        rows: Range<usize>,
        width: usize,
        columns: Range<usize>,
        mut take: impl FnMut(usize, &[f64]),
    ) -> io::Result<()> {
        self.at(self.extent.start + ((rows.start * width + columns.start) * NUMBER) as u64, |file| {
            let (mut reader, mut numbers) = (BufReader::new(file), vec![0.0; columns.len()]);
            rows.into_iter().try_for_each(|row| {
                reader.read_exact(bytemuck::cast_slice_mut(&mut numbers))?;
                take(row, &numbers);
                reader.seek_relative(((width - columns.len()) * NUMBER) as i64)
            })
        })
    }
}
