//! A fax or a copier makes dots of a grey band, and neither engine reads print among dots.

use raster::image::{GrayImage, imageops};

use crate::rect::Rect;
use crate::{components, pixels};

/// Dots go from white to black or back this often in the height of a letter, both across and down.
const EDGES: f32 = 2.75;
/// A band is at least this many letters long.
const SHORTEST: usize = 4;
/// Where it has no print, the ninths of a letter's square differ by fewer grey levels. In Chinese, which has as
/// many edges, they differ by more.
const EVEN: u8 = 35;

/// Blurs the dotted areas back to grey, and says whether there were any.
pub fn melt(page: &mut GrayImage, letter: i32) -> bool {
    let (across, down) = (page.width() / letter as u32, page.height() / letter as u32);
    let square = |x: i32, y: i32| Rect { left: x, top: y, right: x + 1, bottom: y + 1 }.times(letter);
    let areas = components::find(across as usize, down as usize, SHORTEST, |y, row| {
        row.iter_mut().zip(0..).for_each(|(mark, x)| *mark = is_dotted(page, square(x, y as i32)));
    });
    let mut is_melted = false;
    for area in areas {
        let squares = (area.top..area.bottom).flat_map(|y| (area.left..area.right).map(move |x| square(x, y)));
        let dotted: Vec<Rect> = squares.filter(|square| is_dotted(page, *square)).collect();
        if dotted.iter().filter(|square| is_even(page, **square)).count() * 5 >= dotted.len() {
            let area = area.grown(1).times(letter);
            let grey = imageops::blur(&pixels::cropped(page, area), letter as f32 / 11.0);
            imageops::replace(page, &grey, area.left.max(0).into(), area.top.max(0).into());
            is_melted = true;
        }
    }
    is_melted
}

fn is_dotted(page: &GrayImage, square: Rect) -> bool {
    let rows = || pixels::rows(page, square).map(|row| &page.as_raw()[row]);
    let change = |a: &[u8], b: &[u8]| a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
    let least = (EDGES * 255.0 * square.height() as f32) as u32;
    rows().map(|row| change(row, &row[1..])).sum::<u32>() >= least
        && rows().zip(rows().skip(1)).map(|(a, b)| change(a, b)).sum::<u32>() >= least
}

fn is_even(page: &GrayImage, square: Rect) -> bool {
    let ninths = imageops::thumbnail(&pixels::cropped(page, square), 3, 3);
    ninths.iter().all(|a| ninths.iter().all(|b| a.abs_diff(*b) < EVEN))
}
