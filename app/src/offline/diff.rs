//! The difference between two objects, for people. A list's items are paired by what they are, not by where they stand,
//! so a container that is put first shows as one new item.

use serde_json::Value;

use super::pairing::keyed_origins;
use super::path::{Path, Step};

#[derive(Debug, Default)]
pub(crate) struct Diff {
    pub(crate) changes: Vec<Change>,
    /// Each item of a list whose index has changed: where it is, and where it was. An outer one comes first.
    shifts: Vec<(Path, Path)>,
}

#[derive(Debug)]
pub(crate) struct Change {
    /// In the later object, but for the index of a removed item.
    pub(crate) path: Path,
    pub(crate) edit: Edit,
}

#[derive(Debug)]
pub(crate) enum Edit {
    Add(Value),
    Remove(Value),
    Replace {
        before: Value,
        after: Value,
    },
    /// An item now follows one that it came before.
    Move {
        from: Path,
    },
}

impl Diff {
    pub(crate) fn between(before: &Value, after: &Value) -> Self {
        let mut walk = Walk::default();
        walk.compare(before, after);
        walk.diff
    }

    /// Where a field of the later object was in the earlier one, and whether its value is new. For a field that was
    /// added, that is the nearest parent which was there.
    pub(crate) fn source_of(&self, field: &str) -> (String, bool) {
        let written = self.changes.iter().find_map(|Change { path, edit }| match (edit, path.strip_from(field)?) {
            // The label `app` does not hold `app.kubernetes.io/name`.
            (Edit::Add(value), rest) if rest.is_empty() || value.is_object() || value.is_array() => {
                Some(path.parent().to_string())
            }
            (Edit::Replace { .. }, "") => Some(field.to_owned()),
            (Edit::Replace { after: Value::Object(_) | Value::Array(_), .. }, _) => Some(path.to_string()),
            _ => None,
        });
        let field = written.as_deref().unwrap_or(field);
        let shifted = self.shifts.iter().rev().find_map(|(now, was)| Some(format!("{was}{}", now.strip_from(field)?)));
        (shifted.unwrap_or_else(|| field.into()), written.is_some())
    }
}

#[derive(Default)]
struct Walk {
    diff: Diff,
    /// The current place in each object.
    before: Path,
    after: Path,
}

impl Walk {
    fn compare(&mut self, before: &Value, after: &Value) {
        match (before, after) {
            _ if before == after => {}
            (Value::Object(before), Value::Object(after)) => {
                for (key, value) in before.iter().filter(|(key, _)| !after.contains_key(*key)) {
                    self.note(Step::Key(key.clone()), Edit::Remove(value.clone()));
                }
                for (key, value) in after {
                    match before.get(key) {
                        Some(earlier) if earlier == value => {}
                        Some(earlier) => self.enter(Step::Key(key.clone()), Step::Key(key.clone()), earlier, value),
                        None => self.note(Step::Key(key.clone()), Edit::Add(value.clone())),
                    }
                }
            }
            (Value::Array(before), Value::Array(after)) => self.compare_lists(before, after),
            _ => {
                let edit = Edit::Replace { before: before.clone(), after: after.clone() };
                self.diff.changes.push(Change { path: self.after.clone(), edit });
            }
        }
    }

    fn compare_lists(&mut self, before: &[Value], after: &[Value]) {
        let (sources, mut is_kept) = (keyed_origins(before, after), vec![false; before.len()]);
        sources.iter().flatten().for_each(|&source| is_kept[source] = true);
        for (index, item) in before.iter().enumerate().filter(|(index, _)| !is_kept[*index]) {
            self.note(Step::Index(index), Edit::Remove(item.clone()));
        }
        let mut furthest = 0;
        for (index, (item, source)) in after.iter().zip(sources).enumerate() {
            let Some(source) = source else {
                self.note(Step::Index(index), Edit::Add(item.clone()));
                continue;
            };
            if source < furthest {
                self.note(Step::Index(index), Edit::Move { from: child(&self.before, Step::Index(source)) });
            }
            furthest = furthest.max(source);
            self.enter(Step::Index(source), Step::Index(index), &before[source], item);
        }
    }

    fn enter(&mut self, was: Step, is: Step, before: &Value, after: &Value) {
        let has_shifted = was != is;
        self.before.0.push(was);
        self.after.0.push(is);
        self.diff.shifts.extend(has_shifted.then(|| (self.after.clone(), self.before.clone())));
        self.compare(before, after);
        self.before.0.pop();
        self.after.0.pop();
    }

    fn note(&mut self, step: Step, edit: Edit) {
        self.diff.changes.push(Change { path: child(&self.after, step), edit });
    }
}

fn child(path: &Path, step: Step) -> Path {
    Path(path.0.iter().cloned().chain([step]).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Diff, Edit};

    fn sample() -> Diff {
        let before = json!({
            "labels": {"app.kubernetes.io/name": "web", "old": "x"},
            "containers": [{"name": "a", "image": "a", "args": ["x", "y"]}, {"name": "b", "image": "b"}],
        });
        let after = json!({
            "labels": {"app.kubernetes.io/name": "web", "app": "web"},
            "containers": [
                {"name": "new", "image": "new"},
                {"name": "b", "image": "mirror/b"},
                {"name": "a", "image": "a", "args": ["first", "x", "y"]},
            ],
        });
        Diff::between(&before, &after)
    }

    #[test]
    fn items_are_paired_by_their_keys() {
        let mut changes = Vec::from_iter(sample().changes.iter().map(|change| match &change.edit {
            Edit::Add(_) => format!("+ {}", change.path),
            Edit::Remove(_) => format!("- {}", change.path),
            Edit::Replace { .. } => format!("~ {}", change.path),
            Edit::Move { from } => format!("> {} {from}", change.path),
        }));
        changes.sort();
        let expected = "+ containers[0], + containers[2].args[0], + labels.app, - labels.old, \
                        > containers[2] containers[0], ~ containers[1].image";
        assert_eq!(changes.join(", "), expected);
    }

    #[test]
    fn a_field_is_followed_back_to_where_it_was() {
        for (field, source, is_new) in [
            ("containers[0].image", "containers", true),
            ("containers[1].image", "containers[1].image", true),
            ("containers[2].image", "containers[0].image", false),
            ("containers[2].args[2]", "containers[0].args[1]", false),
            ("containers[2].args[0]", "containers[0].args", true),
            ("containers[2].missing", "containers[0].missing", false),
            ("labels[app]", "labels", true),
            ("labels.app.kubernetes.io/name", "labels.app.kubernetes.io/name", false),
        ] {
            assert_eq!(sample().source_of(field), (source.to_owned(), is_new), "{field}");
        }
    }
}
