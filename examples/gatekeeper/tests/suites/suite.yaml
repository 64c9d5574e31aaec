apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
metadata:
  name: example
tests:
  - name: labels
    template: ../../policies/required-labels.yaml
    constraint: ../../policies/deployments-have-a-team.yaml
    cases:
      - name: with-a-team
        object: objects/deployment-with-team.yaml
        assertions:
          - violations: no
      - name: without-a-team
        object: objects/deployment-without-team.yaml
        assertions:
          - violations: 1
            message: the label team is required
  - name: hosts
    template: ../../policies/exclusive-hosts.yaml
    constraint: ../../policies/one-ingress-per-host.yaml
    cases:
      - name: taken
        object: objects/ingress-blog.yaml
        inventory: [objects/ingress-shop.yaml]
        assertions:
          - violations: 1
            message: belongs to the Ingress shop/web
      - name: its-own
        object: objects/ingress-shop.yaml
        inventory: [objects/ingress-shop.yaml]
        assertions:
          - violations: no
