{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Pod, metadata: {name: homeless, labels: {}}}
---
{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: other}}
