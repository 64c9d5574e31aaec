fn main() {
    let _set: celadmit::PolicySet = celadmit_macros::policies!(
        validate_crds = true,
        yaml = "
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          group: example.com
          scope: Cluster
          names: {kind: Widget, plural: widgets}
          versions:
            - name: v1
              served: true
              storage: true
              schema: {openAPIV3Schema: {type: object, x-kubernetes-validations: [{rule: self.kind != ''}]}}
        "
    );
}
