apiVersion: v1
kind: Scalars
a: [yes, No, on, y, true, 010, 1_0, 2.0]
b: [2024-1-2, "2024-01-02", 2024-02-30, 2024-01-02 3:04:05.50, 2024-01-02t03:04:05+01:00]
c: {x: 1, <<: {x: 2, on: 3}}
d: |
  one

  # dropped
  two
