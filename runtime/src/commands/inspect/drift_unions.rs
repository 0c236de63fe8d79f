//! The part of the drift traversal that selects a union's variant.
//!
//! The path of a deviation inside a variant includes the variant's name, as in the contract.

use super::drift_detector::{DriftDetector, visit_members};
use crate::json::{Cursor, SyntaxError};
use crate::model::{StructSchema, UnionFields};
use crate::profile::ChangeKind::{ChangedStructure, ChangedType, MissingKey, NewEnumValue};
use crate::profile::{SuggestedFix, ValueProfile, VariantProfiles};
use crate::violation::path::PathSegment;

impl DriftDetector<'_> {
    pub(super) fn inspect_union(
        &mut self,
        object: &str,
        structure: &StructSchema,
        union: UnionFields<'_>,
        path: &str,
    ) -> Result<(), SyntaxError> {
        if union.is_external() {
            return self.inspect_external_union(object, union, path);
        }
        let tag_path = PathSegment::Key(&union.tag.name).append_to(path);
        let mut tag_json = None;
        visit_members(object, |name, json| {
            if name == union.tag.name {
                tag_json.get_or_insert_with(|| json.to_owned());
            }
            Ok(())
        })?;
        self.inspect_fields(
            object,
            structure,
            |name| structure.find_field_index(name).is_some() && name != union.tag.name,
            path,
        )?;
        let mut buffer = String::new();
        let name = match &tag_json {
            Some(json) => Cursor::new(json).read_if_string(&mut buffer),
            None => structure.find_partition_variant().map(|index| union.variants[index].name.as_str()),
        };
        match (name, name.and_then(|name| union.find_variant(name))) {
            (_, Some((variant, fields))) => {
                let variant_path = PathSegment::Key(&variant.name).append_to(path);
                self.inspect_fields(
                    object,
                    fields,
                    |name| structure.find_field_index(name).is_none(),
                    &variant_path,
                )?;
            }
            (Some(name), None) => self.add_new_variant(name, object, path, &tag_path),
            (None, None) if tag_json.is_some() => {
                self.add_manual_change(ChangedType, &tag_path, "the tag is not a string")
            }
            (None, None) => self.add_manual_change(MissingKey, &tag_path, "the tag is absent"),
        }
        Ok(())
    }

    fn inspect_external_union(
        &mut self,
        object: &str,
        union: UnionFields<'_>,
        path: &str,
    ) -> Result<(), SyntaxError> {
        let mut key_count = 0;
        visit_members(object, |name, json| {
            key_count += 1;
            match union.find_variant(name) {
                _ if key_count > 1 => {}
                Some((variant, _)) => {
                    self.inspect_value(json, &variant.schema, &PathSegment::Key(name).append_to(path))?
                }
                None => self.add_new_variant(name, json, path, path),
            }
            Ok(())
        })?;
        if key_count != 1 {
            self.add_manual_change(ChangedStructure, path, "expected one key that names a variant");
        }
        Ok(())
    }

    /// Reports at `tag_path` that the union at `union_path` has no variant `name`, whose fields are in `json`.
    fn add_new_variant(&mut self, name: &str, json: &str, union_path: &str, tag_path: &str) {
        let mut values = ValueProfile::default();
        let result = values.observe_value(&mut Cursor::new(json), &mut String::new(), 0);
        let suggested_fix = if result.is_ok() && values.object.is_some() {
            let variants = VariantProfiles::from_iter([(name.to_owned(), values)]);
            SuggestedFix::Variants { union: union_path.to_owned(), variants }
        } else {
            SuggestedFix::Manual
        };
        self.add_change(NewEnumValue, tag_path, "the union has no such variant", suggested_fix);
    }
}
