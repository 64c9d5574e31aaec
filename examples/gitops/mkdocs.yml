# No Kubernetes object, so `check` skips and counts it.
site_name: Runbooks
