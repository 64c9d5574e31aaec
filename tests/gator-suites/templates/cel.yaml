apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: showscel}
spec:
  crd:
    spec:
      names: {kind: ShowsCel}
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: K8sNativeValidation
          source:
            validations:
              - expression: "false"
                messageExpression: >-
                  'operation=' + request.operation + ' kind=' + request.requestKind.kind + ' resource=' +
                  request.resource.resource + ' user=' + request.userInfo.?username.orValue('') + ' object=' +
                  (object == null ? 'null' : string(object.kind)) + ' old=' + (oldObject == null ? 'null' : string(oldObject.kind))
