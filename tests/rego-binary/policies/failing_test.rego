package failing

test_false if 1 == 2

twice := value if some value in [1, 2]

test_conflict if twice

test_namesake if true

test_namesake if false

test_even[note] if {
	some note, number in {"two": 2, "three": 3}
	number % 2 == 0
}

test_grid[row.name][column] if {
	some row in [{"name": "a", "least": 1}, {"name": "b", "least": 2}]
	some column in [1, 2]
	column >= row.least
}

test_none[note] if some note in []

test_set contains member if some member in []

test_count := 0

group.test_inner if false
