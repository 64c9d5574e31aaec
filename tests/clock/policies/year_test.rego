package year_test

year := time.date(time.now_ns())[0]

test_the_flag_sets_the_clock if year == 2100

test_with_sets_the_clock if year == 1970 with time.now_ns as 123
