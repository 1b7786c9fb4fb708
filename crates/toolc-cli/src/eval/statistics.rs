//! How sure a pass rate is. The unit is the case, since the repeats of one case are not independent.

/// Wilson's 95% interval. A case's share of passes varies no more than one run does, so repeats never make it too narrow.
pub fn interval(rate: f64, cases: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    if cases == 0 {
        return [0.0, 1.0];
    }
    let weight = Z * Z / cases as f64;
    let spread = (weight * rate * (1.0 - rate) + weight * weight / 4.0).sqrt();
    [-spread, spread].map(|side| ((rate + weight / 2.0 + side) / (1.0 + weight)).clamp(0.0, 1.0))
}

/// The chance of a total at least as far from zero, if each case's change in passes was as likely to go the other way.
pub fn sign_flip_test(changes: &[i64]) -> f64 {
    // The chance of each sum of the changes that come out as gains.
    let mut chances = vec![1.0];
    for size in changes
        .iter()
        .map(|change| change.unsigned_abs() as usize)
        .filter(|size| *size > 0)
    {
        let mut next = vec![0.0; chances.len() + size];
        for (sum, chance) in chances.iter().enumerate() {
            next[sum] += chance / 2.0;
            next[sum + size] += chance / 2.0;
        }
        chances = next;
    }
    let (all, observed) = (
        chances.len() - 1,
        changes.iter().sum::<i64>().unsigned_abs() as usize,
    );
    let as_far = chances
        .iter()
        .enumerate()
        .filter(|(gains, _)| (2 * gains).abs_diff(all) >= observed);
    as_far.map(|(_, chance)| chance).sum::<f64>().min(1.0)
}
