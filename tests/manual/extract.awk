# Turns the code of Markdown pages into one C++ source, for main.cpp to run.
# usage: awk -f extract.awk PAGE...
#
# ```cpp                  Continues the page's earlier blocks, in a scope within theirs. One that has CLCOLL_STRUCT
#                         stands before them all, outside the function. One that has main is a program by itself.
# std::cout << x; // 1    A comment on a line that prints is what the line prints, and so are comments directly below.
#                         Any white space counts as one space, and ... stands for any text.
# <!-- run: PLACE -->     Starts afresh, without the earlier blocks, in another of the places listed below.
# <!-- given: CODE -->    A block that the reader does not see.
# | Cause | Wrong | `E` says | Right |
#                         In each row, Wrong must throw an E with those words, and Right must run.
# | ... | clcoll |        The code of the last column must compile.

BEGIN {
    usual_place = "simulator"
    places["simulator"] = places["device"] = places["two_ranks"] = places["no_platform"] = 1
}

function fail(message) {
    print FILENAME ":" FNR ": " message | "cat >&2"
    has_failed = 1
    exit 1
}

function quoted(text) { return "R\"text(" text ")text\"" }
function located(code) { return "#line " FNR " \"" FILENAME "\"\n" code "\n" }
function where() { return "\"" page ":" FNR "\"" }

# Wraps the text of a function `run`, and what it needs, in a namespace of its own.
function unit(includes, text, check_count,    needs_mpi) {
    needs_mpi = place == "two_ranks"
    return (needs_mpi ? "#ifdef TEST_HAS_MPI\n" : "") includes "namespace unit_" (++unit_count) " {\n" text \
        "const manual::Unit unit(\"" place "\", \"" page "\", " check_count ", run);\n}\n" (needs_mpi ? "#endif\n" : "")
}

function end_unit() {
    if (body != "")
        fragments = fragments unit(unit_includes, "using namespace clcoll;\n" types "void run() {\n" body closers "}\n",
                                   unit_checks)
    unit_includes = types = body = closers = ""
    unit_checks = 0
}

function add_scope(code) {
    body = body "{\n" code
    closers = closers "}"
}

function end_result() {
    if (result_at == "") return
    block = block "manual::check_printed(" result_at ", " quoted(result) ");\n"
    ++block_checks
    result_at = ""
}

function read_block_line(    comment) {
    comment = index($0, "// ")
    if (result_at != "" && /^ *\/\/ /) {
        result = result " " substr($0, comment + 3)
        return
    }
    end_result()
    if (/^#include/) {
        block_includes = block_includes located($0)
        return
    }
    if (index(comment ? substr($0, 1, comment) : $0, "std::cout") && comment) {
        result = substr($0, comment + 3)
        result_at = where()
        block = block "manual::forget_printed();\n"
    }
    block = block located($0)
}

function end_block(    arguments) {
    end_result()
    if (block ~ /\nint main\(/) {
        arguments = block ~ /\nint main\(\)/ ? "" : "manual::argc, manual::argv"
        sub(/\}\n$/, "return 0; }\n", block) # Only the real main may leave it out.
        programs = programs unit(block_includes, block "void run() { manual::check_status(main(" arguments ")); }\n",
                                 block_checks)
    } else {
        unit_includes = unit_includes block_includes
        unit_checks += block_checks
        if (block ~ /\nCLCOLL_STRUCT\(/) types = types block
        else add_scope(block)
    }
    in_block = 0
}

# A cell that ends in a semicolon is the body of a map over `a`. Each example has its own copy of the variables.
function example(cell) {
    if (cell !~ /^`[^`]+`$/) fail("expected one piece of code, but found: " cell)
    cell = substr(cell, 2, length(cell) - 2)
    if (cell ~ /;$/) cell = "a.map([&](auto x) { " cell " })"
    return "[=]() mutable { return " cell "; }()"
}

function read_error_row(    cell) {
    if (split(substr($0, 3, length($0) - 4), cell, / \| /) != 4) fail("expected four cells")
    body = body located("MANUAL_WRONG(" where() ", " error ", " quoted(cell[3]) ", " example(cell[2]) ")") \
        located("MANUAL_RIGHT(" where() ", " example(cell[4]) ")")
    unit_checks += 2
}

function read_compiled_row(    cell, piece, count, i) {
    count = split($0, cell, "|")
    count = split(cell[count - 1], piece, "`")
    for (i = 2; i < count; i += 2) body = body located("(void)[&] { " piece[i] "; };")
}

FNR == 1 {
    if (in_block) fail("the page before ends inside a block")
    end_unit()
    page = FILENAME
    sub(/.*\//, "", page)
    place = usual_place
}

in_block && /^```/ { end_block(); next }
in_block { read_block_line(); next }
/^```cpp$/ { in_block = 1; block = block_includes = ""; block_checks = 0; next }
/^ *``` *(cpp|c\+\+)/ { fail("start a C++ block with exactly ```cpp") }

/^<!-- run: / {
    end_unit()
    place = $3
    if (!(place in places)) fail("there is no place called " place)
}
/^<!-- given: .* -->$/ { add_scope(located(substr($0, 13, length($0) - 16))) }

!/^\|/ { table = "" }
/^\|---/ { next }
table == "errors" { read_error_row(); next }
table == "compiled" { read_compiled_row(); next }
/^\| Cause \| Wrong \|/ {
    if (!/^\| Cause \| Wrong \| `[A-Za-z]+` says \| Right \|$/) fail("expected | Cause | Wrong | `E` says | Right |")
    table = "errors"
    error = substr($6, 2, length($6) - 2)
}
/^\|.*\| clcoll \|$/ { table = "compiled" }

# Programs come first, so that they cannot lean on the headers that are included for the fragments.
END {
    if (has_failed) exit 1
    if (in_block) fail("the page ends inside a block")
    end_unit()
    printf "#include \"manual.hpp\"\n%s", programs
    printf "#include <clcoll/clcoll.hpp>\n#include <climits>\n#include <iostream>\n%s", fragments
}
