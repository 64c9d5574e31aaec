package failing

test_false if 1 == 2

twice := value if some value in [1, 2]

test_conflict if twice
