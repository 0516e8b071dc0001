//! Values of flags that several commands take.

use carom::Vec3;

/// Takes `1,2,3`, and also `[1, 2, 3]` as copied from a scene or an answer.
pub(crate) fn parse_vector(text: &str) -> Result<Vec3, &'static str> {
    let fields = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']).split(',');
    let numbers: Option<Vec<f64>> =
        fields.map(|field| field.trim().parse().ok().filter(|x: &f64| x.is_finite())).collect();
    match numbers.as_deref() {
        Some(&[x, y, z]) => Ok(Vec3::new(x, y, z)),
        _ => Err("expected three finite numbers with commas between them, such as 0,0.5,-1"),
    }
}
