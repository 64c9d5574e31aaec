# One validation for each case of tests/list_extensions.rs. All others stop at their first comparison.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: list-extensions}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}
  validations:
  - expression: "object.case != 'slice' || (object.ints.slice(1, 3) == [1, 2])"
  - expression: "object.case != 'slice-neg' || (object.ints.slice(-1, 2) == [])"
  - expression: "object.case != 'slice-back' || (object.ints.slice(2, 1) == [])"
  - expression: "object.case != 'slice-long' || (object.ints.slice(0, 9) == [])"
  - expression: "object.case != 'slice-type' || (object.text.slice(0, 1) == [])"
  - expression: "object.case != 'slice-fail' || (object.missing.slice(0, 1) == [])"
  - expression: "object.case != 'range' || (lists.range(3) == [0, 1, 2])"
  - expression: "object.case != 'range-neg' || (lists.range(-3) == [])"
  - expression: "object.case != 'range-type' || (lists.range(object.text) == [])"
  - expression: "object.case != 'reverse' || (object.ints.reverse() == [3, 2, 1, 3])"
  - expression: "object.case != 'rev-type' || (object.text.reverse() == [])"
  - expression: "object.case != 'distinct' || (object.ints.distinct() == [3, 1, 2])"
  - expression: "object.case != 'dis-text' || (object.texts.distinct() == ['b', 'a', 'c'])"
  - expression: "object.case != 'dis-maps' || (object.items.distinct().size() == 3)"
  - expression: "object.case != 'dis-fail' || (object.missing.distinct() == [] || true)"
  - expression: "object.case != 'dis-type' || (object.text.distinct() == [] || true)"
  - expression: "object.case != 'dis-map' || (object.items[0].distinct() == [] || true)"
  - expression: "object.case != 'flat' || (object.nested.flatten().size() == 3)"
  - expression: "object.case != 'flat-deep' || (object.nested.flatten(5) == [1, 2, 3, 4])"
  - expression: "object.case != 'flat-zero' || (object.nested.flatten(0) == object.nested)"
  - expression: "object.case != 'flat-neg' || (object.nested.flatten(-1) == [])"
  - expression: "object.case != 'flat-type' || (object.items[0].flatten() == [])"
  - expression: "object.case != 'flat-type2' || (object.text.flatten(2) == [])"
  - expression: "object.case != 'flat-depth' || (object.nested.flatten(object.text) == [] || true)"
  - expression: "object.case != 'flat-fail' || (object.missing.flatten() == [] || true)"
  - expression: "object.case != 'sort' || (object.ints.sort() == [1, 2, 3, 3])"
  - expression: "object.case != 'sort-typed' || (object.texts.map(t, string(t)).sort() == ['a', 'b', 'b', 'c'])"
  - expression: "object.case != 'sort-mixed' || (object.mixed.sort() == [])"
  - expression: "object.case != 'sort-maps' || (object.items.sort() == [])"
  - expression: "object.case != 'sort-type' || (object.items[0].sort() == [])"
  - expression: "object.case != 'sort-text' || (object.text.sort() == [])"
  - expression: "object.case != 'sort-fail' || (object.missing.sort() == [] || true)"
  - expression: "object.case != 'sort-abort' || (object.missing.map(t, string(t)).sort() == [] || true)"
  - expression: "object.case != 'by' || (object.items.sortBy(i, i.rank).map(i, i.name) == ['y', 'x', 'z'])"
  - expression: "object.case != 'by-typed' || (object.items.sortBy(i, -int(i.rank))[2].name == 'y')"
  - expression: "object.case != 'by-const' || ([3, 1, 2].sortBy(i, 0) == [3, 1, 2])"
  - expression: "object.case != 'by-empty' || (object.empty.sortBy(i, string(i)) == [])"
  - expression: "object.case != 'by-nested' || (object.ints.sortBy(i, object.ints.sortBy(j, -j)[0] - i) == [3, 3, 2, 1])"
  - expression: "object.case != 'by-fail' || (object.items.sortBy(i, i.missing) == [])"
  - expression: "object.case != 'by-abort' || (object.items.sortBy(i, int(i.missing)) == [] || true)"
  - expression: "object.case != 'by-map' || (object.items[0].sortBy(k, k) == [])"
  - expression: "object.case != 'by-text' || (object.text.sortBy(k, k) == [])"
  - expression: "object.case != 'by-maps' || (object.items.sortBy(i, i) == [])"
  - expression: "object.case != 'sets' || (sets.equivalent(object.ints, [1, 2, 3]) && !sets.intersects(object.ints, object.texts))"
  - expression: "object.case != 'lists' || (object.ints.sum() == 9 && object.texts.max() == 'c' && !object.ints.isSorted())"
  - expression: "object.case != 'too-costly' || lists.range(9223372036854775807) == [] || true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: list-extensions}
spec: {policyName: list-extensions, validationActions: [Deny]}
