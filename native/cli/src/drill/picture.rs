//! The view's part of a screenshot, and how two of them compare.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Cursor};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use png::{ColorType, Decoder, Encoder, Transformations};
use serde::Deserialize;

/// Two pictures are the same when at most this share of their pixels differs.
const SAME_PICTURE: f64 = 0.001;
/// A pixel differs when one of its channels does by more than this, of 255.
const CHANNEL_TOLERANCE: u8 = 12;

type Pixel = [u8; 3];

/// Lengths are shares of the screenshot's width, which spares the page from knowing its scale.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    covering_images: u32,
}

/// The default is the picture of a page with no canvas.
#[derive(Clone, Default)]
pub struct Picture {
    width: usize,
    pixels: Vec<Pixel>,
    /// Images that lie over most of the view. A poster is one.
    pub covering_images: u32,
}

impl Picture {
    pub fn crop(png: &[u8], area: &Area) -> Result<Self> {
        let mut decoder = Decoder::new(Cursor::new(png));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().context("it is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        let channels = frame.color_type.samples();
        ensure!(channels >= 3, "it has no colour");
        let [x, y, width, height] =
            [area.x, area.y, area.width, area.height].map(|share| (share * f64::from(frame.width)).round() as usize);
        let pixels = (bytes.chunks_exact(frame.line_size).skip(y).take(height))
            .flat_map(|row| row.chunks_exact(channels).skip(x).take(width))
            .map(|pixel| [pixel[0], pixel[1], pixel[2]])
            .collect();
        let width = width.min((frame.width as usize).saturating_sub(x));
        Ok(Self { width, pixels, covering_images: area.covering_images })
    }

    /// The share of pixels that differ. Pictures of unlike size give 1.
    pub fn difference(&self, other: &Self) -> f64 {
        if (self.width, self.pixels.len()) != (other.width, other.pixels.len()) {
            return 1.0;
        }
        self.share_unlike(other.pixels.iter())
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.difference(other) <= SAME_PICTURE
    }

    /// Two blank pictures match each other, and prove nothing.
    pub fn is_blank(&self) -> bool {
        let mut counts = HashMap::new();
        // A prime, so that the samples do not line up in columns.
        for pixel in self.pixels.iter().step_by(101) {
            *counts.entry(pixel).or_insert(0) += 1;
        }
        let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
        commonest.is_none_or(|(pixel, _)| self.share_unlike(std::iter::repeat(pixel)) <= SAME_PICTURE)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let height = self.pixels.len().checked_div(self.width).context("the page shows no canvas")?;
        let mut encoder = Encoder::new(BufWriter::new(File::create(path)?), self.width as u32, height as u32);
        encoder.set_color(ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }

    fn share_unlike<'a>(&self, others: impl Iterator<Item = &'a Pixel>) -> f64 {
        let differs = |(a, b): &(&Pixel, &Pixel)| a != b && (0..3).any(|at| a[at].abs_diff(b[at]) > CHANNEL_TOLERANCE);
        self.pixels.iter().zip(others).filter(differs).count() as f64 / self.pixels.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A white screenshot of 200 by 100 pixels, with a grey run at the start of row 60 of its right half.
    fn screenshot(run: usize, grey: u8) -> Vec<u8> {
        let mut picture = Picture { width: 200, pixels: vec![[255; 3]; 20_000], covering_images: 0 };
        picture.pixels[60 * 200 + 100..][..run].fill([grey; 3]);
        let file = tempfile::NamedTempFile::new().unwrap();
        picture.save(file.path()).unwrap();
        std::fs::read(file.path()).unwrap()
    }

    fn half(png: &[u8], x: f64) -> Picture {
        Picture::crop(png, &Area { x, y: 0.0, width: 0.5, height: 0.5, covering_images: 0 }).unwrap()
    }

    #[test]
    fn compares_only_the_view_and_allows_a_little_noise() {
        let white = half(&screenshot(0, 0), 0.5);
        let is_same = |run, grey, x| half(&screenshot(run, grey), x).is_same(&white);
        assert!(is_same(10, 0, 0.5) && !is_same(11, 0, 0.5));
        assert!(is_same(99, 243, 0.5) && !is_same(99, 242, 0.5));
        assert!(is_same(99, 0, 0.0));
        assert!(!is_same(0, 0, 0.75), "a view that is cut off has another size");
    }

    #[test]
    fn knows_a_blank_picture() {
        assert!(half(&screenshot(10, 0), 0.5).is_blank() && Picture::default().is_blank());
        assert!(!half(&screenshot(11, 0), 0.5).is_blank());
    }
}
