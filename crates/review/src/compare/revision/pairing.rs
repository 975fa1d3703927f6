//! Matches each skill of the working tree with what it was at the revision.

use camino::Utf8PathBuf;
use render_skill_analysis::installed::InstalledSkill;
use render_skill_core::project::lookup;

use super::checkout::Checkout;

/// One skill on the two sides, the revision first.
pub struct Pair {
    pub label: String,
    pub sides: [Option<InstalledSkill>; 2],
}

/// Skills are matched by their place, since two tools may hold different copies of one name.
/// `by_path` says that the current skills were named, and so need not have been installed.
pub fn pair(
    checkout: &Checkout,
    before: &[InstalledSkill],
    current: &[InstalledSkill],
    by_path: bool,
) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for now in current {
        let root = now.folder.root();
        let same_link = before.iter().find(|old| {
            old.folder.link_name().is_some_and(|link| now.folder.link_name() == Some(link))
        });
        let same_name = before.iter().find(|old| old.is_called(now.folder.name()));
        let same_place =
            || moved(now, checkout.twin(root)).filter(|_| by_path || same_name.is_some());
        let old = match checkout.tracks(root) {
            true => same_link.cloned().or_else(same_place).or_else(|| same_name.cloned()),
            false => Some(now.clone()),
        };
        pairs.push(Pair { label: now.label.clone(), sides: [old, Some(now.clone())] });
    }
    for old in before.iter().filter(|_| !by_path) {
        if pairs.iter().any(|pair| {
            pair.sides[0].as_ref().is_some_and(|paired| paired.folder.root() == old.folder.root())
        }) {
            continue;
        }
        // A copy that has come to equal another is no longer listed, but is still there.
        let is_installed = current.iter().any(|now| now.is_called(old.folder.name()));
        let now = moved(old, checkout.original(old.folder.root())).filter(|_| is_installed);
        let label = old.label_among(|label| pairs.iter().any(|pair| pair.label == label));
        pairs.push(Pair { label, sides: [Some(old.clone()), now] });
    }
    pairs
}

fn moved(subject: &InstalledSkill, root: Option<Utf8PathBuf>) -> Option<InstalledSkill> {
    let root = root.filter(|root| lookup::has_skill_files(root.as_std_path()))?;
    Some(subject.moved_to(root))
}
