//! Unpacking a tile layer, never to more than the size that it declares.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::element::{Element, Fault};
use crate::map::MAX_SIDE;
use crate::map::formats::limits::MAX_TILES;

/// A rectangle of a layer's tiles. A finite map's layer is one chunk.
pub(in crate::map::formats::tiled) struct Chunk {
    pub x: i32,
    pub y: i32,
    /// At least 1.
    pub width: usize,
    /// Tile ids with their flip bits, row by row; 0 where there is no tile.
    pub gids: Vec<u32>,
}

/// Takes the tiles out of a `<layer>`. `total` counts those of all layers.
pub(super) fn unpack(layer: &mut Element<'_>, total: &mut u64) -> Result<Vec<Chunk>, Fault> {
    let Some(index) = layer.children.iter().position(|child| child.name == "data") else {
        return Ok(Vec::new());
    };
    let mut data = layer.children.remove(index);
    let encoding = data.take("encoding").unwrap_or_default().to_lowercase();
    let compression = data.take("compression").unwrap_or_default().to_lowercase();
    let mut chunk = |size: &Element<'_>, (x, y), holder: &mut Element<'_>| {
        let (width, height) = (size.whole::<u32>("width")?, size.whole::<u32>("height")?);
        if width.max(height) > MAX_SIDE {
            let limit = format!("the limit is {MAX_SIDE} x {MAX_SIDE}");
            return Err(layer.fault(format!("it is {width} x {height} tiles, and {limit}")));
        }
        let count = width as usize * height as usize;
        *total += count as u64;
        if *total > MAX_TILES {
            return Err(layer.fault(format!("the layers hold over {MAX_TILES} tiles in all")));
        }
        let at = holder.at;
        let gids = decode(holder, &encoding, &compression, count)
            .map_err(|cause| Fault { at, ..layer.fault(cause) })?;
        if gids.len() != count {
            let held = if gids.len() > count { "more".into() } else { gids.len().to_string() };
            let message = format!("{width} x {height} is {count} tiles, but its data holds {held}");
            return Err(Fault { at, ..layer.fault(message) });
        }
        Ok(Chunk { x, y, width: width.max(1) as usize, gids })
    };
    if !data.gids.is_empty() || !data.text.trim().is_empty() {
        return Ok(vec![chunk(layer, (0, 0), &mut data)?]);
    }
    let pieces = data.children.iter_mut().filter(|child| child.name == "chunk");
    pieces
        .map(|piece| {
            let size = Element {
                attributes: piece.attributes.clone(),
                at: piece.at,
                ..Element::new("chunk")
            };
            chunk(&size, (size.whole("x")?, size.whole("y")?), piece)
        })
        .collect()
}

/// At most one tile more than `count`, which is enough to tell that there are too many.
fn decode(
    holder: &mut Element<'_>,
    encoding: &str,
    compression: &str,
    count: usize,
) -> Result<Vec<u32>, String> {
    if !holder.gids.is_empty() {
        return Ok(std::mem::take(&mut holder.gids));
    }
    match encoding {
        "csv" => csv(&holder.text, count),
        "base64" => {
            let text: String = holder.text.split_ascii_whitespace().collect();
            let packed =
                STANDARD.decode(text).map_err(|error| format!("bad base64 data: {error}"))?;
            let bytes = inflate(packed, compression, 4 * (count + 1))
                .map_err(|error| format!("cannot unpack its {compression} data: {error}"))?;
            Ok(bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
        }
        _ => Err(format!("its encoding is {encoding:?}, not csv or base64")),
    }
}

fn csv(text: &str, count: usize) -> Result<Vec<u32>, String> {
    let mut gids = Vec::with_capacity(count.min(text.len()));
    let fields = text.trim_end().trim_end_matches(',').as_bytes().split(|&byte| byte == b',');
    for field in fields.take(count + 1).map(<[u8]>::trim_ascii) {
        // By bytes, since this loop is most of the time that loading takes.
        let gid = field.iter().try_fold(0u32, |gid, &byte| {
            gid.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?)
        });
        gids.push(gid.filter(|_| !field.is_empty()).ok_or_else(|| {
            let field = String::from_utf8_lossy(&field[..field.len().min(20)]);
            format!("tile {} of its data is {field:?}, not a tile id", gids.len() + 1)
        })?);
    }
    Ok(gids)
}

fn inflate(packed: Vec<u8>, compression: &str, most: usize) -> io::Result<Vec<u8>> {
    let decoder: Box<dyn Read> = match compression {
        "" => return Ok(packed),
        "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::bufread::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(zstd::Decoder::with_buffer(&packed[..])?),
        _ => return Err(io::Error::other("only zlib, gzip and zstd are known")),
    };
    let mut bytes = Vec::with_capacity(most);
    decoder.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
