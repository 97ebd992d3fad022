//! Undoes `Content-Encoding`. It takes the framing that browsers take, but unlike them never a stream that is cut.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;
use flate2::{Decompress, FlushDecompress, Status};

use crate::budget::checkpoint;

const STEP: usize = 1 << 20;
/// Servers and proxies seldom apply more than one.
const MAX_LAYERS: usize = 4;

/// `None` if the result has more than `limit` bytes. `encodings` are in the header's order.
pub fn decode(body: &[u8], encodings: &str, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut decoded: Option<Vec<u8>> = None;
    for encoding in encodings.rsplit(',').take(MAX_LAYERS) {
        let input = decoded.as_deref().unwrap_or(body);
        let output = match &*encoding.trim().to_lowercase() {
            "gzip" | "x-gzip" => read(Inflater::new(after_gzip_header(input)?, false), limit)?,
            // Some servers leave out the zlib header.
            "deflate" => {
                read(Inflater::new(input, true), limit).or_else(|_| read(Inflater::new(input, false), limit))?
            }
            "br" => read(brotli_decompressor::Decompressor::new(input, 1 << 16), limit)?,
            "zstd" => read(zstd::Decoder::with_buffer(input)?, limit)?,
            _ => continue,
        };
        if output.len() > limit {
            return Ok(None);
        }
        decoded = Some(output);
    }
    Ok(Some(decoded.unwrap_or_else(|| body.to_vec())).filter(|bytes| bytes.len() <= limit))
}

/// Stops once it is past `limit`.
fn read(mut decoder: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut output = Vec::new();
    while output.len() <= limit && decoder.by_ref().take(STEP as u64).read_to_end(&mut output)? > 0 {
        checkpoint();
    }
    Ok(output)
}

/// The deflate stream says where it ends, so the trailer after it is not needed, and is often missing or followed by junk.
fn after_gzip_header(input: &[u8]) -> io::Result<&[u8]> {
    let decoder = GzDecoder::new(input);
    decoder.header().ok_or(io::Error::other("it is not gzip, as it claims"))?;
    Ok(decoder.into_inner())
}

struct Inflater<'a> {
    input: &'a [u8],
    state: Decompress,
    has_ended: bool,
}

impl<'a> Inflater<'a> {
    fn new(input: &'a [u8], has_zlib_header: bool) -> Self {
        Self { input, state: Decompress::new(has_zlib_header), has_ended: false }
    }
}

impl Read for Inflater<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || buffer.is_empty() {
            return Ok(0);
        }
        let (taken, before) = (self.state.total_in() as usize, self.state.total_out());
        self.has_ended =
            self.state.decompress(&self.input[taken..], buffer, FlushDecompress::None)? == Status::StreamEnd;
        match (self.state.total_out() - before) as usize {
            0 if !self.has_ended => Err(io::Error::other("its compressed data ends too early")),
            written => Ok(written),
        }
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

    use super::*;

    #[test]
    fn lax_framing_is_taken_and_a_cut_stream_is_not() {
        let text: Vec<u8> = (0..20_000).flat_map(|number| format!("{number} ").into_bytes()).collect();
        let all = |encoder: &mut dyn Read| read(encoder, usize::MAX).unwrap();
        let gzip = all(&mut GzEncoder::new(&*text, Compression::fast()));
        let whole = [
            ("gzip", gzip.clone()),
            ("X-GZIP", gzip.clone()),
            ("gzip", gzip[..gzip.len() - 8].to_vec()),
            ("gzip", [&gzip[..], b"\n\n<!-- cached -->"].concat()),
            ("deflate", all(&mut ZlibEncoder::new(&*text, Compression::fast()))),
            ("deflate", all(&mut DeflateEncoder::new(&*text, Compression::fast()))),
            ("gzip, zstd", zstd::encode_all(&*gzip, 1).unwrap()),
        ];
        for (encoding, body) in whole {
            assert_eq!(decode(&body, encoding, text.len()).unwrap().as_ref(), Some(&text), "{encoding}");
            assert_eq!(decode(&body, encoding, text.len() - 1).unwrap(), None, "{encoding}");
            assert!(decode(&body[..body.len() / 2], encoding, text.len()).is_err(), "{encoding}");
        }
        assert_eq!(decode(&text, "none", text.len()).unwrap(), Some(text));
    }
}
