apiVersion: v2
name: report
version: 1.0.0
