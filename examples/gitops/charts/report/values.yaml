image: busybox:latest
schedule: "0 3 * * *"
