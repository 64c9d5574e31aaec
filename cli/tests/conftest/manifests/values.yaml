database:
  password: example
odd: {a: 1.0, b: 12345678, c: 1.5, d: 1e3, e: 0644, f: 2001-01-01, g: ~, h: off, i: 0x1F, j: 1_000, k: "1:30", 5: five}
