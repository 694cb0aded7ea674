# The samples that take an argument, on good ones and bad.

# The sample's output and its exit status must match `expected`.
function(ptxx_test_sample sample name argument expected)
  add_test(NAME samples/${sample}/${name}
           COMMAND sh -c [["$0" "$1"; echo "status $?"]] $<TARGET_FILE:sample_${sample}> ${argument})
  set_tests_properties(samples/${sample}/${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

ptxx_test_sample(demo missing no-such-file "demo: cannot read 'no-such-file': No such file or directory\nstatus 1")
ptxx_test_sample(demo folder / "demo: cannot read '/': Is a directory\nstatus 1")
ptxx_test_sample(demo empty /dev/null " 0 bytes, 0 lines.*matches the host\nstatus 0")

ptxx_test_sample(mandelbrot full /dev/full "cannot write '/dev/full': No space left on device\n.*status 1")

# `id` counts the 5001 rows from 0, so these answers do not rest on the sample's own parser.
function(ptxx_test_filter name filter passing)
  ptxx_test_sample(row_filter ${name} ${filter} "\n${passing} of 5001 rows pass\nstatus 0")
endfunction()
ptxx_test_filter(logic "id < 10 or not id < 20 and id <= 24 and id != 22" 14)
ptxx_test_filter(arithmetic "2 + id * 3 > 100 - 20 - -4 / 2 / .5e+0" 4973)
ptxx_test_filter(brackets "(id=7\tor id==9)and(id+1)*2>=20" 1)
ptxx_test_filter(constant "1 / 0 > 1e300 and not 0 / 0 = 0 / 0" 5001)

function(ptxx_test_bad_filter name filter expected)
  ptxx_test_sample(row_filter ${name} ${filter} "filter, at character ${expected}[^\n]*\nstatus 1")
endfunction()
ptxx_test_bad_filter(blank " " "2: expected a number.* but found the end")
ptxx_test_bad_filter(column "id < größe" "6: [^\n]*id, region, quantity, price, discount., but found 'größe'")
ptxx_test_bad_filter(number "id < 1.2.3" "6: '1.2.3' is not a number")
ptxx_test_bad_filter(unclosed "(id < 3" "8: expected an operator or '.', but found the end")
ptxx_test_bad_filter(foreign "id < 3 && id > 1" "8: expected an operator or the end, but found '&'")
ptxx_test_bad_filter(chain "1 < id < 3" "8: '<' takes numbers")
ptxx_test_bad_filter(bare "id + 1" "1: this is a number, not a condition")
string(REPEAT "(-" 51 nested)
ptxx_test_bad_filter(nested "${nested}id" "102: it nests more than 100 deep")
string(REPEAT "1+" 5001 long)
ptxx_test_bad_filter(long "${long}1 > 0" "[0-9]+: it has more than 10000")
